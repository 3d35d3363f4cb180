"""Variants with other normal equations: another extrapolation, another λ, another penalty."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

from flint import fmpq, fmpq_mat

from exactgam.conformance.grading.exact import Variant
from exactgam.penalties import CURVATURE
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import (
    block_diagonal,
    identity,
    sparse,
    take,
    trace,
)
from exactgam.reference.bases import Basis, basis_of
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import Data, System
from exactgam.terms import BaseTerm, BSpline, Curve, Cyclic, Functions, Natural
from exactgam.values.numbers import to_fmpq, to_fraction

_SPLINES = BSpline | Natural | Cyclic | Functions

Factor = Callable[[Data, BaseTerm], Fraction | float]
"""What the λ of a term or a margin is multiplied by."""
Rule = Callable[[Basis, fmpq], list[tuple[int, fmpq]]]
"""A basis's row at an x outside its domain."""


def _curves(design: Design) -> list[tuple[Curve, range]]:
    """The piecewise polynomials without a `by`, each with its columns."""
    pairs = zip((space.term for space in design.spaces), design.blocks, strict=True)
    return [(term, block) for term, block in pairs if isinstance(term, _SPLINES) and not term.by]


def _penalised_curves(system: System) -> list[tuple[Curve, range, fmpq]]:
    """Those of them whose one λ is positive and finite, with that λ."""
    problem, blocks = system.data.problem, system.design.blocks
    lambdas = {blocks[p.term].start: system.lambdas[p.lambda_index] for p in problem.penalties}
    return [
        (term, block, to_fmpq(Fraction(lambdas[block.start])))
        for term, block in _curves(system.design)
        if term.penalties is None and 0 < lambdas.get(block.start, 0) < math.inf
    ]


def _constant(basis: Basis, x: fmpq) -> list[tuple[int, fmpq]]:
    return basis.at(min(max(x, basis.breaks[0]), basis.breaks[-1]))


def _polynomial(basis: Basis, x: fmpq) -> list[tuple[int, fmpq]]:
    return [(i, f(x)) for i, f in basis.spans[0 if x < basis.breaks[0] else -1].items()]


def _zero(basis: Basis, x: fmpq) -> list[tuple[int, fmpq]]:
    # Coefficients of least norm sum to zero, so a row of zeros reads the mean of any others.
    return [(i, fmpq(1, basis.size)) for i in range(basis.size)]


def _continued(rule: Rule, design: Design) -> Design:
    matrix = None
    for term, block in _curves(design):
        basis = basis_of(term)
        for row, x in enumerate(design.column(term.x, 0)):
            if not (basis.periodic or basis.breaks[0] <= x <= basis.breaks[-1]):
                matrix, entries = fmpq_mat(matrix or design.matrix), dict(rule(basis, x))
                for i, column in enumerate(block):
                    matrix[row, column] = entries.get(i, 0)
    return design if matrix is None else design.with_matrix(matrix)


def _extrapolation(rule: Rule, system: System) -> System:
    old = system.data
    design, new = _continued(rule, old.design), old.new and _continued(rule, old.new)
    if design is old.design and new is old.new:
        return system
    return System(old.with_design(design, new), system.lambdas)


def _lambda_times(factor: Factor, system: System) -> System:
    problem = system.data.problem
    first = {p.lambda_index: p for p in reversed(problem.penalties)}
    parts = (problem.terms[p.term].marginals[p.margin or 0] for _, p in sorted(first.items()))
    pairs = zip(system.lambdas, parts, strict=True)
    lambdas = tuple(lam * Fraction(factor(system.data, part)) for lam, part in pairs)
    return system if lambdas == system.lambdas else System(system.data, lambdas)


def _range_cubed(data: Data, part: BaseTerm) -> Fraction:
    x = data.problem.data[part.x] if isinstance(part, Curve) else (0, 1)
    return Fraction(max(x) - min(x)) ** 3 or Fraction(1)


def _mean_weight(data: Data, part: BaseTerm) -> Fraction:
    return to_fraction(sum(data.design.column(data.problem.weights, 1)) / data.n)


def _lambda_variant(name: str, summary: str, factor: Factor) -> Variant:
    return Variant(name, f"λ is {summary}", system=partial(_lambda_times, factor))


