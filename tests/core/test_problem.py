import math
import random
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from flint import fmpq_mat

from exactgam import InputError, LimitError, Problem
from exactgam.values.definite import is_semidefinite

NATURAL = {"basis": "natural", "x": "x", "lambda": 1}
BSPLINE = {"basis": "bspline", "x": "x", "degree": 1, "knots": [0, 0, 2, 2]}
FACTOR = {"basis": "factor", "x": "g"}
DATA = {"x": [0, 1, 2], "z": [2, 0, 1], "g": ["a", "b", "a"], "y": [1, 0, 1]}


def pose(*terms, data=None, **keys):
    given = {"data": DATA | (data or {}), "response": "y", "terms": list(terms or [NATURAL])}
    return given | keys


def penalised(matrix):
    return pose(BSPLINE | {"penalty": {"matrix": matrix}, "lambda": 1})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pose(wieghts="x"), "unknown key 'wieghts': did you mean 'weights'?"),
        (pose(NATURAL | {"knot": []}), "terms[0]: unknown key 'knot': did you mean 'knots'?"),
        (pose(NATURAL | {"basis": "Natrual"}), "unknown basis 'Natrual': did you mean 'natural'?"),
        (pose({"x": "x"}), "terms[0]: the key 'basis' is required"),
        (pose({"basis": "natural", "x": "x"}), "terms[0]: `lambda` is required"),
        (pose(family="poison"), "family: unknown value 'poison': did you mean 'poisson'?"),
        (pose(family="poisson", link="logit"), "takes the link log"),
        (pose(format="exactgam-problem/3"), "this exactgam reads 'exactgam-problem/2'"),
        (pose(response="Y"), "no column 'Y': did you mean 'y'?"),
        (pose(weights=""), "weights: expected a name"),
        (pose(terms=NATURAL), "terms: expected a list"),
        (pose(data={"y": [1, 2]}), "differ in length"),
        (pose(data={"x": [], "y": []}), "no rows"),
        (pose(data={"y": [1, math.nan, 2]}), "column 'y', row 2: the value is missing"),
        (pose(data={"y": [1, 2, math.inf]}), "column 'y', row 3: inf is not a finite number"),
        (pose(data={"y": [1, [2], 3]}), "row 2: an argument must be a string, a number"),
        (pose(data={"y": np.zeros((3, 1))}), "one dimension"),
        (pose(data={"z": [1, -1, 1]}, weights="z"), "must not be negative"),
        (pose(data={"y": [0, 2, 1]}, family="binomial"), "between 0 and 1"),
        (pose(family="gamma"), "must be positive"),
        (pose(data={"x": [1, 1, 1]}), "'x' is constant"),
        (pose(NATURAL | {"lambda": -1}), "terms[0].lambda: λ must not be negative"),
        (pose(NATURAL | {"lambda": True}), "True is not a number"),
        (pose(NATURAL | {"knots": [0, 2, 1]}), "sorted"),
        (pose(NATURAL | {"knots": [0, "1/0"]}), "terms[0].knots[1]: '1/0' divides by zero"),
        (pose(BSPLINE | {"degree": True}), "terms[0].degree: True is not a number"),
        (pose(BSPLINE | {"degree": 1.5}), "not a whole number"),
        (pose(FACTOR | {"lambda": 1}), "unpenalised"),
        (pose(FACTOR, predict={"g": ["a", "c"]}), "predict: column 'g', row 2: unseen level 'c'"),
        (pose(FACTOR, data={"g": ["a", None, "b"]}), "row 2: the value is missing"),
        (pose(FACTOR, {"basis": "linear", "x": "g"}), "'a' is not a finite number"),
        (pose(NATURAL | {"by": "z"}, data={"z": [1, "2..5", 3]}), "row 2: '2..5' is not a"),
        (pose(NATURAL | {"by": "z"}, data={"z": ["1,500", "2,500", "3,500"]}), "'1,500' may mark"),
        (penalised([[1, 0], [1, 1]]), "not symmetric"),
        (penalised([[1, 2], [2, 1]]), "not positive semi-definite"),
        (pose(options={"order": [1]}), "each term once"),
        (pose(options={"start": []}), "one list for each term"),
        (
            pose({"basis": "tensor", "margins": [NATURAL, NATURAL | {"x": "z", "lambda": -1}]}),
            "terms[0].margins[1].lambda: ",
        ),
    ],
)
def test_bad_input_gets_one_message_that_names_it(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Problem.parse(given)


@pytest.mark.parametrize(
    "given",
    [
        pose(NATURAL | {"lambda": "1e999999999"}),
        pose(NATURAL | {"lambda": "9" * 30_000}),
        pose(NATURAL | {"lambda": 10**30_000}),
        pose(BSPLINE | {"degree": Decimal("1e999999999")}),
        pose(BSPLINE | {"degree": 41}),
        pose(options={"max_sweeps": 10**9}),
        pose(
            {"basis": "tensor", "margins": [NATURAL, NATURAL | {"x": "z"}]},
            data=dict.fromkeys("xzy", range(200)),
        ),
    ],
)
def test_input_past_a_limit_is_refused(given):
    with pytest.raises(LimitError):
        Problem.parse(given)


@pytest.mark.parametrize(
    "term", [BSPLINE, NATURAL | {"knots": [0, 2]}, {"basis": "linear", "x": "x", "lambda": 0}]
)
def test_a_constant_column_that_need_not_give_knots_is_a_problem(term):
    assert Problem.parse(pose(term, data={"x": [1, 1, 1]})).rows == 3


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series])
@pytest.mark.parametrize("cells", [[1, 0, 1], [1.0, 0.0, 1.0], [True, False, True]])
def test_arrays_stay_arrays(make, cells):
    column = Problem.parse(pose(data={"y": make(cells)})).data["y"]
    assert column.dtype == np.float64
    assert column.tolist() == [1, 0, 1]


