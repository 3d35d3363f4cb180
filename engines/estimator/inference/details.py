"""The results that need no pass over the rows, and so can wait until they are asked for."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from exactgam.engines import smoothness
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root, mapped
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.certificate.proof import Bounds, Proof, prove
from exactgam.engines.data.rows import Rows
from exactgam.engines.estimator.inference.identify import Rule
from exactgam.engines.estimator.inference.significance import FTest
from exactgam.engines.fitting import Fit
from exactgam.engines.term_tests import TermTests, working_means
from exactgam.problem import Model
from exactgam.terms import BaseTerm, Factor, Linear


class Place(NamedTuple):
    """A whole term or, with `level`, the curve of one of its `by_levels`."""

    term: int
    level: int | None = None


def is_parametric(term: BaseTerm) -> bool:
    """Whether a term is a line, a factor, or the interaction of two."""
    return isinstance(term, Linear | Factor)


def places(model: Model) -> list[Place]:
    """Each term, and after a smooth with a factor `by`, each of its levels."""
    found = []
    for j, term in enumerate(model.terms):
        apart = term.by_levels and not (term.by_random or is_parametric(term))
        found += [Place(j), *(Place(j, level) for level in range(term.copies if apart else 0))]
    return found


class RawCorrection(NamedTuple):
    """The allowance for λ having been chosen by REML or ML.

    The covariance of the raw coefficients gains `root`·`root`ᵀ. AIC then counts this `edf`.
    `variance_errors` are the standard errors of log(scale/λ), for each λ and then for λ = 1.
    Beside an O(n) smoothing spline, `spline` has a row of `Posterior.columns` for each column.
    """

    root: Floats
    edf: float
    variance_errors: list[float | None]
    spline: Floats | None = None


class Details(Protocol):
    """Each term's coefficients, EDF and test, and the covariance.

    A new fit works these out when they are first read. A saved model has them stored.
    """

    @property
    def coefficients(self) -> list[Floats]:
        """For each term, in its declared basis."""

    @property
    def edf(self) -> dict[Place, float]: ...

    @property
    def tests(self) -> dict[Place, FTest | None]: ...

    @property
    def root(self) -> AnyRoot:
        """K with KKᵀ = H⁻¹ over the raw coefficients."""

    @property
    def correction(self) -> RawCorrection | None: ...


class FitDetails:
    """The `Details` of a fit, under the rule that picked it if it is not unique.

    Outside least squares, and under ML, `correction` needs the training rows. If there is no
    function `rows` to supply them again, the caller must read it before the fit drops its rows.
    """

    def __init__(self, fit: Fit, rule: Rule | None, rows: Callable[[], Rows] | None) -> None:
        self._rows = rows
        self._fit, self._rule, self._coordinates = fit, rule, fit.objective.coordinates

    proof: Proof | None = None
    """That of the `certificate`. It can bound the errors of predictions."""

    def certificate(self) -> Bounds | str:
        """Prove bounds on the fit's errors, while it still has its rows."""
        # The root's doubles bound its errors too, and on many rows they take far less time.
        few = self._fit.objective.all_rows <= 1000
        shown = self.root if few else mapped(self.root, to_double)
        bounds, self.proof = prove(self._fit, None, shown, self._rule)
        return bounds

    def _columns(self, place: Place) -> slice:
        own = self._coordinates.columns[place.term]
        if place.level is None:
            return own
        level = self._coordinates.blocks[place.term].levels[place.level]
        return slice(own.start + level.start, own.start + level.stop)

    @cached_property
    def _working_root(self) -> AnyRoot:
        root = self._fit.system.root
        return root if self._rule is None else self._rule.root(root)

    @cached_property
    def coefficients(self) -> list[Floats]:
        coordinates, theta = self._coordinates, to_double(self._fit.solution.theta)
        means = working_means(self._fit)
        return [
            block.coefficients(theta[own], means[own])
            for block, own in zip(coordinates.blocks, coordinates.columns, strict=True)
        ]

    @cached_property
    def edf(self) -> dict[Place, float]:
        each = self._fit.coordinate_edf + (self._rule.regained if self._rule else 0.0)
        return {place: float(each[self._columns(place)].sum()) for place in places(self._fit.model)}

    @property
    def _term_tests(self) -> TermTests:
        return TermTests(self._fit, self._working_root)

    @cached_property
    def tests(self) -> dict[Place, FTest | None]:
        fit, tests, found = self._fit, self._term_tests, {}
        rest = None if fit.model.distribution.known_scale else fit.residual_df
        for place, edf in self.edf.items():
            test = tests.test(self._columns(place), edf)
            found[place] = test and FTest(test.statistic / test.df, test.df, rest, test.p_value)
        return found

    @cached_property
    def root(self) -> AnyRoot:
        root = self._working_root
        if self._rule is None or isinstance(root, Root):
            return self._fit.raw_root(root=root)
        # Double-double makes a band p times as dear, so it is kept only where doubles would cancel.
        loss = (self._fit.objective.quadratic.magnitudes * (to_double(root) ** 2).sum(axis=1)).max()
        return self._coordinates.to_raw(root if loss > 1e4 else to_double(root))

    @cached_property
    def correction(self) -> RawCorrection | None:
        fit, scale = self._fit, self._fit.scale
        if self._rows:
            fit.objective.rows = self._rows()
        with np.errstate(all="ignore"):
            found = smoothness.correction(fit, exact=fit.objective.gaussian or bool(self._rows))
        if found is None or scale is None:
            return None
        added = found.added * scale**0.5
        added = to_double(self._coordinates.to_raw(self._rule(added) if self._rule else added))
        errors = dict(zip(found.positions, found.log_errors.tolist(), strict=True))
        each = [errors.get(k) for k in range(len(fit.model.lambdas))]
        return RawCorrection(
            added, found.edf, [*each, (2 / fit.residual_df) ** 0.5 if fit.residual_df > 0 else None]
        )
