"""The terms whose coordinates are not exact ones rounded, and shapes, against the reference."""

from dataclasses import astuple
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from benchmarks.certificate_fuzz import eliminating
from exactgam import engines, reference
from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.certificate.terms.thin_plate import ExactSpline
from exactgam.engines.design import blocks, radial, thin_plate
from exactgam.engines.design.layout import Layout
from exactgam.engines.devices.cpu import Cpu
from exactgam.errors import LimitError
from tests.engines.awkward import (
    DATA,
    FACTOR,
    assert_certificate_holds,
    natural,
    problem,
    pspline,
)

NULL = {"null_space": True, "lambda": 3}
BENT = {"derivative": 2, "lambda": 0.5}
TRENDS = [{"trend": 0, "lambda": 2}, {"trend": 1, "lambda": 5}]
CENTRED = {"constraint": "sum_to_zero"}


def plate(x="x", *penalties, k=5, **more):
    return {"basis": "thin_plate", "x": x, "k": k, "penalties": penalties or [BENT]} | more


def curve(*penalties, **more):
    return {"basis": "natural", "x": "x", "knots": [0, 2, 5, 8], "penalties": penalties} | more


def tensor(*margins, **more):
    return {"basis": "tensor", "margins": margins} | more


TERMS = {
    "thin plate": [plate()],
    "between its knots": [plate(knots=list(range(1, 8)))],
    "full": [plate(k=None, knots=[0, 1, 3, 7, 8])],
    "straight": [plate("x", BENT | {"lambda": "inf"})],
    "order 3": [plate("x", {"derivative": 3, "lambda": 1}, m=3)],
    "surface": [plate(["x", "z"], k=7)],
    "solid": [plate(["x", "z", "v"], k=7, m=2)],
    "by a factor": [plate(by="g", k=4), FACTOR],
    "beside its line": [plate(), {"basis": "linear", "x": "x"}],
    "ts": [plate("x", BENT | {"shrink": 0.1})],
    "cs": [curve(BENT | {"shrink": 0.1})],
    "select": [curve(BENT, NULL), plate("z", BENT, NULL | {"lambda": 1e15})],
    "select a surface": [plate(["x", "z"], BENT, NULL, k=6)],
    "selected away": [curve(BENT, NULL | {"lambda": "inf"})],
    "fs": [plate("x", BENT, *TRENDS, k=4, by="g", by_random=True)],
    "a penalised constant": [pspline(penalty={"difference": 0})],
    "ti": [tensor(curve(BENT) | CENTRED, plate("z", k=4, nodes=[0, 4, 8]) | CENTRED)],
    "te with select": [tensor(curve(BENT), plate("z", k=3), penalties=[NULL])],
    "three penalties": [curve(BENT, *({"difference": m, "lambda": m + 1} for m in (0, 1)))],
    "a shape that is idle": [natural(shape="concave", lam=1e-3, knots=[0, 3, 8])],
    "increasing": [natural(shape="increasing", lam=0.01), pspline("z")],
    "two shapes by a factor": [pspline(size=5, shape=["decreasing", "concave"], by="g"), FACTOR],
}


def holds(given, device="cpu"):
    result = engines.solve(given, device=device)
    assert_certificate_holds(result, reference.solve(given))
    return astuple(result.certificate)


@pytest.mark.parametrize("name", TERMS)
def test_every_kind_of_term_has_true_and_tight_bounds(name):
    *training, predicted = holds(problem(*TERMS[name], weights="w"))
    assert max(training) < 1e-9 and predicted < 1e-8


@pytest.mark.parametrize("name", ["surface", "fs", "increasing"])
def test_they_hold_on_every_device_under_a_link_that_is_not_canonical(name, device):
    given = problem(*TERMS[name], response="positive", family="gamma", link="log")
    assert max(holds(given, device)) < 1e-8


@pytest.mark.parametrize("family", ["gaussian", "gamma"])
@pytest.mark.parametrize("name", ["fs", "by a factor"])
def test_they_hold_where_the_levels_are_eliminated(name, family):
    given = problem(*TERMS[name], natural("z"), response="positive", family=family, link="identity")
    with eliminating():
        assert Layout(given.explicit().model).groups
        assert max(holds(given)) < 1e-9


