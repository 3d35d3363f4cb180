"""The second derivatives of log det H that come from the movement of the weights.

`derivatives.Point` leaves these out, since they cost a Gram matrix for each λ. With H_a for the
derivative of H in the variable a, the whole is tr(H⁻¹H_ab) − tr(H⁻¹H_a·H⁻¹H_b).
"""

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.blocked import traces
from exactgam.engines.arithmetic.double_double import concatenate
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.families import Likelihood
from exactgam.engines.solvers.selection.derivatives import Point, spread
from exactgam.engines.solvers.selection.scale import Stencil

_IN_ETA = Stencil.central(2, 2.0**-12)


def _bend(likelihood: Likelihood, y: OnDevice, eta: OnDevice) -> OnDevice:
    """The Newton weight's second derivative in η, by differences of its first."""
    unit, bend = likelihood.room(eta) if likelihood.bounded else 1.0, 0 * eta
    for offset, factor in zip(_IN_ETA.offsets.tolist(), _IN_ETA.first.tolist(), strict=True):
        *_, slope = likelihood.derivatives(y, eta + offset * unit)
        bend += factor * slope
    return bend / unit


def _sums(
    response: Response,
    reader: Reader,
    precise: bool,
    columns: Numbers,
    m: Numbers,
    neighbours: Stencil | None,
    chunk: Chunk,
) -> tuple[Floats | Numbers, ...]:
    """The rows' part of tr(H⁻¹H_ab), and for each variable the products with the weights' change.

    The raw `columns` are the coefficients; H⁻¹t, for the gradient t of log det H in them; and their
    derivative in each variable. H⁻¹ is `m`, as for `passes.variance`.
    """
    likelihood, y, w = response.read(chunk)
    xp, eta = chunk.xp, response.linear(reader, columns[:, 0], chunk)
    pulled, *moves = (chunk.dot(reader, columns[:, j]) for j in range(1, columns.shape[1]))
    variance, here = passes.variance(reader, m, chunk), xp.stack([*likelihood.derivatives(y, eta)])

    def weighted(values: OnDevice) -> OnDevice:
        return response.weighted(chunk, w, values)

    stacked, changes = xp.stack(moves), [here[2] * move for move in moves]
    common = weighted(_bend(likelihood, y, eta) * variance - here[2] * pulled)
    rows = chunk.device.host((stacked * common) @ stacked.T)
    if neighbours:
        others = (response.likelihood(chunk.device, value) for value in neighbours.offsets.tolist())
        apart = xp.stack([xp.stack([*other.derivatives(y, eta)]) - here for other in others])
        first, second = (xp.tensordot(xp.asarray(rule), apart, 1) for rule in neighbours[1:])
        mixed = chunk.device.host(stacked @ weighted(first[2] * variance - first[1] * pulled))
        rows[-1] += mixed
        rows[:, -1] += mixed
        rows[-1, -1] += float(weighted(second[1] * variance + second[0] * pulled).sum())
        changes[-1] += first[1]

    def products(change: OnDevice) -> Numbers:
        """A device takes only weights that are not negative."""
        if not (change < 0).any():
            return chunk.products(reader, w, change, precise)
        return products(xp.maximum(change, 0)) - products(xp.maximum(-change, 0))

    return rows, *(products(weighted(change)) for change in changes)


def weight_curvature(point: Point) -> Floats:
    """What the Hessian of `point.determinants` lacks. It takes one pass."""
    objective, system, own = point.objective, point.integrated, point.solution.system
    pulled, *in_tau = (point.whitened(raw) for raw in point.trace_gradient[::2])
    motion = [(own.root @ z)[:, None] for z in in_tau]
    leading = [point.expansion.origin[:, None], (own.root @ pulled)[:, None], point.motion]
    columns = objective.raw(concatenate([*leading, *motion], axis=1))
    plan, count = objective.layout.compact_reader.plan, len(point.shares)
    memory.require(48 * count * plan.size * plan.reach, f"the curvature in {count:,} λ")
    m = spread(objective, system, system.root, digits=13)
    rows, *sums = objective.sum(_sums, objective.precise, columns, m, point.neighbours)
    grams = (objective.quadratic_of(products).gram for products in sums)
    changes = [traces.whitened(system.root, gram) for gram in grams]
    mixed = np.zeros_like(rows)
    mixed[:, :count] = [point.shares @ traces.sandwiched(system.shrinkage, own) for own in changes]
    for z in in_tau:
        mixed[-1, :count] += point.shares @ ((own.shrinkage @ pulled) * (own.shrinkage @ z))
    return np.asarray(rows - traces.inner_products(changes) - mixed - mixed.T)
