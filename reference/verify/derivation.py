"""A problem's solution as a derivation, step by step: what `exactgam solve --steps` prints."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import fmpq_mat

from exactgam.display.document import Block, Document, Equation, Heading, Paragraph
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_STEPS_ENTRIES
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.declared import Declared
from exactgam.reference.fits.backfitting import Backfitting
from exactgam.reference.fits.inference import leverages, loocv
from exactgam.reference.fits.local_scoring import local_scoring
from exactgam.reference.verify.claims.judging import entries, nested
from exactgam.reference.verify.claims.text import decimal, number
from exactgam.reference.verify.sheets import Normal, Source, read_sheet
from exactgam.reference.verify.truths import irls, textbook
from exactgam.reference.verify.truths.equations import Equations, residuals
from exactgam.reference.verify.truths.working import RESULT_KEYS, Effort, Working, changed
from exactgam.result import ON_REQUEST, Status

_SWEEPS = 3
"""The iterations that are shown, beside the last one of a longer run."""

_BELOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ABOVE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _below(index: int) -> str:
    """A subscript, counted from 1 as in print."""
    return str(index + 1).translate(_BELOW)


def _some(iterations: list[Any]) -> Iterator[tuple[int, str, Any]]:
    """The first few and the last, each with its number, plain and as a superscript."""
    for k, iteration in enumerate(iterations, 1):
        if k <= _SWEEPS or k == len(iterations):
            yield k, f"⁽{str(k).translate(_ABOVE)}⁾", iteration


class _Writer:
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

    def scoring(self) -> Iterator[Block]:
        """Local scoring, for a family that is not Gaussian."""
        problem = self.problem
        if problem.least_squares or problem.estimates_parameter or self.result("status") != "ok":
            return
        if problem.options and problem.options.start and problem.options.method == "direct":
            yield from self.from_start()
            return
        yield Heading("Local scoring")
        yield Paragraph(
            "Each iteration fits the working response z with the weights w, both taken at the "
            "linear predictor η of the one before. The first starts from the response itself."
        )
        iterations = local_scoring(self.problem, digits=self.working.digits).iterations
        for k, above, iteration in _some(iterations):
            yield Paragraph(f"Iteration {k}:")
            yield self.show("z", iteration.response)
            yield self.show("w", iteration.weights)
            yield self.show(f"θ{above}", entries(iteration.coefficients))
            yield self.show(f"J(θ{above})", iteration.objective)

    def from_start(self) -> Iterator[Block]:
        """The first iterations of IRLS from the problem's `start`."""
        rows = irls.Rows(self.working.declared)
        yield Heading("IRLS from the stated start")
        yield Paragraph(
            "X has the functions as declared, after a column of ones for any intercept. Each "
            "iteration fits z = η + (y − μ)/(dμ/dη) with the weights w = (dμ/dη)²/V(μ), each times "
            "its prior weight."
        )
        yield self.show("X", rows.design)
        names = {"eta": "η", "mu": "μ", "w": "w", "z": "z", "H": "XᵀWX + P", "b": "XᵀWz"}
        for k, above, _ in _some([None] * _SWEEPS):
            values = irls.iteration(rows, irls.Start(), k)
            try:
                shown = [
                    self.show(name, values[key])
                    for key, name in (names | {"beta": f"β{above}"}).items()
                ]
            except InputError as error:
                yield Paragraph(f"{error}, so the step would have to be shortened.")
                return
            yield Paragraph(f"Iteration {k}:")
            yield from shown

    def backfitting(self, objectives: bool) -> Iterator[Block]:
        options, digits = self.problem.options or Options(), self.working.digits
        equations = Equations(self.working.system, options, digits)
        asked = options.method == "backfit"
        budget = options if asked else options.replace(max_sweeps=_SWEEPS)
        run = certified(Backfitting(equations.system, budget).runner("auto")[1], digits)
        order = ", ".join(str(j + 1) for j in equations.backfitting.order)
        yield Heading("Backfitting")
        yield Paragraph(
            f"The terms are visited in the order {order}. Each step fits one term to what the "
            "newest values of the others leave, and lowers J by ΔᵀAΔ, where Δ is the step and A is "
            "the term's own block of H."
        )
        yield self.show("θ⁽⁰⁾", entries(run.start))
        for k, above, sweep in _some(run.sweeps):
            yield Paragraph(f"Sweep {k}:")
            yield self.show(f"θ{above}", entries(sweep.coefficients))
            yield self.show("ΔᵀAΔ", [step.decrease for step in sweep.steps])
            if objectives:
                yield self.show(f"J(θ{above})", sweep.objective)
        if run.status == "ok":
            yield Paragraph("The true residual now meets the tolerance.")
        elif asked:
            yield Paragraph("The budget of sweeps ran out before the tolerance was met.")
        with suppress(LimitError):
            rate = self.show("rate", equations.rate())
            yield Paragraph("In the long run each sweep multiplies the error by the rate.")
            yield rate
        bounds = run.certificate
        yield Heading("The certificate")
        yield Paragraph(
            "For the last iterate and a proven γ, no greater than the least positive eigenvalue of "
            "H, the nearest minimiser θ̂ has ‖θ − θ̂‖ ≤ ‖q‖/γ and J(θ) − J(θ̂) ≤ ‖q‖²/γ."
        )
        yield self.show("q = Hθ − b", bounds.residual)
        yield self.show("γ", bounds.gamma)
        yield self.show("‖q‖/γ", bounds.coefficient_error)
        yield self.show("‖q‖²/γ", bounds.objective_gap)


