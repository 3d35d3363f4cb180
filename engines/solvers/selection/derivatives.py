"""The parts of the criteria at one λ, with their derivatives in ρ = log λ.

With the diagonal penalty D = Σ λₖSₖ, all follows from A = √D·H⁻¹·√D, v = √D·θ and the shares
λₖSₖ/D. These are bounded whatever λ is, so the derivatives stay accurate at both ends of its range.
"""

import math
from functools import cached_property

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.blocked.traces import less_square, paired, row_squares
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.arithmetic.simd import kernel
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers.elimination import Restriction
from exactgam.engines.solvers.factorisations import System
from exactgam.engines.solvers.objective import Objective, Solution
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.scale import Stencil
from exactgam.engines.solvers.subspaces import restricted


def spread(objective: Objective, system: System, root: AnyRoot, digits: int = 8) -> Numbers:
    """The raw form of root·rootᵀ for `passes.variance`, good to about so many digits."""
    return roots.spread(objective.raw_root(root, digits))


def _weight_gradient(
    response: Response,
    reader: Reader,
    c: Numbers,
    spread: Numbers,
    fisher: bool,
    neighbours: Stencil | None,
    chunk: Chunk,
) -> tuple[Numbers | float, ...]:
    """The gradient in c of tr(M·BᵀWB), with M as for `passes.variance`.

    Given the parameter's `neighbours`, also that trace's derivative in τ, and the score's.
    """
    likelihood, y, w = response.read(chunk)
    eta, variances = response.linear(reader, c, chunk), passes.variance(reader, spread, chunk)
    *_, slope = likelihood.fisher(eta) if fisher else likelihood.derivatives(y, eta)

    def pulled(values: OnDevice) -> Numbers:
        precise = not isinstance(spread, np.ndarray)
        return chunk.products(reader, response.weighted(chunk, w, values), None, precise)[0]

    if not neighbours:
        return (pulled(slope * variances),)
    score = weight = 0 * eta
    for factor, parameter in zip(
        neighbours.first.tolist(), neighbours.offsets.tolist(), strict=True
    ):
        own = response.likelihood(chunk.device, parameter).derivatives(y, eta)
        score, weight = score + factor * next(own), weight + factor * next(own)
    trace = float(response.weighted(chunk, w, weight * variances).sum())
    return pulled(slope * variances), trace, pulled(score)


