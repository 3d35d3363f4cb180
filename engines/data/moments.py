"""What a design needs to know of the training rows before it can be fitted.

A sum-to-zero constraint needs the means of the basis, unless the intercept makes it idle. A `trend`
penalty and the norm of a thin plate spline need mean products. All are unweighted, are taken over
every row, and leave out any `by`. They go into the layout's `stored`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    rounded,
    to_double_double,
)
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk, Rows, TableRows
from exactgam.engines.design.bases import Basis, Margin
from exactgam.engines.design.kernel_plan import Reader, reader_of
from exactgam.engines.design.layout import Layout, is_on
from exactgam.engines.design.thin_plate import Monomials

_AFFORDABLE = 3_000_000
"""The elementary functions up to which a costly basis is evaluated on a chunk in double-double."""


class _Probe(NamedTuple):
    """Raw columns to sum, of which the first `size` are the basis, and where the results go."""

    reader: Reader
    size: int
    gram: bool
    places: Sequence[dict[str, DoubleDouble]]


def probe_of(
    term: int, margins: Sequence[Margin], monomials: int, *places: dict[str, DoubleDouble]
) -> _Probe:
    """The products of some margins, and so many `monomials` in the first one's columns."""
    parts, first = [(term, margins)], margins[0]
    size = int(np.prod([margin.raw_size for margin in margins]))
    if monomials:
        origin = first.origin or (Fraction(0),) * len(first.columns)
        basis = Basis(monomials, Monomials.on(monomials, origin, first.length))
        parts.append((term, [Margin(basis, first.columns)]))
    # Without the constant, all the means can be zero, and only the squares tell that from rounding.
    gram = bool(monomials) or any(m.basis.constant is None and not m.levels for m in margins)
    return _Probe(reader_of(parts), size, gram, places)


def _probes(layout: Layout, norms: bool) -> Iterator[_Probe]:
    for j, own in enumerate(layout.bases):
        shrunk = any(p.margin is None and is_on(p) for p in own.penalties)
        for m, (margin, marginal) in enumerate(zip(own.own, own.term.marginals, strict=True)):
            stored, forms = (
                own.stored_by_margin[m],
                [p.form for p in own.penalties if p.margin == m],
            )
            monomials = max((f.trend + 1 for f in forms if f.trend is not None), default=0)
            measured = (norms or shrunk or own.is_product) and not marginal.nodes
            if (part := margin.basis.polynomial_part) and (
                measured or any(f.shrink for f in forms)
            ):
                monomials = max(monomials, part.shape[0])
            gram = stored.get("gram")
            means = marginal.sums_to_zero if own.is_product else own.constrained
            if (monomials and not (gram and gram.shape[0] >= margin.raw_size + monomials)) or (
                means and "means" not in stored
            ):
                yield probe_of(j, [margin], monomials, stored, *[own.stored] * (not own.is_product))
            if marginal.nodes and "nodes" not in stored:
                stored["nodes"] = _at_nodes(margin, marginal.nodes)
        if own.is_product and own.constrained and "means" not in own.stored:
            yield probe_of(j, own.own, 0, own.stored)


def _at_nodes(margin: Margin, nodes: Sequence[Fraction]) -> DoubleDouble:
    """The raw functions' values, with a row for each node."""
    x, (name,), reader = rounded(nodes), margin.columns, reader_of([(0, [margin])])
    rows = TableRows({Key(name): x.hi, Key(name, low=True): x.lo})
    chunk = Chunk(rows.device, rows.columns, 0, len(nodes))
    return concatenate([chunk.products(reader, u, None, True) for u in np.eye(len(nodes))])


def _sums(readers: Sequence[tuple[Reader, bool]], chunk: Chunk) -> tuple[DoubleDouble, ...]:
    ones, sums = chunk.xp.ones(chunk.size if readers else 0), []
    for reader, gram in readers:
        precise = all(f.cost == 1 or f.cost * chunk.size <= _AFFORDABLE for f, _ in reader.maps)
        sums.append(chunk.products(reader, ones, ones if gram else None, precise))
    return (to_double_double([chunk.size]), *sums)


@dataclass(frozen=True)
class Survey:
    """The moments that a layout lacks. Its `task` can share a pass with other sums."""

    probes: list[_Probe]

    @classmethod
    def of(cls, layout: Layout, norms: bool = False) -> "Survey":
        """With `norms`, also what `Block.norm` needs."""
        return cls(list(_probes(layout, norms)))

    @property
    def task(self) -> "partial[tuple[DoubleDouble, ...]]":
        return partial(_sums, [(probe.reader, probe.gram) for probe in self.probes])

    def store(self, sums: Sequence[DoubleDouble]) -> None:
        """Put the task's merged sums into the layout."""
        for probe, own in zip(self.probes, sums[1:], strict=True):
            own = own / sums[0]
            found = {"means": own[0, : probe.size]}
            if probe.gram:
                found["gram"] = gram = own[1:] + own[1:].T
                sizes = np.sqrt(gram.hi.diagonal()[: probe.size])
                found["means"] = found["means"] * (1.0 * (abs(found["means"].hi) > 1e-28 * sizes))
            for place in probe.places:
                place.update(found | {"means": place.get("means", found["means"])})

    def take(self, rows: Rows) -> None:
        """Find the moments in a pass of their own, if there are any to find."""
        if self.probes:
            self.store(rows.fold(self.task, passes.add))
