"""How often the search for λ ends in a poorer basin than the best that is known, beside mgcv's.

    uv run python -m benchmarks.basins [gcv ubre reml] [--count 1000] [--peer 300] [--first 300000]

The best is the least of our search, of mgcv's, and of 16 or 27 descents from a grid. `gam` stops
short where a criterion is flat, so its λ are first taken to the bottom of their basin. The search
was tuned on seeds below 300,000. Prints a Markdown table.
"""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.engines.solvers.basins import descent, grid_descents, random_problem, searched

SEARCHES = {
    "gcv": ("gaussian", "gcv_per_term", "GCV.Cp"),
    "ubre": ("poisson", "ubre", "GCV.Cp"),
    "reml": ("gaussian", "reml", "REML"),
}

MISSED = 1e-4
"""On the scale of a log-likelihood."""


def peer_lambdas(problems, family, method):
    """For each seed, the λ that `gam` chooses, or none if it refuses the problem."""
    tables = [
        pd.DataFrame(dict(given.data)).assign(seed=seed, k=len(given.terms[0].knots))
        for seed, given in problems.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        rows, found = Path(folder, "rows.csv"), Path(folder, "lambdas.txt")
        table = pd.concat(tables).reindex(columns=["seed", "k", "y", "x0", "x1", "x2"])
        table.to_csv(rows, index=False)
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, rows, found, family, method], check=True)
        lines = [[*map(float, line.split())] for line in found.read_text().splitlines()]
    return {int(seed): lambdas for seed, *lambdas in lines}


def row(name, seeds, beside):
    family, criterion, method = SEARCHES[name]
    problems = {seed: random_problem(seed, family) for seed in seeds}
    posed, ours, theirs = {seed: problems[seed] for seed in seeds[:beside]}, {}, {}
    peer = peer_lambdas(posed, family, method) if posed else {}
    for seed, given in problems.items():
        own, separated = searched(given, criterion)
        others = grid_descents(given, criterion)
        if peer.get(seed):
            others.append(found := descent(given, criterion, np.log(peer[seed])))
        least = min((v for v, ran in [(own, separated), *others] if not ran), default=math.inf)
        ours[seed] = least < math.inf and (separated or own > least + MISSED)
        if peer.get(seed):
            theirs[seed] = found[0] > least + MISSED
    counts = (f"{sum(own.values())} of {len(own):,}" for own in (ours, theirs))
    missed = ", ".join(str(seed) for seed in seeds if ours[seed])
    return " | ".join(["", f"{family}, `{criterion}`", *counts, missed, ""]).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", nargs="*", default=list(SEARCHES))
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=300_000)
    parser.add_argument("--peer", type=int, default=300, help="how many of them gam also fits")
    given = parser.parse_args()
    print("| Search | We missed | `gam` missed | The seeds that we missed |\n|---|--:|--:|---|")
    for name in given.searches:
        print(row(name, range(given.first, given.first + given.count), given.peer), flush=True)


if __name__ == "__main__":
    main()
