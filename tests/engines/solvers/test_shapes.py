"""Shape constraints, against the reference's exact solution of the same programme."""

import numpy as np
import pytest

from exactgam import InputError, Options, engines
from tests.engines.awkward import (
    KEYS,
    LINE,
    X,
    Y,
    assert_matches_reference,
    natural,
    problem,
    pspline,
)

SHAPES = ["increasing", "decreasing", "convex", "concave", ["increasing", "concave"]]
ON_FACE = [*KEYS, "term_edf"]


@pytest.mark.parametrize("lam", [0, 1e-3, 10, 1e12])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_shaped_fit_has_twelve_digits(shape, lam, device):
    given = problem(pspline(lam=lam, shape=shape), natural("z", shape="decreasing"), weights="w")
    assert_matches_reference(given, engines.solve(given, device=device), ON_FACE)


AWKWARD = {
    "gap": problem(
        pspline(lam=1e-12, size=11, shape="increasing"), data={"x": X * (abs(X - 4) > 2)}
    ),
    "few-rows": problem(pspline(lam=1e-9, size=11, shape="convex"), LINE, rows=6),
    "by-level": problem(natural(by="g", lam=[1, 0.01, 5], shape="increasing")),
    "already-straight": problem(natural(shape="convex"), data={"y": 3 * X}),
    "only-lines-left": problem(natural(lam="inf", shape="concave")),
    "shifted": problem(natural(shape="increasing"), data={"y": np.round(Y * 64) / 64 + 1e9}),
    "poisson": problem(natural(shape="increasing"), LINE, response="count", family="poisson"),
    "probit": problem(pspline(shape="convex"), response="share", family="binomial", link="probit"),
    "gamma": problem(natural(shape="concave"), response="positive", family="gamma"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_shaped_fits(name, device):
    keys = [key for key in ON_FACE if name != "already-straight" or key in ("fitted", "edf")]
    assert_matches_reference(AWKWARD[name], engines.solve(AWKWARD[name], device=device), keys)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_lambda_is_chosen_without_the_shape(family):
    more = {"response": "count", "family": family, "options": {"select": "reml"}}
    free, shaped = problem(natural(), **more), problem(natural(shape="increasing"), **more)
    result = engines.solve(shaped)
    assert result.lambdas == engines.solve(free).lambdas
    assert np.diff(np.array(result.fitted)[X.argsort()]).min() > -1e-14
    assert result.certificate.fitted_error < 1e-9


def test_backfitting_refuses_a_shape():
    with pytest.raises(InputError, match="shape"):
        engines.solve(problem(natural(shape="convex")), Options(method="backfit"))
