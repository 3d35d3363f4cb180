"""Time one Python library on one workload: `python.py NAME FOLDER`, in that library's environment.

Reads work.json, x.bin and y.bin, and writes fitted.bin and figures.json. Memory needs Linux.
"""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np


def exactgam(work):
    import exactgam

    gam = exactgam.GAM
    if work["job"] == "spline":
        return lambda x, y: exactgam.SmoothingSpline().fit(x, y)
    settings = {"formula": work["formula"], "family": work["family"], "device": "cpu"}
    return lambda x, y: gam(select="reml", **settings).fit(x, y)


def gamrs(work):
    from gamrs import Gam

    return lambda x, y: Gam(k_default=work["functions"], family=work["family"]).fit(x, y)


def pygam(work):
    """pyGAM has no REML. This is its own search: one λ for all terms, from 11 values."""
    import pygam

    kind = {"gaussian": "LinearGAM", "binomial": "LogisticGAM", "poisson": "PoissonGAM"}
    model = getattr(pygam, kind[work["family"]])
    model.predict = model.predict_mu
    return lambda x, y: model(n_splines=work["functions"]).gridsearch(x, y, progress=False)


def statgpu(work):
    """statgpu has no REML. This is its own search: one λ for all terms, by GCV."""
    from statgpu.semiparametric import GAM

    return lambda x, y: GAM(n_splines=work["functions"], device="cpu").fit(x, y)


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def main(name, folder):
    work = json.loads((folder / "work.json").read_text())
    y = np.fromfile(folder / "y.bin")
    x = np.fromfile(folder / "x.bin").reshape(len(y), -1)
    start = time.perf_counter()
    fit = globals()[name](work)
    model = fit(x[:10_000], y[:10_000]) if work["job"] == "predict" else None
    job = (lambda: model.predict(x)) if model else (lambda: fit(x, y))
    before = megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    first = time.perf_counter()
    result = job()
    cold, times = time.perf_counter() - start, [time.perf_counter() - first]
    memory = megabytes("VmHWM") - before
    fitted = result[:: work["stride"]] if model else result.predict(x[:: work["stride"]])
    while sum(times[1:]) + min(times) < work["repeat_seconds"] and len(times) < 50:
        # With the same x again, a library could take its basis from a cache.
        x[:, bool(work["levels"]) :] *= 1 + 1e-6
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    np.asarray(fitted, dtype=float).tofile(folder / "fitted.bin")
    figures = {"cold": cold, "warm": min(times), "memory": memory}
    (folder / "figures.json").write_text(json.dumps(figures))


main(sys.argv[1], Path(sys.argv[2]))
