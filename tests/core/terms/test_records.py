import re
from typing import Literal

import pytest

from exactgam import InputError, Problem
from exactgam.terms import BASES, Curve, register_basis

DATA = {"x": [0, 1, 2, 3], "z": [1, 0, 3, 2], "g": list("abab"), "y": [1, 3, 2, 5]}
CURVE = {"basis": "natural", "x": "x", "knots": [0, 1, 3], "lambda": 1}
OTHER = CURVE | {"x": "z", "lambda": 2}
PLATE = {"basis": "thin_plate", "x": ["x", "z"], "lambda": 1}
RANDOM = {"basis": "random", "x": "g", "lambda": 1}
TEXT = {"basis": "functions", "x": "x", "domain": [0, 3], "lambda": 1}
ZERO = {"constraint": "sum_to_zero"}


def pose(*terms, **more):
    return Problem.parse({"data": DATA, "response": "y", "terms": terms} | more)


def tensor(*margins):
    return {"basis": "tensor", "margins": margins}


@pytest.mark.parametrize(
    ("term", "constrained"),
    [
        (CURVE, True),
        (CURVE | {"by": "g"}, True),
        (CURVE | {"by": "z"}, False),
        (CURVE | {"by": "g", "by_random": True}, False),
        (PLATE, True),
        (RANDOM, False),
        ({"basis": "linear", "x": "x"}, False),
        (TEXT | {"functions": ["t", "t + 1"]}, True),
        (TEXT | {"functions": ["t", "t^2 + 1"]}, False),
        (tensor(CURVE, OTHER), True),
        (tensor(CURVE | ZERO, OTHER | ZERO), False),
    ],
)
def test_the_default_constraint(term, constrained):
    assert pose(term).terms[0].sums_to_zero == constrained
    assert not pose(term).replace(intercept=False).terms[0].sums_to_zero
    assert pose(term | ZERO).replace(intercept=False).terms[0].sums_to_zero


def test_a_shared_lambda_is_listed_and_set_once():
    by_level = tensor(CURVE | {"id": "a"}, OTHER | {"lambda": [2, 3]}) | {"by": "g"}
    problem = pose(by_level, RANDOM | {"id": "a"}, CURVE | {"by": "g", "by_random": True})
    assert problem.lambdas == (1, 2, 3, 1)
    assert [penalty.lambda_index for penalty in problem.penalties] == [0, 1, 0, 2, 0, 3, 3]
    changed = problem.with_lambdas([5, 6, 7, 8])
    assert [term.lambdas for term in changed.terms] == [(5, 6, 5, 7), (5,), (8, 8)]


def test_shrinkage_is_added_only_where_something_is_left_free():
    cyclic = {"basis": "cyclic", "x": "x", "knots": [0, 1, 2, 4], "lambda": 1}
    terms = pose(CURVE, cyclic, RANDOM, tensor(CURVE, OTHER), PLATE).explicit().terms
    assert [term.null_dimension for term in terms] == [1, 0, 0, 3, 2]
    shrunk = [term.with_shrinkage(7).lambdas for term in terms]
    assert shrunk == [(1, 7), (1,), (1,), (1, 2, 7), (1, 7)]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ([CURVE | {"id": "a"}, OTHER | {"id": "a"}], "the id 'a' names one λ, but its values"),
        ([CURVE | {"penalties": []}], "or `penalties`, but not both"),
        ([CURVE | {"constraint": "sum-to-zero"}], "did you mean 'sum_to_zero'?"),
        ([CURVE | {"shape": ["convex", "concave"]}], "both concave and convex"),
        ([CURVE | {"nodes": [0, 1, 2]}], "`nodes` are for a margin"),
        ([CURVE | {"by_random": True}], "`by_random` needs a `by` column"),
        ([tensor(CURVE | {"shape": "convex"}, OTHER)], "a margin takes no `shape`"),
        ([tensor(CURVE, CURVE)], "a column of its own"),
        ([PLATE | {"m": 1}], "m must be more than half"),
        ([PLATE | {"k": 3}], "more than the 3 unpenalised"),
        ([PLATE | {"k": 5}], "needs at least 5 distinct rows, and has 4"),
        ([PLATE | {"knots": [1, 2, 3, 4]}], "each knot needs 2 coordinates"),
    ],
)
def test_a_term_that_defines_nothing_is_refused(terms, message):
    with pytest.raises(InputError, match=re.escape(message)):
        pose(*terms).explicit()


def test_a_basis_cannot_take_the_name_of_another():
    class Impostor(Curve):
        basis: Literal["natural"] = "natural"

    with pytest.raises(InputError, match="already a basis named 'natural'"):
        register_basis(Impostor)
    assert BASES["natural"] is not Impostor
