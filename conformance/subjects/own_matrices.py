"""A reply that brings its own design and penalties, restated as a problem of `matrix` terms.

Everything after the basis is then graded as for any problem. The basis itself is taken on trust,
but for the checks in `checks.own_basis`.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from exactgam.auditing.arrays import AnyMatrix, Floats, dense
from exactgam.auditing.fit_file import FitFile, Penalty
from exactgam.errors import InputError
from exactgam.problem import Options, Problem

_SAME = 1e-12
"""How closely the inputs must come back. A library may rescale a response, and undo that."""

_LEAST_DIGITS_LEFT = 1e-10
"""Standard errors are worked out from a covariance only if rounding moves them by less."""


def check_answers(fit: FitFile, problem: Problem) -> None:
    """Refuse matrices that belong to another response, weights, offset or family."""
    if (fit.family, fit.link_name) != (problem.family, problem.link):
        raise InputError(f"`matrices` has the {fit.family} family with the {fit.link_name} link")
    if fit.design.shape[0] != problem.rows:
        raise InputError(f"`matrices` has {fit.design.shape[0]} rows, not {problem.rows}")
    for key, default in {"response": 0.0, "weights": 1.0, "offset": 0.0}.items():
        name, given = getattr(problem, key), getattr(fit, key)
        asked = np.array(problem.data[name], dtype=float) if name else default
        if not np.allclose(default if given is None else given, asked, rtol=_SAME, atol=0):
            raise InputError(f"the {key} in `matrices` differs from the problem's")
    used, stated = fit.family_parameter, problem.family_parameter
    if stated is not None and not np.isclose(used or 0, float(stated), rtol=_SAME, atol=0):
        raise InputError(f"`matrices` has the family parameter {used}, not {float(stated)}")


def _blocks(fit: FitFile) -> list[range]:
    """The columns, cut wherever a penalty starts or ends and no other runs across."""
    spans = [(penalty.first, penalty.first + penalty.size) for penalty in fit.penalties]
    ends = {0, fit.design.shape[1], *(end for span in spans for end in span)}
    cuts = sorted(end for end in ends if not any(a < end < b for a, b in spans))
    return [range(a, b) for a, b in pairwise(cuts)]


def _entry(penalty: Penalty, block: range, leader: Penalty) -> dict[str, Any]:
    """A penalty on all of a block's columns. One whose λ follows another's takes that λ."""
    pad = (penalty.first - block.start, block.stop - penalty.first - penalty.size)
    ratio = penalty.lam / leader.lam if leader.lam else 1.0
    if penalty.root is not None:
        form = {"root": np.pad(dense(penalty.root) * ratio**0.5, ((0, 0), pad)).tolist()}
    elif penalty.matrix is not None:
        form = {"matrix": np.pad(dense(penalty.matrix) * ratio, pad).tolist()}
    stated = {"rank": penalty.rank, "rounded": True, "id": penalty.chosen}
    return form | stated | {"lambda": leader.lam}


def _columns(design: AnyMatrix) -> dict[str, Floats]:
    return {f"column {k}": column for k, column in enumerate(dense(design).T)}


def as_problem(fit: FitFile, new: AnyMatrix | None, problem: Problem) -> Problem:
    """The problem that the matrices state. `new` is the design at the problem's new rows.

    Raises `InputError` if an entry is not finite, or a penalty is not one of its stated rank.
    """
    leaders: dict[str, Penalty] = {}
    terms, free = [], []
    for block in _blocks(fit):
        own = [penalty for penalty in fit.penalties if penalty.first in block]
        entries = [
            _entry(p, block, leaders.setdefault(p.chosen, p) if p.chosen else p) for p in own
        ]
        free += [penalty.chosen is not None for penalty in own]
        columns = [f"column {k}" for k in block]
        terms.append({"basis": "matrix", "columns": columns, "penalties": entries})
    kept = filter(None, [problem.response, problem.weights, problem.offset])
    data = _columns(fit.design) | {name: problem.data[name] for name in kept}
    predict = None
    if new is not None and problem.predict:
        offset = {problem.offset: problem.predict[problem.offset]} if problem.offset else {}
        predict = _columns(new) | offset
    solved = problem.replace(terms=terms, data=data, predict=predict, intercept=False, options=None)
    if not (problem.options and problem.options.select and solved.lambdas):
        return solved
    # A reply that names no λ as chosen has chosen them all.
    held = {p.lambda_index for p, named in zip(solved.penalties, free, strict=True) if not named}
    fixed = tuple(sorted(held)) if any(free) and held else None
    select, gamma = problem.options.select, problem.options.gamma
    return solved.with_options(Options(select=select, gamma=gamma, fixed=fixed))


def _standard_errors(fit: FitFile) -> Floats | None:
    if fit.answers.standard_errors is not None or fit.answers.covariance is None:
        return fit.answers.standard_errors
    design, covariance = dense(fit.design), dense(fit.answers.covariance)
    variances = np.sum(design @ covariance * design, axis=1)
    sizes = np.sum(np.abs(design) @ np.abs(covariance) * np.abs(design), axis=1)
    sharp = np.all(np.finfo(float).eps * sizes <= _LEAST_DIGITS_LEFT * variances)
    return np.sqrt(variances) if sharp else None


def answers(fit: FitFile, problem: Problem) -> dict[str, Any]:
    """The keys of a reply that the fit's answers give, where their definitions are the stated ones.

    The audit knows other definitions of the scale and the information. They differ from the stated
    ones only outside least squares, and the keys that they change are then left ungraded.
    """
    found, linear = fit.answers, problem.least_squares
    fitted = found.fitted
    if fitted is None and found.coefficients is not None and linear:
        fitted = dense(fit.design) @ found.coefficients + (0 if fit.offset is None else fit.offset)
    keys: dict[str, Any] = {"fitted": fitted}
    others = set() if linear else {name for name in fit.conventions if "observed" in name}
    if not others:
        keys["edf"] = found.edf
    known = problem.distribution.known_scale
    others |= {name for name in fit.conventions if "scale" in name and not (linear or known)}
    if not others and fit.known_scale == (1.0 if known else None):
        keys |= {"scale": found.scale, "standard_errors": _standard_errors(fit)}
        keys |= {fit.criterion: found.score} if fit.criterion and fit.gamma == 1 else {}
    if problem.estimates_parameter:
        keys["family_parameter"] = fit.family_parameter
    return {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in keys.items()}