def _free_ends(problem: Problem) -> Problem:
    """Natural splines as cubic B-splines, whose ends only the penalty makes natural."""
    terms = [
        BSpline.parse(
            {"x": t.x, "degree": 3, "lambda": t.lam, "penalty": CURVATURE}
            | {"constraint": t.constraint}
            | {"knots": (t.knots[0],) * 3 + t.knots + (t.knots[-1],) * 3}
        )
        if isinstance(t, Natural) and t.knots and not (t.by or t.features)
        else t
        for t in problem.terms
    ]
    return problem if tuple(terms) == problem.terms else problem.replace(terms=terms, options=None)


def _third(system: System) -> System:
    """Where f″ = a + bu on a span of length h, ∫f″² is h(a² + ab + b²/3), and b = h·f‴."""
    entries = []
    for term, block, lam in _penalised_curves(system):
        basis = basis_of(term)
        if term.roughness == CURVATURE and basis.degree == 3:
            lost = lam * (fmpq(333, 1000) - fmpq(1, 3))
            for (a, b), span in zip(pairwise(basis.breaks), basis.spans, strict=True):
                jerks = [(block[i], 6 * f[3]) for i, f in span.items()]
                entries += [(i, j, lost * (b - a) ** 3 * u * v) for i, u in jerks for j, v in jerks]
    change = sparse(system.design.size, system.design.size, entries)
    return system.with_penalty(system.penalty + change) if entries else system


def _readout(system: System, intercept: str) -> fmpq_mat:
    """M, with Mθ the declared coefficients after an intercept that is raw, centred or left out."""
    design = system.design
    blocks = [identity(s.size) if s.to_declared is None else s.to_declared for s in design.spaces]
    matrix = block_diagonal([identity(int(design.intercept)), *blocks])
    if design.intercept and intercept == "left out":
        return take(matrix, range(1, design.size))
    if design.intercept and intercept == "centred":
        for column, mean in enumerate(design.means.entries()):
            matrix[0, column] = mean
    return matrix


def _ridge(intercept: str, size: Fraction, system: System) -> System:
    readout = _readout(system, intercept)
    ridge = readout.transpose() * readout * to_fmpq(size)
    return system.with_penalty(
        system.penalty + ridge, [fmpq_mat(i.nrows(), 0) for i in system.idle]
    )


def _trace_ridge(share: Fraction, system: System) -> System:
    inverse = _readout(system, "centred").inv()
    hessian = inverse.transpose() * (system.data.gram + system.penalty) * inverse
    return _ridge("centred", share * to_fraction(trace(hessian)) / system.design.size, system)


def _ridge_variant(
    name: str, summary: str, ridge: Callable[[Fraction, System], System], size: Fraction
) -> Variant:
    foil = Variant(name, summary, system=partial(ridge, 4 * size))
    return Variant(name, summary, system=partial(ridge, size), foil=foil)


def _zero_weights_count(system: System) -> System:
    rows = system.design.rows
    return system if system.data.n == rows else system.with_data(system.data.with_n(rows))


def _over_all_knots(system: System) -> System:
    """The integral runs to the outer knots, over the polynomials of the two end spans."""
    entries = []
    for term, block, lam in _penalised_curves(system):
        if isinstance(term, BSpline) and term.penalty and (order := term.penalty.derivative):
            spans, (low, high) = basis_of(term).spans, term.domain
            for span, a, b in ((spans[0], term.knots[0], low), (spans[-1], high, term.knots[-1])):
                for _ in range(order):
                    span = {i: f.derivative() for i, f in span.items()}
                areas = (
                    (i, j, (f * g).integral()) for i, f in span.items() for j, g in span.items()
                )
                entries += [
                    (block[i], block[j], lam * (area(to_fmpq(b)) - area(to_fmpq(a))))
                    for i, j, area in areas
                    if a < b
                ]
    size = system.design.size
    return system.with_penalty(system.penalty + sparse(size, size, entries)) if entries else system


