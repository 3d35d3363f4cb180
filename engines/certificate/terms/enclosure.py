"""Exact coefficients next to a term's working coordinates, and the exact penalty on them.

Nothing is assumed of how the coordinates were found. Each is moved into the exact subspace that
the constraints and any infinite λ leave, their number is compared with its dimension, and the
penalty is measured on them.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, kron, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.certificate import boxes
from exactgam.engines.certificate.boxes import Box, lengths, require
from exactgam.engines.certificate.terms.margins import (
    NO_SUBSPACE,
    Averages,
    ExactMargin,
    Root,
    confined,
    projection,
)
from exactgam.engines.certificate.terms.values import Seen
from exactgam.engines.design.eigenbasis import distance_from_orthonormal
from exactgam.engines.design.spectra import constant_of
from exactgam.engines.fitting import Fit
from exactgam.terms import Lambda

Maps = Sequence[Box | None]


class Enclosure(NamedTuple):
    """A term's exact coordinates: `free` for each copy, and in raw terms within `shift` of T.

    The root of the exact penalty at v is within `spill`·|v| of that of a form which is within a
    factor 1 ± `error` of D.
    """

    error: float
    spill: Floats
    shift: Sparse | None = None
    free: Sequence[Box] = ()


class _Coordinates(NamedTuple):
    """One copy's exact coordinates, their `shift`, and each penalty's roots on them."""

    free: Box
    shift: Sparse
    roots: list[tuple[int, Root]]


def _along(maps: Maps, sizes: Sequence[int], columns: Box, first: int = 0) -> Box:
    """A Kronecker product of maps times some columns. The `first` map goes first."""
    found = columns.map(lambda part: part.reshape(*sizes, columns.shape[1]))
    for axis in sorted(range(len(maps)), key=lambda axis: axis != first):
        if (own := maps[axis]) is not None:
            found = _on_axis(own, found, axis)
    return found.map(lambda part: part.reshape(math.prod(part.shape[:-1]), columns.shape[1]))


def _on_axis(matrix: Box, array: Box, axis: int) -> Box:
    rest = [size for i, size in enumerate(array.shape) if i != axis]
    flat = array.map(lambda a: np.moveaxis(a, axis, 0).reshape(a.shape[axis], math.prod(rest)))
    return (matrix @ flat).map(lambda a: np.moveaxis(a.reshape(len(a), *rest), 0, axis))


def _onto(rows: Box | None, space: Box | None) -> Box | None:
    """`rows` times a map into a space, which nearly fixes the vectors that are in it already."""
    if space is None:
        return rows
    rough = np.linalg.pinv(space.mid.hi, rcond=0.0)
    left = rough + to_double_double((np.eye(len(rough)) - rough @ space.mid).hi @ rough)
    return (space if rows is None else rows @ space) @ left


def _eliminate(images: list[Box], which: int, pivots: Flags) -> list[Box]:
    """Take multiples of the `pivots` from the other columns, so that one image is zero on those."""
    own = images[which]
    amounts = (own[:, pivots].inverse() @ own).map(lambda part: np.where(pivots, 0.0, part))
    found = [image - image[:, pivots] @ amounts for image in images]
    found[which] = own.map(lambda part: np.where(pivots, part, 0.0))
    return found


class _Term:
    def __init__(self, fit: Fit, index: int, rows: Sequence[Seen]) -> None:
        objective, self._index = fit.objective, index
        self._objective, self.block = objective, objective.coordinates.blocks[index]
        self.term, self.own = fit.model.terms[index], self.block.own
        self.penalties, rows = self.term.term_penalties, rows[-len(self.own.own) :]
        placed = enumerate(zip(self.term.marginals, rows, strict=True))
        self.margins = [ExactMargin(objective, index, m, *pair) for m, pair in placed]
        self.sizes = [margin.size for margin in self.margins]

    def _kernels(self, chosen: Sequence[bool]) -> list[Box | None]:
        """For each margin, what its constraint and the `chosen` penalties leave."""
        placed = [p for p, wanted in zip(self.penalties, chosen, strict=True) if wanted]
        forms = ([p.form for p in placed if p.margin == m] for m in range(len(self.margins)))
        return [margin.kernel(own) for margin, own in zip(self.margins, forms, strict=True)]

    @cached_property
    def _means(self) -> Box:
        rows = [margin.rows for margin in self.margins]
        means = Averages(self._objective, self._index, self.own.own, rows, self.own.stored).means
        maps = [margin.to_raw and margin.to_raw.T for margin in self.margins]
        return _along(maps, [margin.raw_size for margin in self.own.own], means.T).T

    @cached_property
    def _null_space(self) -> tuple[DoubleDouble, Root]:
        """Roughly a basis of what a `null_space` penalty acts on, and that penalty."""
        pairs = zip(self._kernels([True] * len(self.penalties)), self.sizes, strict=True)
        space = reduce(boxes.kron, [own or Box.of(np.eye(size)) for own, size in pairs])
        space = confined(space, self._means) if self.own.constrained else space
        norms = [margin.product_norm for margin in self.margins]
        image = _along(norms, self.sizes, space)
        sizes = [
            size if n is None else n.shape[0] for n, size in zip(norms, self.sizes, strict=True)
        ]
        rows, error = projection(image)
        return space.mid, Root(_along([n and n.T for n in norms], sizes, rows.T).T, error)

    def _equations(self, lambdas: Sequence[Lambda], whole: bool) -> list[tuple[Box, DoubleDouble]]:
        """The equations on the term as a whole, each with as many vectors that do not meet it."""
        found = []
        if self.own.constrained:
            vector = self._means.mid.T
            if whole and all(margin.basis.constant is not None for margin in self.margins):
                vector = reduce(kron, [constant_of(m.basis)[:, None] for m in self.margins])
            found.append((self._means, vector))
        pairs = zip(self.penalties, lambdas, strict=True)
        if any(p.margin is None and lam == math.inf for p, lam in pairs):
            space, (rows, *_) = self._null_space
            assert rows is not None
            found.append((rows, space))
        return found

    def _roots(self, k: int, spaces: Maps, given: Box, free: Box) -> list[Root]:
        """Penalty k on the exact coordinates, to which the `spaces` take the `given` ones."""
        place, form = self.penalties[k][:2]
        if place is None:
            root = self._null_space[1]
            return [root._replace(rows=root.rows and root.rows @ free)]
        found = []
        for root in self.margins[place].roots(form):
            maps = [
                root.rows if m == place else own.product_norm for m, own in enumerate(self.margins)
            ]
            # The root goes first, while a null vector is still one to 30 digits.
            image = _along(list(map(_onto, maps, spaces)), self.sizes, given, place)
            found.append(root._replace(rows=image))
        return found

    def coordinates(self, level: int, lambdas: Sequence[Lambda]) -> _Coordinates:
        """One copy's. Of the λ, only which are 0 and which are infinite matters."""
        computed, raw = self.block.copy_maps(level)
        spaces, count = self._kernels([lam == math.inf for lam in lambdas]), computed.shape[1]
        sizes = (
            size if s is None else s.shape[1] for s, size in zip(spaces, self.sizes, strict=True)
        )
        dimension = math.prod(sizes)
        equations = self._equations(lambdas, not any(spaces)) if dimension else []
        dimension -= sum(rows.shape[0] for rows, _ in equations) + (self.own.absorbed and not level)
        require(count == dimension, NO_SUBSPACE)
        given = boxes.concatenate(
            [Box.of(own) for own in (computed, *(v for _, v in equations))], 1
        )
        free = _along([_onto(None, space) for space in spaces], self.sizes, given)
        finite = [k for k, lam in enumerate(lambdas) if 0 < lam < math.inf]
        roots = [(k, root) for k in finite for root in self._roots(k, spaces, given, free)]
        images = [free, *(root.rows for _, root in roots if root.rows)]
        images += [rows @ free for rows, _ in equations]
        for rows, _ in equations:
            places = np.arange(images[0].shape[1])
            pivots = (places >= count) & (places < count + rows.shape[0])
            images = [own[:, ~pivots] for own in _eliminate(images, 1 + len(roots), pivots)]
            del images[1 + len(roots)]
        for which, (k, _) in enumerate(roots, 1):
            # These penalties rest on the rows. A huge λ would multiply the doubt in their zeros.
            form, diagonals = self.penalties[k].form, self.block.diagonals[level]
            if form.null_space or form.trend is not None:
                pivots = diagonals[k] > 0
                if pivots.sum() == images[which].shape[0]:
                    images = _eliminate(images, which, pivots)
        exact = _along([margin.to_raw for margin in self.margins], self.sizes, images[0])
        roots = [
            (k, root._replace(rows=own)) for (k, root), own in zip(roots, images[1:], strict=True)
        ]
        return _Coordinates(images[0], Sparse.of((exact - raw).size), roots)


