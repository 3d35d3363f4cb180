"""Constraints, lists of penalties and thin plate splines, against the reference."""

import numpy as np
import pytest

from exactgam import Options, engines, reference
from exactgam.errors import InputError
from tests.engines.awkward import (
    CYCLIC,
    FACTOR,
    KEYS,
    LINE,
    NEW,
    RIDGE,
    X,
    Z,
    assert_certificate_holds,
    assert_matches_reference,
    flat,
    natural,
    problem,
    pspline,
)

H = {"h": list("ppqq" * 6)}
ZERO_SUM = {"constraint": "sum_to_zero"}
RANDOM = {"basis": "random", "x": "g", "lambda": 2}
ELSEWHERE = NEW | {"g": ["c", "new", "a"], "h": ["p", "q", "new"]}


def listed(term, *penalties):
    """The same basis under a list of penalties, each given as (form, λ)."""
    short = {key: value for key, value in term.items() if key not in ("lambda", "penalty")}
    return short | {"penalties": [form | {"lambda": lam} for form, lam in penalties]}


def tensor(*margins, **more):
    return {"basis": "tensor", "margins": margins} | more


def thin_plate(*x, lam=1, **more):
    return {"basis": "thin_plate", "x": x, "lambda": lam} | more


def cyclic_pspline(**more):
    keys = {"basis": "cyclic_bspline", "x": "z", "degree": 2, "knots": [0, 1, 3, 4.5, 6, 7]}
    return keys | {"penalty": {"difference": 2}, "lambda": 1} | more


SHORT = natural("z", 0.1, [0, 5, 8])
BENDING, FREE = {"derivative": 2}, {"null_space": True}

CERTIFIED = {
    "by-level": problem(FACTOR, natural(lam=[1, 1e30, 1e-9], by="g"), weights="w"),
    "by-level-at-infinity": problem(natural(lam=[0, "inf", 2], knots=[0, 4, 8], by="g")),
    "differences-from-a-level": problem(natural(), natural(by="g", by_reference=["a"])),
    "no-intercept": problem(FACTOR, pspline(**ZERO_SUM), intercept=False),
    "numeric-by": problem(natural(by="v", **ZERO_SUM)),
    "shared-lambda": problem(natural(id="one"), pspline("z", id="one")),
    "treatment-contrasts": problem(
        FACTOR | {"reference": ["b"]}, LINE | {"by": "g", "by_reference": ["a"]}
    ),
    "cyclic-p-spline": problem(cyclic_pspline(), cyclic_pspline(x="x", penalty=BENDING)),
    "random-margin": problem(tensor(SHORT, RANDOM), predict=ELSEWHERE),
    "crossed": problem(tensor(RANDOM, listed(RANDOM | {"x": "h"})), data=H, predict=ELSEWHERE),
    "tensor-by-level": problem(FACTOR, tensor(natural(lam=1e20, knots=[0, 3, 8]), SHORT, by="g")),
}

DIAGONALISED = {
    "penalised-constant": problem(pspline(size=5, penalty=RIDGE, lam=1e20), natural("z")),
    "ridge": problem(pspline(penalty={"difference": 0}), weights="w"),
    "constrained-random-effect": problem(RANDOM | ZERO_SUM),
    "interaction": problem(
        natural(), SHORT, tensor(natural(lam=1e25) | ZERO_SUM, CYCLIC | ZERO_SUM)
    ),
    "nodes": problem(
        tensor(pspline(size=4, nodes=[0, 2, 5, 8]), SHORT | ZERO_SUM | {"nodes": [1, 7]})
    ),
    "null-space": problem(listed(natural(), (BENDING, 1e-3), (FREE, 5))),
    "null-space-at-a-huge-lambda": problem(listed(pspline(), ({"difference": 3}, 1), (FREE, 1e30))),
    "null-space-of-a-tensor": problem(
        tensor(natural(), SHORT, penalties=[FREE | {"lambda": 3}], by="g")
    ),
    "shrink": problem(listed(natural(), (BENDING | {"shrink": 0.125}, 2))),
    "shrunken-margins": problem(
        tensor(
            *(
                listed(m, (BENDING | {"shrink": 0.5}, lam))
                for m, lam in ((natural(), 1e9), (SHORT, 1))
            )
        )
    ),
    "factor-smooth": problem(
        listed(
            natural(by="g", by_random=True), (BENDING, 1), ({"trend": 0}, 2), ({"trend": 1}, 1e20)
        ),
        predict=ELSEWHERE,
    ),
    "two-penalties": problem(
        listed(pspline(), ({"difference": 1}, 1e-6), ({"derivative": 3}, 1e18))
    ),
    "three-penalties": problem(
        listed(pspline(), ({"difference": 1}, 2), (BENDING, 1e-3), ({"derivative": 3}, 1e12))
    ),
    "competing-for-a-zero-function": problem(
        listed(
            pspline(knots=[0, 0, 0, 0, 0, 4, 8, 8, 8, 8]),
            ({"difference": 1}, 2),
            ({"difference": 2}, 5),
        )
    ),
}

