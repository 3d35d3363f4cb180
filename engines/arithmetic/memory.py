"""How much more memory this process may take, so that a job past that is refused at once."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from exactgam.errors import LimitError
from exactgam.limits import MAX_COEFFICIENTS

_CGROUP_FILES = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)
"""For versions 2 and 1 of Linux's control groups: the controller, the files that give the limit and
the use, and the entry of `memory.stat` for the file cache, which the kernel gives up on demand."""


def _under_cgroups(
    groups: Path = Path("/proc/self/cgroup"), mount: Path = Path("/sys/fs/cgroup")
) -> Iterator[int]:
    """The room under the limit of the process's control group, and of each group above it."""
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, path = line.split(":", 2)
        for controller, limit, use, cache in _CGROUP_FILES:
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents) if controller in controllers.split(",") else ():
                folder = mount / controller / group
                with suppress(OSError, ValueError):  # The group is not mounted, or has no limit.
                    room = int((folder / limit).read_text()) - int((folder / use).read_text())
                    counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield room + int(counts.get(cache, 0))


def _under_rlimits() -> Iterator[int]:
    """The room under the limits on the address space and on the data segment."""
    process = psutil.Process()
    if hasattr(process, "rlimit"):
        used = process.memory_info()
        for kind, size in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - size


def available() -> int:
    """The bytes that the machine, the process's limits and its control groups all still allow."""
    return max(min([psutil.virtual_memory().available, *_under_rlimits(), *_under_cgroups()]), 0)


def require(size: float, what: str) -> None:
    """Refuse a job that needs `size` more bytes than are available. A small one is not checked."""
    if size > 1 << 26 and size > (room := available()):
        raise LimitError(
            f"{what} needs about {size / 1e9:.1f} GB of memory, and {room / 1e9:.1f} GB is free"
        )


def require_dense(size: int, what: str, threads: int = 0) -> None:
    """Refuse dense work on `size` coefficients. A thread that sums rows has two more matrices."""
    if size > MAX_COEFFICIENTS:
        raise LimitError(
            f"{what} needs a dense matrix of {size:,} coefficients, past the limit of "
            f"{MAX_COEFFICIENTS:,}"
        )
    require(8 * (20 + 2 * threads) * size**2, f"with {size:,} coefficients, {what}")
