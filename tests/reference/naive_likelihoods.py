"""Every family and link again, from its density alone, in mpmath. It imports nothing of exactgam.

The model is fixed: an intercept and two blocks of given columns, with weights and an offset. Every
derivative is a difference quotient.
"""

import random
from functools import cache, cached_property

import mpmath as mp

DIGITS = 120
ROWS = 11
BLOCKS = {"a": range(1, 4), "b": range(4, 6)}
OMEGAS = {"a": [[0, 0, 0], [0, 2, -1], [0, -1, 3]], "b": [[1, -1], [-1, 1]]}
PARAMETERS = {"negative_binomial": "5/2", "tweedie": "7/5", "beta": "9"}
KNOWN_SCALE = ("binomial", "poisson", "negative_binomial", "beta")
LINKS = {
    "identity": (lambda eta: eta, lambda mu: mu),
    "log": (mp.exp, mp.log),
    "sqrt": (lambda eta: eta**2, mp.sqrt),
    "inverse": (lambda eta: 1 / eta, lambda mu: 1 / mu),
    "inverse_square": (lambda eta: 1 / mp.sqrt(eta), lambda mu: mu**-2),
    "logit": (lambda eta: 1 / (1 + mp.exp(-eta)), lambda mu: mp.log(mu / (1 - mu))),
    "probit": (mp.ncdf, lambda mu: mp.sqrt(2) * mp.erfinv(2 * mu - 1)),
    "cloglog": (lambda eta: 1 - mp.exp(-mp.exp(eta)), lambda mu: mp.log(-mp.log(1 - mu))),
}


def real(text):
    top, _, bottom = str(text).partition("/")
    return mp.mpf(top) / mp.mpf(bottom or 1)


def problem(family, link, lambdas=(8, 5), seed=0, **more):
    """A problem file's keys."""
    rng = random.Random(f"{family} {seed}")
    data = {f"x{j}": [f"{rng.randint(-9, 9)}/10" for _ in range(ROWS + 2)] for j in range(1, 6)}
    data["o"] = [f"{rng.randint(0, 9)}/1000" for _ in range(ROWS + 2)]
    predict = {name: column[ROWS:] for name, column in data.items()}
    data = {name: column[:ROWS] for name, column in data.items()}
    shares = "binomial" in family.removeprefix("negative_binomial") or family == "beta"
    data["y"] = [f"{rng.randint(2, 7)}/10" if shares else rng.randint(2, 9) for _ in range(ROWS)]
    data["w"] = [rng.choice([1, 2, "3/2"]) for _ in range(ROWS)]
    if link == "log" and family in ("tweedie", "negative_binomial", "quasipoisson"):
        data["y"][0], data["y"][1] = 0, 25
    if family == "tweedie":  # Whole numbers would draw p to 1, where the density has spikes.
        data["y"] = [y and f"{y * 100 + rng.randint(0, 99)}/100" for y in data["y"]]
    terms = [
        {
            "basis": "matrix",
            "columns": [f"x{j}" for j in BLOCKS[name]],
            "penalty": {"matrix": OMEGAS[name]},
            "lambda": lam,
        }
        for name, lam in zip(BLOCKS, lambdas, strict=True)
    ]
    model = {"family": family, "link": link, "response": "y", "weights": "w", "offset": "o"}
    given = {"family_parameter": PARAMETERS.get(family), "terms": terms}
    return model | given | {"data": data, "predict": predict} | more


def _x_log(x, y):
    return x * mp.log(y) if x else 0


def _gamma_density(y, shape, rate):
    return shape * mp.log(rate * y) - rate * y - mp.log(y) - mp.loggamma(shape)


def tweedie(y, mu, scale, p):
    """The log-density of a Poisson number of Gamma variables."""
    count, shape = mu ** (2 - p) / (scale * (2 - p)), (2 - p) / (p - 1)
    rate, total, j = mu ** (1 - p) / (scale * (p - 1)), 0, 0
    while y:
        j += 1
        term = mp.exp(j * mp.log(count) - mp.loggamma(j + 1) + _gamma_density(y, j * shape, rate))
        total += term
        if term < total * mp.eps:
            return mp.log(total) - count
    return -count


