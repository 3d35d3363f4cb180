"""A penalty as it is declared: a quadratic form, and the λ that weights it."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Self

from flint import fmpq_mat
from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from exactgam.errors import InputError
from exactgam.limits import MAX_DEGREE
from exactgam.rounded_penalties import apparent_digits, relative_change, restored, seems_rounded
from exactgam.values.definite import is_semidefinite
from exactgam.values.numbers import exact, to_fmpq, to_fraction
from exactgam.values.schema import Count, Name, Number, Record, at_most, unchanged

Order = Annotated[Count, at_most(MAX_DEGREE)]
Entries = tuple[tuple[Number, ...], ...]

Lambda = Fraction | float
"""A smoothing parameter: a rational, or `math.inf` for the limit."""


def read_lambda(value: Any) -> Lambda:
    """One λ: a number that is not negative, or "inf"."""
    spelt = isinstance(value, str | Decimal) and str(value) in ("inf", "Infinity", "∞")
    if spelt or (isinstance(value, float) and value == math.inf):
        return math.inf
    if (lam := exact(value)).numerator < 0:
        raise InputError("λ must not be negative")
    return lam


def read_lambdas(value: Any) -> Lambda | tuple[Lambda, ...]:
    """One λ, or a list with one for each level of a factor `by`."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(read_lambda, value)) if isinstance(value, list | tuple) else read_lambda(value)


Lambdas = Annotated[
    Lambda | tuple[Lambda, ...],
    PlainValidator(read_lambdas),
    PlainSerializer(unchanged),
    WithJsonSchema({"type": ["number", "string", "array"]}),
]

_KINDS = ("derivative", "difference", "matrix", "root", "trend", "null_space")


class Penalty(Record):
    """θᵀΩθ, given by exactly one of these keys.

    - `derivative` m: ∫(f⁽ᵐ⁾)² over the domain; for a thin plate spline, its energy of order m.
    - `difference` m: the sum of squared m-th differences of the coefficients. They wrap around in
      a periodic basis. Order 0 is a ridge.
    - `matrix`: Ω itself. `root`: E, with Ω = EᵀE.
    - `trend` j: the mean square, over the training rows, of f's least-squares projection on the
      j-th orthogonal polynomial of its inputs (0 is the constant, 1 the centred first input).
    - `null_space`: the squared norm of θ's orthogonal projection on the directions that meet the
      term's constraint and that its other penalties leave free. This is mgcv's `select=TRUE`.

    `shrink` ε adds ε times the orthogonal projector on ker Ω, under the same λ: `cs` and `ts`.

    A `matrix` or `root` that was rounded is restored to its `rank`, or else to its evident one.
    `rounded` says whether it was; by default the entries' digits decide.
    """

    derivative: Order | None = None
    difference: Order | None = None
    matrix: Entries | None = None
    root: Entries | None = None
    trend: Order | None = None
    null_space: bool | None = None
    shrink: Annotated[Number, Field(gt=0)] | None = None
    rank: Count | None = None
    rounded: bool | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1 or self.null_space is False:
            raise InputError(f"give exactly one of {', '.join(_KINDS[:-1])} and {_KINDS[-1]}")
        if self.kind not in ("matrix", "root") and (self.rank, self.rounded) != (None, None):
            raise InputError("`rank` and `rounded` describe a `matrix` or a `root`")
        if self.shrink and self.kind in ("trend", "null_space"):
            raise InputError(f"a `{self.kind}` penalty takes no `shrink`")
        return self

    def __hash__(self) -> int:
        """Of a matrix, only the first row: hashing rationals is slow."""
        rows = self.matrix or self.root
        return hash((self.derivative, self.difference, self.trend, rows and rows[0]))

    @property
    def kind(self) -> str:
        """The name of the key that gives the form."""
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @property
    def _given(self) -> fmpq_mat:
        return fmpq_mat([list(map(to_fmpq, row)) for row in self.matrix or self.root or ()])

    def _restored(self) -> fmpq_mat:
        given, is_root = self._given, self.root is not None
        sound = is_root or (given == given.transpose() and is_semidefinite(given))
        if self.rounded is False:
            if not sound:
                fault = "positive semi-definite" if given == given.transpose() else "symmetric"
                raise InputError(f"the penalty matrix is not {fault}")
            if self.rank not in (None, rank := given.rank()):
                raise InputError(f"the penalty's rank is {rank}, not {self.rank}")
            return given
        rounded = self.rounded or self.rank is not None or not sound
        if rounded or seems_rounded(
            given, is_root, apparent_digits(self.matrix or self.root or ())
        ):
            return restored(given, is_root, self.rank)
        return given

    @cached_property
    def _exact(self) -> "Penalty | None":
        if (form := self._restored()) == self._given:
            return None
        rows = tuple(tuple(map(to_fraction, row)) for row in form.tolist())
        keys: dict[str, Any] = {self.kind: rows, "shrink": self.shrink, "rounded": False}
        return Penalty.model_construct(**keys)

    @property
    def change(self) -> float:
        """How far `exact` moves an entry at most, as a share of the greatest entry."""
        return 0.0 if self.exact is self else relative_change(self._given, self.exact._given)

    @property
    def exact(self) -> "Penalty":
        """The form that the solvers use: see `rounded_penalties`.

        >>> Penalty(matrix=[[1, -1], [-1, 1 - 2e-16]]).exact.matrix == ((1, -1), (-1, 1))
        True
        """
        as_given = self.root and self.rounded is False and self.rank is None
        return (self._exact if (self.matrix or self.root) and not as_given else None) or self

    def exact_matrix(self) -> fmpq_mat:
        """Ω of a `matrix` or `root` penalty, `shrink` aside."""
        given = self.exact._given
        return given if self.matrix else given.transpose() * given

    def check_fits(self, size: int) -> None:
        """Refuse a penalty that is not a positive semi-definite form on `size` coefficients."""
        if self.difference is not None and self.difference >= size:
            raise InputError(f"{size} coefficients have no differences of order {self.difference}")
        if self.root is not None and (not self.root or any(len(r) != size for r in self.root)):
            raise InputError(f"the penalty's root needs rows of {size} entries")
        if self.matrix is not None and [len(row) for row in self.matrix] != [size] * size:
            raise InputError(f"the penalty matrix must be {size} × {size}")
        _ = self.exact


class WeightedPenalty(Penalty):
    """An entry of a term's `penalties`: a form with its λ. Equal `id`s name one λ."""

    lam: Lambdas = Field(alias="lambda")
    id: Name | None = None

    @property
    def form(self) -> Penalty:
        """The form without its λ."""
        return self._form

    @cached_property
    def _form(self) -> Penalty:
        return Penalty.model_construct(**{key: getattr(self, key) for key in Penalty.model_fields})


CURVATURE = Penalty(derivative=2)
RIDGE = Penalty(difference=0)
NULL_SPACE = Penalty(null_space=True)
