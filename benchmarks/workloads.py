"""The data of the engine benchmarks: smooth additive signals on unrounded x."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Workload:
    """`shape` is plain, skewed, tensor or factor, and `job` is fit, predict or spline."""

    rows: int
    terms: int
    family: str = "gaussian"
    functions: int = 20
    shape: str = "plain"
    job: str = "fit"

    def __str__(self) -> str:
        if self.job == "spline":
            return f"Smoothing spline with GCV, {self.rows:,} knots"
        what = "Predict" if self.job == "predict" else self.family.capitalize()
        functions = f" of {self.functions} functions" if self.functions != 20 else ""
        shape = {
            "plain": "",
            "skewed": ", skewed and correlated x",
            "tensor": ", two of them in an 8 × 8 tensor",
            "factor": ", one a factor of 300 levels",
        }[self.shape]
        return f"{what}, {self.rows:,} rows, {self.terms} terms{functions}{shape}"

    def draw(self, xp=np):
        """X, y and the true mean, in the array namespace `xp`."""
        random = xp.random.default_rng(1)
        x = random.random((self.rows, self.terms))
        if self.job == "spline":  # A jittered grid, so that no peer merges neighbouring knots.
            x = (xp.arange(self.rows)[:, None] + x / 4) / self.rows
        if self.shape == "skewed":
            x = 0.5 * x + 0.5 * random.random((self.rows, 1))
        eta = xp.zeros(self.rows)
        for j in range(self.terms):  # Every fourth column has no effect, so its λ runs to infinity.
            eta += (j % 4 != 3) * xp.sin((3 + j % 7) * x[:, j])
        if self.shape == "tensor":
            eta += xp.sin(4 * x[:, 0] * x[:, 1])
        if self.shape == "skewed":
            x = xp.exp(6 * x)
        if self.shape == "factor":
            x[:, 0] = xp.floor(300 * x[:, 0])
        eta -= eta.mean()
        if self.family == "binomial":
            mean = 1 / (1 + xp.exp(-eta))
            return x, 1.0 * (random.random(self.rows) < mean), mean
        if self.family == "poisson":
            mean = xp.exp(eta / 2)
            return x, 1.0 * random.poisson(mean), mean
        return x, eta + random.standard_normal(self.rows), eta

    @property
    def formula(self) -> str:
        """In mgcv's syntax, over the columns x0, x1, …."""
        terms = [f's(x{j}, bs="ps", k={self.functions})' for j in range(self.terms)]
        if self.shape == "tensor":
            terms[:2] = ['te(x0, x1, bs="ps", k=8)']
        if self.shape == "factor":
            terms[0] = "factor(x0)"
        return "y ~ " + " + ".join(terms)


TARGETS = [
    Workload(10**3, 3),
    Workload(10**5, 5),
    Workload(10**6, 10),
    Workload(10**5, 5, "binomial"),
    Workload(10**6, 10, "binomial"),
    Workload(10**6, 5, job="predict"),
    Workload(10**6, 1, job="spline"),
]

OTHERS = [
    Workload(10**5, 40),
    Workload(10**5, 5, functions=100),
    Workload(10**6, 10, shape="skewed"),
    Workload(10**5, 5, shape="tensor"),
    Workload(10**5, 5, shape="factor"),
    Workload(10**5, 5, "poisson"),
    Workload(10**7, 5),
]
