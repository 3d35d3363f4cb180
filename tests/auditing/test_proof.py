"""The audit's enclosures hold the reference's exact answers, and are narrow."""

from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse

from exactgam import Problem, audit, reference
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.solution import Solution
from exactgam.auditing.solving import banded
from exactgam.auditing.solving.proof import prove
from exactgam.auditing.solving.rounding import Split
from exactgam.families import FAMILIES

PARAMETERS = {"negative_binomial": 2.5, "tweedie": 1.5, "beta": 8.0}


def exact(value):
    return Fraction(value.mid) if hasattr(value, "mid") else Fraction(value.p, value.q)


def holds(enclosed, values, digits):
    right = [exact(value) for value in values]
    pairs = zip(right, *map(np.ndarray.tolist, enclosed), strict=True)
    assert all(abs(value - Fraction(mid)) <= rad for value, mid, rad in pairs)
    assert enclosed.rad.max() < 10.0**-digits * abs(enclosed.mid).max()


def compare(fit, truth, digits):
    design = fit.design.toarray() if scipy.sparse.issparse(fit.design) else fit.design
    (penalty,), names = fit.penalties, [f"c{j}" for j in range(design.shape[1])]
    root = penalty.root.toarray() if scipy.sparse.issparse(penalty.root) else penalty.root
    term = {"basis": "matrix", "columns": names, "lambda": penalty.lam}
    problem = {
        "data": dict(zip(names, design.T, strict=True)) | {"y": fit.response, "w": fit.weights},
        "terms": [term | {"penalty": {"root": root.tolist()}}],
        "family": fit.family,
        "link": fit.link_name,
        "family_parameter": fit.family_parameter,
        "response": "y",
        "weights": "w",
        "intercept": False,
    }
    right = reference.solve(Problem.parse(problem))
    holds(truth.fitted, right.fitted, digits)
    holds(truth.coefficients, right.coefficients[0], digits - 2)
    spare = len(design) - exact(right.edf)
    scale = exact(right.scale) if right.scale != 1 else 1
    variances = [Fraction(error.mid) ** 2 / scale for error in right.standard_errors]
    pairs = zip(variances, *map(np.ndarray.tolist, truth.variances), strict=True)
    assert all(abs(v - Fraction(mid)) <= rad < 10.0 ** (2 - digits) * mid for v, mid, rad in pairs)
    balls = [(truth.edf, exact(right.edf))]
    balls += [] if fit.known_scale else [(truth.pearson, scale * spare)]
    for ball, value in balls:
        assert abs(float(ball) - value) <= float(ball.rad()) + 2e-16 * value
        assert ball.rad() < 10.0 ** (2 - digits) * float(value)


def small(family, link, shift=0.0, lam=2.0):
    random = np.random.default_rng(len(family + link))
    x = np.sort(random.random(25))
    y = 0.3 + 0.2 * x + random.uniform(-0.15, 0.15, 25)
    return FitFile.parse(
        {
            "family": family,
            "link": link,
            "family_parameter": PARAMETERS.get(family),
            "response": y,
            "weights": random.uniform(1, 3, 25),
            "design": np.column_stack([np.ones(25), x + shift, np.sin(5 * x), np.cos(9 * x)]),
            "penalties": [{"first": 0, "root": [[0, 0, 1, -0.5]], "lambda": lam}],
            "answers": {"fitted": y},
        }
    )


PAIRS = [(name, link) for name, family in FAMILIES.items() for link in family.links]


@pytest.mark.parametrize(("family", "link"), PAIRS)
def test_every_family_and_link(family, link):
    fit = small(family, link)
    compare(fit, prove(Solution(fit, print).found), 11)


@pytest.mark.parametrize(("shift", "lam"), [(1e6, 2.0), (0.0, 1e14), (1e4, 1e-12)])
@pytest.mark.parametrize(("family", "link"), [("gaussian", "identity"), ("gamma", "log")])
def test_ill_conditioned_problems(family, link, shift, lam):
    fit = small(family, link, shift, lam)
    compare(fit, prove(Solution(fit, print).found), 7)


def test_a_point_that_is_not_the_minimiser_proves_only_what_is_true():
    from exactgam.auditing.solving import newton

    fit = small("poisson", "log")
    point = Solution(fit, print).found
    compare(fit, prove(newton.expand(point.objective, point.theta + 1e-7)), 4)


def test_the_split_product_is_within_its_bound():
    random = np.random.default_rng(0)
    a = random.normal(size=(6, 40)) * 10.0 ** random.integers(-30, 30, 40)
    a[0] *= 1e-9
    b = np.linalg.pinv(a / abs(a).max(0))[:, :3] / abs(a).max(0)[:, None]
    high, low, error = Split(a).times(b)
    rational = np.vectorize(Fraction, otypes=[object])
    missed = (rational(a) @ rational(b) - rational(high) - rational(low)).astype(float)
    assert (np.linalg.norm(missed, axis=1) <= error).all()
    assert (error < 1e-18 * np.linalg.norm(abs(a) @ abs(b), axis=1))[1:].all()


def test_the_split_product_holds_for_a_column_near_underflow():
    random = np.random.default_rng(0)
    sizes = np.array([1.0, 2.0**-520])
    a, b = random.normal(size=(50, 2)) * sizes, random.normal(size=(2, 1)) / sizes[:, None]
    b[0] *= 2.0**21
    high, low, error = Split(a).times(b)
    rational = np.vectorize(Fraction, otypes=[object])
    missed = (rational(a) @ rational(b) - rational(high) - rational(low)).astype(float)
    assert (abs(missed.ravel()) <= error).all()


def whittaker(size, lam, order=2):
    random = np.random.default_rng(0)
    root = scipy.sparse.eye_array(size, format="csr")
    for _ in range(order):
        root = root[1:] - root[:-1]
    y = np.sin(np.arange(size) / 200) + random.normal(size=size)
    return {
        "response": y,
        "weights": random.uniform(0.5, 2, size),
        "design": scipy.sparse.eye_array(size, format="csr"),
        "penalties": [{"first": 0, "root": root, "lambda": lam}],
    }


@pytest.mark.parametrize(("lam", "order"), [(0.5, 1), (1e4, 2), (1e25, 3)])
def test_the_banded_proof(lam, order):
    given = whittaker(30, lam, order)
    given["design"] = given["design"] + scipy.sparse.eye_array(30, k=-1) / 3
    fit = FitFile.parse(given | {"answers": {"fitted": given["response"]}})
    compare(fit, banded.prove(fit, Solution(fit, print).rows), 14)


@pytest.mark.parametrize(("lam", "verdict"), [(1e3, "right"), (1e15, "wrong")])
def test_a_long_whittaker_smoother_solved_in_doubles(lam, verdict):
    given = whittaker(4000, lam)
    root, w = given["penalties"][0]["root"], given["weights"]
    matrix = (scipy.sparse.diags_array(w) + lam * root.T @ root).tocsc()
    fitted = scipy.sparse.linalg.spsolve(matrix, w * given["response"])
    assert audit(given | {"answers": {"fitted": fitted}}).verdict == verdict
