"""The Karush–Kuhn–Tucker conditions of a fit with shapes, in the coordinates φ of the proof.

The inequalities are s + Nφ ≥ 0. Some independent ones are held as equations. The minimiser on
their face is the constrained one if their multipliers are positive, and if every other inequality
is either strict there or an exact combination of the held ones.
"""

from collections.abc import Sequence

import numpy as np

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.arithmetic.rational import Exact
from exactgam.engines.certificate import boxes
from exactgam.engines.certificate.boxes import SMALL, Box, lengths, norm, require, whitener
from exactgam.engines.certificate.evidence import SLACK
from exactgam.engines.certificate.terms.enclosure import Enclosure
from exactgam.engines.design.roughness import shape_rows
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.shapes import Face

_DEGENERATE = "it is not proven which inequalities of the shapes bind"


class Inequalities:
    """Those of a fit, given the computed half `gradient` at φ = 0.

    - `residual`: a bound on what the multipliers leave of that gradient
    - `offset`: one on the distance from φ = 0 to the face
    - `work`: one on the multipliers times the held inequalities' values at φ = 0
    - `along`: columns within `turn` of an orthonormal basis of the face, in Frobenius' norm
    """

    def __init__(
        self, fit: Fit, enclosures: Sequence[Enclosure], root: DoubleDouble, gradient: Floats
    ) -> None:
        coordinates, theta = fit.objective.coordinates, to_double_double(fit.solution.theta)
        both, parts = concatenate([theta[:, None], root], axis=1), []
        self._exact: list[Exact] = []
        for block, own, exact in zip(
            coordinates.blocks, coordinates.columns, enclosures, strict=True
        ):
            if shapes := getattr(block.own.term, "shape", None):
                rows = shape_rows(block.own.own[0].basis, shapes)
                self._exact += [rows] * len(block.levels)
                copies = zip(exact.free, block.levels, strict=True)
                parts += [Box.rounded(rows) @ free @ both[own][level] for free, level in copies]
        whole = boxes.concatenate(parts)
        whole = whole * (1 / lengths(whole.size[:, 1:].T))[:, None]
        self._slacks, normals = whole[:, 0], whole[:, 1:]
        self.along = Box.of(
            fit.system.along if isinstance(fit.system, Face) else np.eye(root.shape[1])
        )
        self._multipliers = multipliers = np.zeros(normals.shape[0])
        near = lengths((normals.mid.hi @ self.along.mid.hi).T) < 1e-9
        if fit.on_face and near.any():
            from scipy.optimize import nnls  # It is slow to load, and few fits need it.

            multipliers[near] = nnls(normals.mid.hi[near].T, gradient, maxiter=30 * len(near))[0]
        held = multipliers > 0
        require(held.sum() + self.along.shape[1] == root.shape[1], _DEGENERATE)
        normals, slacks = normals[held], self._slacks[held]
        self._whiten = whiten = whitener(normals @ normals.T)[0]
        self.residual = norm((normals.T @ multipliers[held] - gradient).size)
        self.offset = SLACK * norm((whiten.T @ slacks).size)
        self.work = float(multipliers[held] @ slacks.size)
        self.turn = 0.0
        if fit.on_face:
            excess = self.along.T @ self.along - np.eye(self.along.shape[1])
            self.turn = SLACK * (norm((whiten.T @ normals @ self.along).size) + norm(excess.size))
            require(self.turn < SMALL)

    def confirm(self, distance: float, change: float) -> None:
        """The face's minimiser is within `distance`, and there the residual is at most `change`."""
        held = self._multipliers > 0
        doubt = SLACK * change * lengths(self._whiten.size.T)
        require((self._multipliers[held] > doubt).all(), _DEGENERATE)
        tight = ~(self._slacks.mid.hi > SLACK * (self._slacks.rad + distance)) | held
        start = 0
        for rows in self._exact:
            own, start = slice(start, start + len(rows)), start + len(rows)
            if (tight & ~held)[own].any():
                rank = rows.shape[1] - len(rational.null_space(rows[tight[own]]))
                require(rank == held[own].sum(), _DEGENERATE)
