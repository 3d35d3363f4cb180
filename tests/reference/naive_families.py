"""A second derivation of every family's fit and criteria, from the densities, in mpmath.

It imports nothing from exactgam. The design is the naive one, every derivative is a difference
quotient, and separation is a linear programme in doubles.
"""

import random
from functools import cache

import mpmath as mp
import numpy as np
import sympy as sp
from scipy.optimize import linprog

from tests.reference import naive
from tests.reference.problems import generate

DIGITS = 160
PAIRS = [
    ("binomial", "logit"),
    ("binomial", "probit"),
    ("poisson", "log"),
    ("gamma", "log"),
    ("gamma", "inverse"),
]
RESPONSES = {
    "binomial": [0, 1, 0, 1, "1/3", "3/4"],
    "poisson": [0, 0, 1, 2, 7, 30],
    "gamma": [1, 2, "1/5", 3, "7/2", 12],
}
MEANS = {
    "identity": lambda eta: eta,
    "logit": lambda eta: 1 / (1 + mp.exp(-eta)),
    "probit": mp.ncdf,
    "log": mp.exp,
    "inverse": lambda eta: 1 / eta,
}
VARIANCES = {
    "gaussian": lambda mu: 1,
    "binomial": lambda mu: mu * (1 - mu),
    "poisson": lambda mu: mu,
    "gamma": lambda mu: mu**2,
}


def generate_family(seed):
    """A Gaussian test problem with another family's response."""
    problem, (family, link) = generate(seed), PAIRS[seed % len(PAIRS)]
    data = problem["data"]
    data["y"] = random.Random(seed).choices(RESPONSES[family], k=len(data["y"]))
    return problem | {"family": family, "link": link}


def _x_log(x, y):
    return x * mp.log(y) if x else 0


def log_density(family, y, mu, w, scale):
    if family == "gaussian":
        return mp.log(mp.npdf(y, mu, mp.sqrt(scale / w)))
    if family == "binomial":
        return mp.log(mp.binomial(w, w * y)) + _x_log(w * y, mu) + _x_log(w - w * y, 1 - mu)
    if family == "poisson":
        return w * (_x_log(y, mu) - mu - mp.loggamma(y + 1))
    rate = w / scale / mu
    return w / scale * mp.log(rate * y) - rate * y - mp.log(y) - mp.loggamma(w / scale)


def unit_deviance(family, y, mu):
    if family == "gaussian":
        return (y - mu) ** 2
    if family == "binomial":
        return 2 * (_x_log(y, y / mu) + _x_log(1 - y, (1 - y) / (1 - mu)))
    if family == "poisson":
        return 2 * (_x_log(y, y / mu) - y + mu)
    return 2 * ((y - mu) / mu - mp.log(y / mu)) if mu > 0 else mp.inf


def real(matrix):
    return mp.matrix([[mp.mpf(v.p) / v.q for v in row] for row in matrix.tolist()])


