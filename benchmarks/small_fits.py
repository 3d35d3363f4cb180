"""Small fits, each on rows that no earlier fit has seen, as in a bootstrap or cross-validation.

    uv run python benchmarks/small_fits.py

Knots at quantiles are then new every time, so a fit cannot reuse the basis of the last, as it does
when the same rows are fitted again. Prints a Markdown table of the least CPU time of 30 fits.
"""

import time

import numpy as np
from workloads import Workload

from exactgam import GAM

PLAIN = Workload(1000, 3)
FITS = {
    "`ps`, k = 20": (PLAIN, PLAIN.formula),
    "`cr`, k = 20": (PLAIN, Workload(1000, 3, basis="cr").formula),
    "`s(x)`": (PLAIN, "y ~ s(x0) + s(x1) + s(x2)"),
    "`tp`": (PLAIN, 'y ~ s(x0, bs="tp") + s(x1, bs="tp") + s(x2, bs="tp")'),
    "`GAM()`": (PLAIN, None),
    "`GAM()`, lognormal x": (Workload(1000, 3, x="lognormal"), None),
    "Binomial, `ps`": (Workload(1000, 3, "binomial"), PLAIN.formula),
    "Poisson, `ps`": (Workload(1000, 3, "poisson"), PLAIN.formula),
}


def milliseconds(work, formula):
    x, y, _ = work.draw()
    random, times = np.random.default_rng(0), []
    for _ in range(30):
        moved = x * (1 + 1e-9 * random.random(x.shape))
        start = time.process_time()
        GAM(formula=formula, family=work.family).fit(moved, y)
        times.append(time.process_time() - start)
    return 1e3 * min(times)


if __name__ == "__main__":
    print("| 1,000 rows, 3 terms | Time, ms |\n|---|--:|")
    for label, fit in FITS.items():
        print(f"| {label} | {milliseconds(*fit):.1f} |", flush=True)
