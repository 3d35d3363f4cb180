"""A correct GAM fitter in doubles: dense pivoted QR, with the penalty's null space split off.

It shares no numerics with exactgam. Each step is a method, so that `wrong.py` can spoil one.
"""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import linalg, optimize, special

from tests.conformance.splines import Splines, strength

BASES = ["bspline", "natural", "cyclic", "functions", "linear", "factor", "matrix", "random"]

# For each link: the link, its inverse, and the inverse's slope.
LINKS = {
    "logit": (special.logit, special.expit, lambda e: special.expit(e) * special.expit(-e)),
    "probit": (special.ndtri, special.ndtr, lambda e: np.exp(-e * e / 2) / math.sqrt(2 * math.pi)),
    "log": (np.log, np.exp, np.exp),
    "inverse": (lambda m: 1 / m, lambda e: 1 / e, lambda e: -1 / e**2),
}
VARIANCES = {"binomial": lambda m: m * (1 - m), "poisson": lambda m: m, "gamma": lambda m: m * m}
DEVIANCES = {
    "binomial": lambda y, m: special.rel_entr(y, m) + special.rel_entr(1 - y, 1 - m),
    "poisson": special.kl_div,
    "gamma": lambda y, m: y / m - 1 - np.log(y / m),
}


class Dense(Splines):
    """One fit. `Dense.adapter()` is the function that the harness calls."""

    capabilities = {  # noqa: RUF012
        "bases": [*BASES, "tensor"],
        "by": True,
        "infinite_lambda": True,
        "select": ["gcv"],
    }
    rank_tolerance = 3e-14
    irls_tolerance = 1e-11
    irls_steps = 200

    @classmethod
    def adapter(cls):
        def fit(problem, options=None):
            with np.errstate(all="ignore"):
                return cls(problem, options or {}).reply()

        fit.__name__ = cls.__name__
        fit.description = {"name": cls.__name__, "version": "1", "capabilities": cls.capabilities}
        return fit

    def __init__(self, problem, options):
        self.problem, self.options, self.data = problem, options, problem["data"]
        self.family, self.intercept = problem["family"], int(problem["intercept"])
        self.y = self.response()
        self.w = self.weights()
        self.n = self.count()
        terms = [self.term(term, self.data) for term in problem["terms"]]
        self.builders = [rows for rows, _ in terms]
        parts = [rows(self.data) for rows in self.builders]
        edges = np.cumsum([self.intercept] + [part.shape[1] for part in parts])
        self.blocks = [slice(a, b) for a, b in pairwise(edges)]
        self.size = edges[-1]
        self.penalties = [
            (block, diagonal, self.lam(lam))
            for block, (_, penalties) in zip(self.blocks, terms, strict=True)
            for diagonal, lam in penalties
        ]
        # Only straight lines are shifted: a centred constant would be noise that looks like data.
        self.shift = np.zeros(self.size)
        for block, part, term in zip(self.blocks, parts, problem["terms"], strict=True):
            if self.intercept and term["basis"] == "linear" and "by" not in term:
                self.shift[block] = part[0]
        self.X = self.design(self.data)

    def response(self):
        return np.array(self.data[self.problem["response"]])

    def weights(self):
        return np.array(self.data.get(self.problem.get("weights"), np.ones(len(self.y))))

    def count(self):
        return np.count_nonzero(self.w)

    def lam(self, lam):
        return lam

    def offset(self, table):
        return np.array(table.get(self.problem.get("offset"), 0.0))

    def design(self, table):
        parts = [rows(table) for rows in self.builders]
        return np.hstack([np.ones((len(parts[0]), self.intercept)), *parts]) - self.shift

    def diagonal(self, shared=None):
        total = np.zeros(self.size)
        for block, diagonal, lam in self.penalties:
            total[block] += strength(diagonal, lam if shared is None else shared)
        return total

    def independent(self, d):
        """The penalised columns, and a largest independent set of the others."""
        free = np.flatnonzero(d == 0)
        sizes = np.ones(self.size)
        for block, term in zip(self.blocks, self.problem["terms"], strict=True):
            sizes[block] = np.abs(self.X[:, block]).max(
                axis=0 if term["basis"] == "linear" else None
            )
        columns = self.X[self.w > 0][:, free] / np.where(sizes > 0, sizes, 1)[free]
        r, order = linalg.qr(columns, mode="r", pivoting=True) if len(free) else (columns, free)
        rank = np.count_nonzero(np.abs(np.diag(r)) > self.rank_tolerance * len(columns) ** 0.5)
        return np.sort(np.r_[free[order[:rank]], np.flatnonzero((d > 0) & (d < np.inf))])

    def least_squares(self, w, z, d):
        """θ, and XK for a K with KKᵀ = H⁻¹. Where w > 0 it is read from Q, which cannot cancel."""
        kept = self.independent(d)
        stacked = np.vstack([np.diag(np.sqrt(d[kept])), np.sqrt(w)[:, None] * self.X[:, kept]])
        target = np.r_[np.zeros(len(kept)), np.sqrt(w) * z]
        theta, root = np.zeros(self.size), np.zeros((self.size, len(kept)))
        if len(kept):
            heaviest = np.argsort(-np.abs(stacked).max(axis=1), kind="stable")
            q, r, order = linalg.qr(stacked[heaviest], mode="economic", pivoting=True)
            theta[kept[order]] = linalg.solve_triangular(r, q.T @ target[heaviest])
            root[kept[order]] = linalg.solve_triangular(r, np.eye(len(kept)))
        spread = self.X @ root
        if len(kept):
            spread[w > 0] = q[np.argsort(heaviest)][len(kept) :][w > 0] / np.sqrt(w[w > 0])[:, None]
        return theta, spread

    def level(self):
        """What is taken off y before the solve, and given back to the intercept."""
        return self.y[0] * self.intercept

    def solve(self, d):
        """Set θ, XK and the working weights; False if the iteration did not settle."""
        if self.family != "gaussian":
            return self.irls(d)
        self.base, self.working = self.level(), self.w
        self.z = self.y - self.base - self.offset(self.data)
        self.theta, self.spread = self.least_squares(self.w, self.z, d)
        return True

    def mean(self, eta):
        return eta if self.family == "gaussian" else LINKS[self.problem["link"]][1](eta)

    def fisher(self, eta):
        slope = LINKS[self.problem["link"]][2](eta)
        variance = VARIANCES[self.family](self.mean(eta))
        if self.family == "binomial":
            variance = self.mean(eta) * self.mean(-eta)
        return np.where(self.w > 0, self.w * slope**2 / variance, 0), slope

    def residual(self, eta):
        """y − μ. Near μ = 1 the plain difference is 0, and a separated fit would seem to settle."""
        if self.family == "binomial":
            return self.y * self.mean(-eta) - (1 - self.y) * self.mean(eta)
        return self.y - self.mean(eta)

    def deviance(self, eta):
        units = DEVIANCES[self.family](self.y, self.mean(eta))
        return 2 * self.w[self.w > 0] @ units[self.w > 0]

    def irls(self, d):
        self.base, offset, finite = 0.0, self.offset(self.data), np.where(d < np.inf, d, 0)
        start = (self.w @ self.y + 0.5) / (self.w.sum() + 1)
        self.theta = np.zeros(self.size)
        eta = LINKS[self.problem["link"]][0](start) + np.zeros(len(self.y))
        best = np.inf
        if self.intercept:
            self.theta[0] = eta[0] - (offset.min() if self.problem["link"] == "inverse" else 0)
            eta = self.theta[0] + offset + 0 * eta
            best = self.deviance(eta)
        for _ in range(self.irls_steps):
            self.working, slope = self.fisher(eta)
            z = np.where(self.w > 0, eta - offset + self.residual(eta) / slope, 0)
            if not np.isfinite(z * self.working).all():
                return False
            target, self.spread = self.least_squares(self.working, z, d)
            step = np.abs(self.X @ target + offset - eta)[self.w > 0].max()
            for _ in range(30):
                value = self.deviance(self.X @ target + offset) + finite @ target**2
                if value <= best * (1 + 1e-12):
                    break
                target = (target + self.theta) / 2
            self.theta, best, eta = target, value, self.X @ target + offset
            if step <= self.irls_tolerance * max(np.abs(eta).max(), 0.01):
                # Under separation the steps also end, once some rows' weights are lost in rounding.
                return self.family != "binomial" or (self.w @ self.spread**2).sum() < 1e20
        return False

    def eta(self, table):
        return self.design(table) @ self.theta + self.offset(table) + self.base

    def rss(self):
        if self.family != "gaussian":
            return self.deviance(self.eta(self.data))
        return self.w @ (self.z - self.X @ self.theta) ** 2

    def whitened(self):
        """A with AAᵀ the smoother."""
        return np.sqrt(self.working)[:, None] * self.spread

    def edf(self):
        return np.sum(self.whitened() ** 2)

    def gcv(self):
        return self.n * self.rss() / (self.n - self.edf()) ** 2

    def scale(self):
        if self.family in ("binomial", "poisson"):
            return 1.0
        pearson = self.rss()
        if self.family == "gamma":
            pearson = self.w @ np.where(self.w > 0, self.y / self.fitted - 1, 0) ** 2
        return pearson / (self.n - self.edf())

    def standard_errors(self):
        return np.sqrt(self.scale() * np.sum(self.spread**2, axis=1))

    def log_likelihood(self):
        logs = np.log(self.w[self.w > 0]).sum()
        return (logs - self.n * (np.log(2 * np.pi * self.rss() / self.n) + 1)) / 2

    def centre(self, values):
        return values.mean()

    def components(self):
        parts = []
        for block, term in zip(self.blocks, self.problem["terms"], strict=True):
            values = self.X[:, block] @ self.theta[block]
            numeric_by = "by" in term and not isinstance(self.data[term["by"]][0], str)
            centred = term["basis"] not in ("matrix", "random") and not numeric_by
            parts.append(values - self.centre(values) if centred and self.intercept else values)
        return parts

    @cached_property
    def fitted(self):
        return self.mean(self.eta(self.data))

    def predicted(self, table):
        return self.mean(self.eta(table))

    def candidates(self):
        """The log₁₀ λ that are tried before the best is refined."""
        units = [
            np.log10(self.w @ np.sum(self.X[:, block] ** 2, axis=1) / (diagonal.sum() or 1))
            for block, diagonal, _ in self.penalties
        ]
        return np.arange(min(units) - 16, max(units) + 14, 0.25)

    def refine(self, score, best):
        bounds = (best - 0.25, best + 0.25)
        return optimize.minimize_scalar(score, bounds=bounds, method="bounded").x

    def select(self):
        def score(power):
            self.solve(self.diagonal(10.0**power))
            return self.gcv() if self.n - self.edf() > 0.2 else 1e300

        return 10.0 ** self.refine(score, min(self.candidates(), key=score))

    def reply(self):
        shared = self.select() if "select" in self.options else None
        if not self.solve(d := self.diagonal(shared)):
            return {"status": "budget_exhausted"}
        reply = {
            "fitted": self.fitted,
            "components": self.components(),
            "rss": self.rss(),
            "penalty": np.where(d < np.inf, d, 0) @ self.theta**2,
            "edf": self.edf(),
            "variance_trace": np.sum((self.whitened().T @ self.whitened()) ** 2),
            "gcv": self.gcv(),
            "scale": self.scale(),
            "standard_errors": self.standard_errors(),
            "log_likelihood": self.log_likelihood() if self.family == "gaussian" else None,
            "lambdas": shared and [shared] * len(self.penalties),
        }
        reply["objective"] = reply["rss"] + reply["penalty"]
        if "predict" in self.problem:
            reply["predicted"] = self.predicted(self.problem["predict"])
        return reply
