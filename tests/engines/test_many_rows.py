"""Fits on 10⁴ to 10⁶ rows whose answers are known, where roundings repeat or add up."""

from fractions import Fraction

import numpy as np
import pytest

from exactgam import Options, Problem, reference
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.problem import Model
from tests.engines.awkward import flat, natural, pspline

LEVELS = 400


def fitted(table, *terms, device="cpu", options=None, **more):
    model = Model.parse({"response": "y", "terms": terms} | more)
    return fit(model, TableRows(encode(model, table, model.inputs), device), options)


def at(result, table):
    """The linear predictor and its variance at scale 1."""
    rows = result.predictor.rows(table)
    return rows.collect(result.predictor.linear), result.predictor.variance(result.raw_root(), rows)


def uneven_groups(rows):
    """The first level has 4 rows, and the second 80% of them."""
    rest = np.arange(rows // 5 - 4) % (LEVELS - 2) + 2
    return np.concatenate([np.zeros(4, int), np.ones(rows - rows // 5, int), rest])


def test_the_logits_of_uneven_levels_have_their_closed_form():
    g, random = uneven_groups(200_000), np.random.default_rng(0)
    y = np.append([0, 1, 1, 0], random.random(len(g) - 4) < 0.3)
    term = {"basis": "factor", "x": "g", "levels": range(LEVELS)}
    result = fitted({"g": g, "y": y}, term, family="binomial")
    counts, events = np.bincount(g), np.bincount(g, y)
    eta, variance = at(result, {"g": np.arange(LEVELS)})
    assert eta == pytest.approx(np.log(events / (counts - events)), rel=0, abs=1e-13)
    assert variance == pytest.approx(1 / events + 1 / (counts - events), rel=1e-12, abs=0)
    assert not result.objective.precise


@pytest.mark.parametrize("lam", [1e-3, 50])
def test_a_random_effect_with_one_repeated_weight_has_its_closed_form(lam):
    g = uneven_groups(200_000)
    table = {"g": g, "y": np.sin(np.arange(len(g))) + g % 3, "w": np.full(len(g), 0.21)}
    term = {"basis": "random", "x": "g", "levels": range(LEVELS), "lambda": lam}
    result = fitted(table, term, weights="w")
    sizes = [count * Fraction(0.21) for count in np.bincount(g).tolist()]
    kept = np.array([float(size / (size + Fraction(lam))) for size in sizes])
    lost = np.array([float(Fraction(lam) / (size + Fraction(lam))) for size in sizes])
    edf = kept.sum() + kept @ lost / kept.sum()
    variance = (lost + lost**2 / kept.sum()) / lam
    assert result.edf == pytest.approx(edf, rel=0, abs=1e-12)
    assert at(result, {"g": np.arange(LEVELS)})[1] == pytest.approx(variance, rel=1e-12, abs=0)


@pytest.mark.parametrize("copies", [250, 25_000])
def test_repeated_rows_are_the_same_as_weighted_ones(copies, device):
    """The reference solves the 40 distinct rows exactly."""
    random = np.random.default_rng(1)
    x, z = np.minimum(np.exp(random.normal(size=(2, 40))), 8)
    distinct = {"x": x, "z": z, "y": np.sin(x) + z + random.normal(size=40)}
    terms, copies = (
        [pspline(size=11, lam=1e-3), natural("z", 1e-3)],
        copies // (1 + 9 * (device != "cpu")),
    )
    table = {name: np.repeat(column, copies) for name, column in distinct.items()}
    result = fitted(table | {"w": np.full(40 * copies, 0.1)}, *terms, device=device, weights="w")
    given = {"response": "y", "weights": "w", "terms": terms}
    exact = reference.solve(
        Problem.parse(given | {"data": distinct | {"w": [copies * Fraction(0.1)] * 40}})
    )
    eta, variance = at(result, distinct)
    assert eta == pytest.approx(flat(exact.fitted), rel=0, abs=1e-12)
    assert variance == pytest.approx(
        np.square(flat(exact.standard_errors)) / float(exact.scale), rel=1e-12, abs=0
    )
    assert (result.edf, result.deviance) == pytest.approx(
        (float(exact.edf), float(exact.rss)), rel=1e-12
    )


@pytest.mark.parametrize(
    "skew", [np.asarray, np.exp, lambda z: -np.exp(z)], ids=["normal", "right", "left"]
)
def test_skewed_columns_are_read_once_and_the_bound_that_allows_it_is_true(skew):
    random = np.random.default_rng(2)
    shared, noise, *own = random.normal(size=(4, 300_000))
    x, z = (skew(0.6 * shared + 0.8 * column) for column in own)
    even = pspline(knots=np.linspace(x.min(), x.max(), 18)[0] + np.ptp(x) / 17 * np.arange(-3, 21))
    terms = (even, natural("z", knots=np.quantile(z, np.linspace(0, 1, 20))))
    table = {"x": x, "z": z, "y": np.sin(2 * own[0]) + own[1] + noise}
    result = fitted(table, *terms, options=Options(select="reml"))
    objective, system = result.objective, result.system
    assert (objective.passes, objective.precise) == (1, False)
    assert certify(result).fitted_error < 1e-9
    objective.use_double_double()
    whitened = (system.root.T @ (objective.quadratic.gram @ system.root)).hi
    whitened += system.shrinkage.T @ system.shrinkage
    assert np.linalg.norm(whitened - np.eye(len(whitened)), 2) / 2 <= system.error <= 1e-12


def test_lines_factors_and_their_products_stay_in_doubles():
    x, z, y = np.exp(np.random.default_rng(3).normal(size=(3, 10_000)))
    table, levels = {"x": x + 2000, "z": z, "y": y, "g": np.arange(10_000) % 3}, [0, 1, 2]
    slopes = {"basis": "linear", "x": "z", "by": "g", "by_levels": levels}
    terms = ({"basis": "linear", "x": "x"}, {"basis": "factor", "x": "g", "levels": levels}, slopes)
    objective = fitted(table, *terms).objective
    assert (objective.passes, objective.precise) == (1, False)
