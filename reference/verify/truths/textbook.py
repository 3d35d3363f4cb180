"""The objects that textbooks compute by hand, in their own notation."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import Scalar, column, identity, inner, scale_rows, take
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.inference import leverages
from exactgam.reference.theory.inputs import vector
from exactgam.reference.theory.smoothing import band_matrices
from exactgam.reference.verify.claims.paths import Claim, RightAnswer, Rule
from exactgam.terms import BaseTerm, Natural
from exactgam.values.columns import rationals
from exactgam.values.numbers import to_fmpq


def differences(size: int, order: int) -> fmpq_mat:
    """D, for which Dθ lists the differences of this order of so many coefficients.

    >>> differences(4, 2).tolist()
    [[1, -2, 1, 0], [0, 1, -2, 1]]
    """
    matrix = identity(size)
    for rows in range(size, size - order, -1):
        matrix = take(matrix, range(1, rows)) - take(matrix, range(rows - 1))
    return matrix


def difference_order(term: BaseTerm, omegas: list[fmpq_mat]) -> int | None:
    """The order of a term's differences, if its one penalty is Ω = DᵀD for plain `differences`."""
    order = term.term_penalties[0].form.difference if len(omegas) == 1 else None
    if order is None:
        return None
    matrix = differences(omegas[0].nrows(), order)
    return order if matrix.transpose() * matrix == omegas[0] else None


def up_to_sign(matrices: list[fmpq_mat]) -> Rule:
    """D or −D, as books differ in which way they take a difference."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        yield matrices, None
        yield [-matrix for matrix in matrices], "this is −D, which gives the same penalty"

    return Rule(answers)


def smoothing_spline_term(problem: Problem) -> Natural | None:
    """The problem's term, if it is a least-squares smoothing spline and nothing else."""
    term = problem.terms[0] if len(problem.terms) == 1 and problem.least_squares else None
    if not isinstance(term, Natural) or term.by or term.penalties or term.shape:
        return None
    if term.knots and set(term.knots) != set(rationals(problem.data[term.x])):
        return None
    return term if problem.intercept or not term.sums_to_zero else None


@dataclass(frozen=True)
class Reinsch:
    """The Reinsch algorithm, as Green and Silverman state it.

    `y` is the weighted mean response at each knot, less the offset, and W holds the `weights`.
    Solve Mγ = Qᵀy with M = R + λQᵀW⁻¹Q for the second derivatives γ at the inner knots. The values
    at the knots are g = y − λW⁻¹Qγ, and ∫g″² = γᵀRγ is the `roughness`. M is None at λ = ∞.
    """

    y: list[fmpq]
    Qty: list[fmpq]
    M: fmpq_mat | None
    gamma: list[fmpq]
    g: list[fmpq]
    roughness: fmpq


def reinsch_algorithm(problem: Problem, knots: list[fmpq], weights: list[fmpq]) -> Reinsch:
    """The algorithm on a problem that has a `smoothing_spline_term`, with these knots' weights."""
    term = smoothing_spline_term(problem)
    assert term is not None
    x, y, w, offset = (
        vector("data", problem.data[name]) if name else [fmpq(default)] * problem.rows
        for name, default in [
            (term.x, 0),
            (problem.response, 0),
            (problem.weights, 1),
            (problem.offset, 0),
        ]
    )
    totals = dict.fromkeys(x, fmpq(0))
    for t, value, weight, shift in zip(x, y, w, offset, strict=True):
        totals[t] += weight * (value - shift)
    means = column([totals[t] / weight for t, weight in zip(knots, weights, strict=True)])
    _, Q, R = band_matrices(knots)
    spread, Qty, lam = (
        scale_rows([1 / v for v in weights], Q),
        Q.transpose() * means,
        problem.lambdas[0],
    )
    if not isinstance(lam, Fraction):
        # λγ keeps a finite limit, while γ itself goes to 0.
        M, gamma, pull = None, 0 * Qty, (Q.transpose() * spread).solve(Qty)
    else:
        M = R + to_fmpq(lam) * Q.transpose() * spread
        gamma = M.solve(Qty)
        pull = to_fmpq(lam) * gamma
    g = means - spread * pull
    return Reinsch(
        means.entries(), Qty.entries(), M, gamma.entries(), g.entries(), inner(gamma, R * gamma)
    )


def with_or_without_ends(gamma: list[fmpq]) -> Rule:
    """Second derivatives at the inner knots, or with the natural spline's 0 at each end too."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        whole = isinstance(claim.value, list) and len(claim.value) == len(gamma) + 2
        yield [fmpq(0), *gamma, fmpq(0)] if whole else gamma, None

    return Rule(answers)


def leave_one_out(fit: Fit, residuals: list[Scalar | None]) -> list[Scalar | None]:
    """yᵢ less its prediction from the other rows, which is rᵢ/(1 − hᵢ). None where hᵢ is 1."""
    if not fit.data.problem.least_squares:
        raise InputError("leave-one-out residuals need the gaussian family and the identity link")
    pairs = zip(residuals, leverages(fit), strict=True)
    return [None if r is None or h is None or h == 1 else r / (1 - h) for r, h in pairs]
