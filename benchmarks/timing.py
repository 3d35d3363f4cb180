"""Wall-clock timing for the benchmarks."""

import time


def timed(job, repeats=1):
    """The least time of some calls, and the last answer."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    return min(times), answer