def log_density(family, y, mu, w, scale, k):
    """k is the family's parameter."""
    if family == "gaussian":
        return mp.log(mp.npdf(y, mu, mp.sqrt(scale / w)))
    if family == "binomial":
        return mp.log(mp.binomial(w, w * y)) + _x_log(w * y, mu) + _x_log(w - w * y, 1 - mu)
    if family == "poisson":
        return w * (_x_log(y, mu) - mu - mp.loggamma(y + 1))
    if family == "gamma":
        return _gamma_density(y, w / scale, w / scale / mu)
    if family == "inverse_gaussian":
        return mp.log(w / (2 * mp.pi * scale * y**3)) / 2 - w * (y / mu - 1) ** 2 / (2 * scale * y)
    if family == "negative_binomial":
        ways = mp.log(mp.binomial(y + k - 1, y))
        return w * (ways + k * mp.log(k / (k + mu)) + _x_log(y, mu / (k + mu)))
    if family == "beta":
        a, b = mu * k, (1 - mu) * k
        return w * mp.log(y ** (a - 1) * (1 - y) ** (b - 1) / mp.beta(a, b))
    return tweedie(y, mu, scale / w, k)


def differences(f, x):
    h = mp.mpf(10) ** (-DIGITS // 3)
    low, middle, high = f(x - h), f(x), f(x + h)
    return (high - low) / (2 * h), (high - 2 * middle + low) / h**2


def minimise(f, x):
    for _ in range(60):
        slope, curvature = differences(f, x)
        x -= (step := max(min(slope / abs(curvature), 1), -1))
        if abs(step) < 1e-30:
            return x
    raise AssertionError("no minimum")


def trace(matrix, places=None):
    return sum(matrix[i, i] for i in places or range(matrix.rows))


def _design(table):
    columns = [map(real, table[f"x{j}"]) for j in range(1, 6)]
    return mp.matrix([[1, *row] for row in zip(*columns, strict=True)])


class Fit:
    """The attributes follow a result's keys. Use it within `mp.workdps(DIGITS)`."""

    def __init__(self, given, parameter=None):
        data, self.name = given["data"], given["family"]
        self.family, self.known = self.name.removeprefix("quasi"), self.name in KNOWN_SCALE
        self.k = parameter or real(given["family_parameter"] or 0)
        self.mean, self.link = LINKS[given["link"]]
        self.unbounded = given["link"] in ("log", "logit", "probit", "cloglog")
        self.y, self.w, self.o = ([real(v) for v in data[name]] for name in "ywo")
        self.X, self.new, self.P = _design(data), _design(given["predict"]), mp.zeros(6)
        for term, (name, block) in zip(given["terms"], BLOCKS.items(), strict=True):
            place = slice(block.start, block.stop)
            self.P[place, place] = mp.matrix(OMEGAS[name]) * real(term["lambda"])
        self._solve()

    def _loss(self, i, mu):
        if self.family == "tweedie":  # The series is free of μ, so it is spared here.
            p = self.k
            return self.w[i] * (mu ** (2 - p) / (2 - p) - self.y[i] * mu ** (1 - p) / (1 - p))
        return -log_density(self.family, self.y[i], mu, self.w[i], 1, self.k)

    def _gram(self, weights):
        return self.X.T * mp.diag(weights) * self.X

    def _solve(self):
        theta = mp.matrix([self.link(sum(self.y) / ROWS), 0, 0, 0, 0, 0])
        for _ in range(80):
            self.eta = list(self.X * theta + mp.matrix(self.o))
            both = [
                differences(lambda e, i=i: self._loss(i, self.mean(e)), eta)
                for i, eta in enumerate(self.eta)
            ]
            self.slopes, self.curvatures = zip(*both, strict=True)
            self.newton = self._gram(self.curvatures) + self.P
            step = mp.lu_solve(self.newton, self.X.T * mp.matrix(self.slopes) + self.P * theta)
            if (size := mp.norm(step) / abs(theta[0])) < 1e-45:
                break
            if size > 1e-3:  # Far from the minimiser the curvatures may be negative.
                safer = self._gram(list(map(abs, self.curvatures))) + self.P
                step = mp.lu_solve(safer, self.newton * step)
            while mp.norm(self.X * step, mp.inf) > max(abs(theta[0]) / 4, self.unbounded):
                step /= 2
            theta -= step
        else:
            raise AssertionError("the naive fit did not converge")
        self.theta, self.fitted = theta, list(map(self.mean, self.eta))
        self.penalty = (theta.T * self.P * theta)[0]
        self.rss = self._deviance(self.fitted)
        self.gram = self._gram(list(map(self._fisher, range(ROWS))))
        self.inverse = (self.gram + self.P) ** -1
        self.influence = self.inverse * self.gram
        self.edf = trace(self.influence)
        self.term_edf = [trace(self.influence, block) for block in BLOCKS.values()]
        rows = zip(self.w, self.y, self.fitted, strict=True)
        pearson = sum(w * (y - mu) ** 2 / self._variance(mu) for w, y, mu in rows)
        self.scale = 1 if self.known else pearson / (ROWS - self.edf)
        self.standard_errors = self.errors(self.X, self.inverse * self.scale)
        self.predicted_errors = self.errors(self.new, self.inverse * self.scale)

    def errors(self, rows, covariance):
        spread = rows * covariance * rows.T
        return [mp.sqrt(spread[i, i]) for i in range(rows.rows)]

    def _variance(self, mu):
        share, k = mu * (1 - mu), self.k
        power = {"gaussian": 0, "poisson": 1, "gamma": 2, "inverse_gaussian": 3, "tweedie": k}
        others = {"binomial": share, "beta": share / (1 + k)}
        if self.family == "negative_binomial":
            return mu + mu**2 / k
        return others.get(self.family) or mu ** power[self.family]

    def _fisher(self, i):
        mu, slope = self.fitted[i], differences(self.mean, self.eta[i])[0]
        if self.family == "beta":
            return differences(lambda m: self._loss(i, m), mu)[1] * slope**2
        return self.w[i] * slope**2 / self._variance(mu)

    @cached_property
    def _best_means(self):
        if self.family != "beta":
            return self.y
        expit = LINKS["logit"][0]
        return [expit(minimise(lambda e, i=i: self._loss(i, expit(e)), 0)) for i in range(ROWS)]

    def _deviance(self, means):
        least = (self._loss(i, best) if best else 0 for i, best in enumerate(self._best_means))
        return 2 * (sum(self._loss(i, mu) for i, mu in enumerate(means)) - sum(least))

    def _likelihood(self, scale):
        if self.name != self.family:
            return -(self.rss / scale + sum(mp.log(scale / w) for w in self.w)) / 2
        rows = zip(self.y, self.fitted, self.w, strict=True)
        return sum(log_density(self.family, y, mu, w, scale, self.k) for y, mu, w in rows)

    @property
    def log_likelihood(self):
        if self.name == self.family:
            return self._likelihood(1 if self.known else self.rss / ROWS)
        return None

    def _laplace(self, flat, hessian, gamma):
        def at(log_scale):
            scale = mp.exp(log_scale)
            misfit = self.penalty / (2 * scale) - self._likelihood(scale)
            return misfit / gamma - flat / 2 * mp.log(2 * mp.pi * scale / gamma)

        best = 0 if self.known else minimise(at, mp.log((self.rss + self.penalty) / (ROWS - flat)))
        return at(best) + mp.log(mp.det(hessian) / mp.fprod(mp.eigsy(self.P)[0][3:])) / 2

    def reml(self, gamma=1):
        return self._laplace(3, self.newton, gamma)

    def ml(self, gamma=1):
        basis = mp.eigsy(self.P)[1][:, 3:]
        return self._laplace(0, basis.T * self.newton * basis, gamma)

    @property
    def loocv(self):
        """One Newton step on the objective without each row."""
        means = []
        for i in range(ROWS):
            x = self.X[i, :]
            step = mp.lu_solve(self.newton - x.T * x * self.curvatures[i], x.T * self.slopes[i])
            means.append(self.mean(self.eta[i] + (x * step)[0]))
        return self._deviance(means) / ROWS


@cache
@mp.workdps(DIGITS)
def fitted(family, link):
    return Fit(problem(family, link))