def _differences(f, x):
    h = mp.mpf(10) ** (-DIGITS // 3)
    low, middle, high = f(x - h), f(x), f(x + h)
    return (high - low) / (2 * h), (high - 2 * middle + low) / h**2


def _trace(matrix):
    return sum(matrix[i, i] for i in range(matrix.rows))


class Fit:
    """The attributes follow the result's keys. `start` is an η that is inside the link's domain."""

    def __init__(self, problem):
        self.problem, self.linear = problem, naive.Fit(problem)
        self.family, self.link = problem.get("family", "gaussian"), problem.get("link", "identity")
        linear, data = self.linear, problem["data"]
        self.rows = [i for i, w in enumerate(linear.w) if w]
        self.y, self.offset = (linear.column(data, role, 0) for role in ("response", "offset"))
        reduced, pivots = linear.H.rref()
        self.span = reduced[: len(pivots), :].T

    def _programme(self, rows, bounds, equal=None):
        """The v with rows·v ≥ bounds and equal·v = 0, if there is one."""
        more = {} if equal is None else {"A_eq": equal, "b_eq": np.zeros(len(equal))}
        found = linprog(np.zeros(rows.shape[1]), -rows, -bounds, bounds=(None, None), **more)
        return found.x

    def _inside(self):
        rows = np.array((self.linear.X * self.span)[self.rows, :], float)
        offset = np.array(self.offset[self.rows, :], float).ravel()
        return self._programme(rows, 1e-3 - offset)

    @property
    def exists(self):
        if self.link == "inverse":
            return self._inside() is not None
        if self.family in ("gaussian", "gamma"):
            return True
        linear, y = self.linear, np.array(self.y[self.rows, :], float).ravel()
        flat = self.span * naive.null(linear.P * self.span)
        rows = np.array((linear.X * flat)[self.rows, :], float).reshape(len(y), -1)
        signs = 1.0 * ((y == 1) & (self.family == "binomial")) - (y == 0)
        moves = signs[:, None] * rows
        bounds = np.append(np.zeros(len(y)), 1)
        return not flat.cols or (
            self._programme(np.vstack([moves, moves.sum(axis=0)]), bounds, rows[signs == 0]) is None
        )

    def _deviance(self, i, eta):
        return self.w[i] * unit_deviance(self.family, self.response[i], MEANS[self.link](eta))

    def _objective(self, beta):
        eta = self.X * beta + self.o
        return sum(self._deviance(i, eta[i]) for i in self.rows) + (beta.T * self.P * beta)[0]

    def _gram(self, weights):
        return self.X.T * mp.diag([weights.get(i, 0) for i in range(self.X.rows)]) * self.X

    def _minimise(self):
        beta = mp.matrix(self._inside().tolist() if self.link == "inverse" else [0] * self.X.cols)
        for _ in range(200):
            eta = self.X * beta + self.o
            both = {i: _differences(lambda e, i=i: self._deviance(i, e), eta[i]) for i in self.rows}
            slopes = mp.matrix([both.get(i, [0])[0] for i in range(self.X.rows)])
            self.newton = self._gram({i: second / 2 for i, (_, second) in both.items()}) + self.P
            step = mp.lu_solve(self.newton, self.X.T * slopes / 2 + self.P * beta)
            if mp.norm(step) < mp.mpf(10) ** (-DIGITS // 2):
                return beta - step
            before = self._objective(beta) + mp.mpf(10) ** (-DIGITS // 2)
            while mp.norm(self.X * step, mp.inf) > 4 or self._objective(beta - step) > before:
                step /= 2
            beta -= step
        raise AssertionError("the naive fit did not converge")

    @mp.workdps(DIGITS)
    def solve(self):
        linear, mean, variance = self.linear, MEANS[self.link], VARIANCES[self.family]
        self.X, self.P = real(linear.X * self.span), real(self.span.T * linear.P * self.span)
        self.w, self.response, self.o, n = real(linear.w), real(self.y), real(self.offset), linear.n
        beta = self._minimise()
        eta, theta = self.X * beta + self.o, real(self.span) * beta
        mu = {i: mean(eta[i]) for i in self.rows}
        fisher = {i: self.w[i] * _differences(mean, eta[i])[0] ** 2 / variance(mu[i]) for i in mu}
        covariance = (self._gram(fisher) + self.P) ** -1
        influence = covariance * self._gram(fisher)
        self.edf, self.variance_trace = _trace(influence), _trace(influence * influence)
        self.rss = sum(self._deviance(i, eta[i]) for i in self.rows)
        self.objective, self.penalty = self._objective(beta), (beta.T * self.P * beta)[0]
        saturated, perfect = abs(n - self.edf) < 1e-60, self.rss < 1e-90
        self.gcv = None if saturated else n * self.rss / (n - self.edf) ** 2
        self.ubre = (self.rss + 2 * self.edf) / n - 1
        self.known = self.family in ("binomial", "poisson")
        pearson = sum(self.w[i] * (self.response[i] - m) ** 2 / variance(m) for i, m in mu.items())
        self.scale = 1 if self.known else None if saturated else pearson / (n - self.edf)
        self.log_likelihood = self.aic = self.standard_errors = None
        if self.known or not perfect:
            self.log_likelihood = self._likelihood(mu, self.rss / n)
            self.aic = 2 * (self.edf + (not self.known) - self.log_likelihood)
        self.fitted = linear.masked(
            linear.X, [mean(e) if e > 1e-70 or self.link != "inverse" else None for e in eta]
        )
        parts = map(linear.part, linear.blocks)
        self.components = [linear.masked(part, real(part) * theta) for part in parts]
        every = linear.masked(sp.eye(theta.rows), theta)
        self.coefficients = [every[block] for block in linear.blocks]
        self.intercept = every[0] if linear.has_intercept else None
        self.unique = linear.kernel.is_zero_matrix
        if self.scale is not None:
            spread = self.X * covariance * self.X.T
            errors = [mp.sqrt(abs(self.scale * spread[i, i])) for i in range(spread.rows)]
            self.standard_errors = linear.masked(linear.X, errors)
        self.reml = self._reml() if self.known or not perfect else None
        return self

    def _likelihood(self, mu, scale):
        return sum(log_density(self.family, self.response[i], mu[i], self.w[i], scale) for i in mu)

    def _reml(self):
        """Up to a constant that depends on the basis of the unpenalised functions."""
        linear, exact = self.linear, self.span.T * self.linear.P * self.span
        flat = naive.null(exact)
        pdet = mp.det(real(exact + naive.projection(flat)))
        perfect = {i: self.response[i] for i in self.rows}

        def at(log_scale):
            scale = mp.exp(log_scale)
            fit = self.objective / (2 * scale) - self._likelihood(perfect, scale)
            return fit - flat.cols / 2 * mp.log(2 * mp.pi * scale)

        best = 0
        if not self.known:
            start = mp.log(self.objective / linear.n)
            best = mp.findroot(lambda s: _differences(at, s)[0], (start, start + 0.1), tol=1e-140)
        return at(best) + mp.log(mp.det(self.newton) / pdet) / 2


@cache
def fitted(seed):
    """The naive fit of `generate_family(seed)`, or None if it has no minimiser."""
    fit = Fit(generate_family(seed))
    return fit.solve() if fit.exists else None


@mp.workdps(DIGITS)
def assert_encloses(value, truth, digits=30, noise=1e-70):
    """An enclosure holds the truth, give or take the oracle's noise, and is as narrow as asked."""
    if isinstance(truth, list):
        assert len(value) == len(truth)
        for entry, true_entry in zip(value, truth, strict=True):
            assert_encloses(entry, true_entry, digits, noise)
    elif hasattr(value, "rad"):
        mid, rad = mp.mpf(str(value.mid)), mp.mpf(str(value.rad))
        assert abs(mid - truth) <= rad + noise
        assert rad <= max(abs(mid), mp.mpf(2) ** -1070) / 10**digits
    elif truth is None or value is None:
        assert value is truth
    else:
        assert abs(value - truth) <= noise
