"""The smoother matrix, the smoothing spline's Reinsch form, and λ from a target EDF."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.api import fixed_system, gaussian_system
from exactgam.reference.arithmetic.algebraic import real_roots
from exactgam.reference.arithmetic.balls import Imprecise, certified
from exactgam.reference.arithmetic.linalg import Matrix, identity, inner, is_zero, scale_rows, trace
from exactgam.reference.arithmetic.pencils import exact_pencil
from exactgam.reference.declared import Declared
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.model.cost import affords_spectrum
from exactgam.reference.model.normal_equations import System
from exactgam.reference.solver import fitter
from exactgam.reference.theory.inputs import VectorLike, check_smoother_rows, vector
from exactgam.reference.theory.reals import require_spectrum, spectrum
from exactgam.result import Value
from exactgam.values.numbers import NumberLike, exact, shown, to_fmpq

_MOST_NEWTON_STEPS = 200


@dataclass(frozen=True)
class ReinschForm:
    """The smoothing spline as S = (I + λW⁻¹K)⁻¹, which is (I + λK)⁻¹ for unit weights.

    `knots` are the distinct x of positive weight, and W holds the total `weights` at each. S, the
    `smoother`, takes the weighted mean response at each knot to the fit there, and fᵀKf = ∫f″².
    `eigenvalues` are the dₖ of W⁻¹K, the least first, and `shrinkage` the 1/(1 + λdₖ) of S.
    K = QR⁻¹Qᵀ, for the gaps `h` between the knots and the matrices of `band_matrices`.
    """

    knots: list[Value]
    weights: list[Value]
    K: Value
    eigenvalues: list[Value]
    smoother: Value
    shrinkage: list[Value]
    edf: Value
    h: list[Value]
    Q: Value
    R: Value


def band_matrices(knots: list[fmpq]) -> tuple[list[fmpq], fmpq_mat, fmpq_mat]:
    """The gaps h between n knots, and the n × (n − 2) matrix Q and the tridiagonal R of a spline.

    A natural cubic spline with the values g has the second derivatives γ at its inner knots if and
    only if Qᵀg = Rγ. This is the notation of Green and Silverman.

    >>> _, Q, R = band_matrices([fmpq(t) for t in (0, 1, 3, 4)])
    >>> Q.transpose().tolist(), R.tolist()
    ([[1, -3/2, 1/2, 0], [0, 1/2, -3/2, 1]], [[1, 1/3], [1/3, 1]])
    """
    h = [b - a for a, b in pairwise(knots)]
    Q, R = fmpq_mat(len(knots), len(h) - 1), fmpq_mat(len(h) - 1, len(h) - 1)
    for j, (left, right) in enumerate(pairwise(h)):
        Q[j, j], Q[j + 1, j], Q[j + 2, j] = 1 / left, -1 / left - 1 / right, 1 / right
        R[j, j] = (left + right) / 3
        if j:
            R[j, j - 1] = R[j - 1, j] = left / 6
    return h, Q, R


def _hat(fit: Fit) -> Matrix:
    design = fit.data.design
    check_smoother_rows(design.rows)
    rows = fit.kind(design.matrix)
    return (
        rows * fit.system.solvable.expand(fit.inverse) * scale_rows(fit.weights, rows).transpose()
    )


def smoother_matrix(problem: Problem, *, digits: int = 30) -> Value:
    """S = XH⁻¹XᵀW, which takes the response less the offset to the fit less the offset.

    >>> data = {"x": [0, 1, 2], "y": [1, 0, 2]}
    >>> terms = [{"basis": "natural", "x": "x", "lambda": 1}]
    >>> spline = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> smoother_matrix(spline).tolist()[1]
    [3/10, 2/5, 3/10]
    """
    system = fixed_system(problem)
    make = fitter(system)
    if not is_zero(system.design.matrix * system.kernel):
        raise InputError("the fit is not determined at a row of zero weight, so neither is S")
    return certified(lambda: _hat(make()), digits, system.design.size)


def reinsch(
    x: VectorLike, lam: NumberLike, weights: VectorLike | None = None, *, digits: int = 30
) -> ReinschForm:
    """The Reinsch form at any λ from 0 (interpolation) to "inf" (the least-squares line).

    >>> reinsch([0, 1, 2], 1).shrinkage
    [1, 1, 1/10]
    """
    xs = vector("x", x)
    ws = [fmpq(1)] * len(xs) if weights is None else vector("weights", weights, len(xs))
    if min(ws) < 0:
        raise InputError("weights must not be negative")
    totals = dict.fromkeys(xs, fmpq(0))
    for t, w in zip(xs, ws, strict=True):
        totals[t] += w
    knots = sorted(t for t in totals if totals[t])
    if len(knots) < 2:
        raise InputError("a smoothing spline needs 2 distinct x of positive weight")
    require_spectrum(len(knots))
    at_knots = [totals[t] for t in knots]
    term = {"basis": "natural", "x": "x", "lambda": lam}
    data = {"x": knots, "w": at_knots}
    problem = Problem.parse({"data": data, "response": "x", "weights": "w", "terms": [term]})
    system = System(problem)
    penalty = Declared(system).omegas(0)[0]
    make, size = fitter(system), len(knots)
    smoother, edf = certified(lambda: (_hat(fit := make()), fit.edf), digits, size)

    diagonal, value = scale_rows(at_knots, identity(size)), problem.lambdas[0]

    def factors() -> tuple[list[Value], list[Value]]:
        roughness = spectrum(penalty, diagonal, size - 2)[::-1]
        if value in (0, math.inf):
            bent = [fmpq(int(value == 0))] * (size - 2)
        elif isinstance(roughness[-1], arb):
            bent = [1 / (1 + to_fmpq(exact(value)) * d) for d in roughness[2:]]
        else:
            bent = spectrum(diagonal, diagonal + to_fmpq(exact(value)) * penalty, size)[2:]
        return roughness, [fmpq(1), fmpq(1), *bent]

    roughness, shrinkage = certified(factors, digits, size)
    return ReinschForm(
        knots, at_knots, penalty, roughness, smoother, shrinkage, edf, *band_matrices(knots)
    )


def lambda_for_df(problem: Problem, df: NumberLike, *, digits: int = 30) -> Value:
    """The one λ, shared by every penalty, at which the EDF (intercept included) equals `df`.

    It is an algebraic number on a small problem and otherwise an enclosure; 0 or ∞ at the ends of
    the EDF's range. The problem's own λ are not read.

    >>> data = {"x": [0, 1, 2], "y": [1, 0, 2]}
    >>> terms = [{"basis": "natural", "x": "x", "lambda": 1}]
    >>> spline = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> lambda_for_df(spline, "5/2")
    1/9
    """
    target = to_fmpq(exact(df))
    system = System(gaussian_system(problem, "a target df").data, [1] * len(problem.lambdas))
    fit = GaussianFit(system)
    most = fit.gram.rank()
    least = fit.gram.nrows() - fit.roughness.rank()
    if least == most:
        raise InputError(f"the EDF is {most} at every λ")
    if not least <= target <= most:
        raise InputError(f"the EDF runs from {least} to {most}, so no λ gives {shown(target)}")
    if target in (least, most):
        return math.inf if target == least else fmpq(0)
    if not affords_spectrum(system):
        search = partial(_enclose_lambda, fit, target, least, most, digits)
        return certified(search, digits, system.design.size)
    # With D(λ) = det(G + λP), the EDF is p − λD′/D; D has no positive root.
    determinant = exact_pencil(fit.gram, fit.roughness)
    slope = fmpq_poly([0, 1]) * determinant.derivative()
    return real_roots((fit.gram.nrows() - target) * determinant - slope)[-1]


def _enclose_lambda(fit: Fit, target: fmpq, least: int, most: int, digits: int) -> arb:
    """Newton's method finds log λ. The EDF falls with λ, so a value either side proves it."""
    gram, penalty = arb_mat(fit.gram), arb_mat(fit.roughness)
    width = arb(10) ** -(digits + 3)

    def influence(log_lambda: arb) -> arb_mat:
        return (gram + log_lambda.exp() * penalty).solve(gram)

    def odds(edf: arb) -> arb:
        """The EDF on a scale on which it is nearly linear in log λ."""
        return ((edf - least) / (most - edf)).log()

    at = arb(trace(fit.gram) / trace(fit.roughness)).log().mid()
    low, high = arb.neg_inf(), arb.pos_inf()
    for _ in range(_MOST_NEWTON_STEPS):
        matrix = influence(at)
        edf = matrix.trace()
        fall = (edf - inner(matrix, matrix.transpose())) * (1 / (edf - least) + 1 / (most - edf))
        step = (odds(edf) - odds(arb(target))) / fall
        if not step.rad() < width.max(abs(step.mid()) / 4):
            raise Imprecise
        low, high = (at, high) if step.mid() > 0 else (low, at)
        at = (at + step.mid().min(20).max(-20)).mid()
        if step.mid() * step.mid() < width / 100:
            break
        if not low < at < high:
            at = ((low + high) / 2).mid()
    low, high = (at - width).mid(), (at + width).mid()
    if not influence(low).trace() > target > influence(high).trace():
        raise Imprecise
    return low.exp().union(high.exp())
