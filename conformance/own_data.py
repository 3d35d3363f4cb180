"""A user's own table and formula, as the problems that one subject can be posed."""

from collections.abc import Iterator
from os import PathLike

import exactgam
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.engines.estimator.data.reading import read_file
from exactgam.engines.estimator.results import Data
from exactgam.penalties import read_lambda
from exactgam.problem import Problem
from exactgam.terms import BaseTerm, Natural

_PREDICTED_ROWS = 20


def fitted_problem(
    data: Data | str | PathLike[str],
    formula: str,
    family: str,
    link: str | None,
    weights: str | None,
) -> Problem:
    """The formula's model at the λ that our estimator chooses, predicting some of its own rows."""
    table = read_file(data, formula, weights) if isinstance(data, str | PathLike) else data
    model = exactgam.fit(table, formula, weights=weights, family=family, link=link)
    problem = model.problem(table, sample_weight=weights)
    step = max(1, problem.rows // _PREDICTED_ROWS)
    read = {name for term in problem.terms for name in term.inputs} | {problem.offset}
    return problem.replace(predict={k: v[::step] for k, v in problem.data.items() if k in read})


def _own_smooth(term: BaseTerm, can: Capabilities) -> BaseTerm | dict[str, object]:
    """A plain s(x) as the subject would fit it, if it has no natural spline on given knots."""
    if not isinstance(term, Natural) or not term.knots:
        return term
    if "natural" in can.bases:
        return term.replace(knots=None) if can.knots == "data" else term
    if "bspline" not in can.bases or can.knots == "data":
        return term
    kind, orders = next(iter(can.penalties.items()))
    degree, (low, *_, high) = (can.degrees or (3,))[0], term.knots
    spans = max(1, len(term.knots) - degree)
    knots = [low + (high - low) * k / spans for k in range(-degree, spans + degree + 1)]
    if can.knots != "uniform":
        knots = [min(max(knot, low), high) for knot in knots]
    kept = {"x": term.x, "by": term.by, "lambda": 1}
    kept["constraint"] = term.constraint if term.constraint in can.constraints else "none"
    penalty = {kind: (orders or (2,))[0]}
    return {"basis": "bspline", "degree": degree, "knots": knots, "penalty": penalty, **kept}


def posed(problem: Problem, can: Capabilities) -> Iterator[Problem]:
    """The problem at fixed λ, and then with λ left to each criterion that the subject has."""
    own = problem.replace(terms=[_own_smooth(term, can) for term in problem.terms])
    if (own.terms != problem.terms or can.lambdas == "shared") and own.lambdas:
        select = "gcv" if can.lambdas == "shared" else "reml"
        lambdas = exactgam.solve(own.replace(options={"select": select}), "cpu").lambdas
        own = own.with_lambdas(map(read_lambda, lambdas or own.lambdas))
    own = own if can.predict else own.replace(predict=None)
    if can.lambdas != "own":
        yield own
    for select in can.select if own.lambdas else ():
        misfit = ("gcv", "gcv_per_term") if own.distribution.known_scale else ("ubre",)
        if select in ("reml", "ml") or not (own.estimates_parameter or select in misfit):
            yield own.replace(options={"select": select})
