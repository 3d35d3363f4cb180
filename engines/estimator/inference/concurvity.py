"""How much of each term the other terms could reproduce: 0 for none of it, and 1 for all.

Let B be a term's centred columns, Q the unweighted projector on the other columns, V = BᵀB and
U = BᵀQB. `worst` is the greatest βᵀUβ/βᵀVβ, `observed` is that ratio at the fitted β, and
`estimate` is tr U/tr V in orthonormal declared coefficients. Penalties and weights play no part.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.coordinates import Coordinates
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.solvers.factorisations import Quadratic, Revealing
from exactgam.errors import InputError


class Concurvity(NamedTuple):
    """The three indices. One is NaN if it is 0/0, as `observed` is for a term fitted as zero."""

    worst: float
    observed: float
    estimate: float


def _sums(reader: Reader, chunk: Chunk) -> tuple[Numbers, int]:
    ones = chunk.xp.ones(chunk.size)
    return chunk.products(reader, ones, ones, True), chunk.size


class _Design:
    """The Gram matrix of the centred working columns, in double-double so that rank is exact."""

    def __init__(self, fitted: Fitted, table: Table) -> None:
        model, layout = fitted.model, fitted.predictor.layout
        memory.require_dense(layout.size, "concurvity")
        names = [name for term in model.terms for name in term.inputs]
        extents, statistics = table.check_finite(names), fitted.statistics
        task, self.coordinates = partial(_sums, layout.reader), Coordinates(model, layout)
        sums, self.rows = table.rows(model, names).fold(task, passes.add, layout.reader.plan)
        ranges = all(own[:2] == statistics.ranges.get(x, own[:2]) for x, own in extents.items())
        centres, means = to_double(fitted.predictor.centres), to_double(sums[0]) / self.rows
        sizes = np.sqrt(2 * abs(to_double(sums[1:]).diagonal()) / self.rows)
        moved = ((centres != 0) & (abs(means - centres) > 1e-9 * sizes + 1e-12)).any()
        if moved or not ranges or statistics.rows not in (None, self.rows):
            raise InputError(
                "concurvity needs the rows that the model was fitted to, and these differ"
            )
        raw, pull_back = sums[1:] + sums[1:].T, self.coordinates.pull_back
        self.gram: DoubleDouble = pull_back(pull_back(raw).T)
        self.magnitudes = self.coordinates.magnitudes(raw)
        self.sums = pull_back(sums[0])

    def whitener(self, gram: DoubleDouble, magnitudes: Floats) -> DoubleDouble:
        """K with KKᵀ a generalised inverse of the Gram matrix."""
        zeros = np.zeros(len(magnitudes))
        return Revealing(Quadratic(zeros, 0.0, zeros, gram, magnitudes, self.rows), zeros).root

    def indices(self, term: int, others: Integers, beta: Floats) -> Concurvity:
        block, own = self.coordinates.blocks[term], self.coordinates.columns[term]
        gram, share = self.gram[own], 1 / self.rows
        if not gram.shape[0]:
            return Concurvity(np.nan, np.nan, np.nan)
        means = self.sums[own] * share
        means += (self.sums[own] - means * float(self.rows)) * share
        if block.own.recentred:
            gram = gram - means[:, None] * self.sums[None, :]
        v, declared = gram[:, own], block.declared(means.hi)
        cross = to_double_double(np.zeros((len(v.hi), 0)))
        if len(others):
            among = self.gram[others][:, others]
            cross = gram[:, others] @ self.whitener(among, self.magnitudes[others])
        whitened = to_double(self.whitener(v, self.magnitudes[own]).T @ cross)
        worst = np.linalg.norm(whitened, 2) ** 2 if whitened.size else 0.0
        u, theta = cross.hi @ cross.hi.T, block.from_declared @ beta
        metric = np.linalg.inv(declared.T @ declared)
        with np.errstate(all="ignore"):
            observed = (theta @ u @ theta) / (theta @ v.hi @ theta)
            estimate = (metric * u).sum() / (metric * v.hi).sum()
        return Concurvity(*np.clip([worst, observed, estimate], 0, 1).tolist())


def concurvity(fitted: Fitted, table: Table) -> dict[str, Concurvity]:
    """Each term against all the others."""
    fitted = fitted.densely("concurvity")
    design = _Design(fitted, table)
    every = np.arange(design.coordinates.size)
    return {
        label: design.indices(j, np.delete(every, design.coordinates.columns[j]), beta)
        for j, (label, beta) in enumerate(
            zip(fitted.labels, fitted.details.coefficients, strict=True)
        )
    }
