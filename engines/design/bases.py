"""A basis as the engines hold it, and the registration through which a term finds its own.

Three sets of coefficients appear. *Raw* ones multiply the functions that a pass over the rows
evaluates. *Free* ones span the term's space with no redundancy. *Declared* ones are the problem's.
"""

from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, singledispatch

import numpy as np
from numpy.typing import ArrayLike

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded, to_double_double
from exactgam.engines.arithmetic.rational import Exact
from exactgam.engines.design.pieces import Roundings, Table
from exactgam.errors import InputError, LimitError
from exactgam.penalties import Penalty
from exactgam.terms import BaseTerm
from exactgam.values.levels import Level


class RowMap:
    """Raw functions that are no piecewise polynomials of one column. The host evaluates them."""

    size: int
    cost = 1
    """The number of elementary functions that one row takes."""
    quick = False
    """Whether evaluating the rows once more costs about as much as storing them."""
    roundings = Roundings(4.0, of_each_value=True)
    """How far the values err in doubles."""

    def evaluate(self, x: DoubleDouble, precise: bool) -> Numbers:
        """One row for each function, given one for each input. Doubles suffice unless `precise`."""
        raise NotImplementedError

    def derivative(self, axis: int, order: int) -> "RowMap":
        """The functions' derivatives in one of the inputs."""
        raise InputError("this basis does not define its derivatives")


@dataclass(frozen=True, eq=False)
class Roughness:
    """The penalty ‖root·θ‖² on free coefficients θ.

    The orthonormal columns of `null` span its null space. They are exact null vectors, rounded
    once, and the first is the constant if the penalty `spares_constant`.
    """

    root: DoubleDouble
    null: DoubleDouble
    spares_constant: bool
    errors: Floats | None = None
    """Bounds on those of `root`, in double-double roundings of 1. None if it is rounded once."""


@dataclass(frozen=True, eq=False)
class Basis:
    """`size` free coefficients. A map between two sets of coefficients is None for the identity."""

    size: int
    functions: Table | RowMap | None = None
    """The raw functions; None if they are the data columns themselves."""
    constant: Exact | None = None
    """The free coefficients of the function 1, if the space holds it."""
    integral: Callable[[int], Roughness] | None = None
    """The penalty on the derivative of a given order, with x in units of `Margin.length`."""
    to_raw: Exact | None = None
    declared: Callable[[], Exact] | None = None
    """Makes `to_declared`, which few fits need."""
    from_declared: Exact | None = None
    """Given only if `to_declared` is not square or is badly conditioned."""
    periodic: bool = False
    abscissae: Exact | None = None
    """Where the raw coefficients stand in a spline's control polygon."""
    polynomial_part: DoubleDouble | None = None
    """For a thin plate spline, the map to the coefficients of its `Monomials`. Such a basis has no
    declared coefficients, and takes their norm from the training rows."""
    source: object = None
    """What the functions were computed from, unless they and the penalty are exact ones, rounded
    once. A certificate must then bound their distance from the exact ones."""

    @cached_property
    def to_declared(self) -> Exact | None:
        return self.declared() if self.declared else None


class EvenKnots(tuple[Fraction, ...]):
    """Knots known to be doubles with exactly equal gaps, so that the first two give them all."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Margin:
    """A basis placed on its columns. A term is the tensor product of its margins.

    The basis sees (x − `origin`)/`length`, and the spans of a `Table` start at `breaks`, in the
    units of x. With `levels`, the column is read as a level's position, or −1 for any other level.
    """

    basis: Basis
    columns: tuple[str, ...]
    breaks: Sequence[Fraction | int] = ()
    origin: tuple[Fraction, ...] = ()
    length: Fraction = Fraction(1)
    levels: tuple[Level, ...] | None = None

    @property
    def raw_size(self) -> int:
        return self.basis.functions.size if self.basis.functions else len(self.columns)


@dataclass(frozen=True)
class Setting:
    """What a margin may depend on besides its declaration."""

    forms: tuple[Penalty, ...] = ()
    """The penalties that will be put on it: none if every λ of the term is 0."""
    modulo_constants: bool = False
    """Whether the intercept absorbs any constant that is added to a function."""
    stored: MutableMapping[str, DoubleDouble] = field(default_factory=dict)
    """Arrays that are costly to compute, or not reproducible. A saved model keeps them."""


@singledispatch
def margin_of(term: BaseTerm, setting: Setting) -> Margin:
    """The functions of a term, or of one margin of a tensor, `by` aside.

    A new basis registers a function for its record with `@margin_of.register`. See `mapped`.
    """
    raise InputError(f"{term.label}: no function is registered for this basis in the engines")


@dataclass(frozen=True, eq=False)
class _Mapped(RowMap):
    function: Callable[..., ArrayLike]
    size: int

    def evaluate(self, x: DoubleDouble, precise: bool) -> Numbers:
        values = np.asarray(self.function(*x.hi), dtype=np.float64)
        if values.shape != (wanted := (x.shape[1], self.size)):
            raise InputError(f"a basis returned the shape {values.shape} in place of {wanted}")
        return values.T


def mapped(
    term: BaseTerm,
    function: Callable[..., ArrayLike],
    constant: Sequence[int | Fraction] | None = None,
    root: ArrayLike | None = None,
) -> Margin:
    """The margin whose design matrix is `function` of the term's numeric columns, in doubles.

    `constant` holds the coefficients of the function 1, if the basis spans it. If the term has a
    `derivative` penalty, that is ‖`root`·θ‖². Penalties on the coefficients need nothing more.

    >>> from exactgam.terms import Linear
    >>> mapped(Linear(x="x"), lambda x: np.sin(x)[:, None]).raw_size
    1
    """
    ones = None if constant is None else rational.from_fractions([map(Fraction, constant)])[0]

    def integral(_: int) -> Roughness:
        rows = rational.from_fractions(map(Fraction, row) for row in np.asarray(root, float))
        return sum_of_squares(rows, rational.zeros(len(rows)) + 1, rational.null_space(rows), ones)

    size = term.basis_size
    basis = Basis(
        size, _Mapped(function, size), ones, None if root is None else integral, source=function
    )
    return Margin(basis, term.numeric_inputs)


def sum_of_squares(root: Exact, weights: Exact, null: Exact, constant: Exact | None) -> Roughness:
    """The penalty Σ weights·(root·θ)², whose null space the rows of `null` span, rounded."""
    spared = (
        constant is not None and not rational.product(root, constant[:, None]).astype(bool).any()
    )
    rows = np.vstack([constant, null]) if spared and constant is not None else null
    if (spanning := null_columns(rows)).shape[1] == root.shape[1]:
        return Roughness(to_double_double(np.zeros((0, root.shape[1]))), spanning, spared)
    scales = rounded(weights).hi
    scaled = rounded(root) * np.sqrt(scales)[:, None]
    check_range(np.append(scales, (scaled.hi**2).sum()))
    return Roughness(scaled, spanning, spared)


def null_columns(rows: Exact) -> DoubleDouble:
    """`Roughness.null`, given rows that span the null space."""
    spanning = rounded(rational.orthogonal(rows).T)
    lengths: Floats = np.sqrt((spanning.hi**2).sum(axis=0))
    return spanning * (1 / lengths)


def check_range(sizes: Floats) -> None:
    """Refuse a penalty's positive sizes if doubles would turn one into zero or infinity."""
    if not ((sizes > 1e-290) & (sizes < 1e290)).all():
        raise LimitError("a penalty, in the units of its term, is beyond double precision")
