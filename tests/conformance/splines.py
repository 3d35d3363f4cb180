"""Bases in doubles for the dense solver, each in coordinates that make its penalty diagonal."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq_mat
from scipy.interpolate import BSpline, CubicSpline
from scipy.linalg import null_space

from exactgam.values.expression import parse
from exactgam.values.numbers import exact, to_fmpq


@dataclass
class Smooth:
    """`rows(x)` is the design. The penalty is ‖root·θ‖², and `null` spans the θ that it spares."""

    rows: Any
    root: Any
    null: Any

    def diagonal(self):
        """An orthogonal Q and the penalty's eigenvalues, which are exactly zero on `null`."""
        spared = self.null.shape[1]
        q = np.linalg.qr(self.null, mode="complete")[0]
        if spared == len(q):
            return q, np.zeros(spared)
        _, singular, right = np.linalg.svd(self.root @ q[:, spared:], full_matrices=False)
        return np.hstack([q[:, :spared], q[:, spared:] @ right.T]), np.r_[[0] * spared, singular**2]


class Splines:
    """Builds the basis of a term. A wrong implementation replaces one of these methods."""

    def quadrature(self, degree):
        return np.polynomial.legendre.leggauss(degree + 1)

    def beyond(self, spline, x, inside):
        return spline(inside) + (x - inside)[:, None] * spline(inside, 1)

    def wrap(self, x, period):
        return np.mod(x, period)

    def integral_root(self, spline, breaks, order, degree):
        nodes, weights = self.quadrature(degree)
        halves = np.diff(breaks)[:, None] / 2
        points = (breaks[:-1, None] + halves * (1 + nodes)).ravel()
        return np.sqrt(halves * weights).reshape(-1, 1) * spline(points, order)

    def given_penalty(self, penalty, size):
        if not (given := penalty.get("root") or penalty.get("matrix")):
            return np.zeros((0, size)), np.eye(size)
        whole = fmpq_mat([[to_fmpq(exact(v)) for v in row] for row in given]).numer_denom()[0]
        basis, nullity = whole.nullspace()
        null = np.array(basis.tolist(), dtype=float)[:, :nullity]
        if "root" in penalty:
            return np.array(given), null
        values, vectors = np.linalg.eigh(given)
        return (vectors[:, nullity:] * np.sqrt(values[nullity:])).T, null

    def bspline(self, term):
        degree, penalty = term["degree"], term.get("penalty", {})
        origin = term["knots"][degree]
        knots = np.array(term["knots"]) - origin
        size, high = len(knots) - degree - 1, knots[-degree - 1]
        # SciPy reads the right end from the last span, so empty spans there are left out.
        live = int(np.searchsorted(knots, high))
        spline = BSpline(knots[: live + degree + 1], np.eye(size)[:live], degree)

        def rows(x):
            return self.beyond(spline, x - origin, np.clip(x - origin, 0, high))

        if (order := penalty.get("difference")) is not None:
            null = np.vander(np.linspace(-1, 1, size), order)
            return Smooth(rows, np.diff(np.eye(size), order, axis=0), null)
        if (order := penalty.get("derivative")) is None:
            return Smooth(rows, *self.given_penalty(penalty, size))
        # Marsden: the coefficients of xᵏ are the symmetric functions of each B-spline's knots.
        symmetric = [
            np.atleast_1d(np.poly(knots[i + 1 : i + degree + 1] / high)) for i in range(size)
        ]
        null = np.hstack([np.array(symmetric)[:, :order], np.eye(size)[:, live:]])
        breaks = np.unique(knots[degree : size + 1])
        return Smooth(rows, self.integral_root(spline, breaks, order, degree), null)

    def natural(self, term, cardinal=False):
        knots = term["knots"]
        padded = knots[:1] * 3 + knots + knots[-1:] * 3
        cubic = self.bspline({"degree": 3, "knots": padded, "penalty": {"derivative": 2}})
        ends = BSpline(np.array(padded) - knots[0], np.eye(len(knots) + 2), 3)
        curvature = ends([0, knots[-1] - knots[0]], 2)
        frame = null_space(curvature / np.abs(curvature).max(axis=1, keepdims=True))
        null = frame.T @ cubic.null
        if cardinal:
            values = cubic.rows(np.array(knots)) @ frame
            frame, null = frame @ np.linalg.inv(values), values @ null
        return Smooth(lambda x: cubic.rows(x) @ frame, cubic.root @ frame, null)

    def cyclic(self, term):
        origin, size = term["knots"][0], len(term["knots"]) - 1
        knots = np.array(term["knots"]) - origin
        spline = CubicSpline(knots, np.eye(size)[[*range(size), 0]], bc_type="periodic")
        return Smooth(
            lambda x: spline(self.wrap(x - origin, knots[-1])),
            self.integral_root(spline, knots, 2, 3),
            np.ones((size, 1)),
        )

    def functions(self, term):
        functions, (low, high) = list(map(parse, term["functions"])), term["domain"]

        def spline(x, order=0):
            def value(function, t):
                piece = function.right_of(t)
                for _ in range(order):
                    piece = piece.derivative()
                return float(piece(t))

            points = [to_fmpq(exact(low) + exact(t)) for t in x]
            return np.array([[value(f, t) for f in functions] for t in points])

        inner = (float(t - to_fmpq(exact(low))) for f in functions for t in f.breaks)
        breaks = np.unique(np.clip([0, high - low, *inner], 0, high - low))
        root = self.integral_root(spline, breaks, 2, 3)
        return Smooth(
            lambda x: self.beyond(spline, x - low, np.clip(x - low, 0, high - low)),
            root,
            null_space(root, rcond=1e-12),
        )

    def margin(self, term):
        return self.natural(term, True) if term["basis"] == "natural" else self.smooth(term)

    def smooth(self, term):
        return getattr(self, term["basis"])(term)

    def term(self, term, data):
        """A function from a table to the term's design, and each penalty's diagonal with its λ."""
        rows, diagonals = self._plain(term, data)
        lambdas = [part.get("lambda", 0) for part in term.get("margins", [term])]
        if not (by := term.get("by")):
            return rows, list(zip(diagonals, map(float, lambdas), strict=False))
        if not isinstance(data[by][0], str):
            penalties = list(zip(diagonals, map(float, lambdas), strict=False))
            return lambda table: rows(table) * np.array(table[by])[:, None], penalties
        levels = sorted(set(data[by]))
        penalties = [
            (np.kron(copy, diagonal), float(lam[k] if isinstance(lam, list) else lam))
            for k, copy in enumerate(np.eye(len(levels)))
            for diagonal, lam in zip(diagonals, lambdas, strict=False)
        ]
        return lambda table: _products(_indicators(table[by], levels), rows(table)), penalties

    def _plain(self, term, data):
        basis, x = term["basis"], term.get("x")
        if basis == "linear":
            return lambda table: np.array(table[x])[:, None], []
        if basis in ("factor", "random"):
            levels = term.get("levels") or sorted(set(data[x]))
            diagonals = [np.ones(len(levels))] * (basis == "random")
            return lambda table: _indicators(table[x], levels), diagonals
        if basis == "matrix":
            penalty = self.given_penalty(term.get("penalty", {}), len(term["columns"]))
            q, values = Smooth(None, *penalty).diagonal()
            diagonals = [values] * ("penalty" in term)
            return lambda table: np.array([table[c] for c in term["columns"]]).T @ q, diagonals
        parts = term.get("margins", [term])
        smooths = list(map(self.margin if basis == "tensor" else self.smooth, parts))
        turns, values = zip(*(smooth.diagonal() for smooth in smooths), strict=True)

        def rows(table):
            columns = (np.array(table[part["x"]]) for part in parts)
            return _products(
                *(s.rows(c) @ q for s, c, q in zip(smooths, columns, turns, strict=True))
            )

        grids = np.meshgrid(*values, indexing="ij")
        return rows, [grid.ravel() for grid in grids]


def _indicators(column, levels):
    return np.array([[cell == level for level in levels] for cell in column], dtype=float)


def _products(first, *others):
    for other in others:
        first = (first[:, :, None] * other[:, None, :]).reshape(len(first), -1)
    return first


def strength(diagonal, lam):
    """λ times a penalty's diagonal, where ∞ × 0 is 0."""
    return np.where(diagonal > 0, math.inf, 0.0) if lam == math.inf else lam * diagonal
