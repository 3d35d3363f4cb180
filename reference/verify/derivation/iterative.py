"""The steps of an iteration: local scoring, IRLS from a stated start, and backfitting."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from exactgam.display.document import Block, Heading, Paragraph
from exactgam.errors import InputError, LimitError
from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.fits.backfitting import Backfitting
from exactgam.reference.fits.local_scoring import local_scoring
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.derivation.direct import Writer
from exactgam.reference.verify.truths import irls
from exactgam.reference.verify.truths.equations import Equations

_SWEEPS = 3
"""The iterations that are shown, beside the last one of a longer run."""

_ABOVE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _some(iterations: list[Any]) -> Iterator[tuple[int, str, Any]]:
    """The first few and the last, each with its number, plain and as a superscript."""
    for k, iteration in enumerate(iterations, 1):
        if k <= _SWEEPS or k == len(iterations):
            yield k, f"⁽{str(k).translate(_ABOVE)}⁾", iteration


class IterativeWriter(Writer):
    """A `Writer` that has the sections on iterations too."""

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
        rows = irls.RowFormulas(self.working.declared)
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
