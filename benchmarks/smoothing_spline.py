"""Time a formula's `bs="ss"`, and what a user does next with it, and its certificate.

    python benchmarks/smoothing_spline.py [ROWS ...]

x is lognormal. Each time is CPU seconds, of one run after the kernels have loaded.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import exactgam

MODELS = {
    "alone": ('y ~ s(x, bs="ss")', {}),
    "with s(z) and a factor": ('y ~ s(x, bs="ss") + s(z) + g', {}),
    "Poisson, with a line": ('count ~ s(x, bs="ss") + z', {"family": "poisson"}),
}


def table(rows):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, rows))
    x, z, g = np.exp(0.7 * a), 0.36 * a + 0.93 * b, random.integers(0, 4, rows)
    eta = np.sin(2 * x) + np.tanh(z) / 2 + g / 10
    columns = {"x": x, "z": z, "g": np.array(list("abcd"))[g], "y": eta + noise / 2}
    return columns | {"count": random.poisson(np.exp(eta))}


def timed(function, *arguments, **keywords):
    start = time.process_time()
    result = function(*arguments, **keywords)
    return result, time.process_time() - start


def row(rows, formula, parameters, folder):
    data = table(rows)
    model, fitting = timed(exactgam.fit, data, formula, **parameters)
    steps = [(model.band, data), (model.summary,), (model.save, folder / "model.json")]
    return [fitting, *(timed(*step)[1] for step in steps)], model.edf_


def certified(rows, lam):
    """For each estimator, the best of three times with a certificate over that without."""
    data = table(rows)
    for title, fit in {
        "`SmoothingSpline`": lambda on: exactgam.SmoothingSpline(lam, certify=on).fit(
            data["x"], data["y"]
        ),
        '`bs="ss"`': lambda on: exactgam.fit(data, MODELS["alone"][0], lam=lam, certify=on),
    }.items():
        plain, proven = (min(timed(fit, on)[1] for _ in range(3)) for on in (False, True))
        bounds = (f"{bound:.0e}" for bound in vars(fit(True).certificate_).values())
        yield [title, f"{rows:,}", "given" if lam else "chosen", f"{proven / plain:.1f}", *bounds]


if __name__ == "__main__":
    sizes = [*map(int, sys.argv[1:])] or [2000, 100_000, 1_000_000]
    print("| Model | Rows | Fit by REML | `band` | `summary` | `save` | EDF | Peak GB so far |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        for model in MODELS.values():
            row(400, *model, Path(name))
        for rows in sizes:
            for title, model in MODELS.items():
                seconds, edf = row(rows, *model, Path(name))
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
                cells = [title, f"{rows:,}", *(f"{s:.3g}" for s in seconds), f"{edf:.1f}"]
                print("|", " | ".join(cells), f"| {peak:.2f} |", flush=True)
    print("\n| Estimator | Rows | λ | Cost | Fitted | Objective | EDF | SE | Predicted |")
    print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
    for rows in sizes:
        for cells in (*certified(rows, None), *certified(rows, 0.1)):
            print("|", " | ".join(cells), "|", flush=True)
