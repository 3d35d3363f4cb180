"""Every command, timed in a new process.

    uv run python benchmarks/interfaces.py

Prints a Markdown table of the better of two runs, so Numba's kernels come from its disk cache.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from timing import timed
from workloads import Workload

ROOT = Path(__file__).resolve().parents[1]
HELPER = """from exactgam.conformance.testing import conformance_tests
test_engine = conformance_tests("cpu", profile="quick")
"""


def table(folder, rows):
    """Write a table of five covariates as CSV and Parquet, and a problem that reads the CSV."""
    work = Workload(rows, 5)
    x, y, _ = work.draw()
    frame = pd.DataFrame({f"x{j}": column for j, column in enumerate(x.T)} | {"y": y}).round(6)
    frame.to_csv(folder / f"{rows}.csv", index=False)
    frame.to_parquet(folder / f"{rows}.parquet")
    spline = {"basis": "natural", "knots": [i / 16 for i in range(17)], "lambda": 1}
    terms = [spline | {"x": name} for name in frame.columns[:-1]]
    problem = {"data": f"{rows}.csv", "response": "y", "terms": terms}
    (folder / f"{rows}.json").write_text(json.dumps(problem))
    return shlex.quote(work.formula)


def commands(folder):
    """What is timed, and the arguments of `python -m`."""
    example = shlex.quote(f"{ROOT}/examples/two-curves.toml")
    yield "`--help`", "exactgam --help"
    yield "`solve`, the worked example", f"exactgam solve {example}"
    yield "`verify`, the worked example", f"exactgam verify {example}"
    yield "`verify`, every built-in example", "exactgam verify"
    for rows in (10**3, 10**4, 10**5):
        table(folder, rows)
        for engine in ("reference", "cpu"):
            command = f"exactgam solve {rows}.json --engine {engine}"
            yield f"`solve --engine {engine}`, CSV of {rows:,} rows", command
    for rows in (10**4, 10**6):
        formula = table(folder, rows)
        for name, suffix in (("CSV", "csv"), ("Parquet", "parquet")):
            yield f"`fit`, {name} of {rows:,} rows", f"exactgam fit {rows}.{suffix} {formula}"
    yield "`export`", "exactgam export cases"
    yield "`check cpu`", "exactgam check cpu"
    yield "`check cpu --profile quick --jobs 1`", "exactgam check cpu --profile quick --jobs 1"
    (folder / "test_engine.py").write_text(HELPER)
    yield "The same through the pytest helper", "pytest -q test_engine.py"


def main(folder):
    print("| Command | Time, s |\n|---|--:|")
    for label, command in commands(folder):
        words = [sys.executable, "-m", *shlex.split(command)]
        run = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        print(f"| {label} | {timed(run, 2)[0]:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
