"""The CPU engine beside its peers, each in a process of its own, on the same data and cores.

    uv run python benchmarks/engine.py [--others] [--rows 0 2] [--limit SECONDS] [--peers NAME ...]

The peers need R with mgcv and jsonlite; uv fetches the Python ones. Prints a Markdown table.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
from uv import find_uv_bin
from workloads import OTHERS, TARGETS

CONTENDERS = Path(__file__).with_name("contenders")
PEERS = ("discrete bam", "bam", "gamrs", "pygam", "statgpu", "smooth.spline")


def command(name):
    if name == "exactgam":
        return [sys.executable, CONTENDERS / "python.py", name]
    if name.endswith(("bam", "spline")):
        return ["Rscript", CONTENDERS / "r.R", name]
    isolated = [find_uv_bin(), "run", "-q", "--no-project", "--isolated", "--with", name]
    return [*isolated, "python", CONTENDERS / "python.py", name]


def can_do(name, work):
    if name not in ("discrete bam", "smooth.spline") and work.job == "fit" and work.rows > 10**5:
        return False  # The others take minutes here.
    if (name == "smooth.spline") != (work.job == "spline"):
        return False
    if work.shape != "plain" or work.family == "nb":
        return name.endswith("bam")
    return name != "statgpu" or work.family == "gaussian"


def measure(name, folder, limit):
    """A contender's figures and fitted values, or the reason why it has none."""
    with subprocess.Popen(
        [*command(name), folder],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # Discrete bam has threads of its own, and is slowed by those of its BLAS.
        env=os.environ | ({"OPENBLAS_NUM_THREADS": "1"} if name == "discrete bam" else {}),
    ) as process:
        try:
            _, errors = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return f"over {limit:g} s"
    if process.returncode:
        print(errors.decode()[-500:], file=sys.stderr)
        return "failed"
    return json.loads((folder / "figures.json").read_text()), np.fromfile(folder / "fitted.bin")


def compare(work, peers, limit):
    x, y, truth = work.draw()
    stride = max(work.rows // 5000, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        x.tofile(folder / "x.bin")
        y.tofile(folder / "y.bin")
        settings = {"formula": work.formula, "stride": stride, "repeat_seconds": 3}
        (folder / "work.json").write_text(json.dumps(asdict(work) | settings))
        own, own_fit = measure("exactgam", folder, None)
        for name in ["exactgam", *(peer for peer in peers if can_do(peer, work))]:
            # A peer that is far slower than the fastest is not waited for.
            wait = limit * (4 if name in ("discrete bam", "smooth.spline") else 1)
            outcome = (own, own_fit) if name == "exactgam" else measure(name, folder, wait)
            cells = [str(work) if name == "exactgam" else "", name]
            if isinstance(outcome, str):
                cells += [outcome] + [""] * 5
            else:
                figures, fitted = outcome
                cells += [f"{figures['warm']:.3g}", f"{figures['warm'] / own['warm']:.1f}"]
                cells[-1] = f"{work.wanted:g} wanted" if name == "exactgam" else cells[-1]
                cells += [f"{figures['cold']:.3g}", f"{figures['memory']:.0f}"]
                cells += [
                    f"{np.sqrt(np.mean((fitted - to) ** 2)):.2g}"
                    for to in (truth[::stride], own_fit)
                ]
            print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--others", action="store_true", help="the further shapes")
    parser.add_argument("--rows", type=int, nargs="+", help="only these workloads, from 0")
    parser.add_argument("--limit", type=float, default=30, help="seconds to wait for a peer")
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    arguments = parser.parse_args()
    workloads = OTHERS if arguments.others else TARGETS
    print(
        "| Work | Fitter | Warm, s | Ratio | Cold, s | Peak, MB | RMS from truth | RMS from ours |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for index in arguments.rows or range(len(workloads)):
        compare(workloads[index], arguments.peers, arguments.limit)


if __name__ == "__main__":
    main()
