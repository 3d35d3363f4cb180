"""How much faster a fit is on 2, 4, 8… threads than on one, up to the cores of this machine.

    uv run python benchmarks/cores.py [--rows 10000000]

Run it on an idle machine. Each count of threads has a process of its own. The serial share is the
one at which Amdahl's law gives the speed-up, so it takes in all that does not scale, such as the
bandwidth of the memory. Prints a Markdown table.
"""

import argparse
import hashlib
import os
from concurrent.futures import ProcessPoolExecutor

from joblib import cpu_count
from timing import timed
from workloads import Workload


def measure(work, threads):
    """The least time of a fit, and a digest of some of its predictions."""
    os.environ["EXACTGAM_THREADS"] = str(threads)
    from exactgam import GAM

    x, y, _ = work.draw()
    gam = GAM(formula=work.formula, family=work.family, device="cpu")
    gam.fit(x[:200_000], y[:200_000])
    seconds, _ = timed(lambda: gam.fit(x, y), repeats=3)
    return seconds, hashlib.sha256(gam.predict(x[:10_000])).digest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    rows, cores = parser.parse_args().rows, cpu_count()
    counts = sorted({cores, *(1 << i for i in range(cores.bit_length()))})
    print("| Work | Threads | Time, s | Speed-up | Serial share | Same bits as on one thread |")
    print("|---|--:|--:|--:|--:|---|")
    works = (Workload(rows, 10, x="uniform"), Workload(rows, 10), Workload(rows, 10, "binomial"))
    for work in works:
        for threads in counts:
            with ProcessPoolExecutor(1) as process:
                seconds, digest = process.submit(measure, work, threads).result()
            if threads == 1:
                alone, first = seconds, digest
                print(f"| {work} | 1 | {seconds:.3g} | 1.0 | | |", flush=True)
                continue
            share = (threads * seconds / alone - 1) / (threads - 1)
            cells = f"{seconds:.3g} | {alone / seconds:.2f} | {share:.1%}"
            print(f"| | {threads} | {cells} | {'yes' if digest == first else 'no'} |", flush=True)


if __name__ == "__main__":
    main()
