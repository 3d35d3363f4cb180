"""What an engine's certificate costs, and how tight it is. Prints a Markdown table.

python benchmarks/certificate.py [ROWS ...]
"""

import sys
import time
from itertools import product

import numpy as np

from exactgam import GAM

LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "gamma": "log"}


def draw(rows, skewed, family):
    """Five columns, uniform or lognormal and correlated, and a response."""
    random = np.random.default_rng(0)
    normal = 0.7 * (random.normal(size=(rows, 5)) + random.normal(size=(rows, 1)))
    x = np.exp(normal) if skewed else random.random((rows, 5))
    eta = np.sin(3 * x / (1 + x)).sum(axis=1) / 2 - 1.5
    return x, 1.0 * {
        "gaussian": random.normal(eta),
        "binomial": random.random(rows) < 1 / (1 + np.exp(-eta)),
        "poisson": random.poisson(np.exp(eta)),
        "gamma": random.gamma(3, np.exp(eta) / 3),
    }[family]


def cpu_time(model, x, y):
    """The least of three fits."""
    times = []
    for _ in range(3):
        start = time.process_time()
        model.fit(x, y)
        times.append(time.process_time() - start)
    return min(times)


def main(sizes):
    print("| Rows | x | Family | CPU time over a plain fit's | Fitted | Objective | EDF | SE |")
    print("|--:|---|---|--:|--:|--:|--:|--:|")
    for rows, skewed, (family, link) in product(sizes, (False, True), LINKS.items()):
        x, y = draw(rows, skewed, family)
        plain, proven = (
            GAM(family=family, link=link, lam=1.0, device="cpu", certify=flag)
            for flag in (False, True)
        )
        ratio = cpu_time(proven, x, y) / cpu_time(plain, x, y)
        bounds = " | ".join(f"{b:.0e}" for b in vars(proven.certificate_).values() if b)
        kind = "lognormal" if skewed else "uniform"
        print(f"| {rows:,} | {kind} | {family} | {ratio:.1f} | {bounds} |", flush=True)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [1000, 100_000])
