"""A problem's solution as a derivation, step by step: what `exactgam solve --steps` prints."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from exactgam.document import Block, Document, Equation, Heading, Paragraph
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_STEPS_ENTRIES
from exactgam.problem import Options, Problem
from exactgam.reference.backfitting import Backfitting
from exactgam.reference.balls import certified
from exactgam.reference.verify.display import decimal, number
from exactgam.reference.verify.equations import Equations, residuals
from exactgam.reference.verify.judging import entries, nested
from exactgam.reference.verify.working import RESULT_KEYS, Effort, Working, changed

_SWEEPS = 3
"""The sweeps shown of a direct solve. Of a longer run, its first and its last ones are shown."""

_BELOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ABOVE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _below(index: int) -> str:
    """A subscript, counted from 1 as in print."""
    return str(index + 1).translate(_BELOW)


class _Derivation:
    def __init__(self, problem: Problem, digits: int) -> None:
        self.problem, self.digits = problem, digits
        self.working = Working(problem, Effort(max(digits + 2, 30)), frozenset(RESULT_KEYS))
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
        loss = "Σwᵢ(yᵢ − fᵢ)²" if problem.family == "gaussian" else f"the {problem.family} deviance"
        yield Heading("The problem")
        yield Paragraph(
            f"Minimise J = {loss} + ΣλⱼθⱼᵀΩⱼθⱼ for the response {problem.response}, with the "
            f"{problem.link} link and {'an' if problem.intercept else 'no'} intercept."
        )
        columns = {"y": problem.response, "w": problem.weights, "offset": problem.offset}
        for symbol, name in columns.items():
            if name:
                yield self.show(symbol, declared.data.design.column(name, 0))
        lambdas = iter(enumerate(problem.lambdas))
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
            for omega, (k, lam) in zip(declared.omegas(j), lambdas, strict=False):
                yield self.show(f"Ω{_below(k)}", omega)
                yield self.show(f"λ{_below(k)}", lam)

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
        if declared.confined[0] is not declared.H:
            yield Paragraph("An infinite λ is not in P: it confines θ to the null space of its Ω.")
        if declared.idle.ncols():
            yield Paragraph(
                "Some coefficients change neither a centred function nor its penalty, so H is "
                "singular along them. The θ of least norm is taken."
            )

    def solution(self) -> Iterator[Block]:
        yield Heading("The solution")
        if (status := self.working.result("status")) != "ok":
            yield Paragraph(f"The status is {status}: {self.working.solved.message}.")
            return
        if self.problem.family != "gaussian":
            yield Paragraph("The minimiser is not rational; every digit shown of it is proven.")
        if self.result("unique"):
            yield Paragraph("No function is both invisible and unpenalised, so it is unique.")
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

    def backfitting(self, equations: Equations) -> Iterator[Block]:
        asked = equations.options.method == "backfit"
        budget = equations.options if asked else equations.options.replace(max_sweeps=_SWEEPS)
        run = certified(Backfitting(equations.system, budget).runner("auto")[1])
        order = ", ".join(str(j + 1) for j in equations.backfitting.order)
        yield Heading("Backfitting")
        yield Paragraph(
            f"The terms are visited in the order {order}. Each step fits one term to what the "
            "newest values of the others leave, and lowers J by ΔᵀAΔ, where Δ is the step and A is "
            "the term's own block of H."
        )
        yield self.show("θ⁽⁰⁾", entries(run.start))
        for k, sweep in enumerate(run.sweeps, 1):
            if _SWEEPS < k < len(run.sweeps):
                continue
            above = f"⁽{str(k).translate(_ABOVE)}⁾"
            yield Paragraph(f"Sweep {k}:")
            yield self.show(f"θ{above}", entries(sweep.coefficients))
            yield self.show("ΔᵀAΔ", [step.decrease for step in sweep.steps])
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


def steps(problem: Problem, *, digits: int = 10) -> Document:
    """The derivation. A value is a fraction where that is short, and else has `digits` digits.

    With `select`, it is at the chosen λ rounded to those digits.
    """
    size = sum(term.size for term in problem.explicit().terms)
    if max(problem.rows, size) * max(size, 1) > MAX_STEPS_ENTRIES:
        raise LimitError(
            f"the steps would print a matrix past the limit of {MAX_STEPS_ENTRIES:,} entries"
        )
    blocks: list[Block] = []
    if problem.options and problem.options.select:
        chosen = Working(problem, Effort(digits + 2), frozenset({"lambdas"})).result("lambdas")
        if chosen is None:
            raise InputError(f"{problem.options.select} chooses no λ here, so there are no steps")
        blocks += [Paragraph(f"λ is chosen by {problem.options.select}, and rounded.")]
        lambdas = [lam if lam == math.inf else decimal(lam, digits) for lam in chosen]
        problem = changed(problem, {"select": None, "lambda": lambdas})
    derivation = _Derivation(changed(problem, {"method": "direct"}), digits)
    blocks += derivation.bases()
    solvable = problem.family == "gaussian" and problem.terms
    if solvable:
        blocks += derivation.normal_equations()
    blocks += derivation.solution()
    options = problem.options or Options()
    if solvable and (len(problem.terms) > 1 or options.method == "backfit"):
        blocks += derivation.backfitting(Equations(derivation.working.system, options, digits + 2))
    return Document(blocks)
