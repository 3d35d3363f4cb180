"""A basis and a family from outside the package are fitted, solved and checked as it is."""

from contextlib import ExitStack
from typing import Literal
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from flint import arb, fmpq

import exactgam
from exactgam import engines, families, reference, terms
from exactgam.conformance.specs import from_function
from exactgam.conformance.subjects import own_engines
from exactgam.engines import families as engine_families
from exactgam.engines.design.bases import mapped, margin_of
from exactgam.penalties import Penalty
from exactgam.reference import families as reference_families
from exactgam.reference.arithmetic.linalg import column
from exactgam.reference.families.base import QuasiLikelihood
from exactgam.reference.model.marginals import Marginal, exact_column, marginal_of
from exactgam.values.numbers import to_fmpq
from exactgam.values.schema import Number


class Bumps(terms.Curve):
    """1, and a bump 1/(1 + ((x − c)/width)²) at each centre c, under a ridge."""

    basis: Literal["bumps"] = "bumps"
    centres: tuple[Number, ...]
    width: Number

    @classmethod
    def keys_over(cls, values, size):
        low, high = min(values), max(values)
        return {
            "centres": np.linspace(low, high, size - 1).tolist(),
            "width": (high - low) / 4 or 1,
        }

    @property
    def basis_size(self):
        return 1 + len(self.centres)

    @property
    def holds_constant(self):
        return True

    @property
    def roughness(self):
        return Penalty(difference=0)


class ExactBumps(Marginal):
    def __init__(self, term):
        self.term, self.size = term, term.basis_size

    def rows(self, table):
        centres, width = map(to_fmpq, self.term.centres), to_fmpq(self.term.width)
        columns = [
            [1 / (1 + ((x - c) / width) ** 2) for x in exact_column(table[self.term.x])]
            for c in centres
        ]
        return [list(enumerate([fmpq(1), *row])) for row in zip(*columns, strict=True)]

    @property
    def constant(self):
        return column([1] + [0] * (self.size - 1))


@marginal_of.register
def _(term: Bumps, training):
    return ExactBumps(term)


@margin_of.register
def _(term: Bumps, setting):
    def design(x):
        bumps = 1 / (1 + ((x[:, None] - np.array(term.centres, float)) / float(term.width)) ** 2)
        return np.column_stack([np.ones(len(x)), bumps])

    return mapped(term, design, constant=[1] + [0] * len(term.centres))


BLOTCH = families.Family(
    "blotch",
    links=("logit",),
    convex=("logit",),
    response=families.UNIT,
    means=families.UNIT,
    known_scale=False,
    has_likelihood=False,
)
"""The quasi-likelihood of shares with V = μ²(1 − μ)²."""


class ExactBlotch(QuasiLikelihood, reference_families.ExponentialFamily):
    def variance_function(self, mu):
        return mu * mu * (1 - mu) * (1 - mu), 2 * mu * (1 - mu) * (1 - 2 * mu)

    def loss_at(self, y, mu):
        return y / mu + (1 - y) / (1 - mu) - (2 * y - 1) * (mu / (1 - mu)).log()

    def least_loss(self, y):
        return self.loss_at(y, arb(y))


class FloatBlotch(engine_families.Likelihood):
    normal_scale = True

    def variance(self, mean):
        spread = mean * (1 - mean)
        return spread**2, 2 * spread * (1 - 2 * mean), 2 - 12 * spread

    def unit_deviance(self, y, mean):
        odds = self.xp.log(mean * (1 - y) / (y * (1 - mean)))
        return 2 * (y / mean + (1 - y) / (1 - mean) - 2 - (2 * y - 1) * odds)

    def saturated(self, y, w, scale):
        return -self.xp.log(scale / w) / 2


@pytest.fixture(scope="module", autouse=True)
def registered():
    """The registrations, which are undone afterwards so that no other test meets the toys."""
    tables = (
        terms.BASES,
        families.FAMILIES,
        reference_families._CLASSES,
        engine_families._LIKELIHOODS,
    )
    with ExitStack() as stack:
        for table in tables:
            stack.enter_context(mock.patch.dict(table))
        terms.register_basis(Bumps)
        families.register_family(BLOTCH)
        reference_families.register("blotch", ExactBlotch)
        engine_families.register_likelihood("blotch", FloatBlotch)
        yield


def test_they_are_fitted_through_a_formula_and_solved_by_the_reference():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 80).round(2)
    shares = 1 / (1 + np.exp(-np.sin(x / 2) - random.normal(0, 0.3, 80)))
    data = pd.DataFrame({"x": x, "y": shares.round(3)})
    model = exactgam.GAM(formula='y ~ s(x, bs="bumps", k=6)', family="blotch").fit(data)
    problem = model.problem(data)
    assert (problem.terms[0].basis, problem.family) == ("bumps", "blotch")
    exact = reference.solve(problem, keys=["fitted", "edf"])
    np.testing.assert_allclose(model.predict(data), np.array(exact.fitted, float), atol=1e-12)
    assert 3 < float(exact.edf) < 6
    assert engines.solve(problem).edf == pytest.approx(float(exact.edf), abs=1e-11)


def run(fit):
    description = {"digits": 10, "capabilities": own_engines.capabilities() | NARROW}
    subject = from_function(fit, {"name": "toys", "version": "1"} | description, isolate=False)
    checks = ["penalty.strength", "families.blotch", "coverage.pairs", "solve.objective"]
    return exactgam.check(subject, checks=checks, profile="quick").runs[0]


NARROW = {
    "bases": ["bumps", "natural"],
    "families": {"gaussian": ["identity"], "blotch": ["logit"]},
    "features": [],
    "options": [],
    "select": ["reml"],
}


def test_the_harness_poses_and_passes_them():
    found = run(own_engines.adapter("cpu"))
    assert found.passed and not found.findings
    assert found.regimes["bumps"] > 1 and found.regimes["blotch"] > 2


def test_the_harness_catches_a_fault_in_them():
    def deviance(self, y, mean):
        return (y - mean) ** 2 / (mean * (1 - mean)) ** 2

    with mock.patch.object(FloatBlotch, "unit_deviance", deviance):
        found = run(own_engines.adapter("cpu"))
    assert not found.passed
    assert all("blotch" in outcome.regimes for outcome in found.outcomes if outcome.failed)
