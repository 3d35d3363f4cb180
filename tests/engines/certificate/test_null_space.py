"""Fits whose terms share a function are certified on the complement, and no other singular fit."""

import pytest

from exactgam import engines, reference
from tests.engines.awkward import (
    CYCLIC,
    FACTOR,
    assert_certificate_holds,
    natural,
    problem,
    pspline,
)

LINE = {"basis": "linear", "x": "x"}
TENSOR = {"basis": "tensor", "margins": [natural(knots=[0, 3, 8]), pspline("z", size=4)]}

SHARED = {
    "line": problem(natural(), LINE, weights="w"),
    "two-splines": problem(natural(), pspline(), LINE),
    "tensor": problem(TENSOR, natural("z")),
    "constants": problem(CYCLIC, FACTOR, natural(), intercept=False),
    "by-factor": problem(natural(by="g", knots=[0, 4, 8]), FACTOR, LINE),
    "by-number": problem(natural("z", by="x"), LINE),
    "poisson": problem(natural(), LINE, response="count", family="poisson"),
}


@pytest.mark.parametrize("name", SHARED)
def test_a_shared_function_leaves_every_bound(name, device):
    result = engines.solve(SHARED[name], device=device)
    assert result.unique is False
    assert_certificate_holds(result, reference.solve(SHARED[name]))
    assert max(vars(result.certificate).values()) < 1e-9


def test_a_line_that_a_penalty_all_but_spares_is_not_taken_for_shared():
    knots = [8 * (i - 3) for i in range(8)]
    given = problem(pspline(knots=[*knots[:-2], f"24.{'0' * 40}1", 32]), LINE)
    assert reference.solve(given).unique
    assert engines.solve(given).certificate is None