def test_integers_too_large_for_doubles_stay_exact():
    column = Problem.parse(pose(data={"y": np.array([2**60 + 1, 0, 1])})).data["y"]
    assert column[0] == 2**60 + 1


@pytest.mark.parametrize(
    "column",
    [
        np.ma.array([1.0, 2.0, 3.0], mask=[0, 1, 0]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype="Float64"),
        pd.Series(["1", None, "3"], dtype="string"),
        pd.Series([1, None, 3], dtype="category"),
        pl.Series([1, None, 3]),
        [1, " ", 3],
        [1, Decimal("NaN"), 3],
    ],
)
@pytest.mark.parametrize("term", [NATURAL, FACTOR | {"x": "x"}])
def test_a_missing_value_is_named_however_it_is_marked(column, term):
    with pytest.raises(InputError, match="column 'x', row 2: the value is missing"):
        Problem.parse(pose(term, data={"x": column}))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_is_a_table(frame):
    problem = Problem.parse(pose(NATURAL | {"by": "g"}) | {"data": frame(DATA)})
    assert problem.terms[0].by_levels == ("a", "b")


def test_levels_agree_by_value_and_whatever_their_accents_encoding():
    problem = Problem.parse(pose(FACTOR, data={"g": [1, "1.0", "é", "e\u0301 "], "y": [0] * 4}))
    assert problem.terms[0].levels == ("1.0", "é")


@pytest.mark.parametrize("rank", [0, 1, 20, 39, 40])
def test_semidefiniteness_is_exact_on_large_matrices(rank):
    rng = random.Random(rank)
    root = fmpq_mat(rank, 40, [rng.randint(-99, 99) for _ in range(rank * 40)])
    omega = root.transpose() * root
    assert is_semidefinite(omega)
    # Only a matrix of full rank survives a small enough step down; all survive a step up.
    for exponent in (8, 40, 400):
        step = fmpq_mat([[int(i == j) for j in range(40)] for i in range(40)]) / 10**exponent
        assert is_semidefinite(omega - step) == (rank == 40)
        assert is_semidefinite(omega + step)