class Point:
    """The `criteria.Parts` of a solution. `shares` has a row for each λ that varies.

    Unless `exact`, they are those of the working model, whose weights are held. Otherwise values
    and gradients allow for the way the weights move, at the cost of a pass; Hessians do so in part.
    For ML, `normals` are those of `null_space.normals`. Given the parameter's `neighbours`, the
    jets of `penalised` and `determinants` have τ as one more variable. `total` is the value of
    `penalised`.
    """

    def __init__(
        self,
        objective: Objective,
        solution: Solution,
        shares: Floats,
        exact: bool,
        normals: Floats | Restriction | None = None,
        neighbours: Stencil | None = None,
    ) -> None:
        self.objective, self.solution, self.shares = objective, solution, shares
        self.exact, self.neighbours = exact and not objective.gaussian, neighbours
        self.expansion, self.parameter = objective.quadratic, objective.parameter
        self.precise = objective.precise
        system = self.integrated = solution.system
        self.v, self.pull = np.empty(len(system.penalty)), np.empty(shares.shape)
        theta = np.ascontiguousarray(to_double(solution.theta))
        rank, self._log_penalty, rough = _pull(system.penalty, theta, shares, self.v, self.pull)
        self.nullity, self.total = system.rank - rank, solution.deviance + rough
        if normals is not None:
            self.integrated, self.nullity = restricted(system, normals), 0
        self.a = system.shrunk
        self.drift = np.ascontiguousarray(self.pull @ self.a)  # Row k is −√D·∂θ/∂ρₖ.

    @cached_property
    def activity(self) -> Floats:
        """−∂EDF/∂ρ: near zero for a λ that is as good as 0 or ∞."""
        return np.asarray(self.shares @ (self.a.diagonal() - row_squares(self.a)))

    @property
    def motion(self) -> Numbers:
        """∂θ/∂ρ, with a column for each λ."""
        system = self.solution.system
        return system.root @ (self.pull @ system.shrinkage).T * -1.0

    def whitened(self, raw: Numbers) -> Floats:
        """Kᵀt, where t is a gradient in the raw coefficients and H⁻¹ = KKᵀ."""
        return to_double(self.objective.coordinates.pull_back(raw) @ self.solution.system.root)

    def _since_expansion(self, raw: Numbers) -> float:
        """tᵀ(θ − θ₀), for the θ₀ at which the rows were read."""
        change = self.solution.theta - self.expansion.origin
        return float(to_double(self.objective.coordinates.pull_back(raw) @ change))

    def along(self, raw: Numbers) -> Jet:
        """tᵀ(θ − θ₀) as a function of ρ."""
        m = self.solution.system.shrinkage @ self.whitened(raw)
        mixed = (self.shares * m) @ self.drift.T
        return Jet.in_logs(self._since_expansion(raw), -self.pull @ m, mixed + mixed.T)

    def weight_gradient(
        self, system: System, root: AnyRoot, fisher: bool = False
    ) -> tuple[Numbers, ...]:
        """`_weight_gradient` for M = root·rootᵀ."""
        objective = self.objective
        c, m = objective.raw(self.expansion.origin), spread(objective, system, root)
        return tuple(objective.sum(_weight_gradient, c, m, fisher, self.neighbours))

    @cached_property
    def trace_gradient(self) -> tuple[Numbers, ...]:
        """How log det H moves with the weights."""
        return self.weight_gradient(self.integrated, self.integrated.root)

    @property
    def deviance(self) -> Jet:
        drift, pull = self.drift, self.pull
        mixed = (self.shares * (self.a @ self.v)) @ drift.T
        cross = 2 * ((pull - drift) @ drift.T - mixed - mixed.T)
        return Jet.in_logs(self.solution.deviance, 2 * drift @ self.v, cross)

    @cached_property
    def residual_df(self) -> Jet:
        objective, system, shares = self.objective, self.solution.system, self.shares
        if self.exact and not objective.likelihood.canonical:
            system = objective.factorise(system.penalty, math.inf, fisher=True)
        a = system.shrunk
        rest = less_square(a)
        cross = -2 * paired(shares, a, rest)
        jet = Jet.in_logs(system.residual_df(objective.n), shares @ rest.diagonal(), cross)
        if not self.exact:
            return jet
        moved, *_ = self.weight_gradient(system, system.bias_root, fisher=True)
        return jet + self.along(moved) * -1.0

    @property
    def penalised(self) -> Jet:
        """In τ this has only what comes from the move of θ. `scale.Profile` adds the rest."""
        solution, count = self.solution, len(self.pull)
        jet = Jet(self.total, np.zeros(count), np.zeros((count, count)))
        _in_logs(self.pull, self.v, -2.0, self.drift, jet.gradient, jet.hessian)
        if not self.neighbours:
            return jet
        z = self.whitened(score := self.trace_gradient[2])
        cross = 2 * self.pull @ (solution.system.shrinkage @ z)
        return jet.extended(-2 * self._since_expansion(score), cross, -2 * float(z @ z))

    @property
    def determinants(self) -> Jet:
        system, shares = self.integrated, self.shares
        a, value = system.shrunk, system.log_determinant - self._log_penalty
        jet = Jet(value, np.zeros(len(shares)), paired(shares, a, a))
        _in_logs(shares, a.diagonal() - 1.0, 1.0, shares, jet.gradient, jet.hessian)
        if not self.exact:
            return jet
        moved, *in_tau = self.trace_gradient
        jet = jet + self.along(moved)
        if not in_tau:
            return jet
        return jet.extended(
            float(to_double(in_tau[0]) + self.whitened(moved) @ self.whitened(in_tau[1]))
        )


@kernel
def _pull(
    penalty: Floats, theta: Floats, shares: Floats, v: Floats, pull: Floats
) -> tuple[int, float, float]:
    """Write v and its `shares`. Returns the rank of D, log pdet D and θᵀDθ."""
    rank, logs, total = 0, 0.0, 0.0
    for i in range(len(penalty)):
        v[i] = math.sqrt(penalty[i]) * theta[i]
        if penalty[i] > 0:
            rank, logs, total = rank + 1, logs + math.log(penalty[i]), total + v[i] * v[i]
    for k in range(len(shares)):
        for i in range(len(penalty)):
            pull[k, i] = shares[k, i] * v[i]
    return rank, logs, total


@kernel
def _in_logs(
    left: Floats, vector: Floats, factor: float, right: Floats, gradient: Floats, hessian: Floats
) -> None:
    """`Jet.in_logs` of the gradient L·`vector`, and of `factor`·LRᵀ less what `hessian` holds.

    Zeros of L cost nothing.
    """
    count, products = len(left), np.zeros(hessian.shape)
    for k in range(count):
        for i in range(len(vector)):
            gradient[k] += left[k, i] * vector[i]
            for j in range(count if left[k, i] else 0):
                products[k, j] += left[k, i] * right[j, i]
        for j in range(count):
            hessian[k, j] = (factor * products[k, j] - hessian[k, j]) + gradient[k] * (j == k)


@kernel
def _divide(lambdas: Floats, penalties: Floats, total: Floats, shares: Floats) -> None:
    for k in range(len(penalties)):
        for i in range(len(total)):
            shares[k, i] = lambdas[k] * penalties[k, i] / (total[i] if total[i] > 0 else 1.0)


def shares_of(lambdas: Floats, penalties: Floats, total: Floats) -> Floats:
    """Each row of `penalties`, weighted by its λ, as a part of the whole penalty."""
    _divide(lambdas, penalties, total, shares := np.empty(penalties.shape))
    return shares
