"""An estimator's certificate, and its bound on predictions, against the reference."""

import pickle

import dask.dataframe
import numpy as np
import pandas as pd
import pytest

from benchmarks.certificate_fuzz import errors_and_bounds
from exactgam import GAM, InputError, reference
from exactgam.engines.certificate import Bounds
from exactgam.result import Result
from tests.engines.awkward import DATA, NEW

TABLE = pd.DataFrame(DATA)


def assert_holds(model):
    """Of the numbers that the estimator's methods give."""
    bounds = Bounds(**vars(model.certificate_) | {"predicted_error": model.predicted_error(NEW)})
    assert max(vars(bounds).values()) < 1e-8
    exact = reference.solve(model.problem(TABLE).replace(predict=NEW))
    found = Result(
        "ok",
        fitted=model.predict(TABLE).tolist(),
        predicted=model.predict(NEW).tolist(),
        standard_errors=model.band(TABLE, linear=True).standard_error.tolist(),
        edf=model.edf_,
        certificate=bounds,
    )
    pairs = errors_and_bounds(found, exact)
    assert all(error <= bound for name, (error, bound) in pairs.items() if name != "objective_gap")


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("y ~ x + s(x, k=5)", "gaussian"),
        ("count ~ x + s(x, bs='tp', k=5) + g", "poisson"),
        ("y ~ s(x, z, k=8) + v", "gaussian"),
        ("y ~ z + s(z, k=4) + s(x, k=5, shape='increasing')", "gaussian"),
    ],
)
def test_it_covers_new_rows_and_the_standard_errors_of_terms_that_share(formula, family):
    assert_holds(GAM(formula=formula, family=family, lam=1.0, certify=True).fit(TABLE))


def test_it_holds_on_partitions():
    model = GAM(formula="positive ~ s(x, z, k=6) + s(v, bs='ts', k=4)", family="gamma", link="log")
    model.set_params(lam=1.0, certify=True).fit(dask.dataframe.from_pandas(TABLE, npartitions=3))
    assert_holds(model)


def test_predictions_have_no_bound_without_the_proof_or_at_a_row_too_far_for_it():
    model = GAM(formula="y ~ s(x, k=5)", certify=True).fit(TABLE)
    assert model.predicted_error({"x": [1e60]}) is None
    assert pickle.loads(pickle.dumps(model)).predicted_error(NEW) is None
    with pytest.raises(InputError, match="x"):
        model.predicted_error({"x": [np.inf]})
    with pytest.raises(InputError, match="certify=True"):
        model.set_params(certify=False).fit(TABLE).predicted_error(NEW)


def test_the_bound_counts_variances_that_underflow():
    table = pd.DataFrame({"x": DATA["x"] * 2.0**125, "y": DATA["y"] * 2.0**-420})
    model = GAM(formula="y ~ x", certify=True).fit(table)
    right = [float(value) for value in reference.solve(model.problem(table)).standard_errors]
    errors = abs(model.band(table, linear=True).standard_error - right)
    assert errors.max() <= model.certificate_.se_error
