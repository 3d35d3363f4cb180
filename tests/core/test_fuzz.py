"""Whatever a parser is given, it answers or raises an `InputError`."""

import copy
import math
from contextlib import suppress
from decimal import Decimal

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactgam import InputError, LimitError, Problem, load, save
from exactgam.engines.estimator.data.table import table_of
from exactgam.io import tables
from exactgam.values.expression import parse
from tests.core.io.test_problem_files import TERMS

VALID = {
    "data": {"x": [0, 1, 2], "g": ["a", "b", "a"], "y": [1, 0, 1], "w": [1, 2, 0]},
    "response": "y",
    "weights": "w",
    "family": "binomial",
    "terms": [*TERMS, {"basis": "factor", "x": "g", "levels": ["b", "a"]}],
    "predict": {"x": [5], "g": ["b"], "y": [0]},
    "options": {"method": "backfit", "order": [6, 5, 4, 3, 2, 1, 0], "max_sweeps": 3},
}
KEYS = "by by_levels knots lambda penalty basis matrix difference start offset format link"
WORDS = st.sampled_from([*"xgyw", "", "inf", "1/0", "1e999999999", "linear", *KEYS.split()])
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 50)
    | st.floats()
    | st.decimals()
    | st.sampled_from([Decimal("1e999999999"), Decimal("-0." + "3" * 5000)])
    | WORDS
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@given(data=st.data())
def test_a_damaged_problem_is_refused_or_survives_a_save(data, tmp_path):
    damaged = copy.deepcopy(VALID)
    node, key = data.draw(st.sampled_from(list(places(damaged))))
    if data.draw(st.booleans()):
        del node[key]
    else:
        node[data.draw(st.just(key) | WORDS) if isinstance(node, dict) else key] = data.draw(JUNK)
    try:
        problem = Problem.parse(damaged)
    except InputError as error:
        # A fault of Python's own, such as its cap on digits, must not be passed off as a message.
        assert 0 < len(str(error)) < 500
        assert "sys." not in str(error)
        return
    save(problem, tmp_path / "problem.json")
    assert load(tmp_path / "problem.json") == problem


TOKENS = [*"t()()+-*/^<>.e 0129²−", "**", "<=", ">=", "_+", "(t-1)", "^40", "1e1100", "__import__"]


@given(st.lists(st.sampled_from(TOKENS), max_size=20).map("".join) | st.text(max_size=20))
def test_any_text_is_a_function_or_bad_input(text):
    with suppress(InputError):
        function = parse(text)
        assert len(function.pieces) == len(function.breaks) + 1


def joined(inner):
    def join(a, sign, b):
        value = {"+": a[1] + b[1], "-": a[1] - b[1], "*": a[1] * b[1]}[sign]
        return f"({a[0]}){sign}({b[0]})", value

    return st.builds(join, inner, st.sampled_from("+-*"), inner)


T = fmpq(7, 5)
LEAVES = [
    *[("t", T), ("-t^2", -T * T), ("3t²", 3 * T * T), ("0.1", fmpq(1, 10)), ("t/4", T / 4)],
    *[("(t-1)_+^3", (T - 1) ** 3), ("(1-t)_+", 0), ("t_+", T), ("(1 <= t < 2)", 1), ("(t<1.4)", 0)],
]


@given(st.recursive(st.sampled_from(LEAVES), joined, max_leaves=8))
def test_a_function_has_the_value_that_it_spells(pair):
    assert parse(pair[0]).right_of(T)(T) == pair[1]


@pytest.mark.parametrize(
    "text", ["t^999999999", "(t^40)^40", "((9^40)^40)^40", "1e999999999", "(" * 500, "t+" * 9999]
)
def test_a_function_past_a_limit_is_refused(text):
    with pytest.raises(LimitError):
        parse(text)


CELLS = [*'xy,,;\t\n\n\r" .1-é\ufeff', "2,5", "NA", "x,y\n", "x;y\n", "1e999", "true"]


@given(text=st.lists(st.sampled_from(CELLS), max_size=25).map("".join))
def test_any_text_is_a_table_or_bad_input(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    with suppress(InputError):
        table = table_of(tables.read(tmp_path / "t.csv", ["x", "y"]))
        assert len(table.columns["x"]) == len(table.columns["y"]) == table.size > 0
        assert table.is_factor("x") or all(map(math.isfinite, table.numeric("x")))
