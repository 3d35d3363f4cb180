"""The λ that give the model, or some of its terms, a stated EDF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked.traces import paired
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.minimiser import minimise
from exactgam.engines.solvers.objective import ACCURATE, Objective
from exactgam.engines.solvers.selection.derivatives import shares_of
from exactgam.engines.solvers.selection.search import MAX_STEPS, ranges
from exactgam.errors import InputError


class Target(NamedTuple):
    """The working `columns` that are to have `edf` in all, by the choice of one penalty's λ."""

    name: str
    columns: slice
    edf: float
    penalty: Floats


def _gaps(
    objective: Objective, targets: Sequence[Target], base: Floats, lambdas: Floats
) -> tuple[Floats, Floats]:
    """Each EDF less its target, and the Jacobian of that in ρ with the weights held."""
    penalties = np.array([target.penalty for target in targets])
    penalty = base + lambdas @ penalties
    if not objective.gaussian:
        minimise(objective, penalty)
    system = objective.factorise(penalty, ACCURATE, fisher=not objective.likelihood.canonical)
    a, shares = system.shrunk, shares_of(lambdas, penalties, penalty)
    members = np.zeros(shares.shape)
    for row, target in zip(members, targets, strict=True):
        row[target.columns] = 1.0
    gaps = members @ system.coordinate_edf - [target.edf for target in targets]
    return gaps, paired(members, a, a, shares) - members @ (shares * a.diagonal()).T


def match(
    objective: Objective, targets: Sequence[Target], base: Floats, rho: Floats | None = None
) -> Floats:
    """The ρ that meet the targets, on top of the penalty `base`, by Newton's method from `rho`."""
    penalties = np.array([target.penalty for target in targets])
    start, low, high = ranges(objective, penalties)
    rho, last = start if rho is None else rho, np.zeros(len(targets))
    limits, before = np.full(len(targets), 4.0), np.inf
    for _ in range(MAX_STEPS):
        gaps, slopes = _gaps(objective, targets, base, np.exp(rho))
        stuck = np.where(gaps > 0, rho >= high, rho <= low)
        worst = float(abs(gaps * ~stuck).max())
        if worst <= 1e-14 * len(base) or before / 2 < worst < 1e-11:
            break
        # An EDF falls as its own λ grows, however little of that the rounding lets through.
        slopes.flat[:: len(gaps) + 1] = np.minimum(slopes.diagonal(), -abs(gaps) / 8 - 1e-300)
        step = np.zeros(len(gaps))
        step[~stuck] = -np.linalg.solve(slopes[~stuck][:, ~stuck], gaps[~stuck])
        # A step that turns back has passed its target, and so may go only part of the way.
        limits = np.where(step * last < 0, np.minimum(limits, 0.7 * abs(last)), 1.5 * limits)
        last, before = np.clip(step, -limits.clip(max=4), limits.clip(max=4)), worst
        rho = np.clip(rho + last, low, high)
    else:
        raise Failure("budget_exhausted", f"no λ gave the EDF in {MAX_STEPS} steps")
    for target, gap in zip(targets, gaps.tolist(), strict=True):
        if abs(gap) > 1e-9:
            limit = f"the {'least' if gap > 0 else 'most'} is {target.edf + gap:.6g}"
            raise InputError(f"no λ gives {target.name}{target.edf:g} degrees of freedom: {limit}")
    return rho