@pytest.fixture
def spoil(monkeypatch):
    """Give thin plate splines other eigenvectors."""

    def by(change):
        def spoilt(*arguments, real=radial.leading_eigenvectors):
            vectors, magnitudes = real(*arguments)
            return np.linalg.qr(change(vectors)).Q, magnitudes

        monkeypatch.setattr(radial, "leading_eigenvectors", spoilt)

    monkeypatch.setattr(thin_plate, "_built", thin_plate._built.__wrapped__)
    return by


@pytest.mark.parametrize("name", ["thin plate", "between its knots", "ts", "fs", "ti", "surface"])
def test_the_bounds_follow_eigenvectors_that_are_a_little_wrong(name, spoil):
    def turned(vectors):
        return vectors + 1e-10 * np.roll(vectors, -1, axis=1)

    spoil(turned)
    assert 1e-11 < holds(problem(*TERMS[name]))[0] < 1e-5


@pytest.mark.parametrize(("name", "k"), [("thin plate", 5), ("surface", 7)])
def test_a_thin_plate_spline_that_skips_an_eigenvector_gets_no_certificate(name, k, spoil):
    spoil(lambda vectors: np.delete(vectors, k - 1, axis=1))
    result = engines.solve(problem(*TERMS[name]))
    assert result.certificate is None and "no gap is proven" in result.message


@pytest.mark.parametrize("name", ["cs", "select", "a penalised constant", "ti", "three penalties"])
def test_the_bounds_follow_coordinates_that_are_a_little_wrong(name, monkeypatch):
    def spoilt(self, lambdas, real=blocks.Block._copy):
        copy = real(self, lambdas)
        change = copy.change or to_double_double(np.eye(len(copy.kept)))
        return copy._replace(
            change=change + 1e-10 * np.roll(change.hi, 1, axis=0) * (copy.values.max(axis=0) < 1e9)
        )

    monkeypatch.setattr(blocks.Block, "_copy", spoilt)
    assert 1e-11 < holds(problem(*TERMS[name][:1]))[0] < 1e-5


def test_a_shape_that_binds_with_no_force_gets_no_certificate():
    flat = problem(natural(shape="increasing"), data={"y": np.ones(24)})
    assert "which inequalities of the shapes bind" in engines.solve(flat).message


@pytest.mark.parametrize(("variables", "order"), [(1, 1), (1, 3), (2, 2), (2, 3), (3, 2)])
def test_radial_functions_err_by_less_than_the_proof_allows(variables, order):
    points = np.column_stack([DATA[name] for name in "xzv"[:variables]])[:14] * 1e5
    made, _ = thin_plate._built(
        tuple(tuple(map(Fraction, row)) for row in np.unique(points, axis=0)), order, 9
    )
    knots, allowed = made.knots, ExactSpline(made)._rounding(variables**0.5, made.knots.power)
    found = knots.times(np.eye(len(knots.sorted)))
    with ctx.workprec(300):
        for i, j in np.ndindex(found.shape):
            pairs = zip(knots.sorted[i], knots.sorted[j], strict=True)
            r = arb(sum((arb(float(a)) - float(b)) ** 2 for a, b in pairs)).sqrt()
            right = (r / float(knots.length)) ** knots.power if i != j else arb(0)
            right *= r.log() if variables == 2 and i != j else 1
            assert abs(right - found.hi[i, j] - found.lo[i, j]) < allowed / 100


def test_a_surface_whose_low_parts_underflow_gets_no_certificate():
    tiny = {name: DATA[name] * 1e-300 for name in "xz"}
    term = {"basis": "thin_plate", "x": ["x", "z"], "k": 5, "lambda": 0}
    assert "too large or too small" in engines.solve(problem(term, data=tiny, predict=None)).message


def test_b_splines_whose_outer_knots_would_cost_digits_are_refused():
    term = {
        "basis": "bspline",
        "x": "x",
        "degree": 2,
        "knots": [-1e307] * 2 + [0, 3, 8] + [1e307] * 2,
    }
    with pytest.raises(LimitError, match="between two knots"):
        engines.solve(problem(term))


def test_a_surface_that_a_prediction_would_cut_differently_gets_no_certificate(monkeypatch):
    monkeypatch.setattr(Cpu, "chunks", lambda self, rows, plan: 1 if plan else 2)
    assert "different chunks" in engines.solve(problem(*TERMS["surface"])).message
