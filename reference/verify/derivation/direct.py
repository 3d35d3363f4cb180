"""The steps of a direct solve: the bases, the normal equations, the solution and its EDF."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq_mat

from exactgam.display.document import Block, Equation, Heading, Paragraph
from exactgam.errors import LimitError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.declared import Declared
from exactgam.reference.fits.inference import leverages, loocv
from exactgam.reference.verify.claims.judging import nested
from exactgam.reference.verify.claims.text import number
from exactgam.reference.verify.truths import textbook
from exactgam.reference.verify.truths.equations import residuals
from exactgam.reference.verify.truths.working import RESULT_KEYS, Effort, Working, changed
from exactgam.result import ON_REQUEST

_BELOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _below(index: int) -> str:
    """A subscript, counted from 1 as in print."""
    return str(index + 1).translate(_BELOW)


class Writer:
    """Each public method but `show` gives one section."""

    def __init__(self, problem: Problem, digits: int) -> None:
        self.problem, self.digits = problem, digits
        direct = changed(problem, {"method": "direct"})
        self.working = Working(
            direct, Effort(max(digits + 2, 30)), frozenset(RESULT_KEYS).difference(ON_REQUEST)
        )
        self.result = self.working.result

    def show(self, name: str, value: Any) -> Equation:
        def written(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(written, value))
            return number(value, self.digits)

        value = certified(value, self.working.digits) if callable(value) else value
        return Equation(name, written(nested(value)))

    def bases(self) -> Iterator[Block]:
        problem, declared = self.problem, self.working.declared
        loss = "Σwᵢ(yᵢ − fᵢ)²" if problem.least_squares else f"the {problem.family} deviance"
        yield Heading("The problem")
        yield Paragraph(
            f"Minimise J = {loss} + ΣλⱼθⱼᵀΩⱼθⱼ for the response {problem.response}, with the "
            f"{problem.link} link and {'an' if problem.intercept else 'no'} intercept."
        )
        columns = {"y": problem.response, "w": problem.weights, "offset": problem.offset}
        for symbol, name in columns.items():
            if name:
                yield self.show(symbol, declared.data.design.column(name, 0))
        lambdas = enumerate(penalty.lam for penalty in problem.penalties)
        for j, term in enumerate(problem.terms):
            yield Heading(f"Term {j + 1}: {term.label}")
            if any(means := declared.centring(j).entries()):
                yield Paragraph("Evaluate each function at the rows, and take off its mean m.")
                yield self.show(f"X{_below(j)}", declared.uncentred(j))
                yield self.show(f"m{_below(j)}", means)
            else:
                reason = "has mean zero already" if declared.data.centred[j] else "is not centred"
                yield Paragraph(f"Evaluate each function at the rows. This term {reason}.")
            yield self.show(f"B{_below(j)}", declared.centred(j))
            omegas = declared.omegas(j)
            if term.sums_to_zero and omegas != self._unconstrained(j):
                yield Paragraph(
                    "This term is confined to functions of mean zero, and its penalty does not "
                    "spare the constant. So Ω below is the penalty of the centred function."
                )
            if (order := textbook.difference_order(term, omegas)) is not None:
                yield Paragraph(f"D takes differences of order {order}, and Ω = DᵀD.")
                yield self.show(f"D{_below(j)}", textbook.differences(omegas[0].nrows(), order))
            for omega, (k, lam) in zip(omegas, lambdas, strict=False):
                yield self.show(f"Ω{_below(k)}", omega)
                yield self.show(f"λ{_below(k)}", lam)

    def _unconstrained(self, j: int) -> list[fmpq_mat]:
        """A term's penalty matrices as they would be without its constraint."""
        free = self.problem.terms[j].model_copy(update={"constraint": "none"})
        return Declared(self.problem.model_copy(update={"terms": (free,)})).omegas(0)

    def normal_equations(self) -> Iterator[Block]:
        declared = self.working.equations.declared
        yield Heading("The normal equations")
        weighted, centred = bool(self.problem.weights), self.problem.intercept
        w, z = "W" * weighted, "(y − offset)" if self.problem.offset else "y"
        if centred:
            yield Paragraph(
                f"The intercept is eliminated by taking the {'weighted ' * weighted}mean off {z} "
                "and off each column of B."
            )
        yield Paragraph("J(θ) = J(0) − 2bᵀθ + θᵀHθ, so a minimiser solves Hθ = b.")
        yield self.show(f"G = Bᵀ{w}B", declared.G)
        yield self.show("P = ΣλⱼΩⱼ", declared.P)
        yield self.show("H = G + P", declared.H)
        yield self.show(f"b = Bᵀ{w}{z}", declared.b.entries())
        yield self.show("J(0)", declared.square)
        if math.inf in self.problem.lambdas:
            yield Paragraph("An infinite λ is not in P: it confines θ to the null space of its Ω.")
        if declared.idle.ncols():
            yield Paragraph(
                "A basis can hold the constant, which centring takes off again, or hold a function "
                "twice. Then some change of θ alters neither a centred function nor its penalty, "
                "and H is singular along it. The θ of least norm is taken."
            )

    def _why_singular(self) -> str:
        if not (self.problem.least_squares and self.problem.terms):
            return ""
        declared = self.working.declared
        if declared.H.rank() == declared.size:
            return ""
        return (
            " That H is singular does not contradict this: the many solutions θ of Hθ = b that the "
            "model allows all describe the same centred functions."
        )

    def reinsch(self) -> Iterator[Block]:
        """The smoothing spline's own algorithm."""
        if textbook.smoothing_spline_term(self.problem) is None:
            return
        own = self.working.reinsch()
        if len(own["knots"]) < 3 or own["M"] is None:
            return
        w = "W⁻¹" * any(weight != 1 for weight in own["weights"])
        yield Heading("The Reinsch algorithm")
        yield Paragraph(
            "The same fit has a shorter route. Take the gaps h between the knots, and the mean "
            f"response y{' and total weight W' * bool(w)} at each. A natural cubic spline with the "
            "values g has the second derivatives γ at its inner knots if Qᵀg = Rγ."
        )
        names = {"h": "h", "y": "y", **({"weights": "W"} if w else {}), "Q": "Q", "R": "R"}
        names |= {"K": "K = QR⁻¹Qᵀ", "M": f"M = R + λQᵀ{w}Q", "Qty": "Qᵀy"}
        yield from (self.show(name, own[key]) for key, name in names.items())
        algorithm = textbook.reinsch_algorithm(self.problem, own["knots"], own["weights"])
        yield self.show("γ = M⁻¹Qᵀy", algorithm.gamma)
        yield self.show(f"g = y − λ{w}Qγ", algorithm.g)
        yield self.show("∫g″² = γᵀRγ", algorithm.roughness)

    def solution(self) -> Iterator[Block]:
        yield Heading("The solution")
        if (status := self.working.result("status")) != "ok":
            yield Paragraph(f"The status is {status}: {self.working.solved.message}.")
            return
        if not self.problem.least_squares:
            yield Paragraph("These values are rounded from proven enclosures of the minimiser.")
        if self.result("unique"):
            yield Paragraph(
                "The fitted functions are unique: any change to them alters the fitted values or "
                "the penalty." + self._why_singular()
            )
        else:
            yield Paragraph(
                "It is not unique: any multiple of these values δ may be added to the terms, and "
                "J stays the same. What they move is undetermined."
            )
            yield from (self.show(f"δ{_below(j)}", v) for j, v in enumerate(self.result("witness")))
        if self.problem.intercept:
            yield self.show("β₀", self.result("intercept"))
        for j in range(len(self.problem.terms)):
            yield self.show(f"θ{_below(j)}", self.result("coefficients")[j])
            yield self.show("f{0} = B{0}θ{0}".format(_below(j)), self.result("components")[j])
        yield self.show("fitted", self.result("fitted"))
        yield self.show("y − fitted", lambda: residuals(self.working.fit()))
        if self.problem.predict:
            yield self.show("predicted", self.result("predicted"))
        yield self.show("deviance", self.result("rss"))
        yield self.show("penalty = θᵀPθ", self.result("penalty"))
        yield self.show("J = deviance + penalty", self.result("objective"))
        yield Heading("Degrees of freedom")
        yield Paragraph("The smoother S takes the response to the fit, the intercept included.")
        with suppress(LimitError):
            yield self.show("eigenvalues(S)", self.working.eigenvalues())
        yield self.show("EDF = trace(S)", self.result("edf"))
        yield self.show("trace(S²)", self.result("variance_trace"))
        yield self.show("GCV = n·deviance/(n − EDF)²", self.result("gcv"))
        if self.problem.least_squares:
            fit = self.working.fit
            yield Heading("Leaving one out")
            yield Paragraph(
                "The leverages h are the diagonal of S. If row i were left out of the fit, its "
                "residual rᵢ would become rᵢ/(1 − hᵢ)."
            )
            yield self.show("h", lambda: leverages(fit()))
            yield self.show("r/(1 − h)", lambda: textbook.leave_one_out(fit(), residuals(fit())))
            yield self.show("CV = Σwᵢ(rᵢ/(1 − hᵢ))²/n", lambda: loocv(fit(), leverages(fit())))

    def given_equations(self) -> Iterator[Block]:
        """For a file that has only H and b."""
        equations = self.working.equations
        yield Heading("The normal equations")
        yield self.show("H", equations.H)
        yield self.show("b", equations.b.entries())
        if not self.result("unique"):
            yield Paragraph("H is singular, so Hθ = b has many solutions. This is the shortest.")
        yield self.show("θ̂", equations.final().entries())
