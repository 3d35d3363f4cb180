"""A correct library with a basis of its own, which its replies bring, and some wrong ones.

Its smooth is eight Gaussian bumps under a second difference, whatever basis is asked for.
"""

from itertools import pairwise

import numpy as np
from scipy import linalg, optimize

from tests.conformance.wrong import caught_by

BUMPS = 8


class OwnBasis:
    capabilities = {  # noqa: RUF012
        "matrices": True,
        "bases": ["natural", "linear"],
        "families": {"gaussian": ["identity"]},
        "intercept": [True],
        "zero_weights": False,
        "select": ["gcv"],
    }
    rank = BUMPS - 2

    @classmethod
    def adapter(cls):
        def fit(problem, options=None):
            return cls(problem).reply()

        fit.description = {"name": cls.__name__, "version": "1", "capabilities": cls.capabilities}
        return fit

    def __init__(self, problem):
        self.problem, self.data = problem, problem["data"]
        self.w = np.array(self.data.get("w", np.ones(len(self.data["y"]))))
        self.z = np.array(self.data["y"]) - self.data.get("o", 0.0)

    def places(self, name, table):
        return (np.array(table[name]) - min(self.data[name])) / np.ptp(self.data[name])

    def bumps(self, t):
        return np.exp(-(((t[:, None] - np.linspace(0, 1, BUMPS)) * 6) ** 2))

    def parts(self, table):
        places = [(t["basis"], self.places(t["x"], table)) for t in self.problem["terms"]]
        return [t[:, None] if basis == "linear" else self.bumps(t) for basis, t in places]

    def design(self, table):
        parts = self.parts(table)
        return np.hstack([np.ones((len(parts[0]), 1)), *parts])

    def solve(self, x, root, lam):
        stacked = np.vstack([np.sqrt(self.w)[:, None] * x, np.sqrt(lam) * root])
        q, r = linalg.qr(stacked, mode="economic")
        q, centred = q[: len(x)], self.z - self.z[0]
        theta = linalg.solve_triangular(r, q.T @ (np.sqrt(self.w) * centred))
        gcv = self.w @ (centred - x @ theta) ** 2 / (len(x) - np.sum(q**2)) ** 2
        return theta + np.eye(len(theta))[0] * self.z[0], np.sum(q**2), gcv

    def stated(self, lam):
        return lam

    def reply(self):
        x, second = self.design(self.data), np.diff(np.eye(BUMPS), 2, axis=0) / 3
        edges = np.cumsum([1, *(part.shape[1] for part in self.parts(self.data))])
        firsts = [int(a) for a, b in pairwise(edges) if b - a > 1]
        if not firsts:
            return {"status": "unsupported"}
        root = np.vstack([np.pad(second, ((0, 0), (a, edges[-1] - a - BUMPS))) for a in firsts])
        if np.linalg.cond(np.vstack([x, root])) > 1e8:
            return {"status": "rank_failed"}

        def score(power):
            return self.solve(x, root, self.w.mean() * 10.0**power)[2]

        best = min(np.arange(-10, 11, 0.5), key=score)
        power = optimize.minimize_scalar(score, bounds=(best - 0.5, best + 0.5)).x
        theta, edf, _ = self.solve(x, root, lam := self.w.mean() * 10.0**power)
        penalty = {"matrix": second.T @ second, "rank": self.rank, "lambda": self.stated(lam)}
        record = {"design": x, "response": self.data["y"], "weights": self.w}
        record |= {"penalties": [penalty | {"first": first, "chosen": "λ"} for first in firsts]}
        record |= {"offset": self.data.get("o"), "answers": {"coefficients": theta, "edf": edf}}
        new = self.problem.get("predict")
        return {"matrices": record} | (self.predictions(new, theta) if new else {})

    def predictions(self, table, theta):
        design = self.design(table)
        return {"predicted": design @ theta + table.get("o", 0.0), "predicted_design": design}


@caught_by("solve.fitted", "lambda_over_2")
class StatesTwiceItsLambda(OwnBasis):
    def stated(self, lam):
        return 2 * lam


@caught_by("basis.own_matrices")
class ClaimsToSpareParabolas(OwnBasis):
    rank = BUMPS - 3


@caught_by("basis.own_matrices")
class UnderflowsToNan(OwnBasis):
    def reply(self):
        reply = super().reply()
        reply["matrices"]["design"][0, 1] = np.nan
        return reply


@caught_by("basis.own_rows")
class PlacesItsBumpsOnTheNewRows(OwnBasis):
    def places(self, name, table):
        return (np.array(table[name]) - min(table[name])) / np.ptp(table[name])


@caught_by("basis.own_continuity")
class VanishesBeyondTheData(OwnBasis):
    def bumps(self, t):
        return super().bumps(t) * ((t >= 0) & (t <= 1))[:, None]
