"""The certificate's arithmetic and formulas, against Arb."""

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from benchmarks.certificate_fuzz import LINKS
from exactgam.engines import devices
from exactgam.engines.certificate import balls, formulas, gammas
from exactgam.engines.certificate.balls import Ball
from exactgam.engines.families import likelihood_named
from exactgam.families import FAMILIES
from exactgam.reference import families

RANDOM = np.random.default_rng(0)
WIDE = np.append(10 ** RANDOM.uniform(-150, 150, 200), 1 + RANDOM.normal(0, 1e-3, 50))


def mills(x):
    return (arb.pi() / 2).sqrt() * (x * x / 2).exp() * (x / arb(2).sqrt()).erfc()


FUNCTIONS = {
    "exp": (balls.exp, arb.exp, np.append(RANDOM.uniform(-745, 700, 300), [0, 1e-310, -2000])),
    "log": (balls.log, arb.log, np.append(WIDE, [1, 1e-310, 1e308])),
    "inverse": (balls.inverse, lambda x: 1 / x, WIDE),
    "sqrt": (balls.sqrt, arb.sqrt, WIDE),
    "mills": (balls.mills, mills, np.append(64 * RANDOM.random(300) ** 3, [0, 64])),
    "mean_decay": (
        lambda _, x: balls.mean_decay(x),
        lambda x: -(-x).expm1() / x,
        RANDOM.random(99) / 2,
    ),
}


def assert_holds(ball, i, share, right, relative=None):
    mid, rad, swing = (p if np.ndim(p) == 0 else p[i] for p in (ball.mid, ball.rad, ball.swing))
    assert abs(right - float(mid)) < (rad + share * swing) * (1 + 1e-12) + 1e-305
    assert not relative or rad <= relative * abs(mid) + 1e-299


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_enclosed_at_a_point_and_over_its_window(name):
    function, exact, x = FUNCTIONS[name]
    window = np.minimum(abs(x) / 8, 0.2)
    found = function(np, Ball(x, 0.0, window))
    with ctx.workprec(1200):
        for i, (point, reach) in enumerate(zip(x.tolist(), window.tolist(), strict=True)):
            for share in (0, 1, -1, 0.25):
                right = exact(arb(point) + arb(reach) * share)
                assert_holds(found, i, abs(share), right, 1e-14)


@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (gammas.log_gamma, lambda x: x.lgamma() - (2 * arb.pi()).log() / 2),
        (gammas.digamma, arb.digamma),
        (gammas.trigamma, lambda x: arb(2).zeta(x)),
    ],
)
def test_the_gamma_functions_are_enclosed(function, exact):
    x = np.append(10 ** RANDOM.uniform(-30, 20, 60), RANDOM.uniform(0, 20, 60))
    found = function(np, Ball(x, 0.0, x / 8))
    with ctx.workprec(300):
        for i, point in enumerate(x.tolist()):
            for share in (0, 1, -1):
                assert_holds(found, i, abs(share), exact(arb(point) + arb(point) / 8 * share))
    assert (found.rad < 1e-13 * (1 + abs(found.mid))).all()


def test_a_ball_that_leaves_a_function_s_range_has_no_bound():
    with np.errstate(all="ignore"):
        for function in (balls.log, balls.inverse, balls.sqrt, balls.mills, balls.exp):
            found = function(np, Ball(np.array([1.0, -1.0, np.nan]), 1.5))
            assert np.isnan(found.mid + found.rad).all()


@pytest.mark.parametrize(
    ("name", "link"), [pair for pair in LINKS if pair != ("gaussian", "identity")]
)
def test_a_row_s_formulas_enclose_those_of_the_reference(name, link):
    family = FAMILIES[name]
    parameter = 1.25 if family.parameter else None
    likelihood = likelihood_named(name)(family, link, parameter, devices.get("cpu"))
    eta = likelihood.link.link(np.array([1e-9, 0.01, 0.3, 0.5, 0.7, 0.999]))
    y = np.array([0.5, 0.25, 0, 0.75, 1, 0.125])
    y += ((y == 0) - 1.0 * (y == 1)) * (not family.response.closed) / 16
    window = np.minimum(likelihood.room(eta), 1) / 1024
    with np.errstate(all="ignore"):
        at = formulas.MEANS[type(likelihood.link)](np, Ball(eta, 0.0, window))
        row = formulas.row(likelihood, at, Ball(y), Ball(1 - y))
    with ctx.workprec(1100):
        exact = families.formulas(name, link, parameter and arb(parameter))
        for i, share in np.ndindex(len(y), 3):
            point = arb(eta[i]) + arb(window[i]) * (share - 1)
            response, mean = fmpq(*y[i].as_integer_ratio()), exact.mean(point)
            score, newton = exact.newton(response, point)[:2]
            residual = (response - mean) / arb(exact.variance(point)).sqrt()
            pairs = [(at.mean, mean), (row.score, score), (row.fisher, exact.fisher(point))]
            for ball, right in [
                *pairs,
                (row.newton or row.fisher, newton),
                (row.residual, residual),
            ]:
                assert_holds(ball, i, abs(share - 1), right)
