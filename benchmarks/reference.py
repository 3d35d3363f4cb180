"""The reference beside SymPy's exact solver, and beside float fits by mgcv and pyGAM.

    uv run python benchmarks/reference.py

Prints two Markdown tables of wall-clock times. mgcv needs `Rscript` on the PATH, and uv fetches
pyGAM into an environment of its own. Reading the data is timed for no one.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from timing import timed

from exactgam import Problem
from exactgam.reference import solve
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.model.normal_equations import System

TERMS, FUNCTIONS = 5, 20
FIT_KEYS = ["intercept", "coefficients", "fitted", "rss", "edf", "term_edf", "gcv", "scale", "aic"]

MGCV = f"""
d <- read.csv(commandArgs(TRUE)[1])
model <- reformulate(sprintf("s(x%d, bs='ps', k={FUNCTIONS})", 0:{TERMS - 1}), "y")
suppressMessages(library(mgcv))
cat(system.time(gam(model, data = d, method = "REML"))[["elapsed"]])
"""
PYGAM = f"""
import sys, time, numpy, pygam
table = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
start = time.perf_counter()
pygam.LinearGAM(n_splines={FUNCTIONS}).fit(table[:, :-1], table[:, -1])
print(time.perf_counter() - start)
"""
PEERS = {
    "mgcv::gam, REML (doubles)": ["Rscript", "-e", MGCV],
    "pyGAM, one fit (doubles)": [
        "uv",
        "run",
        "-q",
        "--no-project",
        "--with=pygam",
        "python",
        "-c",
        PYGAM,
    ],
}


def sample(rows, terms):
    rng = np.random.default_rng(0)
    data = {f"x{j}": rng.random(rows) for j in range(terms)}
    return data | {"y": sum(np.sin(6 * x) for x in data.values()) + rng.normal(size=rows)}


def p_splines(data, functions):
    knots = [f"{k}/{functions - 3}" for k in range(-3, functions + 1)]
    term = {"basis": "bspline", "degree": 3, "knots": knots, "penalty": {"difference": 2}}
    terms = [term | {"x": name, "lambda": "3/5"} for name in data if name != "y"]
    return Problem.parse({"data": data, "response": "y", "terms": terms})


def rational_row(label, data):
    problem = p_splines(data, 11)
    system = System(problem)
    hessian = system.solvable.restrict(system.data.gram + system.penalty)
    b = system.solvable.reduce(system.data.moment)
    matrix, vector = to_sympy([hessian, b])
    theirs, expected = timed(lambda: matrix.LUsolve(vector))
    ours, found = timed(lambda: to_sympy(hessian.solve(b)), 5)
    whole, _ = timed(lambda: solve(problem, keys=["coefficients"], arithmetic="rational"), 5)
    if found != expected:
        raise SystemExit("the two exact solutions differ")
    return (
        f"| {label} | {matrix.rows} | {theirs:.2f} s | {1000 * ours:.1f} ms | {theirs / ours:.0f}× "
        f"| {1000 * whole:.1f} ms | {theirs / whole:.0f}× |"
    )


def rational_table():
    data = sample(60, 3)
    decimals = {name: [f"{value:.3f}" for value in values] for name, values in data.items()}
    print(
        "| 60 rows of | Unknowns | `Matrix.LUsolve` | Reference, same system | Ratio "
        "| Reference, from the data | Ratio |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    print(rational_row("three decimals", decimals), flush=True)
    print(rational_row("doubles", data), flush=True)


def peer_time(command, data):
    if not shutil.which(command[0]):
        return f"no {command[0]}"
    with tempfile.TemporaryDirectory() as folder:
        path, table = Path(folder) / "data.csv", np.column_stack(list(data.values()))
        np.savetxt(path, table, "%.17g", ",", header=",".join(data), comments="")
        run = subprocess.run([*command, path], stdout=subprocess.PIPE, cwd=folder, check=True)
    return f"{float(run.stdout):.2f} s"


def certified_time(data, keys):
    problem = p_splines(data, FUNCTIONS)
    seconds, result = timed(lambda: solve(problem, keys=keys), 2)
    if not all(value.rad <= abs(value.mid) / 10**30 for value in result.fitted):
        raise SystemExit("a fitted value is not certain to 30 digits")
    return f"{seconds:.2f} s"


def certified_table(rows):
    print(
        f"| Rows ({TERMS} terms × {FUNCTIONS} functions) | Certified fit | With each term's values "
        f"| {' | '.join(PEERS)} |\n|--:|--:|--:|--:|--:|"
    )
    for count in (rows // 4, rows // 2, rows):
        data = sample(count, TERMS)
        cells = [certified_time(data, FIT_KEYS), certified_time(data, [*FIT_KEYS, "components"])]
        cells += [peer_time(command, data) if count == rows else "" for command in PEERS.values()]
        print(f"| {count:,} | {' | '.join(cells)} |", flush=True)
    print(f"\nA certified fit encloses these to 30 digits, at given λ: {', '.join(FIT_KEYS)}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000, help="rows of the largest fit")
    rows = parser.parse_args().rows
    rational_table()
    print()
    certified_table(rows)
