"""How many directions of H are null for any data, because terms share unpenalised functions.

The constants, the straight lines, a thin plate spline's monomials and the indicators of levels are
written as polynomials in the columns, and so are their products. A relation among those polynomials
is an exact null vector.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce

from flint import fmpq, fmpq_mat

from exactgam.engines.design.bases import Margin
from exactgam.engines.design.columns import LINE
from exactgam.engines.design.layout import Layout, TermBasis
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.roughness import spares_constant
from exactgam.engines.design.thin_plate import Construction
from exactgam.penalties import Penalty
from exactgam.terms.thin_plate import monomial_exponents
from exactgam.values.numbers import to_fmpq

Monomial = frozenset[tuple[Hashable, int]]
"""Symbols with their powers. A symbol is a numeric column, one level of a factor, or a `_Mean`."""

Polynomial = dict[Monomial, fmpq]

_ONE: Polynomial = {frozenset(): fmpq(1)}


def _symbol(name: Hashable) -> Polynomial:
    return {frozenset({(name, 1)}): fmpq(1)}


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    found: Polynomial = {}
    for left, x in a.items():
        for right, y in b.items():
            key = frozenset((Counter(dict(left)) + Counter(dict(right))).items())
            found[key] = found.get(key, fmpq(0)) + x * y
    return found


def _indicators(own: TermBasis, margin: Margin) -> list[Polynomial]:
    """Where every row must have one of the levels, the last is 1 less the others."""
    factors = {factor for factor in own.term.level_columns if factor.name == margin.columns[0]}
    if len(factors) != 1:
        return []
    (factor,), count = factors, margin.raw_size
    _, levels, is_open = factor
    each = [_symbol((factor.name, levels, i)) for i in range(len(levels))]
    if not is_open:
        each[-1] = _ONE | {key: fmpq(-1) for other in each[:-1] for key in other}
    return each[len(levels) - count :]


def _spares_line(margin: Margin, form: Penalty) -> bool:
    basis = margin.basis
    if form.shrink or form.null_space or form.trend is not None or basis.abscissae is None:
        return False
    if form.derivative is not None:
        return form.derivative >= 2
    even = len(set(basis.abscissae[1:] - basis.abscissae[:-1])) == 1
    return even and basis.to_declared is None and (form.difference or 0) >= 2


def _unpenalised(own: TermBasis, margin: Margin, forms: list[Penalty]) -> list[Polynomial]:
    """Some of a margin's unpenalised functions, with independent coefficients."""
    basis, table = margin.basis, margin.basis.functions
    if margin.levels and not forms:
        return _indicators(own, margin)
    if basis is LINE and not forms:
        return [_symbol(margin.columns[0]) | {frozenset(): -to_fmpq(margin.origin[0])}]
    if table is None and not forms:
        return [_symbol(name) for name in margin.columns]
    if margin.levels or basis.constant is None:
        return []
    found = [_ONE] * all(spares_constant(basis, form) for form in forms)
    if isinstance(made := basis.source, Construction):
        if any(form.trend is not None or form.shrink for form in forms):
            return found
        exponents = monomial_exponents(len(margin.columns), made.knots.monomials.size)
        powers = (zip(margin.columns, own, strict=True) for own in exponents)
        return [{frozenset(pair for pair in own if pair[1]): fmpq(1)} for own in powers]
    if {"increasing", "decreasing"} & set(getattr(own.term, "shape", None) or ()):
        return found  # A null vector must leave every inequality as it is.
    holds_line = basis.abscissae is not None and isinstance(table, Table) and table.degree > 0
    if holds_line and all(_spares_line(margin, form) for form in forms):
        found.append(_symbol(margin.columns[0]))
    return found


def _products(left: list[Polynomial], right: list[Polynomial]) -> list[Polynomial]:
    return [_product(a, b) for a in left for b in right]


@dataclass(frozen=True)
class _Mean:
    """A symbol for an unknown number: the negative of a function's mean over the rows."""

    function: frozenset[tuple[Monomial, fmpq]]


def _centred(found: list[Polynomial]) -> list[Polynomial]:
    """Combinations of some functions that sum to zero, if the first is the constant."""
    means = (_symbol(_Mean(frozenset(f.items()))) for f in found[1:])
    return [f | mean for f, mean in zip(found[1:], means, strict=True)] * (found[:1] == [_ONE])


def _functions(own: TermBasis) -> list[Polynomial]:
    """The same for a term, before it gives up its constant to the intercept."""
    if any(penalty.margin is None for penalty in own.penalties):
        return []
    sets = []
    for m, (margin, declared) in enumerate(zip(own.own, own.term.marginals, strict=True)):
        found = _unpenalised(own, margin, [p.form for p in own.penalties if p.margin == m])
        sets.append(_centred(found) if own.is_product and declared.sums_to_zero else found)
    found = reduce(_products, sets)
    found = _centred(found) if own.constrained else found
    return found if own.by is None else _products(_unpenalised(own, own.by, []), found)


def _is_constant(key: Monomial) -> bool:
    return all(isinstance(name, _Mean) for name, _ in key)


def least_nullity(layout: Layout) -> int:
    """A lower bound on the dimension of ker H, in directions that vanish at every possible row.

    An intercept makes up for any constant.
    """
    functions, absorbed = list[Polynomial](), 0
    for own in layout.bases:
        if found := _functions(own):
            functions, absorbed = functions + found, absorbed + own.absorbed
    keys = {key for function in functions for key in function}
    monomials = [key for key in keys if not (layout.intercept and _is_constant(key))]
    entries = [function.get(key, 0) for function in functions for key in monomials]
    rank: int = fmpq_mat(len(functions), len(monomials), entries).rank()
    return len(functions) - rank - absorbed