@dataclass(frozen=True, repr=False)
class Derivation(Document):
    """The steps of a solve, and the status that it ended in."""

    status: Status = "ok"


def _at_chosen_lambda(problem: Problem, digits: int) -> tuple[Problem, list[Block]]:
    if not (problem.options and (problem.options.select or problem.options.target_edf)):
        return problem, []
    result = Working(problem, Effort(digits + 2), frozenset()).solved
    if result.lambdas is None:
        raise InputError(f"no λ can be chosen, so there are no steps: {result.message}")
    lambdas = [lam if lam == math.inf else decimal(lam, digits) for lam in result.lambdas]
    remark = Paragraph(f"{result.message}. The steps are at that λ, to {digits} digits.")
    return changed(problem, {"select": None, "target_edf": None, "lambda": lambdas}), [remark]


def steps(source: Source, *, digits: int = 10, **options: Any) -> Derivation:
    """The derivation of a problem's answer, from a problem or anything else that `verify` reads.

    A value is a fraction where that is short, and otherwise has `digits` digits. `options` are
    fields of `Options`, laid over the problem's own.

    >>> print(steps({"matrices": {"H": [[4]], "b": [2]}}))
    The normal equations
    --------------------
      H = [ 4 ]
      b = (2)
      θ̂ = (1/2)
    """
    sheet = read_sheet(source)[0].changed(options)
    problem = sheet.posed()
    size = sum(term.size for term in problem.explicit().terms)
    if max(problem.rows, size) * max(size, 1) > MAX_STEPS_ENTRIES:
        raise LimitError(f"the steps would show a matrix of over {MAX_STEPS_ENTRIES:,} entries")
    problem, blocks = _at_chosen_lambda(problem, digits)
    writer, asked = _Writer(problem, digits), problem.options or Options()
    linear = problem.least_squares and problem.terms
    if isinstance(sheet, Normal):
        blocks += writer.given_equations()
    else:
        blocks += writer.bases()
        blocks += writer.normal_equations() if linear else writer.scoring()
        blocks += writer.solution()
        blocks += writer.reinsch()
    if linear and (len(problem.terms) > 1 or asked.method == "backfit"):
        blocks += writer.backfitting(not isinstance(sheet, Normal) or sheet.square is not None)
    return Derivation(blocks, Working(problem, Effort(digits), frozenset()).solved.status)
