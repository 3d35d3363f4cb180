"""Dask, which is an optional extra, and the way to a cluster."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from exactgam.errors import SetupError


def require(module: str, purpose: str) -> Any:
    """One of Dask's modules, or a `SetupError` with the line that installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise SetupError(f"{purpose} needs Dask: pip install 'exactgam[dask]'") from None


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, where Dask then computes. None without an address."""
    if address is None:
        yield None
        return
    distributed = require("distributed", "a scheduler")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        if not client.nthreads():
            print("waiting for the scheduler to get a worker", file=sys.stderr, flush=True)
        try:
            yield client
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise SetupError(f"the cluster lost the work: {error}") from None
