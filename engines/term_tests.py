"""Tests that one term of a fit is zero, as mgcv defines them. They take λ as given.

A term with an unpenalised part gets the Wald test of Wood (2013), "On p-values for smooth
components of an extended generalized additive model", Biometrika 100, 221–228. A term that is
penalised in every direction gets the test of Wood (2013), "A simple test for random effects in
regression models", Biometrika 100, 1005–1010.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.blocked import pencil
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root, as_root, dense, mapped
from exactgam.engines.arithmetic.blocked.traces import row_squares
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.fitting import Fit
from exactgam.engines.level_tests import NEGLIGIBLE, NullHypothesis, posterior
from exactgam.engines.solvers.elimination import Eliminated
from exactgam.engines.tails import chi_squared_tail, mixture_tail
from exactgam.terms import BaseTerm, Indicators, Linear, Random

_MANY = 500
"""A term with more of the eliminated coordinates than this has no matrix of its own built."""

_TOO_MANY = 1000
"""Past this many, a term that is partly penalised is tested only level by level."""


class TermTest(NamedTuple):
    """A statistic on the scale of a χ² with `df` degrees of freedom, which need not be whole."""

    statistic: float
    df: float
    p_value: float


def _whole_tail(
    x: float,
    weights: Sequence[float] | Floats,
    residual_df: float | None,
    counts: Floats | None = None,
) -> float:
    df = None if residual_df is None else max(round(residual_df), 1)
    return mixture_tail(x, weights, df, counts)


def wald_test(
    scores: Floats, sizes: Floats, rank: float, scale: float, residual_df: float | None
) -> TermTest | None:
    """The test from a term's principal components, whose standard errors at scale 1 are `sizes`.

    A fractional rank k + ν gives the principal component k + 1 the weight ν, and a cross term with
    component k. The sign of that term is arbitrary, so both signs are averaged.
    """
    if not (most := int((sizes > 1e-7 * sizes[0]).sum())):
        return None
    rank = float(np.clip(round(rank) if abs(rank - round(rank)) < 1e-12 else rank, 1, most))
    k, nu = int(rank), rank % 1
    z = scores[:most] / sizes[:most] / math.sqrt(scale)
    total = float(z[:k] @ z[:k])
    if not nu:
        return TermTest(total, rank, chi_squared_tail(total, k, residual_df))
    total += nu * float(z[k]) ** 2
    cross = math.sqrt(2 * nu * (1 - nu)) * float(z[k - 1] * z[k])
    larger = (1 + nu + math.sqrt(1 - nu**2)) / 2
    weights = [*[1.0] * (k - 1), larger, nu * (1 + nu) / 2 / larger]
    tails = [_whole_tail(total + sign * cross, weights, residual_df) for sign in (1, -1)]
    return TermTest(total, rank, sum(tails) / 2)


def _square_root(gram: Floats) -> Floats:
    """R with RᵀR = a semi-definite matrix, whatever the units of its columns."""
    sizes = np.sqrt(np.maximum(gram.diagonal(), 0))
    units = np.where(sizes > 0, sizes, 1.0)
    values, vectors = np.linalg.eigh(gram / np.outer(units, units))
    return np.asarray(np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * sizes)


def _is_random(term: BaseTerm) -> bool:
    return any(isinstance(margin, Random) for margin in term.marginals) and all(
        isinstance(margin, Indicators | Linear) for margin in term.marginals
    )


def working_means(fit: Fit) -> Floats:
    """The mean over the training rows of each working column of a recentred term, and else 0."""
    centres = fit.predictor.centres
    with_intercept = centres + np.eye(1, centres.shape[0])[0] * fit.model.intercept
    return to_double(fit.objective.coordinates.pull_back(with_intercept))


class TermTests:
    """The tests of one fit. Where it is not unique, `root` is that of the solution in hand."""

    def __init__(self, fit: Fit, root: AnyRoot | None = None) -> None:
        coordinates = fit.objective.coordinates
        fit = fit.magnified or fit
        self._fit, self._penalty = fit, fit.system.penalty
        self._root = mapped(as_root(fit.system.root if root is None else root), to_double)
        self._gram = fit.information
        self._eliminated = fit.system if isinstance(fit.system, Eliminated) else None
        self._theta = to_double(fit.solution.theta)
        self._means = working_means(fit)
        self._residual_df = None if fit.model.distribution.known_scale else fit.residual_df
        self._latest: tuple[int | None, NullHypothesis] | None = None
        self._random = np.zeros(len(self._theta), dtype=bool)
        for term, own in zip(fit.model.terms, coordinates.columns, strict=True):
            self._random[own] = _is_random(term) and self._penalty[own].all()

    def test(self, own: slice, edf: float) -> TermTest | None:
        """The test that these working coordinates are zero. `edf` is their share of the EDF.

        There is none if they add nothing to the other terms, if a shape holds them at zero, or if
        the fit has no residuals.
        """
        penalty, scale = self._penalty[own], self._fit.scale
        held = self._fit.on_face and edf < 1e-9
        if held or not (scale and len(penalty) and (penalty.any() or edf > 0.5)):
            return None
        system = self._eliminated
        if system and np.count_nonzero(system.groups.level[own] >= 0) > _MANY:
            marked = np.zeros(len(self._theta), dtype=bool)
            marked[own] = True
            if penalty.all():
                return self._large_variance_test(self._null_hypothesis(system, own), marked, scale)
            if not penalty.any():
                return self._large_wald(system, marked, scale)
            if len(penalty) > _TOO_MANY:  # A fractional rank takes every principal component.
                return None
        return self._variance_test(own, scale) if penalty.all() else self._wald(own, edf, scale)

    @cached_property
    def _shrunk(self) -> Floats:
        return self._fit.system.shrunk

    def _centred_gram(self, own: slice) -> Floats:
        """The weighted Gram matrix of the columns, once their plain means are taken out."""
        gram, means = self._gram, self._means[own]
        if not means.any():
            return np.asarray(gram[own, own])
        cross = np.outer(means, gram[0, own] - gram[0, :1] * means / 2)
        return np.asarray(gram[own, own] - cross - cross.T)

    @cached_property
    def _activity(self) -> Floats:
        """The diagonal of F − F²."""
        return self._shrunk.diagonal() - row_squares(self._shrunk)

    def _large_wald(self, system: Eliminated, marked: Flags, scale: float) -> TermTest | None:
        """`_wald` for an unpenalised term, whose rank is whole."""
        assert isinstance(self._root, Root)
        total, rank = posterior(system.groups, self._root).inverse_form(marked, self._theta)
        p_value = chi_squared_tail(total / scale, rank, self._residual_df)
        return TermTest(total / scale, rank, p_value) if rank else None

    def _wald(self, own: slice, edf: float, scale: float) -> TermTest | None:
        """fᵀV⁻f for the term's values f, with their covariance V inverted at rank tr(2F − F²)."""
        rank, columns = edf + self._activity[own].sum(), _square_root(self._centred_gram(own))
        vectors, sizes, _ = np.linalg.svd(
            columns @ to_double(dense(self._root[own])), full_matrices=False
        )
        scores = (columns @ self._theta[own]) @ vectors
        return wald_test(scores, sizes, rank, scale, self._residual_df)

    def _variance_test(self, own: slice, scale: float) -> TermTest | None:
        """θᵀMθ for the term's precision M, against its distribution when the term is zero.

        Under that hypothesis the other random effects vary too, which widens the covariance of θ.
        """
        if system := self._eliminated:
            null = self._null_hypothesis(system, own)
            factor = np.linalg.inv(np.linalg.cholesky(null.inverse_precision.dense(own)))
            covariance = factor @ null.estimate.dense(own) @ factor.T
        else:
            factor, covariance = self._whitened(own)
        z = factor @ self._theta[own]
        weights = np.asarray(np.linalg.eigvalsh(covariance), np.float64)
        weights = weights[weights > max(NEGLIGIBLE * weights[-1], 0)]
        if not len(weights):
            return None
        rank, sizes = len(weights), np.sqrt(abs(covariance.diagonal())) + 1e-300
        if sizes.max() > 1e3 * sizes.min():  # A huge λ makes a direction tiny, and no less real.
            values = np.linalg.eigvalsh(covariance / np.outer(sizes, sizes))
            rank = max(rank, int((values > NEGLIGIBLE * values[-1]).sum()))
        total = float(z @ z) / scale
        return TermTest(total, rank, _whole_tail(total, weights, self._residual_df))

    def _others(self, own: slice) -> Flags:
        others = self._random.copy()
        others[own] = False
        return others

    def _null_hypothesis(self, system: Eliminated, own: slice) -> NullHypothesis:
        """The levels of a smooth all have the same one, so the latest is kept."""
        key = own.start if self._random[own].any() else None
        if self._latest is None or self._latest[0] != key:
            self._latest = key, NullHypothesis(system, self._others(own))
        return self._latest[1]

    def _large_variance_test(
        self, null: NullHypothesis, marked: Flags, scale: float
    ) -> TermTest | None:
        """`_variance_test`, with its weights summed as `pencil` does, until the tail settles."""
        total = null.inverse_precision.inverse_form(marked, self._theta)[0] / scale
        if not (rank := null.rank(marked)):
            return None
        (n, y, a, b), tail = null.pencil(marked), math.nan
        for depth in (1, 2, 4, 8):
            values, counts = pencil.eigenvalues(n, y, a, b, depth)
            before, tail = tail, _whole_tail(total, values, self._residual_df, counts)
            if not tail or abs(tail - before) < 1e-7 * tail or depth * y.shape[1] > 750:
                break
        return TermTest(total, rank, tail)

    def _whitened(self, own: slice) -> tuple[Floats, Floats]:
        """R with RᵀR = M, and the covariance of Rθ."""
        root, others = to_double(dense(self._root)), self._others(own)
        rows, spread = root[own] @ root.T, np.asarray(self._gram)
        if others.any():
            spread = spread + (spread[:, others] / self._penalty[others]) @ spread[others]
            factor = self._precision_root(own, spread, others)
        else:
            factor = np.linalg.inv(np.linalg.cholesky(rows[:, own]))
        rows = factor @ rows
        return factor, rows @ spread @ rows.T

    def _precision_root(self, own: slice, spread: Floats, others: Flags) -> Floats:
        """R with RᵀR the Schur complement of `spread` + P on the term, without the `others`."""
        rest = ~others
        rest[own] = False
        h = spread + np.diag(self._penalty)
        units = np.sqrt(h.diagonal()[rest]) + 1e-300
        cross, among = h[own][:, rest] / units, h[rest][:, rest] / np.outer(units, units)
        return _square_root(h[own, own] - cross @ np.linalg.pinv(among, hermitian=True) @ cross.T)


def term_tests(fit: Fit) -> list[TermTest | None]:
    """The test of each term as a whole."""
    tests, columns = TermTests(fit), fit.objective.coordinates.columns
    return [tests.test(own, edf) for own, edf in zip(columns, fit.term_edf, strict=True)]
