from dataclasses import astuple

import numpy as np
import pytest

from exactgam import Options, engines, reference
from exactgam.engines.data.inputs import Key, encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.engines.solvers.factorisations import Failure
from tests.engines.awkward import (
    FAMILIES,
    GAUSSIAN,
    LINE,
    X,
    assert_certificate_holds,
    assert_matches_reference,
    flat,
    natural,
    problem,
    pspline,
)


@pytest.mark.parametrize("name", GAUSSIAN)
def test_a_gaussian_fit_has_twelve_digits_and_a_true_certificate(name, device):
    result = engines.solve(GAUSSIAN[name], device=device)
    exact = assert_matches_reference(GAUSSIAN[name], result)
    if exact.unique:
        assert_certificate_holds(result, exact)
        assert result.certificate.fitted_error < 1e-6
    else:
        assert result.certificate is None and "not by its terms alone" in result.message
        assert any(flat(result.witness))


@pytest.mark.parametrize("method", ["direct", "backfit"])
@pytest.mark.parametrize("name", FAMILIES)
def test_other_families_have_twelve_digits(name, method, device):
    result = engines.solve(FAMILIES[name], Options(method=method), device=device)
    assert_certificate_holds(result, assert_matches_reference(FAMILIES[name], result))
    assert max(astuple(result.certificate)) < 1e-9


@pytest.mark.parametrize("name", ["additive", "mixed-lambdas", "numeric-by", "random-effect"])
def test_backfitting_reaches_the_joint_solution_from_any_start_and_order(name):
    given = GAUSSIAN[name]
    start = [np.linspace(-3, 5, term.size).tolist() for term in given.terms]
    options = Options(method="backfit", start=start, order=list(range(len(start)))[::-1])
    result = engines.solve(given, options)
    assert_matches_reference(given, result)
    assert np.diff(result.objectives).max() <= 1e-14 * result.objective


def test_an_exhausted_budget_is_not_ok_and_its_certificate_still_holds():
    given = GAUSSIAN["random-effect"]
    options = Options(method="backfit", max_sweeps=2)
    result = engines.solve(given, options)
    assert result.status == "budget_exhausted"
    assert result.objectives == pytest.approx(flat(reference.solve(given, options).objectives))
    assert_certificate_holds(result, reference.solve(given))


@pytest.mark.parametrize("tolerance", [1e-1, 1e-4, 1e-8])
def test_a_tolerance_stops_backfitting_where_the_reference_stops(tolerance):
    given = problem(pspline(), natural("z"), LINE)
    options = Options(method="backfit", tolerance=tolerance)
    assert len(engines.solve(given, options).objectives) == len(
        reference.solve(given, options).objectives
    )


def test_columns_one_rounding_apart_are_not_called_unique_or_singular():
    given = problem(LINE, {"basis": "linear", "x": "x"}, data={"v": X * 0.1})
    assert reference.solve(given).unique
    assert engines.solve(given).unique is None


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_separated_data_have_no_minimiser(link):
    given = problem(natural(), data={"y": 1.0 * (X > 4)}, family="binomial", link=link)
    assert engines.solve(given).status == "no_minimiser"


def test_rows_whose_weight_is_lost_fail_the_rank_check():
    weights = np.append(np.ones(23), 1e-40)
    given = problem(
        LINE,
        {"basis": "linear", "x": "x"},
        data={"v": np.append(X[:-1], 9), "w": weights},
        weights="w",
    )
    assert engines.solve(given).status == "rank_failed"


@pytest.mark.parametrize("lam", [1e-3, 1e30])
def test_a_gamma_fit_finds_a_start_and_its_deviance_with_few_rows(lam):
    term = {"basis": "random", "x": "g", "lambda": lam}
    given = problem(term, response="positive", family="gamma", intercept=False, rows=3)
    assert_matches_reference(given, engines.solve(given), ["fitted", "edf", "rss", "penalty"])


def test_overflow_is_reported_as_itself():
    assert engines.solve(problem(natural(), data={"y": X * 1e200})).status == "non_finite"


def test_rows_that_change_during_a_fit_are_reported_as_drift():
    given = GAUSSIAN["random-effect"]
    columns = encode(given, given.data, given.inputs)
    columns[Key("y")] = columns[Key("y")].copy()

    def tamper(message):
        if message.startswith("pass 3"):
            columns[Key("y")][0] += 10

    with pytest.raises(Failure) as failure:
        # Backfitting is one of the fits that read their rows more than once.
        fit(given.model, TableRows(columns), Options(method="backfit"), progress=tamper)
    assert failure.value.status == "cache_drift"


def test_a_direction_beyond_double_double_fails_the_rank_check():
    x = np.array([0.0, 8.0, 3.0, 3.0 + 2.0**-51])
    given = problem(pspline(lam=1e-60), data={"x": x}, rows=4)
    assert engines.solve(given).status == "rank_failed"
