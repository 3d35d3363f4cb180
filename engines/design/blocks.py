"""One term's working coordinates: its constraint holds, and each of its penalties is diagonal.

The products of the margins' eigenvectors already make a tensor's penalties diagonal. A constraint
then costs one unpenalised product, a multiple of which is taken from every other: that leaves the
penalties as they are, so a huge λ has nothing to leak into. Only where no such product exists, or
where a margin has several penalties, is a further eigenproblem solved.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.linalg import block_diag

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Flags, Floats, Numbers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    kron,
    rounded,
    to_double,
    to_double_double,
)
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.design import eigenbasis, spectra
from exactgam.engines.design.bases import Basis, check_range
from exactgam.engines.design.eigenbasis import Form, identity
from exactgam.engines.design.layout import TermBasis, is_on
from exactgam.engines.design.roughness import shape_rows
from exactgam.engines.design.spectra import Spectrum
from exactgam.terms import Lambda


def kronecker(arrays: Sequence[Floats]) -> Floats:
    """The Kronecker product of vectors, or of matrices."""
    return reduce(lambda a, b: np.asarray(np.kron(a, b), dtype=np.float64), arrays)


@lru_cache(maxsize=64)
def _products(margins: tuple[Spectrum, ...], kept: bytes) -> Sparse:
    """Some of the products of the margins' eigenvectors, over the raw coefficients."""
    whole = reduce(Sparse.kron, [own.to_raw for own in margins])
    return whole.with_columns(np.frombuffer(kept, dtype=bool))


class _Copy(NamedTuple):
    """The coordinates of one level of a factor `by`, or of the whole term.

    They are the `kept` columns of `change`, which combines the products of the margins'
    eigenvectors and is None for the identity. `values` has the diagonal of each penalty.
    """

    change: DoubleDouble | None
    values: Floats
    kept: Flags
    tied: tuple[int, ...] = ()


_Part = TypeVar("_Part")

_KEPT: dict[Hashable, dict[str, object]] = {}
"""The attributes of recent blocks, by all that they depend on."""


