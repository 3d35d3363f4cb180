"""Messages on the progress of long work."""

import sys
import time
from collections.abc import Callable

Progress = Callable[[str], None]


def ticker(doing: str, interval: float = 2.0) -> Progress:
    """Progress on standard error, a line every few seconds. Quick work prints nothing."""
    start = last = time.monotonic()

    def report(message: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= interval:
            last = now
            print(f"{doing}, {now - start:.0f} s: {message}", file=sys.stderr, flush=True)

    return report
