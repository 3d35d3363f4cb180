"""The unpenalised directions, measured in the declared coefficients.

REML and ML are integrals over the coefficients, and so depend on how those are measured. They take
lengths in the declared coefficients, of centred terms beside the intercept, as mgcv does.
"""

import numpy as np
from scipy.linalg import block_diag

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.blocked.groups import Groups
from exactgam.engines.arithmetic.blocked.structured import BlockMap
from exactgam.engines.arithmetic.double_double import to_double, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.data.moments import Survey
from exactgam.engines.solvers.elimination import Eliminated, Restriction
from exactgam.engines.solvers.factorisations import Revealing, System
from exactgam.engines.solvers.objective import Objective


def _declared(objective: Objective, groups: Groups | None = None) -> Floats:
    """A matrix M for which ‖Mθ‖ is the length of θ's declared coefficients.

    Given the `groups`, it is for their border alone.
    """
    coordinates, intercept = objective.coordinates, objective.model.intercept
    Survey.of(objective.layout, norms=True).take(objective.rows)
    means = to_double(coordinates.pull_back(objective.column_means())) * intercept
    kept = np.ones(coordinates.size, dtype=bool) if groups is None else groups.level < 0
    memory.require_dense(int(kept.sum()), "this criterion's value")
    blocks, level = [np.eye(int(intercept))], np.zeros(coordinates.size)
    for block, own in zip(coordinates.blocks, coordinates.columns, strict=True):
        if kept[own].all():
            level[own] = means[own] * block.centred
            blocks.append(block.norm(means[own]))
    matrix: Floats = block_diag(*blocks)
    matrix[: int(intercept)] += level[kept]
    return matrix


def _shares(declared: Floats, free: Flags) -> Floats:
    """For each penalised coordinate, in a column, the `free` ones of its projection on those."""
    lengths = np.linalg.norm(declared[:, free], axis=0)
    shares = np.linalg.lstsq(declared[:, free] / lengths, declared[:, ~free], rcond=1e-15)[0]
    return np.asarray(shares / lengths[:, None])


def _projection(declared: Floats, free: Flags) -> Floats:
    """P, which takes from each coordinate its projection on the `free` ones."""
    matrix = np.diag(~free).astype(np.float64)
    matrix[np.ix_(free, ~free)] = -_shares(declared, free)
    return matrix


def _restriction(objective: Objective, groups: Groups, free: Flags) -> Restriction:
    """An eliminated term is not centred, or has no penalty, so each level is projected alone."""
    coordinates = objective.coordinates
    border = _projection(_declared(objective, groups), free[groups.border])
    maps = [Sparse.identity(1)] * objective.model.intercept
    known: dict[tuple[int, bytes], Sparse] = {}
    for block, own in zip(coordinates.blocks, coordinates.columns, strict=True):
        if block.own.is_diagonal or (groups.level[own] < 0).all() or free[own].all():
            maps.append(Sparse.identity(block.size).with_values((~free[own]).astype(np.float64)))
            continue
        for norm, level in zip(block.level_norms(), block.levels, strict=True):
            if (key := (id(norm), free[own][level].tobytes())) not in known:
                known[key] = Sparse.of(_projection(norm, free[own][level]))
            maps.append(known[key])
        known.clear()
    levels = Sparse.block_diagonal(maps).in_rows(groups.level >= 0)
    return Restriction(BlockMap(groups, groups, to_double_double(border), levels), free)


def _dropped(system: System) -> Flags:
    """The unpenalised coordinates that a singular system leaves out, one for each null vector."""
    return np.equal(system.sensitivity, 0)


def normals(objective: Objective, system: System) -> Floats | Restriction:
    """C, such that Cᵀθ = 0 on the directions orthogonal to the unpenalised ones, which ML keeps.

    C is the identity on the unpenalised coordinates, so that log det H + log det CᵀH⁻¹C is the log
    determinant of H on those directions, in the penalised coordinates.
    An `Eliminated` system is given those directions themselves.
    """
    free = system.penalty == 0
    if isinstance(system, Eliminated):
        return _restriction(objective, system.groups, free)
    columns = np.eye(len(free))[:, free]
    columns[~free] = _shares(_declared(objective), free).T
    if system.null is not None:  # A null vector moves the dropped coordinates to the others.
        dropped = _dropped(system)[free]
        columns = columns[:, ~dropped] - columns[:, dropped] @ system.null.hi[free][~dropped].T
    return columns


def log_volume(objective: Objective, system: System) -> float:
    """log det of the Gram matrix of the unpenalised coordinates, any null space divided out."""
    groups, free = objective.coordinates.groups, system.penalty == 0
    if isinstance(system, Eliminated) and system.null is not None:
        return log_volume(objective, Revealing(objective.quadratic.precise, system.penalty))
    apart = groups and system.null is None and not free[groups.inside].any()
    declared = _declared(objective, groups if apart else None)

    def log_gram(columns: Floats) -> float:
        return 2 * float(np.log(abs(np.linalg.qr(columns).R.diagonal())).sum())

    null = 0.0 if system.null is None else log_gram(declared @ system.null.hi)
    return log_gram(declared[:, free[groups.border] if groups and apart else free]) - null