class Block:
    """`to_raw` maps the term's working coordinates to its raw coefficients.

    `levels` holds the coordinates of each copy of the basis, and `diagonals` the rows of that
    copy's penalties. The true penalties are within a factor 1 ± `error` of those diagonals; it is
    infinite where a certificate must measure that. If a constraint cost the product `pivot`,
    its mean is given.
    """

    def __init__(self, own: TermBasis) -> None:
        self.own, self.centred, self.absorbed = own, own.recentred, own.absorbed
        self.pivot: tuple[int, float] | None = None
        self.spectra, self._forms = _spectra_and_forms(own)
        self._size = math.prod(spectrum.size for spectrum in self.spectra)
        total = sum(spectrum.error for spectrum in self.spectra)
        self.error = math.expm1(2 * total) if total < 1 else math.inf
        self._copies: list[_Copy] = []
        known: dict[tuple[Lambda, ...], _Copy] = {}
        for level in range(own.term.copies):
            lambdas = tuple(
                p.lam[level] if isinstance(p.lam, tuple) else p.lam for p in own.penalties
            )
            if lambdas not in known:
                copy = (
                    self._copies[0] if level and not self._copies[0].tied else self._copy(lambdas)
                )
                known[lambdas] = copy._replace(kept=_allowed(copy.values, lambdas))
            self._copies.append(known[lambdas])
            if self.absorbed and not level:
                self._drop_constant(known.pop(lambdas), lambdas)
        self.diagonals = self._for_copies(lambda copy: copy.values[:, copy.kept])
        self.tied = [copy.tied for copy in self._copies]
        ends = list(accumulate((rows.shape[1] for rows in self.diagonals), initial=0))
        self.levels, self.size = [slice(a, b) for a, b in pairwise(ends)], ends[-1]
        self.to_raw = Sparse.block_diagonal(self._for_copies(self._raw))

    def _for_copies(self, function: Callable[[_Copy], _Part]) -> list[_Part]:
        """A function of each copy. Levels with the same λ share one result."""
        found = {key: function(c) for key, c in {id(c): c for c in self._copies}.items()}
        return [found[id(copy)] for copy in self._copies]

    @classmethod
    def of(cls, own: TermBasis) -> "Block":
        """A term's block. That of a small curve is kept, since it is much of a small fit's time."""
        margin, penalties = own.own[0], own.penalties
        simple = len(own.margins) == 1 and not (own.is_product or own.constrained)
        if not simple or margin.raw_size > 128 or margin.basis.polynomial_part is not None:
            return cls(own)
        if not all(p.margin == 0 and spectra.is_plain(p.form) for p in penalties):
            return cls(own)
        forms = tuple((p.form, p.lam, p.form.derivative and margin.length) for p in penalties)
        key = (margin.basis, forms, own.recentred, own.absorbed)
        if (known := _KEPT.get(key)) is None:
            if len(_KEPT) >= 64:
                _KEPT.clear()
            known = _KEPT[key] = vars(cls(own)) | {"own": None}
        block = cls.__new__(cls)
        vars(block).update(known, own=own)
        return block

    def _selected(self, kept: Flags | None = None) -> Sparse:
        kept = np.ones(self._size, dtype=bool) if kept is None else kept
        return _products(tuple(self.spectra), kept.tobytes())

    def _raw(self, copy: _Copy) -> Sparse:
        if copy.change is None:
            return self._selected(copy.kept)
        return Sparse.of(self._selected() @ copy.change[:, copy.kept])

    def copy_maps(self, level: int) -> tuple[DoubleDouble, DoubleDouble]:
        """One copy's coordinates over its free coefficients, and its part of `to_raw`."""
        copy, free = self._copies[level], self._mapped([None] * len(self.spectra))
        free = free[:, copy.kept] if copy.change is None else free @ copy.change[:, copy.kept]
        return free, self._raw(copy).dense()

    def _copy(self, lambdas: Sequence[Lambda]) -> _Copy:
        own, forms = self.own, self._forms
        values = np.zeros((len(lambdas), self._size))
        for k, form in forms.items():
            values[k] = 0.0 if isinstance(form, Form) else form
        free: Flags = values.sum(axis=0) == 0
        change, tied = None, list[int]()
        general, space = any(isinstance(form, Form) for form in forms.values()), None
        if own.constrained:
            means = self._selected().T @ own.stored["means"]
            sizes, pivot = abs(means.hi), int(np.argmax(abs(means.hi) * free))
            if not general and free[pivot] and sizes[pivot] > 1e-6 * sizes.max():
                others = np.arange(self._size) != pivot
                change = identity(self._size)[:, others]
                change[pivot] = -means[others] / means[pivot, None]
                values, free, self.pivot = values[:, others], free[others], (pivot, sizes[pivot])
            else:
                general, space = True, eigenbasis.solutions(identity(self._size), means[None])
        if general:
            change, diagonals, nullity, entangled = eigenbasis.diagonalise(
                identity(self._size) if space is None else space,
                [f if isinstance(f, Form) else Form.diagonal(f) for f in forms.values()],
                [float(lambdas[k]) for k in forms],
            )
            values = np.zeros((len(lambdas), change.shape[1]))
            values[list(forms)], free = diagonals, np.arange(change.shape[1]) < nullity
            tied, self.error = [list(forms)[k] for k in entangled], math.inf
        shrinking = [k for k, p in enumerate(own.penalties) if p.margin is None and is_on(p)]
        if shrinking and free.any():
            change, self.error = self._orthogonal_to(free, change), math.inf
            values[shrinking] = free
        return _Copy(change, values, np.ones(values.shape[1], dtype=bool), tuple(tied))

    def _orthogonal_to(self, free: Flags, change: DoubleDouble | None) -> DoubleDouble:
        """Make the `free` coordinates orthonormal, and the others orthogonal to them.

        A penalty on the null space is then diagonal. The other penalties do not see the change.
        """
        change, own, norm = identity(self._size) if change is None else change, self.own, None
        if not own.is_product:  # A tensor's products are orthonormal already.
            norm = spectra.declared_norm(own.own[0], own.stored_by_margin[0])
            norm = None if norm is None else norm @ self.spectra[0].dense
        null = eigenbasis.orthonormal(change[:, free], norm)
        shares = null.T @ change if norm is None else (norm @ null).T @ (norm @ change)
        change = change - null @ shares
        change[:, free] = null
        return change

    def _drop_constant(self, copy: _Copy, lambdas: Sequence[Lambda]) -> None:
        """Leave out an unpenalised coordinate that the constant has a large share of."""
        constant = kronecker([spectrum.constant for spectrum in self.spectra])
        if copy.change is not None:
            constant = to_double(np.linalg.lstsq(copy.change.hi, constant, rcond=None)[0])
        free = ~copy.values[[bool(lam) for lam in lambdas]].any(axis=0)
        copy.kept[np.argmax(abs(constant) * free)] = False

    @cached_property
    def raw_constant(self) -> Floats:
        """The raw coefficients of 1, each 0 or 1, if the intercept stands for it. Else zeros."""
        if not self.absorbed:
            return np.zeros(self.to_raw.shape[0])
        return kronecker([spectra.raw_constant(margin.basis) for margin in self.own.margins])

    def _by_copy(self, products: DoubleDouble) -> list[DoubleDouble]:
        """A map from the products of eigenvectors, as a map from each copy's coordinates."""
        return self._for_copies(
            lambda c: products[:, c.kept] if c.change is None else products @ c.change[:, c.kept]
        )

    def _each_copy(self, products: DoubleDouble) -> DoubleDouble:
        """Those maps along the diagonal of one matrix."""
        memory.require_dense(self.size, "this result")
        parts = self._by_copy(products)
        return DoubleDouble(
            *(block_diag(*half) for half in zip(*((p.hi, p.lo) for p in parts), strict=True))
        )

    def _level_by_level(self, products: DoubleDouble) -> Sparse:
        """`_each_copy` without its zeros."""
        parts = self._by_copy(products)
        sparse = {key: Sparse.of(part) for key, part in {id(p): p for p in parts}.items()}
        return Sparse.block_diagonal([sparse[id(part)] for part in parts])

    def _mapped(self, maps: Sequence[DoubleDouble | None]) -> DoubleDouble:
        """A Kronecker product of maps of free coefficients, on the products of eigenvectors."""
        pairs = zip(maps, self.spectra, strict=True)
        return reduce(kron, [s.dense if m is None else m @ s.dense for m, s in pairs])

    def _measured(self, maps: Sequence[DoubleDouble | None], means: Floats) -> Floats:
        """That product on the centred working columns."""
        pairs, products = list(zip(maps, self.spectra, strict=True)), self._mapped(maps)
        if not self.absorbed:
            return self._each_copy(products).hi
        ones = [(m, spectra.constant_of(s.basis)) for m, s in pairs]
        constant = kronecker([(one if m is None else m @ one).hi for m, one in ones])
        return self._each_copy(products).hi - np.outer(np.tile(constant, len(self._copies)), means)

    def declared(self, means: Floats) -> Floats:
        """The declared coefficients of each working column, once it is centred as results are.

        `means` are those of the working columns. Unlike `to_declared`, these coefficients give the
        term's own values when they multiply its declared basis.
        """
        return self._measured([_to_declared(s.basis) for s in self.spectra], means)

    def coefficients(self, theta: Numbers, means: Floats | None = None) -> Floats:
        """`to_declared`·θ or, given the `means`, `declared`·θ. A large factor needs no matrix."""
        if self.own.term.copies > 1 and not (self.absorbed or self.own.is_diagonal):
            maps = [_to_declared(s.basis) for s in self.spectra]
            products = self._least_norm if means is None else self._mapped(maps)
            return (self._level_by_level(products) @ to_double_double(theta)).hi
        if not self.own.is_diagonal:
            matrix = self.to_declared if means is None else self.declared(means)
            return to_double(matrix @ theta)
        raw = self.to_raw @ to_double(theta)
        level = raw.mean() if means is None else means @ to_double(theta)
        return raw - float(level) * self.absorbed

    def norm(self, means: Floats) -> Floats:
        """M, such that ‖Mθ‖ is the length of the `declared` coefficients for REML and ML."""
        return self._measured(self._norms(), means)

    def _norms(self) -> list[DoubleDouble | None]:
        placed = zip(self.own.own, self.own.stored_by_margin, strict=True)
        return [spectra.product_norm(*pair) for pair in placed]

    def level_norms(self) -> list[Floats]:
        """The blocks of `norm`, for a term that is not centred."""
        return [part.hi for part in self._by_copy(self._mapped(self._norms()))]

    def moved(self, step: DoubleDouble) -> Flags:
        """Whether a step changes each of the `coefficients` by more than rounding."""
        if self.own.is_diagonal:
            sizes = abs(self.to_raw @ step.hi)
            least = 1e-15 * (sizes + sizes.mean() * self.absorbed)
            return np.asarray(abs(self.coefficients(step)) > least)
        own = (
            Sparse.of(self.to_declared) if self.absorbed else self._level_by_level(self._least_norm)
        )
        return abs((own @ step).hi) > 1e-15 * (own.with_values(abs(own.values.hi)) @ abs(step.hi))

    @cached_property
    def to_declared(self) -> DoubleDouble:
        """The coefficients on the centred declared basis, of least norm, of each coordinate."""
        products, one = self._declared_products()
        if one is None or not self.absorbed:
            return self._each_copy(self._least_norm)
        return _without(self._each_copy(products), concatenate([one] * self.own.term.copies))

    @cached_property
    def _least_norm(self) -> DoubleDouble:
        """`to_declared` for one copy's products of eigenvectors, unless the term is `absorbed`."""
        products, one = self._declared_products()
        return _without(products, one) if one is not None and self.own.constrained else products

    def _declared_products(self) -> tuple[DoubleDouble, DoubleDouble | None]:
        """The declared coefficients of the products, and those of 1 if the basis holds it."""
        own, maps, ones = self.own, [], []
        for marginal, spectrum in zip(own.term.marginals, self.spectra, strict=True):
            basis, declared = spectrum.basis, _to_declared(spectrum.basis)
            maps.append(spectrum.dense if declared is None else declared @ spectrum.dense)
            if basis.constant is not None:
                one = spectra.constant_of(basis)[:, None]
                ones.append(one if declared is None else declared @ one)
                if own.is_product and marginal.sums_to_zero:
                    maps[-1] = _without(maps[-1], ones.pop())
        return reduce(kron, maps), None if len(ones) < len(maps) else reduce(kron, ones)

    @cached_property
    def from_declared(self) -> Floats:
        """The working coordinates of each declared coefficient's function, up to a constant."""
        (spectrum, *_), copies = self.spectra, len(self._copies)
        if spectrum.basis.from_declared is None:
            return to_double(np.linalg.pinv(self.to_declared.hi, rcond=0.0))
        columns = self._each_copy(spectrum.dense).hi
        if spectrum.basis.constant is not None and (self.absorbed or self.own.constrained):
            levels = np.ones((copies, 1)) if self.absorbed else np.eye(copies)
            ones = spectra.constant_of(spectrum.basis).hi[:, None]
            columns = np.hstack([columns, np.kron(levels, ones)])
        free = np.kron(np.eye(copies), rounded(spectrum.basis.from_declared).hi)
        return np.asarray(np.linalg.pinv(columns, rcond=0.0)[: self.size] @ free)

    @cached_property
    def product_reach(self) -> Sparse:
        """`Spectrum.reach` for the products of the eigenvectors."""
        return reduce(Sparse.kron, [spectrum.reach for spectrum in self.spectra])

    @cached_property
    def reach(self) -> Sparse:
        """Bounds on the sums of the sizes of the terms that made `to_raw`."""
        whole = self.product_reach
        return Sparse.block_diagonal([
            whole.with_columns(c.kept) if c.change is None
            else Sparse.of(whole @ abs(c.change.hi[:, c.kept]))
            for c in self._copies
        ])  # fmt: skip

    @cached_property
    def inequalities(self) -> DoubleDouble:
        """A, such that the term has its `shape` where Aθ ≥ 0. No row is zero."""
        if not (shapes := getattr(self.own.term, "shape", None)):
            return to_double_double(np.zeros((0, self.size)))
        (spectrum,) = self.spectra
        rows = rounded(shape_rows(spectrum.basis, shapes))
        matrix = self._each_copy(rows @ spectrum.dense)
        # A straight line meets convexity with equality, and must do so here as well.
        sizes = np.tile(abs(rows.hi).sum(axis=1), len(self._copies))[:, None]
        matrix = matrix * (1.0 * (abs(matrix.hi) > 1e-26 * sizes))
        return to_double_double(matrix[matrix.hi.any(axis=1)])


