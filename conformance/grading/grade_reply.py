"""One reply beside the truth. Checks ask a trial to grade what they are about."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from exactgam.conformance.grading import diagnosis, fresh
from exactgam.conformance.grading.answered import Answered
from exactgam.conformance.grading.diagnosis import Answer
from exactgam.conformance.grading.exact import Variant, flatten, floats
from exactgam.conformance.grading.grades import Grade
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.records.runs import Comparison, Diagnosis
from exactgam.conformance.subjects.protocol import Description, Reply
from exactgam.conformance.truth import Compared, Truth, digits_of
from exactgam.errors import ExactgamError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import generalised_inverse
from exactgam.reference.declared import Declared
from exactgam.reference.fits.backfitting import DEFAULT_TOLERANCE

LAST_PLACES = 512
"""The units in the last place of y that are put down to a solve which does not centre y.

Normal equations on the dense test implementation lost up to 358, on 60 problems.
"""

_IN_UNITS_OF_Y = ("fitted", "predicted", "components", "intercept")
_MAY_BE_NULL = (
    "concurvity",
    "derivatives",
    "derivative_errors",
    "term_statistics",
    "term_test_df",
    "term_p_values",
    "variance_components",
)
"""Keys that a library may give for some terms only."""

_LEAST_BACKFIT_DIGITS = 4
_FRESH_GAIN = 10
_MENDED_GAIN = 20
_AS_LARGE = 30


class Trial(Answered):
    """A subject's reply to a problem.

    `ask` poses another problem to the same subject. Without it, no constant is fitted to the reply.
    """

    def __init__(
        self,
        problem: Problem,
        reply: Reply,
        description: Description,
        digits: int,
        suspects: diagnosis.Suspects | None = None,
        ask: Callable[[Problem], Reply] | None = None,
    ) -> None:
        super().__init__(problem, reply, description, digits)
        self.suspects, self._ask = suspects or diagnosis.Suspects(), ask
        self.conventions = description.conventions
        if reply.matrices is not None:
            self.conventions += reply.matrices.conventions

    @cached_property
    def conventional(self) -> Truth:
        """The truth under the conventions that the subject declares."""
        declared = [VARIANTS[name] for name in self.conventions if name in VARIANTS]
        return diagnosis.under(self.truth, declared) if declared else self.truth

    @cached_property
    def assumed(self) -> Truth:
        """The truth under the declared conventions, and then under each diagnosis as it is made."""
        return self.conventional

    @cached_property
    def made(self) -> Truth:
        """The truth of the fit that the subject was seen to make: that of its fitted values."""
        return self.conventional

    @cached_property
    def declared(self) -> Declared:
        """The equations in the declared bases, in which a tolerance is stated."""
        return Declared(self.truth.system)

    @cached_property
    def least_eigenvalue(self) -> float:
        """γ: the least eigenvalue of H that is not zero, in the declared bases."""
        inverse = floats(generalised_inverse(self.declared.confined[0]))
        return 1 / float(np.linalg.norm(inverse, 2)) if inverse.any() else math.inf

    @cached_property
    def promised_digits(self) -> float:
        """The digits to which coefficients and what they give are held.

        A backfit that has met its tolerance may be tolerance/γ from the minimiser.
        """
        if self.options.method != "backfit":
            return self.digits
        tolerance = self.options.tolerance
        if tolerance is None:
            tolerance = float(DEFAULT_TOLERANCE) * np.linalg.norm(floats(self.declared.confined[1]))
        data = self.truth.system.data
        rows = (floats(design.matrix) for design in (data.design, data.new) if design)
        reach = 1 + 4 * max(np.linalg.norm(matrix, axis=1).max() for matrix in rows)
        slack = reach * float(tolerance) / self.least_eigenvalue
        return -math.log10(10.0**-self.digits + 4 * slack / self.truth.scales.components)

    def returned(self, quantity: str) -> list[float | None] | None:
        """A reply's entries. A null where nothing is in doubt counts as NaN."""
        got = flatten(getattr(self.reply, quantity))
        if got and None in got and quantity not in _MAY_BE_NULL and not self.truth.nearly_singular:
            return [math.nan if value is None else value for value in got]
        return got

    def grade(self, quantity: str, got: Answer | None = None) -> Grade | None:
        """The verdict on a result key; None if it was not returned or is not determined.

        `got` stands in for the reply's own entries.
        """
        got, digits = got or self.returned(quantity), self.promised_digits
        if got is None or digits < min(_LEAST_BACKFIT_DIGITS, self.digits):
            return None
        if not (stated := self.truth.compare(quantity, got, digits)):
            return None
        if stated.verdict != "wrong":
            return Grade(stated.verdict, quantity, stated.shown, message=stated.reason)
        return self._diagnosed(quantity, got, stated)

    def _diagnosed(self, quantity: str, got: Answer, stated: Compared) -> Grade | None:
        digits, declared = self.promised_digits, self.conventions
        compared = self.assumed.compare(quantity, got, digits) if self.assumed.variants else stated
        if not compared:
            return None
        if compared.verdict == "undecided":
            return Grade("undecided", quantity, compared.shown, message=compared.reason)
        if compared.verdict == "wrong":
            if mended := self._mended(quantity, got):
                return mended
            if rounding := self._last_places(quantity, got, compared.shown):
                return rounding
            confirms = self._predicts if self._ask else None
            found = self.suspects.explain(
                self.assumed, quantity, got, digits, confirms, self._fit_beside(quantity)
            )
            if not found:
                return self._unexplained(quantity, got)
            self._assume(found, quantity)
        named = diagnosis.diagnosis(self.assumed, quantity, got, declared)
        if named.declared:
            return Grade("convention", quantity, stated.shown, named)
        return replace(self._against(self.conventional, quantity, got), diagnosis=named)

    def _assume(self, truth: Truth, quantity: str) -> None:
        self.assumed = truth
        if quantity == "fitted":
            self.made = truth

    def faults_as_large(self, quantity: str) -> set[str]:
        """The subject's known faults that move a quantity by about as much as it is off."""
        got, base = self.returned(quantity) or (), self.conventional
        closest = self.suspects.closest(self.made, quantity, got, self._fit_beside(quantity))
        off = min(diagnosis.error(truth, quantity, got) for truth in (base, self.made, closest))
        right = [None if math.isnan(value) else value for value in base.values(quantity).tolist()]
        known = {VARIANTS[name] for name in self.suspects.names & VARIANTS.keys()}
        moved = {
            v.name: diagnosis.error(diagnosis.under(base, [*base.variants, v]), quantity, right)
            for v in (known | set(self.made.variants)) - set(base.variants)
        }
        return {name for name, move in moved.items() if off <= _AS_LARGE * move < math.inf}

    def allows_for(self, grade: Grade) -> bool:
        """Whether the keys that follow from a graded one can still be told right from wrong."""
        mended = grade.diagnosis and grade.diagnosis.name in self.reply.without
        return grade.understood and not mended

    @property
    def cause_of_error(self) -> Diagnosis | None:
        """The first suspected cause without which a library that raised an error gives a fit."""
        found = ((name, without) for name, without in self.reply.without.items() if without.fitted)
        return next((Diagnosis(name=n, summary=w.summary, digits=0) for n, w in found), None)

    def _mended(self, quantity: str, got: Answer) -> Grade | None:
        """A wrong answer, put down to the first suspected cause without which the error goes."""
        for name, without in self.reply.without.items():
            other = flatten(getattr(without, quantity, None))
            if not other or got != self.returned(quantity):
                continue
            # The key may have a fault of its own as well, which must not hide this one's going.
            truth = self.suspects.closest(self.assumed, quantity, other)
            before, after = (diagnosis.error(truth, quantity, answer) for answer in (got, other))
            if before > max(_MENDED_GAIN * after, 10.0**-self.promised_digits):
                named = Diagnosis(name=name, summary=without.summary, digits=digits_of(after))
                return replace(self._against(truth, quantity, got), diagnosis=named)
        return None

    def _fit_beside(self, quantity: str) -> Answer | None:
        return None if quantity == "fitted" else self.reply.fitted

    def _against(self, truth: Truth, quantity: str, got: Answer) -> Grade:
        """A wrong answer beside a truth, with the variants that change that truth named."""
        compared = truth.compare(quantity, got, self.promised_digits)
        if not compared or compared.verdict == "pass":
            truth = self.truth
            compared = truth.compare(quantity, got, self.promised_digits)
        names = " and ".join(f"`{name}`" for name in diagnosis.felt(truth, quantity))
        message = f"the right values allow for {names}" if names else None
        return Grade("wrong", quantity, compared and compared.shown, message=message)

    def _unexplained(self, quantity: str, got: Answer) -> Grade:
        """An error that no new variant explains. A few of the known ones together still may.

        Otherwise it is shown beside the fit that the subject was seen to make, and no other.
        """
        closest = self.suspects.closest(self.assumed, quantity, got, self._fit_beside(quantity))
        compared = closest.compare(quantity, got, self.promised_digits)
        errors = [diagnosis.error(t, quantity, got) for t in (closest, self.made, self.assumed)]
        # Known formulas that take away nearly all of an error are its cause, whatever is left.
        added = set(closest.variants) - set(self.assumed.variants)
        nearly = all(v.formulas for v in added) and diagnosis.LEAST_GAIN * errors[0] < errors[2]
        if closest is self.assumed or not compared or (compared.verdict == "wrong" and not nearly):
            if quantity == "fitted" and _FRESH_GAIN * errors[0] < errors[1]:
                self.made = closest
            formulas = [variant for variant in closest.variants if variant.formulas]
            shown = dict.fromkeys([*self.made.variants, *formulas])
            truth = diagnosis.under(self.truth, shown) if formulas else self.made
            return self._against(truth, quantity, got)
        named = diagnosis.diagnosis(closest, quantity, got, self.conventions)
        self._assume(closest, quantity)
        return replace(self._against(self.conventional, quantity, got), diagnosis=named)

    def _last_places(self, quantity: str, got: Answer, shown: Comparison) -> Grade | None:
        """An error that is large beside the spread of y only because y is far from 0."""
        if self.description.strict or quantity not in _IN_UNITS_OF_Y:
            return None
        error = np.nanmax(self.assumed.absolute_errors(quantity, got))
        places = error / np.spacing(np.abs(self.truth.scales.y).max())
        if not (self.problem.least_squares and places <= LAST_PLACES):
            return None
        summary = "the error is a few hundred units in the last place of a y that is far from 0"
        named = Diagnosis(name="last_places", summary=summary, digits=shown.digits or 0)
        reason = f"the error is in the last places of y: {places:.0f} units"
        return Grade("undecided", quantity, shown, named, reason)

    def _predicts(self, variants: Sequence[Variant]) -> bool:
        """Whether these variants, the last with a fitted constant, predict fresh answers."""
        *known, fitted = variants
        confirmed = False
        for problem in fresh.fresh_problems(self.problem, other_rows=not fitted.of_these_rows):
            with suppress(ExactgamError, ArithmeticError):
                reply = self._ask(problem) if self._ask else self.reply
                trial = Answered(problem, reply, self.description, self.digits)
                if reply.status != "ok" or not reply.fitted or trial.unknown or trial.invalid:
                    continue
                before, after = (diagnosis.under(trial.truth, v) for v in (known, variants))
                errors = [diagnosis.error(t, "fitted", reply.fitted) for t in (before, after)]
                # Rounding at a huge λ shrinks a fit much as any large ridge does, but no closer.
                close = errors[1] <= diagnosis.LEAST_GAIN * 10.0**-self.digits
                if not (close and _FRESH_GAIN * errors[1] < errors[0]):
                    return False
                confirmed = True
        return confirmed
