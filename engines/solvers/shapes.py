"""The minimiser of a working model under the shape constraints Aθ ≥ 0.

With H⁻¹ = KKᵀ and θ = θ₀ + Kz for the free minimiser θ₀, the objective rises by ‖z‖². The shortest
z with AKz ≥ −Aθ₀ is found by the dual active-set method of Goldfarb and Idnani (1983). The *face*
of a solution is the subspace on which its inequalities that are equations stay so.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr, solve_triangular

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.solvers.factorisations import Failure, System
from exactgam.engines.solvers.objective import Objective, Solution
from exactgam.engines.solvers.subspaces import Derived


class _Equalities:
    """The equations Nz = h, for independent rows N. They may be nearly parallel at an extreme λ."""

    def __init__(self, normals: DoubleDouble) -> None:
        self.normals = normals
        self.across, self.factor = np.linalg.qr(normals.hi.T)
        if len(self.factor) < normals.shape[0] or not self.factor.diagonal().all():
            raise Failure("rank_failed", "the inequalities that bind are too nearly dependent")

    def shortest(self, h: Floats) -> Floats:
        """The shortest solution, in doubles."""
        return np.asarray(self.across @ solve_triangular(self.factor, h, trans="T"))

    def onto(self, z: DoubleDouble, h: DoubleDouble | float = 0.0) -> DoubleDouble:
        """The nearest solution to z, refined until it meets the equations in double-double."""
        for _ in range(3):
            z = z - self.shortest((self.normals @ z - h).hi)
        return z

    def multipliers(self, z: Floats) -> Floats:
        """The ν with z = Nᵀν."""
        return np.asarray(solve_triangular(self.factor, self.across.T @ z))

    def along(self) -> DoubleDouble:
        """An orthonormal basis of the solutions of Nz = 0."""
        memory.require_dense(len(self.across), "a shape that binds")
        complete = np.linalg.qr(self.across, mode="complete").Q
        return self.onto(to_double_double(complete[:, len(self.factor) :]))


def _active(normals: DoubleDouble, h: DoubleDouble, tolerance: float) -> tuple[Flags, DoubleDouble]:
    """The inequalities of Nz ≥ h with positive multipliers at the shortest solution; and that z."""
    nothing = to_double_double(np.zeros(normals.shape[1]))
    z, multipliers, refused = nothing, np.zeros(len(h.hi)), np.zeros(len(h.hi), dtype=bool)
    for _ in range(20 * len(multipliers) + 20):
        violation = (h - normals @ z).hi * ((multipliers == 0) & ~refused)
        if violation[worst := violation.argmax()] <= tolerance:
            return multipliers > 0, z
        # Move the multipliers so that the held equations stay met, until the worst is met too.
        while True:
            held = multipliers > 0
            held[worst] = False
            equalities = _Equalities(normals[held])
            way = equalities.onto(normals[worst])
            rates, reach = equalities.multipliers((normals[worst] - way).hi), float(way.hi @ way.hi)
            needed = float((h[worst] - normals[worst] @ z).hi) / reach if reach > 1e-28 else np.inf
            limits = np.append(np.where(rates > 0, multipliers[held] / rates, np.inf), needed)
            if (step := limits.min()) == np.inf:  # It follows from the others, but for rounding.
                refused[worst] = True
                break
            z = z + way * (step * (reach > 1e-28))
            multipliers[held] = np.where(limits[:-1] == step, 0, multipliers[held] - step * rates)
            multipliers[worst] += step
            if step == needed:
                break
    raise Failure("budget_exhausted", "the shape constraints that bind did not settle")


class Face(Derived):
    """The `whole` H, on the directions `along` a face in its whitened coordinates."""

    def __init__(self, whole: System, along: DoubleDouble) -> None:
        super().__init__(whole, along, 0.0)
        self.whole, self.along = whole, along


class Shapes:
    """Constrains the solutions of an objective's working models. It serves as `minimiser.Inner`."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.rows = objective, objective.coordinates.inequalities
        self.held = np.zeros(self.rows.shape[0], dtype=bool)

    def _whitened(self, system: System) -> tuple[DoubleDouble, DoubleDouble]:
        """A and AK, scaled so that each row of AK has length 1."""
        if system.null is not None:
            moved, sizes = (self.rows @ system.null).hi, abs(self.rows.hi) @ abs(system.null.hi)
            if (abs(moved) > 1e-20 * sizes).any():
                message = "a shape constrains a direction that the data and penalties leave open"
                raise Failure("rank_failed", message)
        normals = self.rows @ system.root
        lengths = np.linalg.norm(normals.hi, axis=1, keepdims=True)
        units = 1 / np.where(lengths > 0, lengths, 1.0)
        return self.rows * units, normals * units

    def __call__(self, free: Solution) -> Solution:
        """The constrained minimiser. `held` then marks its inequalities that are equations."""
        quadratic, (rows, normals) = self.objective.quadratic, self._whitened(free.system)
        h, theta = -(rows @ free.theta), to_double(free.theta)
        size = abs(theta @ to_double(quadratic.gram) @ theta) + free.penalty + free.deviance
        active, z = _active(normals, h, tolerance := 2e-15 * float(size) ** 0.5)
        if active.any():
            equalities = _Equalities(normals[active])
            along, z = equalities.along(), equalities.onto(z, h[active])
            z = z - along @ (z @ along)
        self.held = active | ((normals @ z - h).hi <= tolerance)
        if not active.any():
            return free
        moved = to_double_double(free.system.root) @ z + free.theta
        found = moved if isinstance(free.theta, DoubleDouble) else moved.hi
        if free.newton and quadratic.excess is not None:
            quadratic = replace(quadratic, gram=quadratic.gram - quadratic.excess, excess=None)
        return replace(free, theta=found, deviance=max(quadratic.at(found), 0.0))

    def face(self, system: System) -> tuple[System, Floats]:
        """H on the face of the latest solution, and what that takes from each coordinate's EDF."""
        rows, normals = (part[self.held] for part in self._whitened(system))
        _, factor, order = qr(normals.hi.T, mode="economic", pivoting=True)
        independent = order[: int((abs(factor.diagonal()) > 1e-14).sum())]
        equalities = _Equalities(normals[independent])
        count = len(independent)
        inverse = equalities.onto(
            to_double_double(0 * equalities.across), to_double_double(np.eye(count))
        )
        lost = (to_double_double(system.root) @ inverse * rows[independent].T) @ np.ones(count)
        return Face(system, equalities.along()), lost.hi
