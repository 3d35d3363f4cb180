import numpy as np
import pytest

from exactgam import Options, Problem, engines
from exactgam.engines.fitting import fit
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.selection.scale import Stencil
from exactgam.engines.solvers.selection.scan import rise
from exactgam.errors import InputError
from exactgam.io.problem_files import load
from exactgam.reference.selection.referee import gap
from tests.engines.awkward import FAMILIES, GAUSSIAN, X, natural, problem, pspline
from tests.engines.families.pairs import ESTIMATED, EVERY_PAIR
from tests.engines.solvers.basins import rows_of, search_on, shortfall

TENSOR = problem({"basis": "tensor", "margins": [natural(knots=[0, 3, 8]), pspline("z", size=4)]})


def assert_derivatives(search, stencil):
    jet = (trial := search.evaluate(search.start)).jet
    hessian = search.exact_hessian(trial) if search.score.marginal else jet.hessian
    for k, axis in enumerate(np.eye(len(search.start))):
        jets = [search.evaluate(search.start + offset * axis).jet for offset in stencil.offsets]
        slope = stencil.first @ [other.value - jet.value for other in jets]
        assert jet.gradient[k] == pytest.approx(slope, abs=1e-7)
        if search.score.marginal or (search.objective.gaussian and search.score.name != "loocv"):
            row = stencil.first @ [other.gradient for other in jets]
            assert hessian[k] == pytest.approx(row, abs=1e-7)


@pytest.mark.parametrize("criterion", ["gcv", "ubre", "reml", "ml", "loocv"])
@pytest.mark.parametrize("given", [TENSOR, *EVERY_PAIR.values()], ids=["tensor", *EVERY_PAIR])
def test_the_derivatives_agree_with_differences(given, criterion):
    assert_derivatives(
        search_on(given, criterion, 1.0 if criterion == "loocv" else 1.25), Stencil.central(1, 1e-5)
    )


@pytest.mark.parametrize("criterion", ["reml", "ml"])
@pytest.mark.parametrize("name", ESTIMATED)
def test_the_derivatives_in_a_family_parameter_agree_with_differences(name, criterion):
    assert_derivatives(search_on(ESTIMATED[name], criterion), Stencil.central(2, 2e-4))


@pytest.mark.parametrize("criterion", ["gcv", "ubre", "reml", "ml"])
def test_a_scan_from_one_factorisation_equals_the_criterion(criterion):
    search, steps = search_on(TENSOR, criterion, 1.25), np.array([-7.0, -1.0, 2.0, 9.0])
    _, jet, point, _ = search.evaluate(search.start)
    direct = [search.evaluate(search.start + np.array([0, s])).jet.value for s in steps]
    scanned = jet.value + rise(point, search.score, 1, np.exp(steps))
    assert scanned == pytest.approx(direct, abs=1e-8)


TWO_BASINS = {
    "x": [30, 7.875, 0, 0.125, 27, 21.875, 10.875, 8.125, 4.75, 8, 15.75, 20.375, 22, 7.75, 20.125],
    "y": [7, 6, 0, 7, 6, 2, 1, 2, 9, 9, 2, 9, 1, 3, 3],
}
ONE_LAMBDA = {
    "plain": problem(pspline(), weights="w"),
    "huge-units": problem(natural(knots=[0, 2**31, 2**32, 2**33]), data={"x": X * 2**30}),
    "best-at-infinity": problem(natural(knots=None), data=TWO_BASINS, rows=15),
    "best-near-interpolation": problem(natural(knots=None), weights="w"),
    "nearly-exact": problem(pspline(), data={"y": X**2 + 1e-7 * np.cos(40 * X)}),
}


@pytest.mark.parametrize("criterion", ["gcv", "reml"])
@pytest.mark.parametrize("name", ONE_LAMBDA)
def test_one_lambda_is_the_proven_optimum(name, criterion):
    given = ONE_LAMBDA[name]
    result = engines.solve(given, Options(select=criterion))
    unit = result.gcv if criterion == "gcv" else 1
    assert float(gap(given.with_lambdas(result.lambdas), criterion).gap) <= 1e-9 * unit


@pytest.mark.parametrize("given", [GAUSSIAN["additive"], FAMILIES["binomial-probit"]])
def test_a_target_df_is_met_or_refused(given):
    assert fit(given.model, rows_of(given), choice=Choice(df=6.25)).edf == pytest.approx(
        6.25, 1e-12
    )
    with pytest.raises(InputError, match="the most is"):
        fit(given.model, rows_of(given), choice=Choice(df=40))


def test_a_fixed_lambda_stays():
    given = problem(pspline(lam=3), natural("z", 5))
    chosen = fit(given.model, rows_of(given), choice=Choice(fixed=frozenset([1]))).model.lambdas
    assert chosen[0] != 3
    assert chosen[1] == 5


@pytest.mark.parametrize(
    ("family", "criterion", "seed"),
    [
        *(
            ("gaussian", "gcv_per_term", seed)
            for seed in (27, 49, 203, 222, 254, 271, 10216, 10292, 100337, 200172, 200854)
        ),
        ("gaussian", "reml", 113),
        *(("poisson", "ubre", seed) for seed in (42, 20071, 20073, 20137)),
    ],
)
def test_a_basin_that_no_move_of_one_lambda_reaches_is_found(family, criterion, seed):
    assert shortfall(seed, family, criterion) < 1e-6


@pytest.mark.parametrize("name", ["stalls-1", "stalls-2"])
def test_a_search_in_which_the_weights_move_much_ends_at_the_optimum(name, shared):
    given = load(shared(f"faults/search-{name}.json"))
    result = engines.solve(given, Options(select="reml"))
    assert float(gap(given.with_lambdas(result.lambdas), "reml", nearby=True).gap) < 1e-10


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_terms_get_their_target_edf_beside_a_lambda_that_is_chosen(family):
    terms = (natural(), natural("z"), pspline("v"))
    targets = [{"term": 0, "edf": 2.5}, {"term": 2, "edf": 3}]
    given = problem(*terms, response="count", family=family)
    options = Options.parse({"select": "reml", "target_edf": targets})
    result = engines.solve(given, options)
    assert result.term_edf[::2] == pytest.approx([2.5, 3], rel=1e-12)
    held = engines.solve(given.with_lambdas(result.lambdas), Options(select="reml", fixed=[0, 2]))
    assert held.term_edf == pytest.approx(result.term_edf, abs=1e-5)
    with pytest.raises(InputError, match="the most is 4"):
        engines.solve(given, Options.parse({"target_edf": [{"term": 0, "edf": 9}]}))


def test_a_tweedie_power_is_found_where_the_likelihood_ripples_in_the_scale():
    y = [696, 252, 297, 1709, 1114, 270, 162, 375, 2219, 367, 1285, 1884, 0, 1623, 312, 1283, 735]
    data = {
        "x": [0, 16, 21, 10, 3, 24, 4, 26, 11, 22, 13, 15, 17, 18, 12, 23, 20, 7],
        "u": [21, 29, 14, 25, 32, 4, 6, 33, 13, 27, 9, 16, 1, 31, 0, 10, 19, 24],
        "y": np.array([*y, 574]) / 100,
    }
    terms = [{"basis": "linear", "x": name} for name in "xu"]
    given = Problem.parse({"family": "tweedie", "response": "y", "terms": terms, "data": data})
    # The reference's enclosure is 1.10992318253….
    assert engines.solve(given).family_parameter == pytest.approx(1.10992318253, abs=1e-9)
