"""Fits with a large factor: time and peak memory, each in a new process.

    uv run python benchmarks/structure.py           # every row
    uv run python benchmarks/structure.py 0 3       # some of them
    uv run python benchmarks/structure.py --mgcv    # smaller ones, beside discrete bam

Each model also has three `cr` smooths of 20 functions. The levels are very uneven, and their labels
are text. A small fit first loads Numba's kernels. The peak is that of the whole process, with the
data and the imports, which take what the last column gives. Linux only.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import timed
from workloads import Workload

SMOOTHS = " + ".join(f's(x{j}, bs="cr", k=20)' for j in (1, 2, 3))


class Job(NamedTuple):
    term: str
    levels: int
    rows: int
    family: str = "gaussian"
    select: str = "reml"

    def __str__(self) -> str:
        how = "" if self[3:] == ("gaussian", "reml") else f", {self.family}, {self.select}"
        return f"`{self.term}`, {self.levels:,} levels on {self.rows:,} rows{how}"

    @property
    def formula(self) -> str:
        return f"y ~ {self.term} + {SMOOTHS}"

    def frame(self) -> pd.DataFrame:
        x, y, _ = Workload(self.rows, 5, self.family, shape="random", levels=self.levels).draw()
        codes, used = pd.factorize(x[:, 0], sort=True)
        g = pd.Categorical.from_codes(codes, [f"id{k:.0f}" for k in used])
        return pd.DataFrame({f"x{j}": x[:, j] for j in range(1, 5)} | {"g": g, "y": y})


RANDOM, CURVES = 's(g, bs="re")', 's(x4, g, bs="fs", k=10, xt="cr")'
BY = 'g + s(x4, by=g, bs="cr", k=10, id=1)'
SLOPES = 's(g, bs="re") + s(g, x4, bs="re")'

JOBS = [
    Job(RANDOM, 10**5, 10**6),
    Job("g", 10**5, 10**6),
    Job(RANDOM, 10**5, 10**6, select="gcv"),
    Job(RANDOM, 10**5, 10**6, select="ml"),
    Job(RANDOM, 10**5, 10**6, "binomial"),
    Job("g", 10**5, 10**6, "poisson"),
    Job(SLOPES, 10**4, 10**6),
    Job(CURVES, 1000, 10**5),
    Job(CURVES, 10**4, 10**6),
    Job(BY, 1000, 10**5),
    Job(BY, 10**4, 10**6),
    Job('g + s(x4, by=g, bs="cr", k=10)', 300, 10**5),
]
BESIDE_MGCV = [Job(RANDOM, 1000, 10**5), Job(CURVES, 100, 10**5), Job(BY, 100, 10**5)]

BAM = """
suppressMessages(library(mgcv))
given <- commandArgs(TRUE)
data <- read.csv(given[1], stringsAsFactors = TRUE)
time <- system.time(model <- bam(as.formula(given[2]), data = data, discrete = TRUE, nthreads = 2))
cat(time[["elapsed"]], sum(model$edf), fitted(model))
"""


def megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def fitted(job: Job, frame: pd.DataFrame):
    import exactgam

    return exactgam.fit(frame, job.formula, family=job.family, select=job.select)


def measure(job: Job) -> list[str]:
    small = job._replace(levels=300 if "x4" not in job.term else 30, rows=6000)
    fitted(small, small.frame()).summary()
    frame = job.frame()
    before = megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    seconds, model = timed(lambda: fitted(job, frame))
    times = [seconds, timed(model.summary)[0]]
    peak = megabytes("VmHWM")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        times += [timed(lambda: model.band(frame))[0], timed(lambda: model.save(path))[0]]
        sizes = [path.stat().st_size / 2**20, peak, megabytes("VmHWM"), before]
    return [*(f"{time:.2f}" for time in times), *(f"{size:.0f}" for size in sizes)]


def beside_mgcv(job: Job) -> list[str]:
    frame = job.frame()
    seconds, model = timed(lambda: fitted(job, frame), 2)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "rows.csv"), index=False)
        text = subprocess.check_output(["Rscript", "-e", BAM.strip(), path, job.formula])
    theirs, edf, *values = map(float, text.split())
    band = model.band(frame)
    apart = np.sqrt(np.nanmean(((band.estimate - values) / band.standard_error) ** 2))
    return [f"{seconds:.2f}", f"{theirs:.1f}", f"{model.edf_:.1f}", f"{edf:.1f}", f"{apart:.2g}"]


def main(arguments: list[str]) -> None:
    warnings.simplefilter("ignore")
    peer = "--mgcv" in arguments
    jobs, numbers = BESIDE_MGCV if peer else JOBS, [int(a) for a in arguments if a.isdigit()]
    if "--child" in arguments:
        print(json.dumps((beside_mgcv if peer else measure)(jobs[numbers[0]])))
        return
    heads = ["Fit, s", "Summary, s", "Band of every row, s", "Save, s", "File, MB"]
    heads += ["Peak to the summary, MB", "Peak, MB", "Before the fit, MB"]
    if peer:
        heads = ["Ours, s", "`bam`, s", "Our EDF", "Its EDF", "RMS distance, in standard errors"]
    print(f"| Model | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    for number in numbers or range(len(jobs)):
        command = [sys.executable, __file__, "--child", str(number), *["--mgcv"] * peer]
        cells = json.loads(subprocess.check_output(command))
        print(f"| {jobs[number]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
