"""Eliminating the blocks of a large factor changes nothing but the cost."""

import numpy as np
import pytest

from exactgam import Options, engines, reference
from exactgam.engines.arithmetic import memory
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.engines.solvers import objective
from exactgam.engines.solvers.elimination import Eliminated
from exactgam.result import ON_REQUEST
from tests.engines.awkward import KEYS, assert_matches_reference, flat
from tests.engines.levels import DATA, PROBLEMS, RANDOM, SINGULAR, G, eliminating, posed  # noqa: F401

pytestmark = pytest.mark.usefixtures("eliminating")


def fitted(given, device="cpu", options=None):
    given = given.explicit()
    return fit(given.model, TableRows(encode(given, given.data, given.inputs), device), options)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_fit_and_all_that_is_read_off_it_have_twelve_digits(name):
    given = PROBLEMS[name]
    assert isinstance(fitted(given).system, Eliminated)
    keys = tuple(key for key in ON_REQUEST if not key.startswith("corrected"))
    given = given.with_options(Options(report=keys))
    result = engines.solve(given)
    exact = assert_matches_reference(given, result, [*KEYS, "term_edf"])
    for key in keys:
        right, found = flat(getattr(exact, key)), flat(getattr(result, key))
        size = np.nanmax(np.abs([1e-2, *right]))
        if key == "term_p_values":  # A tiny one is an exponential, and multiplies the error.
            np.testing.assert_allclose(found, right, 1e-9, err_msg=key)
        np.testing.assert_allclose(found, right, 0, 1e-12 * size, err_msg=key)


@pytest.mark.parametrize("name", ["random", "by", "counts"])
def test_a_gpu_gives_its_dense_sums_to_the_same_elimination(name):
    given = PROBLEMS[name]
    assert isinstance(fitted(given, "cuda-emulated").system, Eliminated)
    assert_matches_reference(given, engines.solve(given, device="cuda-emulated"))


@pytest.mark.parametrize("name", ["random", "by", "gamma"])
def test_rows_in_double_double_are_eliminated_too(name, monkeypatch):
    monkeypatch.setattr(objective.Sums, "factorisation_error", lambda *_: 1.0)
    found = fitted(given := PROBLEMS[name])
    assert found.objective.precise
    assert isinstance(found.system, Eliminated)
    assert_matches_reference(given, engines.solve(given))


@pytest.mark.parametrize("name", SINGULAR)
def test_what_the_rows_leave_open_is_found_undetermined(name):
    assert isinstance(fitted(given := SINGULAR[name]).system, Eliminated)
    assert assert_matches_reference(given, engines.solve(given)).unique is False


@pytest.mark.parametrize("name", ["random", "factor", "curves", "by", "counts", "gamma"])
@pytest.mark.parametrize("select", ["reml", "ml", "gcv_per_term", "loocv"])
def test_the_same_lambda_is_chosen_with_no_dense_matrix(name, select, eliminating):  # noqa: F811
    given, options, sizes = PROBLEMS[name], Options(select=select), []
    eliminating.setattr(memory, "require_dense", lambda size, *_: sizes.append(size))
    eliminated = fitted(given, options=options)
    assert max(sizes, default=0) < 20
    eliminating.undo()
    dense = fitted(given, options=options)
    assert not isinstance(dense.system, Eliminated)
    assert eliminated.edf == pytest.approx(dense.edf, rel=1e-4)
    assert eliminated.deviance == pytest.approx(dense.deviance, rel=1e-5)


@pytest.mark.parametrize("name", ["random", "curves", "counts"])
def test_the_correction_for_the_choice_of_lambda(name):
    given = PROBLEMS[name].with_lambdas(
        engines.solve(PROBLEMS[name], Options(select="reml")).lambdas
    )
    options = Options(report=("corrected_errors", "corrected_edf"))
    found, right = engines.solve(given, options), reference.solve(given, options)
    assert flat(found.corrected_errors) == pytest.approx(flat(right.corrected_errors), rel=1e-11)
    assert found.corrected_edf == pytest.approx(float(right.corrected_edf), rel=1e-11)


def test_a_term_is_given_its_edf():
    options = Options(target_edf=[{"term": 1, "edf": 11}])
    assert fitted(PROBLEMS["random"], options=options).term_edf[1] == pytest.approx(11, abs=1e-11)


def test_of_two_crossed_factors_the_larger_is_eliminated():
    given = posed(
        RANDOM | {"x": "k"}, RANDOM, data=DATA | {"k": np.arange(len(G)) % 21}, predict=None
    )
    groups = fitted(given).objective.layout.groups
    assert (len(groups.members), len(groups.border)) == (G.max() + 1, 22)