def _to_declared(basis: Basis) -> DoubleDouble | None:
    return None if basis.to_declared is None else rounded(basis.to_declared)


def _without(columns: DoubleDouble, direction: DoubleDouble) -> DoubleDouble:
    """The columns less their projections on one more."""
    return columns - direction * ((direction.T @ columns) / (direction.T @ direction))


def _allowed(values: Floats, lambdas: Sequence[Lambda]) -> Flags:
    """The coordinates that no infinite λ weights. A finite one must stay within range."""
    kept = np.ones(values.shape[1], dtype=bool)
    for row, lam in zip(values, lambdas, strict=True):
        if not isinstance(lam, Fraction) and lam == math.inf:
            kept &= row == 0
        elif lam:
            spectra.check_ratio(Fraction(lam), 10**300)
            check_range(row[row > 0] * float(lam))
    return kept


def _spectra_and_forms(own: TermBasis) -> tuple[list[Spectrum], dict[int, Floats | Form]]:
    """Each margin's eigenvectors, and the penalties on their products, diagonal where they are."""
    placed = [(k, p.margin, p.form) for k, p in enumerate(own.penalties) if p.margin is not None]
    found, diagonal = [], {}
    for m, (margin, marginal) in enumerate(zip(own.own, own.term.marginals, strict=True)):
        choices = [(k, form) for k, place, form in placed if place == m]
        choices = [pair for pair in choices if own.is_product or spectra.is_plain(pair[1])]
        k, form = choices[0] if choices else (-1, None)
        if own.is_product:
            moments = own.stored_by_margin[m]
            spectrum, factor = spectra.margin_spectrum(margin, form, marginal.sums_to_zero, moments)
        else:
            spectrum = spectra.spectrum(margin.basis, form)
            factor = spectra.stretch(margin, form) if form else Fraction(1)
        found.append(spectrum)
        if form:
            diagonal[k] = spectrum.values * float(factor)
            check_range(diagonal[k][spectrum.values > 0])
            given = own.penalties[k].lam
            for lam in given if isinstance(given, tuple) else [given]:
                if isinstance(lam, Fraction) and lam:
                    spectra.check_ratio(factor * lam)
    forms: dict[int, Floats | Form] = {}
    for k, m, form in placed:
        before, after = (math.prod(s.size for s in side) for side in (found[:m], found[m + 1 :]))
        if k in diagonal:
            forms[k] = np.tile(diagonal[k].repeat(after), before)
        else:
            rows = spectra.form_of(own.own[m], form, own.stored_by_margin[m]).on(found[m].dense)
            forms[k] = Form(*(kron(kron(identity(before), r), identity(after)) for r in rows))
    return found, forms
