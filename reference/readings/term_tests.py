"""The test that a term is zero, at fixed λ, as mgcv's `summary` defines it.

A term with unpenalised functions gets the test of Wood (2013), "On p-values for smooth components
of an extended generalized additive model". One that is penalised in every direction gets that of
Wood (2013), "A simple test for random effects in regression models". The arithmetic is enclosed,
but the null distributions are those papers' approximations.
"""

from functools import cached_property
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.reference.arithmetic.balls import TIE_BITS, Imprecise, sqrt
from exactgam.reference.arithmetic.linalg import (
    Scalar,
    hstack,
    identity,
    inner,
    is_zero,
    take,
    trace,
)
from exactgam.reference.arithmetic.symmetric import eigenvalues, leading_projector, root
from exactgam.reference.arithmetic.tails import mixture_tail, ratio_tail
from exactgam.reference.selection.criteria import Criteria
from exactgam.terms import Indicators


class TermTest(NamedTuple):
    """A statistic on the scale of χ², its reference degrees of freedom, and the p-value."""

    statistic: Scalar | None = None
    df: Scalar | None = None
    p_value: Scalar | None = None


def _floor(value: arb) -> tuple[int, Scalar]:
    """The whole and the fractional part."""
    if (whole := value.floor().unique_fmpz()) is not None:
        return int(whole), value - whole
    if ctx.prec < TIE_BITS or (whole := value.unique_fmpz()) is None:
        raise Imprecise
    return int(whole), fmpq(0)


class TermTests:
    """The tests of one fit in balls. A test that is not defined has None throughout."""

    def __init__(self, criteria: Criteria) -> None:
        self.fit, self.theta, self.system = criteria.fit, criteria.theta, criteria.fit.system
        self.known_scale = self.fit.data.problem.distribution.known_scale
        self.flat = self.system.free.lift(self.system.unpenalised)

    def test(self, term: int) -> TermTest:
        fit, own = self.fit, self.system.shares[term]
        if not own or fit.term_edf[term] is None or fit.scale is None or fit.scale == 0:
            return TermTest()
        if self._wholly_penalised(term):
            return self._random(term)
        gram = self._centred_gram(term)
        factor = root(take(fit.inverse, own, own))
        scores = factor.solve(take(self.theta, own)) / sqrt(fit.scale)
        if all(entry == 0 for entry in take(fit.roughness, own, own).entries()):
            return self._whole(inner(scores, scores), len(own))
        rank = 2 * trace(fit.influence, own) - trace(fit.influence * fit.influence, own)
        try:
            return self._fractional(factor.transpose() * gram * factor, scores, rank)
        except (Imprecise, ZeroDivisionError):
            if ctx.prec < TIE_BITS:
                raise
            return TermTest()  # Two eigenvalues tie at the rank, which then picks out no subspace.

    def _wholly_penalised(self, term: int) -> bool:
        return is_zero(take(self.flat, self.fit.data.design.blocks[term]))

    def _centred_gram(self, term: int) -> arb_mat:
        """XⱼᵀWXⱼ for the term's columns as they are reported, at the Fisher weights."""
        own, solvable = self.system.shares[term], self.system.solvable
        columns = arb_mat(take(identity(len(solvable.kept)), None, own))
        shift = self.fit.data.centring(term) * solvable.basis * columns
        for k in range(len(own)):
            columns[0, k] -= shift[0, k]
        return columns.transpose() * self.fit.gram * columns

    @cached_property
    def _mixture_df(self) -> arb | None:
        """The residual degrees of freedom as a whole number, for the tail of a mixture."""
        if self.known_scale:
            return None
        return arb(max(_floor(self.fit.data.n - self.fit.edf + 0.5)[0], 1))

    def _whole(self, statistic: arb, rank: int) -> TermTest:
        rest = None if self.known_scale else self.fit.residual_df
        return TermTest(statistic, fmpq(rank), ratio_tail(statistic, rank, rest))

    def _fractional(self, spread: arb_mat, scores: arb_mat, rank: arb) -> TermTest:
        """The Wald statistic at the rank k + ν, from the term's independent components zᵢ.

        They are in order of their variance on the rows, which are the eigenvalues of `spread`.
        T = z₁² + … + zₖ² + ν·zₖ₊₁² ± √(2ν(1 − ν))·zₖzₖ₊₁. The sign is arbitrary, so the two
        statistics are averaged, and so are their p-values.
        """

        def leading(count: int) -> arb:
            return inner(scores, leading_projector(spread, count) * scores)

        k, nu = _floor(rank)
        if k >= scores.nrows() or nu == 0:
            return self._whole(leading(k := min(k, scores.nrows())), k)
        before, through, after = map(leading, (k - 1, k, k + 1))
        statistic = through + nu * (after - through)
        cross = sqrt(2 * nu * (1 - nu) * (through - before) * (after - through))
        greater = (1 + nu + sqrt(1 - nu * nu)) / 2
        weights = [arb(1)] * (k - 1) + [greater, nu * (1 + nu) / 2 / greater]
        sides = ((statistic + sign * cross).nonnegative_part() for sign in (1, -1))
        tails = [mixture_tail(weights, side, self._mixture_df) for side in sides]
        return TermTest(statistic, rank, sum(tails) / 2)

    def _random(self, term: int) -> TermTest:
        """θⱼᵀAθⱼ/scale, referred to the χ² mixture that it follows when the term is zero.

        Other random effects are part of the noise: with their coefficients integrated over, G
        becomes G + GP⁻¹G. A is the term's precision under that G, and the mixture's weights are the
        eigenvalues of A times the term's frequentist covariance.
        """
        fit, shares, size = self.fit, self.system.shares, self.theta.nrows()
        noise = [
            k
            for j, other in enumerate(fit.data.problem.terms)
            if j != term and self._wholly_penalised(j)
            if all(isinstance(margin, Indicators) for margin in other.marginals)
            for k in shares[j]
        ]
        cross = take(fit.gram, None, noise)
        gram = fit.gram + cross * take(fit.roughness, noise, noise).inv() * cross.transpose()
        kept, own = [k for k in range(size) if k not in noise], shares[term]
        places = [kept.index(k) for k in own]
        variance = take(take(gram + fit.roughness, kept, kept).inv(), places, places)
        factor, rows = root(variance), take(fit.inverse, own)
        scores, whitened = factor.solve(take(self.theta, own)), factor.solve(rows)
        if not (rank := self._seen(own)):
            return TermTest()
        weights = [
            v.nonnegative_part() for v in eigenvalues(whitened * gram * whitened.transpose())
        ]
        statistic = inner(scores, scores) / fit.scale
        return TermTest(statistic, fmpq(rank), mixture_tail(weights, statistic, self._mixture_df))

    def _seen(self, own: list[int]) -> int:
        """The rank that a term's columns add to the unpenalised ones."""
        solvable = self.system.solvable
        both: fmpq_mat = hstack([self.flat, take(solvable.basis, None, own)])
        rank: int = (both.transpose() * self.fit.data.rounded.gram * both).rank()
        return rank - self.system.spared_rank
