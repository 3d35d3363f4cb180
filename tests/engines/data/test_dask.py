"""Dask arrays and frames on the local scheduler, against the same rows in memory."""

from collections import Counter

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from exactgam import GAM, InputError, LimitError
from tests.engines.data.cuts import array_in, assert_same_fit, frame_in
from tests.engines.estimator.samples import arrays, frame

DATA = frame(240).assign(
    word=lambda d: np.where(d.binomial, "yes", "no"), fails=lambda d: d.w + d.k
)
CUT = (0, 1, 100, 0, 139, 0)


@pytest.mark.parametrize(
    ("formula", "family", "weights"),
    [
        ("gaussian ~ s(x) + s(log(z + 1), k=5) + g + factor(k) + offset(u / 2)", "gaussian", "w"),
        ("gaussian ~ g + s(x, by=g, k=5) + s(k, bs='re')", "gaussian", None),
        ("gaussian ~ s(x) + I(h == 'p') + factor(u > 0.5)", "gaussian", None),
        ("gaussian ~ s(x) + te(x, z, k=4)", "gaussian", None),
        ("word ~ s(x, bs='ps', k=6) + z:h", "binomial", "w"),
        ("cbind(k, fails) ~ s(x, k=5, sp=0.01)", "binomial", "w"),
        ("poisson ~ s(x, k=6) + offset(log(w))", "poisson", None),
        ("gamma ~ s(x, k=6, sp=0.01) + g", "gamma", "w"),
    ],
)
def test_a_formula_fits_as_in_memory(formula, family, weights):
    data = DATA.sort_values("g")  # No partition then holds every level.
    whole, spread = (
        GAM(formula=formula, family=family).fit(rows, sample_weight=weights)
        for rows in (data, frame_in(data, *CUT))
    )
    assert_same_fit(spread, whole, data)
    assert_allclose([spread.aic_, spread.intercept_], [whole.aic_, whole.intercept_], rtol=1e-10)
    assert_array_equal(dask.compute(*whole.band(frame_in(data, *CUT))), whole.band(data))


def test_separate_columns_are_aligned_whatever_their_chunks():
    X, y = arrays(200)
    w, offset = 1 + X[:, 1], X[:, 2] ** 2
    whole = GAM(8).fit(X, y, w, offset)
    unknown = array_in(np.append(y, 99.0), 7, 0, 194)
    for columns in (
        (array_in(y, 3, 0, 190, 7), frame_in(pd.Series(w), 150, 0, 50), offset),
        (unknown[unknown < 99], list(w), array_in(offset, *[8] * 25)),
    ):
        assert_same_fit(GAM(8).fit(array_in(X, 0, 50, 1, 149), *columns), whole, X, offset)
    assert_same_fit(GAM(8).fit(X, array_in(y, 100, 100), w, offset), whole, X, offset)
    assert_same_fit(GAM(8).fit(array_in(X, 99, 101), y, 2.0), GAM(8).fit(X, y, 2.0), X)
    lazy = whole.predict(array_in(X, 0, 50, 150), array_in(offset, 120, 80))
    assert_array_equal(lazy.compute(), whole.predict(X, offset))
    with pytest.raises(InputError, match="y has 199 rows, and the data has 200"):
        GAM().fit(array_in(X, 50, 150), array_in(y[1:], 99, 100))


def test_frames_with_a_response_of_labels_and_mappings_of_columns():
    X, gam = DATA[["x", "g", "k"]], GAM(6, lam=1, family="binomial")
    whole = GAM(**gam.get_params()).fit(X, DATA.word)
    assert_same_fit(gam.fit(frame_in(X, *CUT), frame_in(DATA.word, 70, 170)), whole, X)
    assert list(gam.feature_names_in_) == ["x", "g", "k"]
    columns = {"x": array_in(X.x.to_numpy(), 40, 200), "g": frame_in(X.g, *CUT), "k": X.k}
    assert_same_fit(gam.fit(columns, DATA.word), whole, X)
    assert_array_equal(whole.predict(columns).compute(), whole.predict(X))


def test_a_factor_may_be_all_numbers_in_one_partition():
    data = DATA.assign(g=["1", "2"] * 60 + ["2", "b"] * 60)
    formula = "gaussian ~ x + s(g, bs='re', sp=1)"
    spread = GAM(formula=formula).fit(frame_in(data, 120, 120))
    assert_same_fit(spread, GAM(formula=formula).fit(data), data)


def test_the_certificate_of_another_family_on_partitions():
    gam = GAM(formula="poisson ~ s(x) + s(z)", family="nb", lam=1.0, certify=True)
    whole = GAM(**gam.get_params()).fit(DATA)
    found, other = gam.fit(frame_in(DATA, *CUT)).certificate_, whole.certificate_
    assert abs(gam.edf_ - whole.edf_) <= found.edf_error + other.edf_error < 1e-9
    apart = abs(gam.predict(DATA) - whole.predict(DATA)).max()
    assert apart <= found.fitted_error + other.fitted_error < 1e-9


def test_the_certificate_concurvity_and_another_device():
    gam = GAM(formula="gaussian ~ s(x) + s(z)", lam=0.01, certify=True)
    whole, lazy = GAM(**gam.get_params()).fit(DATA), frame_in(DATA, *CUT)
    gam.fit(lazy)
    bound = gam.certificate_.fitted_error + whole.certificate_.fitted_error
    assert abs(gam.predict(DATA) - whole.predict(DATA)).max() <= bound < 1e-10
    assert_allclose(gam.concurvity(lazy)["s(x)"], whole.concurvity(DATA)["s(x)"], rtol=1e-10)
    with pytest.raises(InputError, match="every row in memory"):
        gam.problem(lazy)
    with pytest.raises(InputError, match="unknown device 'abacus'"):
        gam.set_params(device="abacus").fit(lazy)