def _measure(
    roots: list[tuple[int, Root]], lambdas: Sequence[Lambda], diagonal: Floats
) -> tuple[float, Floats]:
    """The `error` and the `spill` of one copy."""
    mids, radii = [np.zeros((0, len(diagonal)))], [np.zeros((0, len(diagonal)))]
    for k, (rows, _, scale) in roots:
        assert rows is not None
        require(1e-300 < (weight := Fraction(lambdas[k]) * scale) < 1e300)
        mids.append(math.sqrt(weight) * rows.mid.hi)
        radii.append(math.sqrt(weight) * rows.rad)
    image, on = np.vstack(mids), diagonal > 0
    spill = lengths(np.vstack(radii)) + np.where(on, 0.0, lengths(image))
    # Twice that distance allows for six roundings in each entry.
    error = 2 * distance_from_orthonormal(image[:, on] / np.sqrt(diagonal[on]))
    return error + max((root.error for _, root in roots), default=0.0), spill


def enclose(fit: Fit, index: int, rows: Sequence[Seen]) -> Enclosure:
    """One term's enclosure, given what the training rows hold for each of its margins."""
    coordinates = fit.objective.coordinates
    block, diagonal = coordinates.blocks[index], fit.system.penalty[coordinates.columns[index]]
    computed = any(margin.basis.source for margin in block.own.own)
    if math.isfinite(block.error) and not (computed or getattr(block.own.term, "shape", None)):
        # The coordinates are exact ones, rounded, and the set-up has measured the penalty on them.
        return Enclosure(block.error, np.zeros(block.size))
    term, known = _Term(fit, index, rows), dict[object, _Coordinates]()
    copies, measures, measured = [], [], dict[object, tuple[float, Floats]]()
    for level, own in enumerate(block.levels):
        lambdas = [p.lam[level] if isinstance(p.lam, tuple) else p.lam for p in term.penalties]
        alone = block.tied[level] or (block.absorbed and not level)
        key = level if alone else tuple((lam > 0, lam == math.inf) for lam in lambdas)
        if key not in known:
            known[key] = term.coordinates(level, lambdas)
        copies.append(known[key])
        if (same := (key, *lambdas, diagonal[own].tobytes())) not in measured:
            measured[same] = _measure(known[key].roots, lambdas, diagonal[own])
        measures.append(measured[same])
    errors, spills = zip(*measures, strict=True)
    shift = Sparse.block_diagonal([copy.shift for copy in copies])
    return Enclosure(float(np.max(errors)), np.concatenate(spills), shift, [c.free for c in copies])
