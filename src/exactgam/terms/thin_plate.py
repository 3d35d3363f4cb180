"""Thin plate splines in one to three variables, and their low-rank regression form."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from exactgam.errors import InputError
from exactgam.penalties import Order, Penalty
from exactgam.terms.penalised import Penalised
from exactgam.terms.registry import register_basis
from exactgam.values.columns import Column, is_array
from exactgam.values.schema import Count, Number


def _listed(given: Any) -> Any:
    """A single name or number stands for a list of one."""
    given = given.tolist() if hasattr(given, "tolist") else given
    return given if isinstance(given, list | tuple) else [given]


Point = Annotated[tuple[Number, ...], BeforeValidator(_listed)]


@register_basis
class ThinPlate(Penalised):
    """f = Σᵢ δᵢ η(‖x − knotᵢ‖) + a polynomial of degree below m, with Tᵀδ = 0.

    T holds those polynomials at the knots, and E holds η between the knots. The penalty is
    δᵀEδ, which is the integral over all space of the squared derivatives of order m. For d
    variables, η(r) is (−1)^(m+1+d/2) r^(2m−d) log r / (2^(2m−1) π^(d/2) (m−1)! (m−d/2)!) if d is
    even, and Γ(d/2 − m) r^(2m−d) / (2^(2m) π^(d/2) (m−1)!) if d is odd.

    With `k`, δ is confined to the span of the k eigenvectors of E whose eigenvalues have the
    greatest magnitude, which leaves k functions. `knots` defaults to the distinct rows of `x`.

    Eigenvectors have no canonical sign, so no coefficients are declared. Where a penalty needs
    their norm, it is the mean square over the training rows of the radial part, plus that of each
    monomial's part; the monomials are in x less its mean over those rows.
    """

    basis: Literal["thin_plate"] = "thin_plate"
    x: Annotated[tuple[str, ...], Field(min_length=1, max_length=3), BeforeValidator(_listed)]
    m: Order | None = None
    k: Count | None = None
    knots: tuple[Point, ...] | None = None

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return self.x

    @property
    def order(self) -> int:
        """m, which defaults to the least with 2m > d + 1."""
        return (len(self.x) + 3) // 2 if self.m is None else self.m

    @property
    def polynomials(self) -> int:
        """The number of polynomials, which the penalty leaves free."""
        return math.comb(self.order + len(self.x) - 1, len(self.x))

    @property
    def exponents(self) -> tuple[tuple[int, ...], ...]:
        """The monomials' exponents, by degree, and within a degree the first variable first."""
        return monomial_exponents(len(self.x), self.polynomials)

    @property
    def basis_size(self) -> int:
        if self.k is None and self.knots is None:
            raise InputError("default knots depend on the data: use Problem.explicit()")
        return self.k or len(self.knots or ())

    @property
    def holds_constant(self) -> bool:
        return True

    @property
    def roughness(self) -> Penalty | None:
        return Penalty.model_construct(derivative=self.order)

    def nullity(self, form: Penalty) -> int:
        return self.polynomials

    def check_penalty(self, form: Penalty) -> None:
        if form.kind not in ("trend", "null_space") and form.derivative != self.order:
            raise InputError(f"the roughness of this spline is {{derivative = {self.order}}}")

    def explicit(self, data: Mapping[str, Column]) -> Self:
        if self.knots is not None:
            return self
        columns = (data[name] for name in self.x)
        rows = set(zip(*(c.tolist() if is_array(c) else c for c in columns), strict=True))
        knots = tuple(tuple(map(Fraction, row)) for row in sorted(rows))
        self._check_count(len(knots), "distinct rows")
        return self.model_copy(update={"knots": knots})

    def _check_count(self, count: int, what: str) -> None:
        if count < (least := self.k or self.polynomials + 1):
            raise InputError(f"{self.label} needs at least {least} {what}, and has {count}")

    @model_validator(mode="after")
    def _valid(self) -> Self:
        variables = len(self.x)
        if len(set(self.x)) < variables:
            raise InputError("each variable needs a column of its own")
        if 2 * self.order <= variables:
            raise InputError(f"m must be more than half the number of variables, {variables}")
        if self.k is not None and self.k <= self.polynomials:
            raise InputError(f"k must be more than the {self.polynomials} unpenalised polynomials")
        if self.knots is not None:
            if any(len(knot) != variables for knot in self.knots):
                raise InputError(f"each knot needs {variables} coordinates")
            if len(set(self.knots)) < len(self.knots):
                raise InputError("knots must be distinct")
            self._check_count(len(self.knots), "knots")
        self.check_penalties()
        return self


def monomial_exponents(variables: int, count: int) -> tuple[tuple[int, ...], ...]:
    """The exponents of the first `count` monomials.

    >>> monomial_exponents(2, 5)
    ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1))
    """
    found: list[tuple[int, ...]] = []
    degree = 0
    while len(found) < count:
        every = product(range(degree, -1, -1), repeat=variables)
        found += [powers for powers in every if sum(powers) == degree]
        degree += 1
    return tuple(found[:count])