def test_knots_among_many_values_do_not_depend_on_the_partitioning():
    data, gam = frame(40_000), GAM(formula="gaussian ~ s(x) + s(z, bs='cc')", lam=1)
    whole = GAM(**gam.get_params()).fit(data)
    assert_same_fit(gam.fit(frame_in(data.sort_values("x"), *[2000] * 20)), whole, data)


def counted(reads):
    def read(begin):
        reads[begin] += 1
        return DATA.iloc[begin : begin + 120]

    return dd.from_map(read, [0, 120], meta=DATA.iloc[:0])


def test_reads_are_few_and_do_not_grow_with_the_columns():
    counts = []
    for formula in ("gaussian ~ s(x)", "gaussian ~ s(x) + s(z) + s(u) + g + factor(k)"):
        GAM(formula=formula).fit(counted(reads := Counter()))
        counts.append(reads)
    data = counted(reads := Counter())
    GAM(8).fit(data[["x", "z", "u"]], data.gaussian)
    assert counts[0] == counts[1] and max(*counts[0].values(), *reads.values()) <= 6


def test_a_prediction_is_lazy_and_outlasts_a_new_fit():
    gam = GAM(formula="poisson ~ s(x, k=5)", family="poisson").fit(DATA)
    lazy, wanted = (
        gam.predict(counted(reads := Counter()), linear=True),
        gam.predict(DATA, linear=True),
    )
    assert isinstance(lazy, da.Array) and not reads
    gam.fit(DATA[:50])
    assert_array_equal(lazy.compute(), wanted)
    assert reads == {0: 1, 120: 1}


@pytest.mark.parametrize(
    ("column", "cell", "formula"),
    [
        ("x", np.nan, "gaussian ~ s(x)"),
        ("x", -1.0, "gaussian ~ s(log(x))"),
        ("g", None, "gaussian ~ g"),
        ("gaussian", np.inf, "gaussian ~ x"),
        ("x", "one", "gaussian ~ x"),
    ],
)
def test_a_fault_is_named_by_its_row_in_the_whole(column, cell, formula):
    data = DATA.astype({column: object}) if isinstance(cell, str) else DATA.copy()
    data.loc[[150, 230], column] = cell
    with pytest.raises(InputError, match="row 151: ") as whole:
        GAM(formula=formula).fit(data)
    with pytest.raises(InputError) as spread:
        GAM(formula=formula).fit(frame_in(data, 100, 0, 100, 40))
    assert str(spread.value) == str(whole.value)


def test_a_fault_in_a_prediction_is_placed_as_well_as_the_sizes_allow():
    X, y = arrays(200)
    gam = GAM(8).fit(X, y)
    X[150, 1] = np.nan
    with pytest.raises(InputError, match="'x1', row 151: "):
        gam.predict(array_in(X, 100, 100)).compute()
    with pytest.raises(InputError, match="partition 1: column 'x1', row 51: "):
        gam.predict(frame_in(pd.DataFrame(X), 100, 100)).compute()


def test_what_only_the_whole_shows_is_refused(monkeypatch):
    gam = GAM(formula="gaussian ~ g")
    with pytest.raises(InputError, match="row 121: this is text, where earlier rows hold a number"):
        gam.fit(frame_in(DATA.assign(g=["1"] * 120 + ["b"] * 120), 120, 120))
    with pytest.raises(InputError, match="no rows"):
        gam.fit(frame_in(DATA[:0], 0, 0))
    with pytest.raises(InputError, match="no column 'g'"):
        gam.fit(frame_in(DATA.drop(columns="g"), 120, 120))
    monkeypatch.setattr("exactgam.engines.estimator.data.survey.MAX_LEVELS", 10_000)
    many = pd.DataFrame({"gaussian": 1.0, "g": [f"n{i}" for i in range(10_002)]})
    with pytest.raises(LimitError, match="10,000 levels"):
        gam.fit(frame_in(many, 5001, 5001))
    sizes = iter(range(200, 0, -1))
    with pytest.raises(InputError, match="changed its size"):
        gam.fit(dd.from_map(lambda _: DATA[: next(sizes)], [0], meta=DATA[:0]))


def test_x_and_y_from_one_shuffle_stay_together():
    """Dask's shuffle on disk orders a partition's rows by which task was quickest."""
    data = frame_in(DATA, *[20] * 12).shuffle("k", npartitions=3, shuffle_method="disk")
    X, gam = DATA[["x", "z"]], GAM(6, lam=1)
    with dask.config.set(num_workers=4):
        gam.fit(data[["x", "z"]], data.gaussian)
    assert_same_fit(gam, GAM(6, lam=1).fit(X, DATA.gaussian), X)


def test_rows_that_a_filter_leaves():
    data, kept = dd.from_pandas(DATA, npartitions=3), DATA[DATA.u > 0.5]
    data, X = data[data.u > 0.5], kept[["x", "z"]].to_numpy()
    gam = GAM(6).fit(data[["x", "z"]].to_dask_array(), data.gaussian)
    assert_same_fit(gam, GAM(6).fit(X, kept.gaussian), X)
    data["fitted"] = gam.predict(data[["x", "z"]].to_dask_array())
    assert_array_equal(data.fitted.compute(), gam.predict(X))
