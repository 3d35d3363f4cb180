"""A column means the same whatever it comes from."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import exactgam
from exactgam import GAM, InputError, Problem
from exactgam.engines.estimator.data.table import table_of
from exactgam.io import tables
from exactgam.values import doubles

X = np.arange(1.0, 13)
Y = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8])


def _workbook(frame, path):
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.itertuples(index=False)]:
        book.active.append(list(row))
    book.save(path)


WRITERS = {"csv": pd.DataFrame.to_csv, "xlsx": _workbook, "parquet": pd.DataFrame.to_parquet}
IN_MEMORY = {
    "pandas": lambda frame: frame,
    "arrow": pa.Table.from_pandas,
    "dask": lambda frame: dd.from_pandas(frame, npartitions=4),
}
UNTYPED = {
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "lists": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_records(index=False),
}


@pytest.fixture(params=[*WRITERS, *IN_MEMORY, *UNTYPED])
def source(request, tmp_path):
    def convert(**columns):
        frame = pd.DataFrame({"x": X, "y": Y, **columns})
        if request.param not in WRITERS:
            return (IN_MEMORY | UNTYPED)[request.param](frame)
        WRITERS[request.param](frame, path := tmp_path / f"t.{request.param}")
        return path

    return convert


@pytest.mark.parametrize("labels", [["0/0", "1/1", "2/2"], ["1.1", "1.10", "2"], ["01", "1", "a"]])
def test_a_label_is_its_text(source, labels):
    model = exactgam.fit(source(g=labels * 4), "y ~ factor(g)")
    assert_allclose(model.predict({"g": labels}), Y.reshape(4, 3).mean(axis=0))
    with pytest.raises(InputError, match="row 2: unseen level"):
        model.predict({"g": [labels[0], "1.100"]})


def test_dates_are_days_since_1970(source):
    days = pd.Timestamp("2020-01-01 06:00") + pd.to_timedelta(X, "D")
    model = exactgam.fit(source(day=days), "y ~ day")
    assert "days since 1970-01-01" in str(model.summary())
    wanted = np.polyval(np.polyfit(X + 0.25, Y, 1), 31)
    for day in ("2020-02-01", dt.date(2020, 2, 1), "2020-02-01T01:00+01:00", 18293):
        assert_allclose(model.predict({"day": [day]}), wanted, 1e-12)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{k}%" for k in range(12)], "'0%' is not a finite number"),
        ([f"${k}" for k in range(12)], r"'\$0' is not a finite number"),
        ([f"2020/{k + 1:02}" for k in range(12)], "a fraction, a date or a label"),
        ([f"{k + 1} Jan 2024" for k in range(12)], "looks like amounts or dates"),
        ([f"kr {k}0" for k in range(12)], "looks like amounts or dates"),
        (["Loam"] * 6 + ["loam"] * 6, "has both 'Loam' and 'loam'"),
    ],
)
def test_doubtful_text_is_refused_unless_it_is_declared(source, cells, message):
    with pytest.raises(InputError, match=message):
        exactgam.fit(source(g=cells), "y ~ g")
    assert exactgam.fit(source(g=cells), "y ~ factor(g)").edf_ == pytest.approx(len(set(cells)))


@pytest.mark.parametrize(
    "labels",
    [
        ["2wd", "4wd"],
        ["<=50K", ">50K"],
        ["<18", "18-24", "25-64", "65+"],
        [f"{5 * k} to {5 * k + 4} years" for k in range(12)],
        [f"Market {k}" for k in range(12)],
    ],
)
def test_ordinary_labels_with_digits_are_a_factor(source, labels):
    table = source(g=labels * (12 // len(labels)))
    assert exactgam.fit(table, "y ~ g").edf_ == pytest.approx(len(labels))


def test_missing_rows_are_dropped_and_reported(source):
    gaps = source(u=np.where(X == 2, np.nan, X), g=[*"ababab", None, *"babab"])
    with pytest.raises(InputError, match=r"row [27]: the value is missing"):
        exactgam.fit(gaps, "y ~ u + g")
    model = exactgam.fit(gaps, "y ~ u + g", missing="drop")
    assert model.dropped_.tolist() == [1, 6] and "2 rows (2, 7)" in str(model.summary())
    design = np.delete(np.column_stack([X**0, X, X % 2 == 0]), [1, 6], axis=0)
    wanted = np.linalg.lstsq(design, np.delete(Y, [1, 6]))[0] @ [1, 5, 1]
    assert_allclose(model.predict({"u": [None, 5], "g": ["a", "b"]}), [np.nan, wanted])
    with pytest.raises(InputError, match=r"row 10: .* infinite"):
        exactgam.fit(gaps, "y ~ g + I(1 / (u - 10))", missing="drop")


@pytest.mark.parametrize("convert", [*IN_MEMORY.values(), "enum", "parquet"])
def test_a_declared_order_is_kept(convert, tmp_path):
    words = [{"l": "low", "h": "high"}[letter] for letter in "lllhllhlhhhh"]
    frame = pd.DataFrame({"x": X, "r": pd.Categorical(words, ["low", "none", "high"], True)})
    if convert == "parquet":
        frame.to_parquet(data := tmp_path / "t.parquet")
    else:
        enum = pl.DataFrame({"x": X, "r": pl.Series(words, dtype=pl.Enum(["low", "high"]))})
        data = enum if convert == "enum" else convert(frame)
        assert table_of(data).is_ordered("r") and not table_of(data).is_ordered("x")
        assert table_of(data).thinned(2).levels("r") == ("low", "high")
    model = exactgam.fit(data, "r ~ x", family="binomial")
    assert model.predict({"x": [1]}) == pytest.approx(0.0370020714, abs=1e-10)


def test_a_problem_keeps_labels_and_their_order():
    term = {"basis": "factor", "x": "g"}
    for column, levels in [
        (pd.Categorical(["Apr", "Jan", "Apr"], ["Jan", "Feb", "Apr"]), ("Jan", "Apr")),
        (["1/1", "0/0", "2/2"], ("0/0", "1/1", "2/2")),
        (["1.10", "10", "1.1"], ("1.1", "1.10", "10")),
    ]:
        given = {"data": {"g": column, "y": [1, 2, 3]}, "response": "y", "terms": [term]}
        assert Problem.parse(given).terms[0].levels == levels


def test_a_problem_of_format_1_keeps_its_levels():
    data = {"g": ["01", "1.0", "2/2", "Loam", "loam"], "h": ["1st", "2nd"] * 2 + ["1st"]}
    terms = [{"basis": "factor", "x": "g"}, {"basis": "linear", "x": "y", "by": "h"}]
    given = {"data": data | {"y": [1, 2, 3, 4, 5]}, "response": "y", "terms": terms}
    problem = Problem.parse(given | {"format": "exactgam-problem/1"})
    assert problem.data["g"] == (1, 1, 1, "Loam", "loam")
    assert problem.terms[1].by_levels == ("1st", "2nd")


def test_levels_keep_their_kind_through_a_saved_model(tmp_path):
    for labels, same in (([0.1, 2.0], ["0.10", "2"]), (["0.10", "2"], [0.1, 2.0])):
        exactgam.fit({"g": labels * 6, "y": Y}, "y ~ factor(g)").save(tmp_path / "m.json")
        predicted = GAM.load(tmp_path / "m.json").predict({"g": same})
        assert_allclose(predicted, Y.reshape(6, 2).mean(axis=0))


def test_typed_sources_say_what_is_a_label():
    codes = pa.table({"g": pa.array([10, 20, 40] * 4).dictionary_encode(), "y": Y})
    assert exactgam.fit(codes, "y ~ g").edf_ == pytest.approx(3)
    assert table_of({"country": ["NA", "ZA"]}).levels("country") == ("NA", "ZA")


def test_every_kind_of_time_has_one_scale():
    moment = pd.Timestamp("2021-03-04 05:06:07.123456789")
    same = [
        pd.Series([moment]),
        pd.Series([moment]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        pa.array([moment], pa.timestamp("ns", "UTC")),
        pl.Series(pd.Series([moment])),
        [moment],
        [moment.to_numpy()],
        [moment.isoformat()],
    ]
    found = {float(table_of({"t": column}).numeric("t")[0]) for column in same}
    assert found == {float(Fraction(moment.value, 86_400 * 10**9))}
    lengths = [[dt.timedelta(hours=6)], [dt.time(6)], ["06:00:00"], np.array([360], "m8[m]")]
    assert {table_of({"t": column}).numeric("t")[0] for column in lengths} == {0.25}
    with pytest.raises(InputError, match="held plain numbers in the fit"):
        exactgam.fit({"t": X + 2000, "y": Y}, "y ~ t").predict({"t": ["2020-01-01"]})


@pytest.mark.parametrize("keys", [["a", 2020], [0, 1], [1, 0]])
def test_columns_are_found_by_their_keys_at_prediction(keys):
    frame = pd.DataFrame(dict(zip(keys, [X, 100 * Y], strict=True)))
    model = GAM(n_splines=4, lam=1).fit(frame, X + Y)
    assert_array_equal(model.predict(frame[keys[::-1]]), model.predict(frame))


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_a_mask_on_a_column_vector_is_kept():
    y = np.ma.array(Y[:, None], mask=(X == 3)[:, None])
    with pytest.raises(InputError, match="row 3: the value is missing"):
        GAM().fit(X[:, None], y)
    assert GAM(missing="drop").fit(X[:, None], y).dropped_.tolist() == [2]


def test_y_cannot_stand_for_a_response_that_the_formula_works_out():
    frame = pd.DataFrame({"x": X, "y": Y})
    model = GAM(formula="log(y) ~ x")
    assert_array_equal(model.fit(frame, np.log(Y)).coef_.copy(), model.fit(frame).coef_)
    for data in (frame, frame[["x"]]):
        with pytest.raises(InputError, match="pass no y"):
            model.fit(data, Y)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + offset(log(x))"])
def test_an_offset_is_asked_for_again(formula):
    model = GAM(formula=formula, family="poisson").fit({"x": X, "y": Y}, offset=X / 9)
    with pytest.raises(InputError, match="fitted with an offset"):
        model.predict({"x": X})
    assert model.predict({"x": X}, X / 9).sum() == pytest.approx(Y.sum())


def test_a_row_of_totals_is_refused():
    frame = pd.DataFrame({"x": X, "y": Y})
    frame.loc["Gesamt"] = frame.sum()
    with pytest.raises(InputError, match="row 13 is the sum of the others"):
        exactgam.fit(frame, "y ~ x")
    for x, y in ((X.sum() + 0.1, Y.sum() + 0.01), (X.sum(), Y.mean())):  # Rounded; only one a sum.
        with pytest.raises(InputError, match="row 13 is the sum of the others"):
            exactgam.fit({"x": [*X, x], "y": [*Y, y]}, "y ~ x")
    short = {"plot": ["a", "b", "c", "Total"], "x": [10, 40, 50, 100], "y": [2, 5, 4, 39]}
    for table in (short, pd.DataFrame(short).set_index("plot"), pl.LazyFrame(short)):
        with pytest.raises(InputError, match="row 4 is the sum of the others"):
            exactgam.fit(table, "y ~ x")
    exactgam.fit(short | {"plot": list("abcd")}, "y ~ x")
    exactgam.fit({"x": 2.0**X, "y": 3 * 2.0**X + Y / 100}, "y ~ x")


def test_whole_numbers_and_decimals_lose_no_digit(tmp_path, monkeypatch):
    whole = [1_700_000_000 * 10**9 + 1001 * k for k in range(12)]
    pd.DataFrame({"x": whole, "y": Y}).to_csv(tmp_path / "t.csv")
    text = tables.read(tmp_path / "t.csv", ["x"])
    assert table_of(text, ["x"]).numeric("x").tolist() == whole
    tenths = [10**9 + Decimal(k) / 1000 for k in range(12)]
    data = pa.table({"x": tenths, "y": Y})
    model = exactgam.fit(data, "y ~ x", certify=True)
    assert model.problem(data).data["x"] == tuple(map(Fraction, tenths))
    assert_allclose(model.predict(data), np.polyval(np.polyfit(X, Y, 1), X), 1e-13)
    monkeypatch.setattr(doubles, "MAX_EXACT_TABLE_ROWS", 5)
    assert "rounded to doubles" in exactgam.fit(data, "y ~ x", certify=True).certificate_


def test_files_of_format_1_give_the_answers_of_the_first_release():
    # That release read 01234 and 1234, or 1/1 and 2/2, as one level. It wrote model.json.
    folder = Path(__file__).parent / "format-1"
    predicted = GAM.load(folder / "model.json").predict(
        pd.read_csv(folder / "labels.csv", dtype=str)
    )
    assert_allclose(predicted[:3], [3.3602196181, 0.578508601, 3.7921630574], atol=1e-10)
    result = exactgam.solve(folder / "problem.json")
    assert list(map(len, result.coefficients)) == [3, 2, 2, 1, 3]
    assert result.predicted[:2] == [Fraction(49355657, 13866131), Fraction(81651785, 110929048)]


@pytest.mark.parametrize("formula", ["y ~ factor(g)", "y ~ g + s(g, bs='re', sp=1)"])
def test_the_problem_of_a_fit_has_its_numerals_as_levels(formula):
    data = {"g": ["0.10", "0.7", "2"] * 4, "y": Y}
    model = exactgam.fit(data, formula)
    assert_allclose(
        np.array(exactgam.solve(model.problem(data)).fitted, float), model.predict(data)
    )


def test_a_partition_with_nothing_left_is_predicted_as_nan():
    frame = pd.DataFrame({"x": np.where(X < 4, np.nan, X), "y": Y})
    model = exactgam.fit(frame, "y ~ x", missing="drop")
    assert_array_equal(model.predict(dd.from_pandas(frame, 4)).compute(), model.predict(frame))
    with pytest.raises(InputError, match="every row has a missing value"):
        exactgam.fit(frame[:3], "y ~ x", missing="drop")


def test_an_array_is_taken_by_position_whatever_the_fit_called_its_columns():
    frame = pd.DataFrame({1: X, 0: Y})
    model = GAM(lam=1).fit(frame, 100 * X)
    assert_allclose(model.predict(frame.to_numpy()), 100 * X)


def test_a_score_is_of_the_response_that_was_fitted():
    answer = pd.Categorical(np.where(Y > 4, "high", "low"), ["low", "high"])
    frame = pd.DataFrame({"x": X, "y": Y, "answer": answer})
    model = exactgam.fit(frame, "log(y) ~ x")
    wanted = pytest.approx(np.corrcoef(X, np.log(Y))[0, 1] ** 2)
    assert model.score(frame) == wanted and model.score(frame[["x"]], np.log(Y)) == wanted
    with pytest.raises(InputError, match="y differs from the formula's response"):
        model.score(frame, Y)
    model = exactgam.fit(frame, "answer ~ x", family="binomial")
    assert model.score(frame, frame.answer) == model.score(frame[["x"]], Y > 4) > 0
    with pytest.raises(InputError, match="the fit modelled answer == 'high'"):
        model.score(frame.astype({"answer": str}))


def test_a_slope_survives_a_column_far_from_zero():
    nanoseconds = 1_700_000_000 * 10**9 + 10**9 * X.astype(int)
    table = exactgam.fit({"t": nanoseconds, "y": Y}, "y ~ t").coefficient_table()
    assert table["estimate"]["t"] * 1e9 == pytest.approx(np.polyfit(X, Y, 1)[0], rel=1e-12)
    filled = {"x": [0, 1, 2, 3, 4, 5, 9.97e36], "y": [0, 1, 0, 1, 0, 1, 1]}
    table = exactgam.fit(filled, "y ~ x", family="binomial").coefficient_table()
    assert_allclose(table["estimate"], [-0.903302, 0.3613208], 1e-6)
