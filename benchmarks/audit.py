"""Times `exactgam audit` at real sizes, each in a new process, with its peak memory.

Usage: python benchmarks/audit.py [small] [medium] [large] [banded] [FAMILY ...]

The fits are P-splines of correlated normal and lognormal x, made by a plain penalised IRLS at λ
that REML did not choose. So each audit also finds better λ and fits them.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import scipy.sparse
from scipy.interpolate import BSpline

from exactgam.auditing.libraries.python_models import plain
from exactgam.auditing.solving.observations import Formulas
from exactgam.families import FAMILIES

SIZE = 20
DRAWS = {
    "gaussian": (None, lambda random, mean: random.normal(mean)),
    "binomial": (None, lambda random, mean: random.random(len(mean)) < mean),
    "poisson": (None, lambda random, mean: random.poisson(mean)),
    "negative_binomial": (
        3.0,
        lambda random, mean: random.poisson(mean * random.gamma(3, 1 / 3, len(mean))),
    ),
    "tweedie": (
        1.5,
        lambda random, mean: random.gamma(random.poisson(2 * mean**0.5), mean**0.5 / 2),
    ),
    "beta": (8.0, lambda random, mean: random.beta(8 * mean, 8 - 8 * mean).clip(1e-9, 1 - 1e-9)),
}


def design(folder, rows, terms):
    """Writes the design, and gives it as a sparse matrix with the true η."""
    random = np.random.default_rng(0)
    z = 0.6 * random.normal(size=(rows, 1)) + 0.8 * random.normal(size=(rows, terms))
    blocks = [np.ones((rows, 1))]
    for j in range(terms):
        x = np.exp(0.7 * z[:, j]) if j % 2 else z[:, j]
        knots = x.min() + np.ptp(x) / (SIZE - 2) * np.arange(-3, SIZE + 2)
        blocks.append(BSpline.design_matrix(x, knots, 3, extrapolate=True)[:, 1:])
    x = scipy.sparse.hstack(blocks, format="csr")
    with (folder / "design.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": x.shape}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, rows, 50_000):
            x[start : start + 50_000].toarray().tofile(file)
    return x, np.sin(2 * z).sum(1) / terms**0.5 / 2


def smooth_fit(x, eta, name):
    parameter, draw = DRAWS[name]
    family, terms = FAMILIES[name], x.shape[1] // SIZE
    likelihood = Formulas(family, family.links[0], parameter).in_doubles()
    y = draw(np.random.default_rng(1), likelihood.mean(eta)).astype(float)
    root = np.diff(np.eye(SIZE + 1), 2, axis=0)[:, 1:]
    penalty = scipy.sparse.block_diag([[[0]], *[10 * root.T @ root] * terms]).toarray()
    for _ in range(20):
        weight, score = next(likelihood.fisher(eta)), next(likelihood.derivatives(y, eta))
        gram = (x.T @ (x * weight[:, None])).toarray()
        theta = np.linalg.solve(gram + penalty, x.T @ (weight * eta + score))
        before, eta = eta, x @ theta
        if abs(eta - before).max() < 1e-8:
            break
    inverse = np.linalg.inv(gram + penalty)
    edf = np.vdot(inverse, gram)
    scale = 1 if family.known_scale else likelihood.pearson(y, eta).sum() / (len(y) - edf)
    penalties = [
        {"first": 1 + j * SIZE, "matrix": root.T @ root, "lambda": 10, "chosen": str(j)}
        for j in range(terms)
    ]
    answers = {"coefficients": theta, "covariance": scale * inverse, "edf": edf, "scale": scale}
    model = {"family": name, "family_parameter": parameter, "criterion": "reml"}
    return model | {
        "design": "design.npy",
        "response": y,
        "penalties": penalties,
        "answers": answers,
    }


def whittaker(size):
    y = np.sin(np.arange(size) / 3000) + np.random.default_rng(0).normal(size=size)
    unit = scipy.sparse.eye_array(size, format="csr")
    root = unit[2:] - 2 * unit[1:-1] + unit[:-2]
    fitted = scipy.sparse.linalg.spsolve((unit + 1e6 * root.T @ root).tocsc(), y)
    design, root = (
        {"shape": m.shape, "rows": m.row, "columns": m.col, "values": m.data}
        for m in (unit.tocoo(), root.tocoo())
    )
    penalties = [{"first": 0, "root": root, "lambda": 1e6}]
    return {"design": design, "response": y, "penalties": penalties, "answers": {"fitted": fitted}}


def measure(label, fit, folder):
    (folder / "fit.json").write_text(json.dumps(plain(fit)))
    command = [sys.executable, "-m", "exactgam", "audit", folder / "fit.json", "--quiet"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds, lines = time.perf_counter() - start, process.stdout.read().splitlines()
    fitted = next(line for line in lines if "Fitted values" in line).split()
    print(
        f"| {label} | {seconds:.1f} | {peak / 1e6:.0f} | {fitted[2]}, {fitted[3]} digits |",
        flush=True,
    )


def main(wanted):
    print("| Fit | Seconds | Peak MB | Fitted values |\n|---|--:|--:|---|")
    families = [name for name in DRAWS if name in wanted] or DRAWS
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size, rows, terms in [("small", 10**4, 5), ("medium", 10**5, 15), ("large", 10**6, 15)]:
            if size in wanted:
                x, eta = design(folder, rows, terms)
                for family in families:
                    measure(
                        f"{family}, {rows:,} × {x.shape[1]}", smooth_fit(x, eta, family), folder
                    )
        if "banded" in wanted:
            measure("Whittaker smoother, 100,000 points", whittaker(10**5), folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["small", "medium", "large", "banded"])
