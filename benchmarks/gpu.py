"""On a machine with a GPU: the device tests, the conformance suite and the benchmark.

    uv run --extra cuda --with statgpu python benchmarks/gpu.py [FOLDER]

Writes the conformance report and README.md to FOLDER, by default reports/cuda.
"""

import subprocess
import sys
import time
from datetime import date
from importlib.metadata import version
from os import environ
from pathlib import Path

import cupy as cp
import numpy as np
from workloads import Workload

from exactgam import GAM, engines
from exactgam.engines.arithmetic.threads import cores

ROOT = Path(__file__).resolve().parents[1]


def best(job, repeats=3):
    """The least time of a few runs after a first, which is timed apart, and the last result."""
    times = []
    for _ in range(repeats + 1):
        cp.cuda.Device().synchronize()
        start, result = time.perf_counter(), None  # The last result may hold much of the card.
        result = job()
        cp.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return min(times[1:]), times[0], result


def rates():
    """The card's measured bytes and float64 operations per second."""
    a, b = cp.ones((2, 8192, 8192))
    return 2 * a.nbytes / best(lambda: cp.copyto(a, b))[0], 2 * 8192**3 / best(lambda: a @ b)[0]


def fit(work, x, y, device="cuda", **more):
    return GAM(work.functions, select="reml", family=work.family, device=device, **more).fit(x, y)


def rms(values, truth):
    return float(((cp.asarray(values) - cp.asarray(truth)) ** 2).mean()) ** 0.5


def resident():
    bandwidth, flops = rates()
    yield f"The card copies at {bandwidth / 1e12:.2f} TB/s and multiplies float64 matrices at"
    yield f"{flops / 1e12:.0f} TFLOP/s. The memory floor is one read of X and y at that rate. The"
    yield "arithmetic floors are one Gram matrix at that rate: its upper triangle from the non-zero"
    yield "values alone, and the full dense product that the engine makes.\n"
    yield "| Data on the card | Warm, s | First, s | Memory floor, s | Sparse floor, s | Dense floor, s | RMS from truth |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for work in (
        Workload(10**6, 10),
        Workload(10**7, 10),
        Workload(10**8, 10),
        Workload(10**7, 10, "binomial"),
        Workload(10**7, 10, x="lognormal"),
    ):
        x, y, truth = work.draw(cp)
        warm, first, model = best(lambda work=work, x=x, y=y: fit(work, x, y))
        values, size = 4 * work.terms + 1, work.functions * work.terms + 1
        floors = [(x.nbytes + y.nbytes) / bandwidth]
        floors += [work.rows * count / flops for count in (values * (values + 1), 2 * size**2)]
        figures = [warm, first, *floors, rms(model.predict(x), truth)]
        yield f"| {work} | " + " | ".join(f"{figure:.3g}" for figure in figures) + " |"
        del x, y, truth
        cp.get_default_memory_pool().free_all_blocks()


def from_host():
    yield f"\n| Data in host memory | CUDA, s | The CPU engine on {cores()} cores, s | Largest gap between the fits |"
    yield "|---|--:|--:|--:|"
    sizes = {"gaussian": (10**5, 10**6, 10**7), "binomial": (10**6, 10**7)}
    for work in (Workload(rows, 10, family) for family in sizes for rows in sizes[family]):
        x, y, _ = work.draw()
        runs = [best(lambda d=d, w=work, x=x, y=y: fit(w, x, y, d), 1) for d in ("cuda", "cpu")]
        gap = np.abs(runs[0][2].predict(x[:10_000]) - runs[1][2].predict(x[:10_000])).max()
        yield f"| {work} | {runs[0][0]:.3g} | {runs[1][0]:.3g} | {gap:.1e} |"


def against_statgpu():
    from statgpu.semiparametric import GAM as Peer

    yield f"\nstatgpu {version('statgpu')} chooses one λ by GCV; exactgam, one for each term by REML.\n"
    yield "| Data on the card | exactgam, s | statgpu, s | Ratio | RMS from truth: exactgam | statgpu |"
    yield "|---|--:|--:|--:|--:|--:|"
    for rows in (n * 10**6 for n in (1, 8, 12, 16, 20, 24, 32, 48)):
        work = Workload(rows, 10)
        x, y, truth = work.draw(cp)
        own, _, model = best(lambda work=work, x=x, y=y: fit(work, x, y))
        cp.get_default_memory_pool().free_all_blocks()
        try:
            other, _, peer = best(lambda x=x, y=y: Peer(n_splines=20, device="cuda").fit(x, y), 1)
        except MemoryError:
            yield f"| {work} | {own:.3g} | out of memory | | | |"
            break
        errors = [rms(m.predict(x[:100_000]), truth[:100_000]) for m in (model, peer)]
        yield f"| {work} | {own:.3g} | {other:.3g} | {other / own:.1f} | {errors[0]:.2g} | {errors[1]:.2g} |"
        del peer
    cp.get_default_memory_pool().free_all_blocks()


def run(*arguments):
    """A module's exit status and last line of output."""
    done = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=ROOT,
        env=environ | {"EXACTGAM_REQUIRE_GPU": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )
    print(done.stdout, flush=True)
    return done.returncode, done.stdout.strip().splitlines()[-1]


def main(folder):
    card = engines.require("cuda")
    tests, summary = run("pytest", "-q", "-n", "4", "tests/engines", "-k", "cuda and not emulated")
    suite, _ = run("exactgam", "check", "cuda", "--jobs", "4", "--out", str(folder))
    lines = [
        f"# The CUDA engine on an {card}\n",
        f"Written on {date.today()} by `benchmarks/gpu.py`, with CuPy {cp.__version__}.\n",
        f"- Device tests: {summary}.",
        f"- `exactgam check cuda`: {'failed' if suite else 'passed'}; see [the report](report.md).\n",
        'Each fit is `GAM(20, select="reml").fit(X, y)`, the choice of λ included.\n',
    ]
    for section in (resident, against_statgpu, from_host):
        for line in section():
            print(line, flush=True)
            lines.append(line)
            (folder / "README.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tests or suite


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else ROOT / "reports/cuda").resolve()))
