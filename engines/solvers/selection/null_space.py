"""The unpenalised directions, measured in the declared coefficients.

REML and ML are integrals over the coefficients, and so depend on how those are measured. They take
lengths in the declared coefficients, of centred terms beside the intercept, as mgcv does.
"""

import numpy as np
from scipy.linalg import block_diag

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.moments import Survey
from exactgam.engines.solvers.factorisations import System
from exactgam.engines.solvers.objective import Objective


def _declared(objective: Objective) -> Floats:
    """A matrix M for which ‖Mθ‖ is the length of θ's declared coefficients."""
    coordinates, intercept = objective.coordinates, objective.model.intercept
    Survey.of(objective.layout, norms=True).take(objective.rows)
    means = to_double(coordinates.pull_back(objective.column_means())) * intercept
    blocks, level = [np.eye(int(intercept))], np.zeros(coordinates.size)
    for block, own in zip(coordinates.blocks, coordinates.columns, strict=True):
        level[own] = means[own] * block.centred
        blocks.append(block.norm(means[own]))
    matrix: Floats = block_diag(*blocks)
    matrix[: int(intercept)] += level
    return matrix


def _dropped(system: System) -> Flags:
    """The unpenalised coordinates that a singular system leaves out, one for each null vector."""
    return np.equal(system.sensitivity, 0)


def normals(objective: Objective, system: System) -> Floats:
    """C, such that Cᵀθ = 0 on the directions orthogonal to the unpenalised ones, which ML keeps.

    C is the identity on the unpenalised coordinates, so that log det H + log det CᵀH⁻¹C is the log
    determinant of H on those directions, in the penalised coordinates.
    """
    declared, free = _declared(objective), system.penalty == 0
    lengths = np.linalg.norm(declared[:, free], axis=0)
    columns = np.eye(len(free))[:, free]
    shares = np.linalg.lstsq(declared[:, free] / lengths, declared[:, ~free], rcond=1e-15)[0]
    columns[~free] = shares.T / lengths
    if system.null is not None:  # A null vector moves the dropped coordinates to the others.
        dropped = _dropped(system)[free]
        columns = columns[:, ~dropped] - columns[:, dropped] @ system.null.hi[free][~dropped].T
    return columns


def log_volume(objective: Objective, system: System) -> float:
    """log det of the Gram matrix of the unpenalised coordinates, any null space divided out."""
    declared = _declared(objective)

    def log_gram(columns: Floats) -> float:
        return 2 * float(np.log(abs(np.linalg.qr(columns).R.diagonal())).sum())

    null = 0.0 if system.null is None else log_gram(declared @ system.null.hi)
    return log_gram(declared[:, system.penalty == 0]) - null
