"""Problems one rounding away from a given one. Their exact answers show its sensitivity."""

import math
from fractions import Fraction
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat, nmod_mat

from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import hstack, nonzeros, pivots, projector, sparse, take
from exactgam.reference.model.normal_equations import Data, System
from exactgam.values.columns import rationals
from exactgam.values.numbers import to_fmpq

_ROUNDING = Fraction(1, 2**53)
_PRIME = 2**61 - 1


def _factor(key: str) -> Fraction:
    """1 ± one rounding. The key alone fixes the sign."""
    return 1 + _ROUNDING if Random(key).random() < 0.5 else 1 - _ROUNDING


def _fixed_points(problem: Problem) -> set[Fraction]:
    parts = [part for term in problem.terms for part in term.marginals]
    points = [at for p in parts for name in ("knots", "domain") for at in getattr(p, name, ())]
    return {x for at in points for x in (at if isinstance(at, tuple) else (at,))}


def perturbed(problem: Problem, seed: int, covariates: bool = True) -> Problem:
    """The problem with y, the weights, the offset, λ and the covariates each moved by one rounding.

    Zeros stay zero and Ω is untouched. A covariate on a knot stays there, and covariates that are
    equal up to a sign and a power of two move together, so that ties and duplicates remain.
    """
    signs, fixed = Random(seed), _fixed_points(problem)
    ends = problem.distribution.response
    factors: dict[float, Fraction] = {}

    def covariate(value: Fraction) -> Fraction:
        if value in fixed:
            return value
        mantissa = abs(math.frexp(value)[0])
        if mantissa not in factors:
            factors[mantissa] = _factor(f"{seed} {mantissa}")
        return value * factors[mantissa]

    def free(value: Any) -> Any:
        return value * (1 + _ROUNDING if signs.random() < 0.5 else 1 - _ROUNDING)

    def response(value: Fraction) -> Fraction:
        return value if value in (ends.low, ends.high) else free(value)

    factor_names = {column.name for term in problem.terms for column in term.level_columns}
    names = {name for term in problem.terms for name in term.numeric_inputs} - factor_names
    moves: dict[str | None, Any] = dict.fromkeys(names if covariates else (), covariate)
    moves |= {problem.weights: free, problem.offset: free, problem.response: response}

    def move(table: Any) -> Any:
        return table and {
            name: tuple(map(moves[name], rationals(column))) if name in moves else column
            for name, column in table.items()
        }

    moved = problem.model_copy(
        update={"data": move(problem.data), "predict": move(problem.predict)}
    )
    return moved.with_lambdas(map(free, problem.lambdas))


def with_penalties_moved(system: System) -> System:
    """The system with each rounded penalty moved, within its range, as far as restoring it did."""
    changes = [0.0] * len(system.lambdas)
    for penalty in system.data.problem.penalties:
        changes[penalty.lambda_index] = max(changes[penalty.lambda_index], penalty.form.change)
    entries = []
    for lam, change, omega in zip(system.lambdas, changes, system.data.omegas, strict=True):
        if change and 0 < lam < math.inf:
            size = to_fmpq(Fraction(lam) * Fraction(change)) * max(map(abs, omega.matrix.entries()))
            within = projector(take(omega.matrix, None, pivots(omega.matrix)))
            entries += nonzeros(within * size, omega.start, omega.start)
    size = system.design.size
    return system.with_penalty(system.penalty + sparse(size, size, entries)) if entries else system


def rank(data: Data) -> int:
    """The rank of the weighted design, modulo a large prime, which is far quicker."""
    return int(nmod_mat(data.gram.numer_denom()[0], _PRIME).rank())


def blurred(system: System, seed: int) -> System:
    """The system with every value of its bases moved by up to a rounding of the term's greatest.

    This is what any solver in doubles is handed in place of B. It breaks the rank of B, but the
    solve stays in the same complement of ker H, so the answer does not jump.
    """
    signs, design = Random(seed), system.design

    def noise(part: fmpq_mat) -> fmpq_mat:
        size = max(map(abs, part.entries()))
        step = fmpq(*(math.ldexp(1, math.frexp(float(size))[1] - 53)).as_integer_ratio())
        entries = [step * fmpq(int(255 * signs.random()) - 127, 128) for _ in part.entries()]
        return fmpq_mat(part.nrows(), part.ncols(), entries)

    shifts = hstack([fmpq_mat(design.rows, int(design.intercept)), *map(noise, design.parts)])
    return system.with_data(system.data.with_design(design.with_matrix(design.matrix + shifts)))
