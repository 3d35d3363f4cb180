"""Leave-one-out cross-validation, without refitting.

Leaving a row out moves its η by −s·v/(1 − W·v), where s is its score, W its Newton weight and
v = bᵀH⁻¹b. That is exact for least squares, and otherwise one Newton step from the full fit.
"""

import math

from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.blocked import traces
from exactgam.engines.arithmetic.double_double import DoubleDouble
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers.family_passes import deviances
from exactgam.engines.solvers.objective import Objective, Solution
from exactgam.engines.solvers.selection.criteria import Score
from exactgam.engines.solvers.selection.derivatives import Point, spread
from exactgam.engines.solvers.selection.jets import Jet, log


def _left_out(
    response: Response, reader: Reader, precise: bool, c: Numbers, m: Numbers, chunk: Chunk
) -> tuple[float, DoubleDouble]:
    """The deviance of the rows, each left out; and B's products with its derivatives in η and v."""
    (likelihood, y, w), xp = response.read(chunk), chunk.xp
    eta, v = response.linear(reader, c, chunk), passes.variance(reader, m, chunk)
    score, weight, slope = (response.weighted(chunk, w, d) for d in likelihood.derivatives(y, eta))
    gap = 1 - weight * v
    moved = xp.where(gap > 1e-10, eta - score * v / gap, math.nan)  # Else the gap is rounding.
    outer = -2 * response.weighted(chunk, w, next(likelihood.derivatives(y, moved))) / gap
    in_eta, in_v = outer * (1 - score * slope * v * v / gap), xp.maximum(-outer * score / gap, 0)
    total = float(response.weighted(chunk, w, deviances(likelihood, y, moved)).sum())
    return total, chunk.products(reader, in_eta, in_v, precise)


def _sums(objective: Objective, solution: Solution) -> tuple[float, DoubleDouble]:
    m = spread(objective, solution.system, solution.system.root, digits=13)
    total, products = objective.sum(_left_out, objective.precise, objective.raw(solution.theta), m)
    return total, products


def value(objective: Objective, solution: Solution) -> float | None:
    """The mean deviance of the rows, each left out. None if some row then has no prediction."""
    total = _sums(objective, solution)[0]
    return total / objective.n if math.isfinite(total) else None


def jet(point: Point, score: Score) -> Jet:
    """n/2·log `value`. The Hessian is GCV's, which the search corrects where it must."""
    objective, system = point.objective, point.solution.system
    total, products = _sums(objective, point.solution)
    stand_in = score(Point(objective, point.solution, point.shares, exact=False))
    if not math.isfinite(total):
        return stand_in * math.nan
    # v falls by bᵀH⁻¹·dH·H⁻¹b, and H changes with the penalty and with the weights.
    whitened = traces.whitened(system.root, objective.quadratic_of(products).gram)
    gradient = point.along(products[0]).gradient
    gradient -= point.shares @ traces.sandwiched(system.shrinkage, whitened)
    if point.exact:
        gradient -= point.along(point.weight_gradient(system, system.root_of(whitened))[0]).gradient
    found = log(Jet(total + score.floor, gradient, stand_in.hessian), score.n / 2)
    return Jet(found.value, found.gradient, stand_in.hessian)
