"""Time and memory of a fit from Parquet, on a local Dask cluster of two one-thread workers.

    uv run python benchmarks/dask_parquet.py [ROWS]

ROWS is 50,000,000 by default, which takes 2.4 GB in a temporary folder.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pyarrow as pa
from distributed import Client, LocalCluster
from pyarrow import parquet

import exactgam

TERMS = 5
FILE_ROWS = 500_000
FORMULA = "y ~ " + " + ".join(f's(x{j}, bs="ps", k=20)' for j in range(TERMS))


def draw(rows, seed):
    """A table, and its true mean."""
    random = np.random.default_rng(seed)
    columns = {f"x{j}": random.random(rows) for j in range(TERMS)}
    mean = sum(np.sin((3 + j) * x) for j, x in enumerate(columns.values()))
    return pa.table(columns | {"y": mean + random.standard_normal(rows)}), mean


def grow(folder, begin, end):
    for first in range(begin, end, FILE_ROWS):
        table, _ = draw(min(FILE_ROWS, end - first), first + 1)
        parquet.write_table(table, folder / f"{first}.parquet", use_dictionary=False)


def peak_megabytes():
    """The most that this process has held so far. macOS counts bytes, and Linux KiB."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main(most, folder, client):
    new, truth = draw(100_000, 0)
    sources = {"The folder's path": lambda: folder, "A Dask frame": lambda: dd.read_parquet(folder)}
    written = most // 25
    grow(folder, 0, written)
    for source in sources.values():  # The workers import their libraries and load the kernels.
        exactgam.fit(source(), FORMULA)
    print(f"A Gaussian fit of {TERMS} terms of 20 functions, each with its λ by REML.")
    print("A peak is that of the larger worker, over this fit and all before it.\n")
    print("| Rows | Given as | Time, s | Per 10⁶ rows, s | Peak per worker, MB | RMS from truth |")
    print("|--:|---|--:|--:|--:|--:|")
    for rows in (most // 5, most // 2, most):
        grow(folder, written, written := rows)
        for name, source in sources.items():
            start = time.perf_counter()
            model = exactgam.fit(source(), FORMULA)
            seconds = time.perf_counter() - start
            peak = max(client.run(peak_megabytes).values())
            error = np.sqrt(np.mean((model.predict(new) - truth) ** 2))
            figures = f"{seconds:.1f} | {seconds / rows * 1e6:.2f} | {peak:.0f} | {error:.2g}"
            print(f"| {rows:,} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as temporary,
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=quiet) as cluster,
        Client(cluster) as client,
    ):
        main(int(float(sys.argv[1])) if sys.argv[1:] else 50_000_000, Path(temporary), client)
