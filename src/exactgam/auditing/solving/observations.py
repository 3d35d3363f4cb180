"""The rows of a fit file that have positive weight, read a chunk at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed

from exactgam.auditing.arrays import AnyMatrix, Floats, Indices, OnDisk, take_rows
from exactgam.auditing.fit_file import FitFile
from exactgam.display.progress import Progress
from exactgam.engines import devices
from exactgam.engines.arithmetic.threads import cores
from exactgam.engines.families import Likelihood, likelihood_named
from exactgam.families import Family

T = TypeVar("T")

CHUNK_ROWS = 2048
_CHUNKS_PER_TASK = 8
_WORTH_PROCESSES = 10**7
"""Rows times (columns + 100) from which a pass repays the start of a process for each core."""


class Formulas(NamedTuple):
    """A family, a link and a parameter, which name the formulas in either solver."""

    family: Family
    link: str
    parameter: float | None

    def in_doubles(self) -> Likelihood:
        return likelihood_named(self.family.name)(*self, devices.get("cpu"))


class Chunk(NamedTuple):
    """Some rows: the design, the response, the prior weights and the offset.

    `extra` is their part of the array that was given to `Observations.map`.
    """

    x: Floats
    y: Floats
    w: Floats
    offset: Floats
    extra: Floats


@dataclass(frozen=True)
class Observations:
    """`rows` are the places in the design of the rows that `y`, `w` and `offset` describe."""

    design: AnyMatrix
    rows: Indices
    y: Floats
    w: Floats
    offset: Floats
    formulas: Formulas
    progress: Progress

    @classmethod
    def of(cls, fit: FitFile, progress: Progress, zero_weights: bool = False) -> Self:
        """A fit file's rows. Those of zero weight are left out, unless they are asked for."""
        n = len(fit.response)
        w = np.ones(n) if fit.weights is None else fit.weights
        offset = np.zeros(n) if fit.offset is None else fit.offset
        formulas = Formulas(fit.distribution, fit.link_name, fit.family_parameter)
        every = cls(fit.design, np.arange(n), fit.response, w, offset, formulas, progress)
        return every if zero_weights else every.take(np.flatnonzero(w))

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.formulas.in_doubles()

    def take(self, places: Indices | slice) -> Self:
        """Some of these rows."""
        y, w, offset = (part[places] for part in (self.y, self.w, self.offset))
        return replace(self, rows=self.rows[places], y=y, w=w, offset=offset)

    def spread(self, count: int) -> Indices:
        """The places of at most `count` rows, evenly spread."""
        return np.unique(np.linspace(0, len(self.y) - 1, count).astype(np.intp))

    def map(
        self, task: Callable[[Chunk], T], doing: str, extra: Floats | None = None
    ) -> Iterator[T]:
        """What `task` gives for each chunk, in order. `extra` has an entry for each row."""
        n, step = len(self.y), CHUNK_ROWS * _CHUNKS_PER_TASK
        large = n * (self.design.shape[1] + 100) >= _WORTH_PROCESSES
        given = self.y if extra is None else extra
        runs = (self._run(slice(start, start + step), given) for start in range(0, n, step))
        workers = Parallel(cores() if large else 1, return_as="generator", max_nbytes=None)
        for done, results in enumerate(workers(delayed(_chunks)(task, *run) for run in runs)):
            yield from results
            if large:
                self.progress(f"{doing}: {min(1, (done + 1) * step / n):.0%}")

    def _run(self, places: slice, extra: Floats) -> tuple[AnyMatrix, Indices, list[Floats]]:
        """All that another process needs for some rows. It reads a design on disk by itself."""
        design, rows = self.design, self.rows[places]
        if not isinstance(design, OnDisk):
            design, rows = design[rows], np.arange(len(rows))
        return design, rows, [part[places] for part in (self.y, self.w, self.offset, extra)]

    def predictor(self, theta: Floats) -> Floats:
        """η = Xθ + offset, in plain doubles as a library would work it out."""
        if not isinstance(self.design, OnDisk):
            return np.asarray(self.design @ theta)[self.rows] + self.offset
        return np.concatenate(list(self.map(lambda c: c.x @ theta + c.offset, "predicting")))

    def variances(self, covariance: Floats, basis: Floats | None = None) -> Floats:
        """diag(ZVZᵀ) for V = `covariance` and Z = X·`basis`, in plain doubles."""

        def task(chunk: Chunk) -> Floats:
            z = chunk.x if basis is None else chunk.x @ basis
            variances: Floats = np.einsum("ij,ij->i", z @ covariance, z)
            return variances

        return np.concatenate(list(self.map(task, "standard errors")))


def _chunks(
    task: Callable[[Chunk], T], design: AnyMatrix, rows: Indices, columns: list[Floats]
) -> list[T]:
    parts = (slice(start, start + CHUNK_ROWS) for start in range(0, len(rows), CHUNK_ROWS))
    with np.errstate(all="ignore"):  # A value that is not finite is dealt with where it lands.
        return [task(Chunk(take_rows(design, rows[p]), *(c[p] for c in columns))) for p in parts]
