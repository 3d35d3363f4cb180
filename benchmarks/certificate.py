"""What an engine's certificate costs, and how tight it is. Prints a Markdown table.

    python benchmarks/certificate.py [--rows N ...] [--models NAME ...] [--device cpu] [--dask]

Each fit is at λ = 1, which is the hardest comparison: a search for λ adds to the plain fit alone.
Every fit has new data, so that no basis is found in a cache.
"""

import argparse
import time
from itertools import product

import numpy as np
import pandas as pd

from exactgam import GAM

LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "gamma": "log"}
MODELS = {
    "cr": "y ~ s(a) + s(b) + s(c) + s(d) + s(e)",
    "tp": "y ~ " + " + ".join(f's({name}, bs="tp")' for name in "abcde"),
    "ti": "y ~ s(a) + s(b) + ti(a, b) + s(c, bs='cs')",
    "surface": "y ~ s(a, b)",
    "levels": "y ~ s(a) + s(g, bs='re')",
}


def draw(rows, skewed, family, seed):
    """Five columns, uniform or lognormal and correlated, a factor of n/50 levels, and y."""
    random = np.random.default_rng(seed)
    normal = 0.7 * (random.normal(size=(rows, 5)) + random.normal(size=(rows, 1)))
    x = np.exp(normal) if skewed else random.random((rows, 5))
    eta = np.sin(3 * x / (1 + x)).sum(axis=1) / 2 - 1.5
    y = 1.0 * {
        "gaussian": random.normal(eta),
        "binomial": random.random(rows) < 1 / (1 + np.exp(-eta)),
        "poisson": random.poisson(np.exp(eta)),
        "gamma": random.gamma(3, np.exp(eta) / 3),
    }[family]  # fmt: skip
    levels = pd.Categorical(random.integers(rows // 50, size=rows))
    return pd.DataFrame(x, columns=list("abcde")).assign(y=y, g=levels)


def cpu_time(model, tables):
    """The least of the fits' times."""
    times = []
    for table in tables:
        start = time.process_time()
        model.fit(table)
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--families", nargs="+", choices=LINKS, default=list(LINKS))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dask", action="store_true", help="Fit frames of four partitions.")
    given = parser.parse_args()
    print("| Model | Rows | x | Family | Time over a plain fit's | Fitted | Objective | EDF | SE |")
    print("|---|--:|---|---|--:|--:|--:|--:|--:|")
    for name, rows, skewed, family in product(given.models, given.rows, (0, 1), given.families):
        tables = [draw(rows, skewed, family, seed) for seed in range(4)]
        if given.dask:
            import dask.dataframe

            tables = [dask.dataframe.from_pandas(table, npartitions=4) for table in tables]
        options = {"family": family, "link": LINKS[family], "lam": 1.0, "device": given.device}
        plain, proven = (
            GAM(formula=MODELS[name], certify=flag, **options) for flag in (False, True)
        )
        ratio = cpu_time(proven, tables[:2]) / cpu_time(plain, tables[2:])
        found = proven.certificate_
        bounds = (
            [found] if isinstance(found, str) else [f"{b:.0e}" for b in vars(found).values() if b]
        )
        cells = [name, f"{rows:,}", "lognormal" if skewed else "uniform", family, f"{ratio:.1f}"]
        print("|", " | ".join([*cells, *bounds]), "|", flush=True)


if __name__ == "__main__":
    main()
