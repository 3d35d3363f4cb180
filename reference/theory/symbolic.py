"""λ as a symbol: the Gaussian fit as rational functions, valid for every λ > 0."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_SYMBOLIC_WORK
from exactgam.problem import Problem
from exactgam.reference.api import gaussian_system
from exactgam.reference.arithmetic.linalg import Scalar, column, determinant_bits
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.model.normal_equations import System
from exactgam.result import BasicValues


class Ratio:
    """A quotient of polynomials in lowest terms, whose variables are the symbols `names`."""

    def __init__(self, names: tuple[str, ...], top: fmpq_mpoly, bottom: Any = 1) -> None:
        bottom = top.context().constant(0) + bottom
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.names, self.top, self.bottom = names, top / common, bottom / common

    @classmethod
    def symbols(cls, names: tuple[str, ...]) -> list["Ratio"]:
        """Each variable as a ratio."""
        return [cls(names, x) for x in fmpq_mpoly_ctx.get(("x", len(names)), "lex").gens()]

    def __add__(self, other: Any) -> "Ratio":
        top, bottom = _parts(other)
        return Ratio(self.names, self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Any) -> "Ratio":
        top, bottom = _parts(other)
        return Ratio(self.names, self.top * top, self.bottom * bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Any) -> "Ratio":
        return Ratio(self.names, self.bottom * other, self.top)

    def __eq__(self, other: object) -> bool:
        top, bottom = _parts(other)
        return bool(self.top * bottom == top * self.bottom)

    def __hash__(self) -> int:
        return hash(str(self.top))

    def expression(self) -> Any:
        """The same function in SymPy, with whole coefficients and plain symbols."""
        import sympy

        symbols = [sympy.Symbol(name) for name in self.names]
        scale = math.lcm(*(int(c.q) for c in self.top.coeffs() + self.bottom.coeffs()))
        top, bottom = (
            {tuple(map(int, k)): int(c * scale) for k, c in part.to_dict().items()}
            for part in (self.top, self.bottom)
        )
        return sympy.Poly(top, symbols).as_expr() / sympy.Poly(bottom, symbols).as_expr()


def _parts(value: Any) -> tuple[Any, Any]:
    return (value.top, value.bottom) if isinstance(value, Ratio) else (value, 1)


@dataclass(frozen=True)
class SymbolicFit(BasicValues[Ratio]):
    """The keys of a `Result` as rational functions, or None where one is undetermined."""


def _eliminate(rows: list[list[fmpq_mpoly]]) -> tuple[fmpq_mpoly, list[list[fmpq_mpoly]]]:
    """det H and det H·H⁻¹R for the rows of [H R], by Bareiss's elimination. No pivot is zero."""
    previous = 1
    for k in range(len(rows)):
        pivot, *lead = rows[k]
        rows = [
            lead
            if i == k
            else [(pivot * a - row[0] * b) / previous for a, b in zip(row[1:], lead, strict=True)]
            for i, row in enumerate(rows)
        ]
        previous = pivot
    return previous, rows


def _symbols(problem: Problem, symbols: str | Sequence[str | None]) -> list[str | None]:
    count = len(problem.lambdas)
    chosen: list[Any] = [symbols] * count if isinstance(symbols, str) else list(symbols)
    if len(chosen) != count or not any(chosen):
        raise InputError(f"give a symbol or None for each of the {count} λ, and not None for all")
    return [None if name is None else str(name) for name in chosen]


def symbolic_fit(problem: Problem, symbols: str | Sequence[str | None] = "lambda") -> SymbolicFit:
    """The fit with a symbol in place of every λ.

    A list names a symbol for each λ in the order of `Model.lambdas`, and None keeps one as it is.

    >>> data = {"x": [0, 1, 2], "y": [1, 0, 2]}
    >>> terms = [{"basis": "natural", "x": "x", "lambda": 1}]
    >>> spline = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> symbolic_fit(spline).edf.expression()
    (18*lambda + 3)/(9*lambda + 1)
    """
    chosen = _symbols(problem, symbols)
    names = tuple(dict.fromkeys(filter(None, chosen)))
    data = gaussian_system(problem, "a symbolic λ").data
    # Ranks and null spaces are the same at every positive λ, so those at 1 serve.
    system = System(data, [1 if s else lam for s, lam in zip(chosen, problem.lambdas, strict=True)])
    fit, solvable = GaussianFit(system), system.solvable
    penalties = [solvable.restrict(data.weighted([s == name for s in chosen])) for name in names]
    size = len(solvable.kept)
    terms = math.prod(min(p.rank(), size) + 1 for p in penalties)
    if size**3 * terms**2 * (1 + determinant_bits(fit.hessian) / 300) > MAX_SYMBOLIC_WORK:
        raise LimitError("this is past the limit on a symbolic fit: use fewer knots or symbols")

    variables = [symbol.top for symbol in Ratio.symbols(names)]
    zero, b = variables[0] * 0, solvable.reduce(data.moment).entries()
    varying = list(zip(variables, penalties, strict=True))
    hessian = [
        [sum(((x - 1) * p[i, j] for x, p in varying), zero + h) for j, h in enumerate(row)]
        for i, row in enumerate(fit.hessian.tolist())
    ]
    gram = fit.gram.tolist()
    determinant, solved = _eliminate([[*hessian[i], *gram[i], b[i]] for i in range(size)])
    theta, span = [zero + row[-1] for row in solved], range(size)
    over = partial(Ratio, names, bottom=determinant)
    over_square = partial(Ratio, names, bottom=determinant * determinant)

    def read(linear: Callable[[fmpq_mat], list[Scalar]]) -> list[Ratio | None]:
        """A linear function of θ, applied to the coefficients of each monomial in turn."""
        powers = sorted({power for entry in theta for power in entry.monoms()})
        parts = {k: linear(solvable.lift(column([entry[k] for entry in theta]))) for k in powers}
        return [
            None
            if known is None
            else over(zero.context().from_dict({k: part[i] for k, part in parts.items()}))
            for i, known in enumerate(fit.determined(linear))
        ]

    def means(design: Any) -> list[Ratio | None]:
        pairs = zip(read(design.times), design.column(problem.offset, 0), strict=True)
        return [None if value is None else value + shift for value, shift in pairs]

    explained = sum((theta[i] * b[i] for i in span), zero)
    energy = sum((theta[i] * sum(gram[i][j] * theta[j] for j in span) for i in span), zero)
    penalty = over_square(explained * determinant - energy)
    objective = over(data.square * determinant - explained)
    rss, edf = objective + penalty * fmpq(-1), over(sum((solved[i][i] for i in span), zero))
    free = edf * fmpq(-1) + data.n
    return SymbolicFit(
        intercept=read(lambda v: [data.intercept(v)])[0] if problem.intercept else None,
        coefficients=[read(partial(_declared, system, j)) for j in fit.terms],
        components=[read(partial(data.component, j)) for j in fit.terms],
        fitted=means(data.design),
        predicted=means(data.new) if data.new else None,
        rss=rss,
        penalty=penalty,
        objective=objective,
        edf=edf,
        variance_trace=over_square(
            sum((solved[i][j] * solved[j][i] for i in span for j in span), zero)
        ),
        gcv=None if system.saturated else rss * (data.n / (free * free)),
    )


def _declared(system: System, term: int, theta: fmpq_mat) -> list[Scalar]:
    return list(system.declared(term, theta).entries())