THIN_PLATE = {
    "curve": problem(thin_plate("x", k=7), LINE, weights="w"),
    "third-order": problem(thin_plate("x", k=8, m=3, lam=1e-4)),
    "first-order": problem(thin_plate("x", k=5, m=1)),
    "full-curve": problem(thin_plate("x", lam=1e-6)),
    "huge-lambda": problem(thin_plate("x", "z", k=9, lam=1e30)),
    "surface": problem(thin_plate("x", "z", k=10, lam=0.01), natural("v")),
    "surface-in-metres": problem(
        thin_plate("x", "z", k=10, m=3, lam=1e15),
        data={"x": X * 1e4 + 4e6, "z": Z * 1e4},
        predict={"x": [4.01e6, 9e6], "z": [3e4, -1e6]},
    ),
    "full-surface": problem(thin_plate("x", "z", lam=1e-9)),
    "volume": problem(
        thin_plate("x", "z", "v", k=14, lam=0.1),
        thin_plate("x", "z", "v", k=6, m=2, by="w"),
        predict=None,
    ),
    "outlier": problem(thin_plate("x", k=6, lam=1e-3), data={"x": np.append(X[:-1], 9999.0)}),
    "given-knots": problem(thin_plate("x", k=4, knots=["0.1", 2, 3, "4.7", 7], by="g"), FACTOR),
    "margins": problem(tensor(thin_plate("x", "z", k=5), thin_plate("v", k=4, nodes=[0, 2, 5, 8]))),
    "shrunken": problem(listed(thin_plate("x", "z", k=8), (BENDING, 0.1), (FREE, 3))),
    "same-line-twice": problem(thin_plate("v", k=5), LINE),
    "counts": problem(thin_plate("x", "z", k=8), response="count", family="poisson"),
}


@pytest.mark.parametrize("name", CERTIFIED)
def test_a_constraint_that_spares_the_penalty_keeps_the_certificate(name, device):
    result = engines.solve(CERTIFIED[name], device=device)
    exact = assert_matches_reference(CERTIFIED[name], result, [*KEYS, "term_edf"])
    assert_certificate_holds(result, exact)
    assert result.certificate.fitted_error < 1e-9


@pytest.mark.parametrize("name", DIAGONALISED)
def test_any_penalties_have_twelve_digits_at_any_lambda(name, device):
    given = DIAGONALISED[name]
    assert_matches_reference(given, engines.solve(given, device=device), [*KEYS, "term_edf"])


@pytest.mark.parametrize("name", THIN_PLATE)
def test_a_thin_plate_spline_has_twelve_digits(name, device):
    assert_matches_reference(THIN_PLATE[name], engines.solve(THIN_PLATE[name], device=device))


@pytest.mark.parametrize("name", ["by-level", "interaction", "factor-smooth", "null-space"])
def test_backfitting_keeps_the_constraints(name):
    given = (CERTIFIED | DIAGONALISED)[name]
    start = [np.cos(np.arange(term.size)).tolist() for term in given.terms]
    assert_matches_reference(given, engines.solve(given, Options(method="backfit", start=start)))


@pytest.mark.parametrize(
    "given",
    [problem(natural(), SHORT), problem(CYCLIC, LINE), THIN_PLATE["third-order"]],
    ids=["natural", "cyclic", "thin-plate"],
)
def test_derivatives_have_twelve_digits(given, device):
    options = Options(report=["derivatives", "derivative_errors"])
    found, exact = engines.solve(given, options, device=device), reference.solve(given, options)
    for key in options.report:
        np.testing.assert_allclose(flat(getattr(found, key)), flat(getattr(exact, key)), 0, 1e-12)


def test_a_tie_on_a_grid_is_refused_with_a_k_that_works():
    x, z = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, 4)] * 2))
    grid = {"data": {"x": x, "z": z}, "rows": 16, "predict": None}
    with pytest.raises(InputError, match=r"tie.*use k = (\d+)") as refusal:
        for k in range(4, 16):
            engines.solve(problem(thin_plate("x", "z", k=k), **grid))
    advised = int(str(refusal.value).split()[-1])
    assert engines.solve(problem(thin_plate("x", "z", k=advised), **grid)).status == "ok"


def test_knots_on_a_line_are_refused():
    with pytest.raises(InputError, match="on a line"):
        engines.solve(problem(thin_plate("x", "v", k=6), data={"v": 2 * X + 1}))


def test_lambdas_of_penalties_with_no_common_eigenvectors_are_not_chosen():
    with pytest.raises(InputError):
        engines.solve(DIAGONALISED["three-penalties"], Options(select="reml"))
