"""Truncated powers, the natural basis built from them, and exact conversion between bases.

A basis is given as a term, or as a mapping with a term's keys, in which `x` and `lambda` may be
left out.
"""

from collections.abc import Mapping
from itertools import pairwise

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.penalties import Penalty
from exactgam.problem import Model
from exactgam.reference.arithmetic.linalg import hstack, pivots, sparse
from exactgam.reference.bases import Basis, basis_of
from exactgam.reference.theory.inputs import VectorLike, vector
from exactgam.terms import BaseTerm, BSpline, Curve
from exactgam.values.expression import Piecewise

BasisLike = BaseTerm | Mapping[str, object]


def _increasing(knots: VectorLike) -> list[fmpq]:
    values = vector("knots", knots)
    if any(a >= b for a, b in pairwise(values)):
        raise InputError("knots must be sorted and distinct")
    return values


def _power(knot: fmpq, degree: int) -> str:
    return f"(t {'+' if knot < 0 else '-'} {abs(knot)})_+^{degree}"


def truncated_powers(knots: VectorLike, degree: int = 3) -> list[str]:
    """1, t, …, t^degree and each (t − knot)₊^degree, as text for a `functions` term.

    >>> truncated_powers([1], degree=2)
    ['1', 't', 't^2', '(t - 1)_+^2']
    """
    if not isinstance(degree, int) or degree < 0:
        raise InputError("the degree must be a whole number, 0 or more")
    polynomials = ["1", "t", *(f"t^{k}" for k in range(2, degree + 1))][: degree + 1]
    return [*polynomials, *(_power(knot, degree) for knot in _increasing(knots))]


def natural_powers(knots: VectorLike) -> list[str]:
    """1, t and each d_k − d_{K−1}, as text for a `functions` term: the natural cubic splines.

    With the knots ξ₁ < … < ξ_K, d_k = ((t − ξ_k)₊³ − (t − ξ_K)₊³)/(ξ_K − ξ_k).

    >>> len(natural_powers([0, 1, 2, 3]))
    4
    """
    *rest, last = _increasing(knots)
    if not rest:
        raise InputError("at least 2 distinct knots are needed")
    d = [f"({_power(knot, 3)} - {_power(last, 3)})/({last - knot})" for knot in rest]
    return ["1", "t", *(f"{d_k} - {d[-1]}" for d_k in d[:-1])]


def _curve(given: BasisLike) -> Curve:
    term = {"x": "x", "lambda": 0, **given} if isinstance(given, Mapping) else given
    curve = Model.parse({"response": "y", "terms": [term]}).terms[0]
    if not isinstance(curve, Curve) or not getattr(curve, "knots", True):
        raise InputError("this needs a bspline, natural, cyclic or functions basis, with its knots")
    return curve


def _basis(given: BasisLike) -> Basis:
    return basis_of(_curve(given)).declared


def basis_functions(basis: BasisLike) -> list[Piecewise]:
    """Each function of a basis, as a piecewise polynomial in t.

    Outside the domain a function follows its tangent. A cyclic one is given on one period only.

    >>> from exactgam.reference import theory
    >>> square = {"basis": "functions", "functions": ["t^2"], "domain": [0, 1]}
    >>> theory.basis_functions(square)
    [Piecewise((0, t < 0), (t**2, t < 1), (2*t - 1, True))]
    """
    functions = _basis(basis)
    if not functions.periodic:
        return list(functions.functions)
    return [Piecewise(f.breaks, (None, *f.pieces[1:-1], None)) for f in functions.functions]


def derivative_penalty(basis: BasisLike, order: int = 2) -> fmpq_mat:
    """Ω with θᵀΩθ = ∫(f⁽ᵒʳᵈᵉʳ⁾)² over the domain. A basis too rough for it is refused.

    >>> derivative_penalty({"basis": "functions", "functions": ["t^2"], "domain": [0, 3]}).tolist()
    [[12]]
    """
    Penalty.parse({"derivative": order})
    functions = _basis(basis)
    for function in functions.functions:
        for t, (left, right) in zip(function.breaks, pairwise(function.pieces), strict=True):
            jump = (right - left)(type(left)([t, 1]))
            if function.breaks[0] < t < function.breaks[-1] and any(jump.coeffs()[:order]):
                raise InputError(f"the basis is not smooth enough at {t} for derivative {order}")
    return functions.integrals(order)


def _coefficients(basis: Basis, starts: list[fmpq], degree: int) -> fmpq_mat:
    """One column for each function: its polynomial's coefficients to the right of each start."""
    entries = (
        (s * (degree + 1) + k, j, c)
        for j, function in enumerate(basis.functions)
        for s, t in enumerate(starts)
        for k, c in enumerate(function.right_of(t).coeffs())
    )
    return sparse(len(starts) * (degree + 1), basis.size, entries)


def conversion(source: BasisLike, target: BasisLike) -> fmpq_mat:
    """T, which turns coefficients θ in `source` into coefficients Tθ in `target`.

    The two functions are then equal on the whole line. A source function that the target does not
    span is refused. Where the target's functions are dependent, the first ones are used.

    >>> line = {"basis": "functions", "functions": ["t"], "domain": [0, 2]}
    >>> conversion(line, {"basis": "natural", "knots": [0, 1, 2]}).entries()
    [0, 1, 2]
    """
    old, new = _basis(source), _basis(target)
    domains = {(basis.breaks[0], basis.breaks[-1]) for basis in (old, new)}
    if (old.periodic or new.periodic) and len(domains) > 1:
        raise InputError("a cyclic basis converts only on its period: give both that domain")
    starts = sorted({*old.breaks, *new.breaks})[:-1]
    degree = max(old.degree, new.degree, 1)
    both = hstack([_coefficients(basis, starts, degree) for basis in (new, old)])
    reduced, leading = both.rref()[0], pivots(both)
    if outside := [j - new.size for j in leading if j >= new.size]:
        raise InputError(f"the target does not span function {outside[0]} of the source")
    entries = (
        (j, k, reduced[i, new.size + k]) for i, j in enumerate(leading) for k in range(old.size)
    )
    return sparse(new.size, old.size, entries)


def greville(basis: BasisLike) -> list[fmpq]:
    """The coefficients of f(t) = t in a B-spline basis: the means of `degree` running knots.

    >>> greville({"basis": "bspline", "degree": 2, "knots": [0, 0, 0, 1, 1, 1]})
    [0, 1/2, 1]
    """
    term = _curve(basis)
    if not isinstance(term, BSpline) or term.degree == 0:
        raise InputError("Greville abscissae need B-splines of degree 1 or more")
    knots, degree = vector("knots", term.knots), term.degree
    return [sum(knots[i + 1 : i + degree + 1]) / degree for i in range(term.basis_size)]