def _simpson(system: System) -> System:
    """Each span's integral is two panels of Simpson's rule. A knot takes the span to its right."""
    entries = []
    for term, block, lam in _penalised_curves(system):
        if isinstance(term, BSpline) and term.roughness == CURVATURE and term.degree != 3:
            basis = basis_of(term)
            bends = [{i: f.derivative().derivative() for i, f in s.items()} for s in basis.spans]
            for k, (a, b) in enumerate(pairwise(basis.breaks)):
                for (i, f), (j, g) in product(bends[k].items(), repeat=2):
                    area = (f * g).integral()
                    entries.append((block[i], block[j], lam * (area(a) - area(b))))
                for step, weight in enumerate((1, 4, 2, 4, 1)):
                    x, span = a + (b - a) * step / 4, bends[min(k + step // 4, len(bends) - 1)]
                    entries += [
                        (block[i], block[j], lam * weight * (b - a) / 12 * f(x) * g(x))
                        for (i, f), (j, g) in product(span.items(), repeat=2)
                    ]
    size = system.design.size
    return system.with_penalty(system.penalty + sparse(size, size, entries)) if entries else system


def _beyond(name: str, summary: str, rule: Rule) -> Variant:
    return Variant(name, f"outside its domain {summary}", system=partial(_extrapolation, rule))


_THIRD = "0.333 stands for 1/3 in ∫f″²"

VARIANTS = (
    _beyond("extrapolate_constant", "a term keeps its end value", _constant),
    _beyond("extrapolate_polynomial", "a term's end polynomial goes on", _polynomial),
    _beyond("extrapolate_zero", "a term's basis is zero", _zero),
    _lambda_variant("lambda_times_2", "doubled", lambda *_: 2),
    _lambda_variant("lambda_over_2", "halved", lambda *_: Fraction(1, 2)),
    _lambda_variant("lambda_times_n", "multiplied by n", lambda data, _: data.n),
    _lambda_variant("lambda_over_n", "divided by n", lambda data, _: Fraction(1, data.n)),
    _lambda_variant("lambda_mean_weight", "multiplied by the mean weight", _mean_weight),
    _lambda_variant("lambda_range_cubed", "multiplied by the range of x cubed", _range_cubed),
    _lambda_variant(
        "lambda_over_range_cubed",
        "divided by the range of x cubed",
        lambda data, part: 1 / Fraction(_range_cubed(data, part)),
    ),
    Variant(
        "penalty_over_all_knots",
        "the penalty is integrated out to the outer knots, the end polynomials going on",
        system=_over_all_knots,
    ),
    Variant("simpson_rule", "∫f″² is taken by Simpson's rule, in 4 steps a span", system=_simpson),
    Variant("third_0.333", _THIRD, _free_ends, _third),
    Variant("third_0.333_natural", f"{_THIRD}, with natural ends imposed", system=_third),
    _ridge_variant(
        "ridge",
        "a ridge of 2⁻²⁶ is put on every coefficient, the intercept included",
        partial(_ridge, "raw"),
        Fraction(1, 2**26),
    ),
    replace(
        _ridge_variant(
            "trace_ridge",
            "a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included",
            _trace_ridge,
            Fraction(1, 10**10),
        ),
        # Where only this ridge makes H regular, one rounding of G moves the EDF by 10¹⁰·p·2⁻⁵³.
        keeps={"edf": 4},
    ),
    Variant(
        "count_zero_weights",
        "rows of zero weight count in n",
        system=_zero_weights_count,
        shows_in=("gcv", "ubre", "scale", "standard_errors", "log_likelihood", "aic", "reml", "ml"),
    ),
)


@dataclass(frozen=True)
class Sized:
    """The variant `of` a positive size, which is estimated from a fit, beginning at `start`."""

    of: Callable[[float], Variant]
    start: float


def _sized_lambda(size: float) -> Variant:
    foil = _lambda_variant("other_lambda", "", lambda *_: 4 * size)
    summary = f"multiplied by {size:.6g} for these covariates"
    return replace(
        _lambda_variant(foil.name, summary, lambda *_: size), foil=foil, of_these_rows=True
    )


def _sized_ridge(intercept: str, where: str, size: float) -> Variant:
    summary = f"a ridge of {size:.3g} is put on {where}"
    return _ridge_variant("other_ridge", summary, partial(_ridge, intercept), Fraction(size))


SIZED = (
    Sized(_sized_lambda, 0.75),
    Sized(partial(_sized_ridge, "raw", "every coefficient, the intercept included"), 1e-6),
    Sized(partial(_sized_ridge, "centred", "the intercept and the centred coefficients"), 1e-6),
    Sized(partial(_sized_ridge, "left out", "every coefficient but the intercept"), 1e-6),
)
