import json
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgam import InputError, Problem, load, save
from exactgam.io.problem_files import dumps

LINE = '{"data": {"x": [0, 0.1], "y": [1, %s]}, "response": "y", "terms": []}'
TERMS = [
    {"basis": "natural", "x": "x", "by": "g", "lambda": ["1/3", math.inf]},
    {"basis": "bspline", "x": "x", "degree": 1, "knots": [0, 0, 2, 2]},
    {"basis": "functions", "x": "x", "functions": ["t²"], "domain": [0, 2], "lambda": 0.1},
    {"basis": "matrix", "columns": ["x"], "penalty": {"root": [["1/7"]]}, "lambda": "1e20"},
    {"basis": "random", "x": "g", "lambda": 2},
    {
        "basis": "tensor",
        "margins": [
            {"basis": "cyclic", "x": "x", "knots": [0, 1, 3], "lambda": 1},
            {"basis": "natural", "x": "y", "knots": [0, 1], "lambda": 0},
        ],
    },
]
NUMBERS = st.fractions() | st.floats(allow_nan=False, allow_infinity=False) | st.integers()


@given(y=st.lists(NUMBERS, min_size=2, max_size=2))
def test_a_saved_problem_loads_as_itself(y, tmp_path):
    problem = Problem.parse(
        {
            "data": {"x": [0, 1], "g": ['"é"\n\\', 2.5], "y": y},
            "response": "y",
            "terms": [TERMS[0] | {"by_levels": [2.5, '"é"\n\\']}, *TERMS[1:]],
            "options": {"method": "backfit", "tolerance": "1e-30"},
            "claims": {"edf": "1/2"},
        }
    )
    save(problem, tmp_path / "problem.json")
    assert load(tmp_path / "problem.json") == problem


def test_a_saved_problem_is_for_people_to_read():
    data = {"x": ["0.1", "1/3", "1e30"], "y": np.array([0.1, 2, 3])}
    terms = [{"lambda": "0.5", "x": "x", "basis": "natural"}]
    text = dumps(Problem.parse({"data": data, "response": "y", "terms": terms}))
    assert (
        '    {"basis": "natural", "x": "x", "lambda": 0.5, "constraint": "sum_to_zero"}\n' in text
    )
    assert '    "x": [0.1, "1/3", 1e+30],\n' in text
    assert json.loads(text)["data"]["y"] == [0.1, 2, 3]


def test_a_decimal_claim_keeps_its_digits(tmp_path):
    (tmp_path / "a.json").write_text(LINE[:-1] % 2 + ', "claims": {"edf": 1.500}}')
    assert '"edf": 1.500' in dumps(load(tmp_path / "a.json"))


def test_a_file_written_by_hand_is_not_replaced(tmp_path):
    (tmp_path / "a.json").write_text(LINE % 2)
    with pytest.raises(InputError, match="did not write"):
        save(load(tmp_path / "a.json"), tmp_path / "a.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_are_exact_in_any_unicode_file(encoding, tmp_path):
    toml = 'response = "y"\r\nterms = []\r\ndata.y = [1_0.1, 0.1]\r\n'
    for name, text in (("a.json", LINE % "0.1"), ("a.TOML", toml)):
        (tmp_path / name).write_bytes(text.encode(encoding))
        assert load(tmp_path / name).data["y"][1] == Fraction(1, 10)


def test_an_integer_past_pythons_own_limit_is_read(tmp_path):
    (tmp_path / "a.json").write_text(LINE % ("1" + "0" * 5000))
    assert load(tmp_path / "a.json").data["y"][1] == 10**5000


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"response": "y", "response": "z"}', "the key 'response' is given twice"),
        ("a.json", LINE % "NaN", "row 2: the value is missing"),
        ("a.json", LINE % "-Infinity", "not a finite number"),
        ("a.json", LINE % "1e999999999", "past the limit"),
        ("a.json", LINE % ("1e" + "9" * 30), "past the limit"),
        ("a.json", "[" * 100_000, "nest deeper"),
        ("a.json", "[" * 60 + "]" * 60, "nest deeper"),
        ("a.json", "[]", "expected keys with their values"),
        ("a.json", "", "not valid JSON"),
        ("a.toml", "a = " + "[" * 100_000, "nest deeper"),
        ("a.toml", "a = " + "9" * 5000, "put it in quotes"),
        ("a.toml", "a = 1/2", "(at line 1, column 6), in 'a = 1/2'"),
        ("a.toml", 'data = "b.csv"\nrespons = "y"', "did you mean 'response'"),
        ("a.toml", 'data = "b.csv"\nresponse = "y"\nterms = []', "b.csv: No such file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_fault(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{re.escape(message)}"):
        load(tmp_path / name)


def test_a_table_gives_the_levels_for_a_list_of_lambdas(tmp_path):
    (tmp_path / "t.csv").write_text("x,g,y\n0,a,1\n1,b,2\n2,a,4\n")
    term = {"basis": "natural", "x": "x", "by": "g", "lambda": [1, 2]}
    keys = {"data": tmp_path / "t.csv", "response": "y", "terms": [term]}
    assert load(keys).lambdas == (1, 2)
    with pytest.raises(InputError, match="one for each `by` level"):
        load(keys | {"terms": [term | {"lambda": [1, 2, 3]}]})


def test_dates_in_a_table_are_levels_under_format_1(tmp_path):
    (tmp_path / "t.csv").write_text("x,day,y\n0,2020-02-01,1\n1,2020-01-01,2\n")
    term = {"basis": "linear", "x": "x", "by": "day"}
    keys = {"data": tmp_path / "t.csv", "response": "y", "terms": [term]}
    (term,) = load(keys | {"format": "exactgam-problem/1"}).terms
    assert term.by_levels == ("2020-01-01", "2020-02-01")
