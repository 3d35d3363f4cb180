"""Every key of a result, read off a fit.

The usual keys are attributes of `fits.fit.Fit`. `Readings` adds those that are given on request:
bands and slopes here, the tests in `term_tests`, and the covariance that allows for the choice of λ
in `corrected`.
"""

import math
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from flint import arb, arb_mat, fmpq

from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import sqrt
from exactgam.reference.arithmetic.linalg import Matrix, Scalar, inner, take
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.fits.inference import component_variances, unscaled_covariance
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import finite_part
from exactgam.reference.readings.corrected import correction
from exactgam.reference.readings.term_tests import TermTest, TermTests
from exactgam.reference.selection.criteria import Criteria, criteria_of
from exactgam.result import ON_REQUEST
from exactgam.values.numbers import to_fmpq

Estimates = list[Scalar | None]

Reading = Any
"""The value of a key that is only known by name: `result.Values` has the type of each."""


class Readings:
    """The keys of one fit, at the precision that it was made at. `options` say how λ was chosen."""

    def __init__(self, fit: Fit, options: Options | None = None) -> None:
        self.fit, self.data, self.options = fit, fit.data, options or Options()

    def read(self, key: str) -> Reading:
        """A key's value. It is None for `lambdas` and `objectives`, which belong to a run."""
        if key in ("lambdas", "objectives"):
            return None
        return getattr(self if key in ON_REQUEST else self.fit, key)

    @cached_property
    def _criteria(self) -> Criteria:
        fit = self.fit
        return criteria_of(fit if fit.kind is arb_mat else GaussianFit(fit.system, arb_mat))

    @property
    def reml(self) -> Scalar | None:
        return self._criteria.reml

    @property
    def ml(self) -> Scalar | None:
        return self._criteria.ml

    @property
    def loocv(self) -> Scalar | None:
        return self._criteria.loocv

    @cached_property
    def _covariance(self) -> Matrix:
        return unscaled_covariance(self.fit, "bayesian")

    def _term_errors(self, values: list[Estimates], at: Design) -> list[Estimates]:
        variances = partial(component_variances, self.fit, covariance=self._covariance, at=at)
        return [self.fit.errors(own, variances(j)) for j, own in enumerate(values)]

    @property
    def predicted_errors(self) -> Estimates | None:
        fit, new = self.fit, self.data.new
        return fit.errors(fit.predictor(new), new.variances(self._covariance)) if new else None

    @property
    def component_errors(self) -> list[Estimates]:
        return self._term_errors(self.fit.components, self.data.design)

    @cached_property
    def predicted_components(self) -> list[Estimates] | None:
        if not (new := self.data.new):
            return None
        return [
            self.fit.determined(partial(self.data.component, j, at=new)) for j in self.fit.terms
        ]

    @property
    def predicted_component_errors(self) -> list[Estimates] | None:
        new, values = self.data.new, self.predicted_components
        return None if new is None or values is None else self._term_errors(values, new)

    def _slopes(self, term: int, new: Design) -> tuple[Estimates, Estimates]:
        if (design := new.slopes(term)) is None:
            return [None] * new.rows, [None] * new.rows
        block = new.blocks[term]
        values = self.fit.determined(lambda theta: design.times(take(theta, block)))
        variances = design.variances(take(self._covariance, block, block))
        return values, self.fit.errors(values, variances)

    @cached_property
    def _derivatives(self) -> list[tuple[Estimates, Estimates]] | None:
        new = self.data.new
        return [self._slopes(j, new) for j in self.fit.terms] if new else None

    @property
    def derivatives(self) -> list[Estimates] | None:
        return None if self._derivatives is None else [values for values, _ in self._derivatives]

    @property
    def derivative_errors(self) -> list[Estimates] | None:
        return None if self._derivatives is None else [errors for _, errors in self._derivatives]

    @cached_property
    def _correction(self) -> arb_mat | None:
        at, gamma = self._criteria, to_fmpq(self.options.gamma or Fraction(1))
        if at.fit.scale is None or at.fit.scale == 0:
            return None
        return correction(at if gamma == 1 else criteria_of(at.fit, at.prior, gamma), self.options)

    @property
    def corrected_errors(self) -> Estimates | None:
        if self._correction is None:
            return None
        fit = self._criteria.fit
        covariance = fit.system.solvable.expand(fit.inverse * fit.scale + self._correction)
        pairs = zip(
            fit.predictor(self.data.design), self.data.design.variances(covariance), strict=True
        )
        return [None if eta is None else sqrt(variance) for eta, variance in pairs]

    @cached_property
    def corrected_edf(self) -> arb | None:
        if self._correction is None:
            return None
        fit = self._criteria.fit
        edf = fit.edf + inner(self._correction, fit.gram) / fit.scale
        return edf.min(2 * fit.edf - fit.variance_trace)

    @property
    def corrected_aic(self) -> arb | None:
        if self.corrected_edf is None or (aic := self.fit.aic) is None:
            return None
        return aic + 2 * (self.corrected_edf - self.fit.edf)

    @cached_property
    def _tests(self) -> list[TermTest]:
        return list(map(TermTests(self._criteria).test, self.fit.terms))

    @property
    def term_statistics(self) -> Estimates:
        return [test.statistic for test in self._tests]

    @property
    def term_test_df(self) -> Estimates:
        return [test.df for test in self._tests]

    @property
    def term_p_values(self) -> Estimates:
        return [test.p_value for test in self._tests]

    @property
    def variance_components(self) -> Estimates:
        """scale/λ: 0 at λ = ∞, and None at λ = 0."""

        def component(lam: Scalar) -> Scalar | None:
            if self.fit.scale is None or lam == 0:
                return None
            infinite = not isinstance(lam, arb) and lam == math.inf
            return fmpq(0) if infinite else self.fit.scale / finite_part(lam)

        return list(map(component, self.fit.system.lambdas))
