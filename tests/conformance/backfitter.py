"""A correct backfitter in doubles, with a certificate and a verdict on uniqueness.

It takes only what plain normal equations can be trusted with, and answers `unsupported` otherwise.
"""

from itertools import pairwise

import numpy as np

from tests.conformance.dense import Dense


class Backfitter(Dense):
    capabilities = {  # noqa: RUF012
        "bases": ["bspline"],
        "degrees": [3],
        "penalties": {"derivative": [2], "difference": [2]},
        "families": {"gaussian": ["identity"]},
        "intercept": [True],
        "offset": False,
        "predict": False,
        "options": ["method", "start", "order", "tolerance", "max_sweeps"],
    }

    def __init__(self, problem, options):
        self.problem, self.options, self.data = problem, options, problem["data"]
        self.y = self.response()
        self.w = self.weights()
        terms = problem["terms"]
        smooths = [self.bspline(term) for term in terms]
        parts = [s.rows(np.array(self.data[t["x"]])) for s, t in zip(smooths, terms, strict=True)]
        edges = np.cumsum([0] + [part.shape[1] for part in parts])
        self.blocks = [slice(a, b) for a, b in pairwise(edges)]
        self.B = np.hstack(parts) - np.average(np.hstack(parts), axis=0, weights=self.w)
        self.z = self.y - np.average(self.y, weights=self.w)
        self.P = np.zeros((edges[-1], edges[-1]))
        for block, smooth, term in zip(self.blocks, smooths, terms, strict=True):
            self.P[block, block] = term["lambda"] * smooth.root.T @ smooth.root
        self.H, self.b = self.B.T * self.w @ self.B + self.P, self.B.T @ (self.w * self.z)
        # Each term's constant changes nothing, and gives H an eigenvalue of zero.
        self.spectrum = np.linalg.eigvalsh(self.H)[len(terms) :]

    def start(self):
        return np.concatenate(self.options.get("start", [0 * self.b]), dtype=float)

    def order(self):
        return self.options.get("order", range(len(self.blocks)))

    def step(self, theta, block):
        return -np.linalg.pinv(self.H[block, block], 1e-12) @ (self.H @ theta - self.b)[block]

    def sweep(self, theta):
        for j in self.order():
            theta[self.blocks[j]] += self.step(theta, self.blocks[j])

    def residual(self, theta):
        return np.linalg.norm(self.H @ theta - self.b)

    def converged(self, theta, before, tolerance):
        return self.residual(theta) <= tolerance

    def status(self, converged):
        return "ok" if converged else "budget_exhausted"

    def objective(self, theta):
        return self.w @ (self.z - self.B @ theta) ** 2 + theta @ self.P @ theta

    def gamma(self):
        return self.spectrum[0]

    def certificate(self, theta):
        distance = 1.01 * self.residual(theta) / self.gamma()
        rounding = 1e-9 * (np.abs(self.z).max() + 1e-5 * np.abs(self.y).max())
        return {
            "fitted_error": np.linalg.norm(self.B, axis=1).max() * distance + rounding,
            "objective_gap": self.gamma() * distance**2
            + self.w.sum()
            * rounding
            * (np.abs(self.z).max() + rounding + abs(self.objective(theta)) ** 0.5),
        }

    def unique(self):
        return True

    def trusted(self):
        return self.spectrum[0] > 1e-6 * max(self.spectrum[-1], self.w.max())

    def reply(self):
        if not self.trusted():
            return {"status": "unsupported"}
        theta, objectives, done = np.linalg.pinv(self.H, 1e-12) @ self.b, [], True
        if self.options.get("method") == "backfit":
            theta, done = self.start(), False
            tolerance = self.options.get("tolerance", 1e-12 * np.linalg.norm(self.b))
            while not done and len(objectives) < self.options.get("max_sweeps", 1000):
                before = theta.copy()
                self.sweep(theta)
                objectives.append(self.objective(theta))
                done = self.converged(theta, before, tolerance)
        return {
            "status": self.status(done),
            "unique": self.unique(),
            "fitted": self.y - self.z + self.B @ theta,
            "objective": self.objective(theta),
            "objectives": objectives,
            "certificate": self.certificate(theta),
        }
