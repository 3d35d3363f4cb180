"""The data of the engine benchmarks: smooth additive signals on data shaped as real data is.

The covariates have a correlation of 0.36, and every third is rounded to two decimals, which gives
ties. About 15% of binomial rows are events, and the levels of a factor are of very uneven size.
"""

from dataclasses import dataclass

import numpy as np

_FIRST_TERMS = {
    "plain": "",
    "tensor": ", two of them in an 8 × 8 `te`",
    "surface": ", two of them in `s(x, z, k=60)`",
    "factor": ", one a factor of {:,} levels",
    "random": ", one a random effect of {:,} levels",
}


@dataclass(frozen=True)
class Workload:
    """`x` is normal, lognormal or uniform. `job` is fit, predict or spline.

    `shape` says what the first columns are. `wanted` is the target for the fastest peer's time
    over ours.
    """

    rows: int
    terms: int
    family: str = "gaussian"
    x: str = "normal"
    basis: str = "ps"
    functions: int = 20
    shape: str = "plain"
    levels: int = 0
    job: str = "fit"
    wanted: float = 2

    def __str__(self) -> str:
        if self.job == "spline":
            return f"Smoothing spline with GCV, {self.rows:,} knots"
        what = "Predict" if self.job == "predict" else self.family.capitalize()
        what = "Negative binomial" if self.family == "nb" else what
        functions = f" of {self.functions} functions" if self.functions != 20 else ""
        shape = _FIRST_TERMS[self.shape].format(self.levels)
        return f"{what}, {self.rows:,} × {self.terms}, {self.x}, `{self.basis}`{functions}{shape}"

    def draw(self, xp=np):
        """X, y and the true mean, in the array namespace `xp`."""
        random = xp.random.default_rng(1)
        if self.job == "spline":  # A jittered grid, so that no peer merges neighbouring knots.
            x = (xp.arange(self.rows)[:, None] + random.random((self.rows, 1)) / 4) / self.rows
            eta = xp.sin(3 * x[:, 0])
            return x, eta + random.standard_normal(self.rows), eta
        x, eta = xp.empty((self.rows, self.terms)), xp.zeros(self.rows)
        common, signals = 0.6 * random.standard_normal(self.rows), []
        for j in range(self.terms):
            z = common + 0.8 * random.standard_normal(self.rows)
            z = 3.5 * random.random(self.rows) - 1.75 if self.x == "uniform" else z
            column = xp.exp(0.7 * z) if self.x == "lognormal" else z
            x[:, j] = xp.round(column, 2) if j % 3 == 2 else column
            if self.levels and j == 0:
                x[:, 0] = xp.floor(self.levels * random.random(self.rows) ** 3)
                eta += 0.5 * random.standard_normal(self.levels)[x[:, 0].astype(int)]
            elif j % 4 != 3:  # Every fourth column has no effect, so its λ runs to infinity.
                eta += xp.sin((1 + j % 3 / 2) * z + j)
            signals += [z] * (j < 2)
        if self.shape in ("tensor", "surface"):
            eta += xp.sin(signals[0] * signals[1] / 2)
        eta = (eta - eta.mean()) / eta.std()
        if self.family == "binomial":
            mean = 1 / (1 + xp.exp(2.05 - eta))
            return x, 1.0 * (random.random(self.rows) < mean), mean
        if self.family in ("poisson", "nb"):
            mean = xp.exp(eta / 2)
            rate = mean * random.gamma(3, 1 / 3, self.rows) if self.family == "nb" else mean
            return x, 1.0 * random.poisson(rate), mean
        return x, eta + random.standard_normal(self.rows), eta

    @property
    def formula(self) -> str:
        """In mgcv's syntax, over the columns x0, x1, …."""
        terms = [f's(x{j}, bs="{self.basis}", k={self.functions})' for j in range(self.terms)]
        if self.shape in ("tensor", "surface"):
            both = {"tensor": "te(x0, x1, k=8)", "surface": "s(x0, x1, k=60)"}
            terms[:2] = [both[self.shape]]
        if self.levels:
            terms[0] = "factor(x0)" if self.shape == "factor" else 's(x0, bs="re")'
        return "y ~ " + " + ".join(terms)


TARGETS = [
    Workload(10**3, 3),
    Workload(10**6, 10, wanted=20),
    Workload(10**6, 10, x="lognormal", basis="cr", wanted=20),
    Workload(300_000, 5, basis="cr", shape="tensor", wanted=10),
    Workload(300_000, 8, "binomial", wanted=8),
    Workload(300_000, 8, "poisson", x="lognormal", wanted=5),
    Workload(300_000, 5, "nb", basis="cr", wanted=8),
    Workload(10**5, 4, basis="cr", shape="random", levels=2000, wanted=50),
    Workload(300_000, 4, basis="cr", shape="surface"),
    Workload(10**6, 5, job="predict"),
    Workload(10**6, 1, job="spline"),
]

OTHERS = [
    Workload(10**6, 10, x="uniform"),
    Workload(10**6, 10, x="lognormal"),
    Workload(10**6, 10, x="uniform", basis="cr"),
    Workload(10**6, 10, basis="cr"),
    Workload(10**5, 40),
    Workload(10**5, 5, functions=100),
    Workload(10**5, 5, shape="factor", levels=300),
]
