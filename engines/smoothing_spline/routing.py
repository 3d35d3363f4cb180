"""Which path a problem takes: the dense one, or the O(n) one for large smoothing splines."""

import math
from fractions import Fraction

from exactgam.engines import answer as dense
from exactgam.engines import devices
from exactgam.engines.arithmetic.double_double import rounded
from exactgam.engines.data.inputs import Key, encode
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.smoothing_spline import answer
from exactgam.engines.smoothing_spline.fitting import column
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.smoother import Knots
from exactgam.engines.solvers.selection import Choice
from exactgam.errors import LimitError
from exactgam.limits import CROSS_OVER, MAX_DENSE_KNOTS
from exactgam.problem import Model, Options, Problem
from exactgam.result import Result
from exactgam.terms import Natural


def _read(problem: Problem, name: str) -> Chunk:
    return Chunk(devices.get("cpu"), encode(problem, problem.data, [name]), 0, problem.rows)


def double(lam: Fraction | float) -> float:
    """λ as a double. One past their range is refused."""
    if not (lam in (0, math.inf) or 1e-300 < lam < 1e300):
        raise LimitError("λ is beyond double precision")
    return float(lam)


def splines_of(problem: Problem, cross_over: int = CROSS_OVER) -> list[Spline]:
    """The `natural` terms that have a knot at each of more than `cross_over` distinct x."""
    found = []
    for j, term in enumerate(problem.terms if problem.rows > cross_over else ()):
        if not isinstance(term, Natural) or term.by or 0 < len(term.knots or ()) <= cross_over:
            continue
        if term.features or (term.sums_to_zero and not problem.intercept):
            continue
        knots, given = Knots.of(column(_read(problem, term.x), term.x)), term.knots
        if given and (len(given) != len(knots) or (rounded(given) - knots.x).hi.any()):
            continue
        if len(knots) > cross_over:
            found.append(Spline(j, knots, double(term.lambdas[0])))
    return found


def obstacle_in(model: Model, choice: Choice | None) -> str | None:
    """What a model with one smoothing spline asks that has no O(n) form here."""
    likelihood = Response.of(model).likelihood(devices.get("cpu"), 1.5)
    if any("shape" in term.features for term in model.terms):
        return "a shape constraint"
    if not model.convex or (likelihood.bounded and not likelihood.canonical):
        return f"the {model.link} link for the {model.distribution.name} family"
    if choice and choice.criterion in ("ml", "loocv"):
        return f"choosing λ by {choice.criterion}"
    return None


def too_many(obstacle: str, count: int, advice: str) -> LimitError:
    """The refusal of what only the dense path can do."""
    return LimitError(
        f"{obstacle} takes at most {MAX_DENSE_KNOTS:,} smoothing spline knots, and there are "
        f"{count:,}: {advice}"
    )


def _obstacle(problem: Problem, options: Options, splines: list[Spline]) -> str | None:
    choice = Choice.of(problem, options)
    if obstacle := obstacle_in(problem, choice):
        return obstacle
    if options.report:
        return "the option `report`"
    if choice and len(splines) > 1:
        return "choosing λ for several penalties" if options.select else "a target or an estimate"
    own = next(p.lambda_index for p in problem.penalties if p.term == splines[0].term)
    if choice and (own not in choice.fixed or own in choice.targeted(problem)):
        return None
    if all(spline.lam for spline in splines):
        return None
    w = _read(problem, problem.weights).get(Key(problem.weights)) if problem.weights else None
    alone = len(problem.terms) == 1 and problem.least_squares
    if alone and (w is None or splines[0].knots.sums(w).all()):
        return None
    return "λ = 0 beside other terms, at a knot of no weight or for this family"


def solve(problem: Problem, options: Options | None, device: str) -> Result:
    """The dense path also takes, while it can, what the O(n) path cannot pose or settle."""
    if splines := splines_of(problem):
        devices.get(device)
        given = problem.with_options(options or problem.options or Options()).options
        assert given
        count = sum(len(spline.knots) for spline in splines)
        if not (obstacle := _obstacle(problem, given, splines)):
            result = answer.solve(problem, given, splines)
            unsettled = result.status in ("budget_exhausted", "rank_failed")
            if not unsettled or given.method == "backfit" or count > MAX_DENSE_KNOTS:
                return result
        elif count > MAX_DENSE_KNOTS:
            raise too_many(obstacle, count, "give the term fewer `knots`")
    return dense.solve(problem, options, device=device)
