"""B-splines in double-double are within their stated errors of the exact ones."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from exactgam.engines.arithmetic.arrays import DD_EPSILON
from exactgam.engines.arithmetic.double_double import rounded
from exactgam.engines.design import splines  # noqa: F401  It registers its bases.
from exactgam.engines.design.b_splines import BSplines
from exactgam.engines.design.bases import EvenKnots, Setting, margin_of
from exactgam.engines.design.kernel_plan import reader_of
from exactgam.engines.design.pieces import bsplines
from exactgam.engines.estimator.formula.knots import even_bspline


@pytest.mark.parametrize("seed", range(24))
def test_the_table_and_the_penalty_are_within_their_bounds(seed):
    random, degree = np.random.default_rng(seed), (0, 1, 2, 3, 3, 7)[seed % 6]
    sizes = 10.0 ** random.uniform(2, 2 + seed % 4 * 8, 2 * degree + 6)
    gaps = [int(size) * bool(random.random() < 0.7) for size in sizes]
    gaps[degree + 2] += 1
    knots = [sum(gaps[:i]) - sum(gaps[:degree]) for i in range(len(gaps) + 1)]
    scale = knots[-degree - 1]
    ours = BSplines.on((tuple(knots), scale), degree)
    pieces = bsplines([fmpq(knot, scale) for knot in knots], degree)
    exact = pieces.table()
    assert (ours.table.first == exact.first).all() and (ours.table.rates.hi == exact.rates.hi).all()
    errors = abs((ours.table.coefficients - exact.coefficients).hi) / DD_EPSILON
    assert (errors[1:-1] <= ours.errors).all() and errors.sum(axis=1).max() <= ours.table.error
    for span, own in zip(
        pieces.polynomials, ours.table.bernstein[1:] if degree else (), strict=False
    ):
        for u in (0.0, 2.0**-30, 0.5, 1 - 2.0**-30, 1.0):
            powers = u ** np.arange(degree + 1) * (1 - u) ** np.arange(degree + 1)[::-1]
            values = rounded([p(fmpq(*u.as_integer_ratio())) for p in span]).hi
            assert (powers @ own)[: degree + 1] == pytest.approx(values, rel=1e-14, abs=0)
    for order in range(min(degree, 4) + 1):
        (root, bounds), (rows, weights) = ours.integral(order), pieces.integral(order)
        wanted = rounded(rows) * np.sqrt(rounded(weights).hi)[:, None]
        assert (abs((root - wanted).hi) <= DD_EPSILON * bounds).all()


@pytest.mark.parametrize("degree", [0, 1, 3])
@pytest.mark.parametrize("ends", [(-3.1, 2.7), (1e12, 1e12 + 5), (-1e-200, 3e-201)])
def test_even_knots_are_placed_as_any_others_are(degree, ends):
    even = even_bspline("x", ends, 9, degree, ("difference", 1), Fraction(1))
    plain = even.model_copy(update={"knots": tuple(even.knots)})
    assert isinstance(even.knots, EvenKnots) and not isinstance(plain.knots, EvenKnots)
    first, second = (margin_of(term, Setting()) for term in (even, plain))
    assert first.basis is second.basis and list(first.breaks) == list(second.breaks)
    plans = [reader_of([(0, [margin])]).plan for margin in (first, second)]
    assert plans[0].spans.tobytes() == plans[1].spans.tobytes()
