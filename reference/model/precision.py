"""Values that are balls when a basis is irrational, and are worked out again at more bits.

Such a basis is handled twice. Its balls give every value of a fit. Its *rounded* twin, which has
the balls' midpoints as rationals, proposes ranks and subspaces; one is accepted only where it does
not depend on the rounded entries, or where balls confirm it.
"""

import math
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from flint import arb, ctx, fmpq, fmpq_mat

from exactgam.reference.arithmetic.linalg import Matrix, Scalar

LEAST_BITS = 384
"""The least precision at which an irrational basis is evaluated, and so that of its twin."""


class _MaybeExact(Protocol):
    @property
    def exact(self) -> bool: ...


_Owner = TypeVar("_Owner", bound=_MaybeExact)
_Value = TypeVar("_Value")


class refined(Generic[_Owner, _Value]):
    """A cached property. Unless its owner is `exact`, it is recomputed when the precision rises."""

    def __init__(self, compute: Callable[[_Owner], _Value]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, owner: _Owner, _: object = None) -> _Value:
        if owner is None:
            return self
        kept: tuple[float, _Value] | None = vars(owner).get(self.name)
        if kept is None or kept[0] < ctx.prec:
            if owner.exact:
                kept = (math.inf, self.compute(owner))
            else:
                with ctx.workprec(bits := max(ctx.prec, LEAST_BITS)):
                    kept = (bits, self.compute(owner))
            vars(owner)[self.name] = kept
        return kept[1]

    def __set__(self, owner: _Owner, value: _Value) -> None:
        # Defining this makes Python call `__get__` even though the owner's dictionary has the name.
        raise AttributeError(f"{self.name} is derived: use a constructor for another problem")


def midpoint(value: Scalar) -> fmpq:
    """A rational as it is, or the midpoint of a ball."""
    return value.mid().fmpq() if isinstance(value, arb) else value


def midpoints(matrix: Matrix) -> fmpq_mat:
    """The matrix of the entries' midpoints."""
    return fmpq_mat(matrix.nrows(), matrix.ncols(), list(map(midpoint, matrix.entries())))
