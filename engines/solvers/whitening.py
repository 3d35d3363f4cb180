"""A last reading of the rows, for a Hessian whose sums have too few digits even in double-double.

One row far out in x, for example, makes G 10²⁴ times larger than the part of it that the other rows
supply. But a root K of the H⁻¹ from those sums is nearly right. So the rows of BK have moderate
size, their Gram matrix is accurate in doubles, and it tells how K must be corrected.
"""

from dataclasses import replace
from typing import TypeGuard

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import EPSILON, Floats, Numbers
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers.factorisations import Failure, Revealing, System
from exactgam.engines.solvers.objective import Objective, Solution
from exactgam.engines.solvers.subspaces import Derived


def _whitened_gram(
    response: Response, reader: Reader, c: Numbers | None, root: Numbers, chunk: Chunk
) -> tuple[Floats]:
    """KᵀGK, at the Fisher weights of the coefficients c, or else at the prior weights."""
    likelihood, _, w = response.read(chunk)
    if c is not None:
        w = response.weighted(chunk, w, next(likelihood.fisher(response.linear(reader, c, chunk))))
    rows = chunk.xp.stack([chunk.dot(reader, root[:, j]) for j in range(root.shape[1])])
    rows *= chunk.xp.sqrt(w)
    return (chunk.device.host(rows @ rows.T),)


def _is_inexact(system: System) -> TypeGuard[Revealing]:
    return isinstance(system, Revealing) and system.correctable and system.error > 1e-13


def with_true_deviance(objective: Objective, solution: Solution) -> Solution:
    """A least-squares solution, with its deviance from the rows if the sums give it less well."""
    if not _is_inexact(system := solution.system):
        return solution
    objective.refine(solution)
    direct = objective.quadratic.deviance
    # A residual from the rows errs by a rounding of y.
    better = direct * system.error**2 > objective.first.deviance * EPSILON**2
    return replace(solution, deviance=direct) if better else solution


def corrected(objective: Objective, system: System) -> System:
    """H at the Fisher weights to 12 digits, given its factorisation at the latest expansion."""
    if not _is_inexact(system):
        return system
    c = None if objective.gaussian else objective.raw(objective.quadratic.origin)
    (gram,) = objective.sum(_whitened_gram, c, objective.coordinates.to_raw(system.root))
    whitened = gram + system.shrinkage.T @ system.shrinkage
    if not np.linalg.norm(whitened - np.eye(len(gram))) < 1e-6:  # θ errs by the square of this.
        raise Failure("rank_failed", "the design is too ill-conditioned to resolve")
    factor = lapack.dpotrf(whitened)[0]
    return Derived(system, lapack.dtrtri(factor)[0], 2 * float(np.log(factor.diagonal()).sum()))
