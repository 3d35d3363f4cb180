"""A design that was rounded, restored to the rank that it had.

B-splines sum to 1, and so repeat an intercept. In doubles they do so only to a rounding, and taken
literally that rounding is one more unpenalised function, which would fit noise.
"""

from fractions import Fraction

import numpy as np
from flint import fmpq_mat
from scipy.linalg import qr

from exactgam.conformance.grading.exact import floats
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import take
from exactgam.reference.model.normal_equations import System
from exactgam.values.numbers import to_fmpq, to_fraction

_NOISE = 2.0**-44
"""The size of a combination of columns, beside that of its parts, below which it is rounding."""


def _vanishing(design: fmpq_mat, free: fmpq_mat) -> fmpq_mat:
    """Combinations of the `free` directions whose values are only rounding."""
    sizes = np.linalg.norm(np.abs(floats(design)) @ np.abs(floats(free)), axis=0)
    sizes[sizes == 0] = 1
    triangle = np.linalg.qr(floats(design * free) / sizes, mode="r")
    _, singular, right = np.linalg.svd(triangle)
    shares = (right[int((singular > _NOISE).sum()) :] / sizes).T
    return free * fmpq_mat(*shares.shape, [to_fmpq(Fraction(v)) for v in shares.ravel()])


def with_exact_rank(problem: Problem) -> Problem:
    """A problem of `matrix` terms in which each unpenalised combination that all but vanishes does.

    One column is moved for each, by about a rounding. So is that column at the new rows, where the
    combination is as small there.
    """
    system = System(problem)
    free = system.free.lift(system.unpenalised)
    if not free.ncols() or not (null := _vanishing(system.design.matrix, free)).ncols():
        return problem
    sizes = np.linalg.norm(floats(system.design.matrix), axis=0)[:, None]
    order = qr((floats(null) * np.where(sizes > 0, sizes, 1)).T, mode="r", pivoting=True)[1]
    moved = order[: null.ncols()].tolist()
    null *= take(null, moved).inv()
    names = [name for term in problem.terms for name in term.numeric_inputs]
    tables = {}
    for key, design in {"data": system.design, "predict": system.data.new}.items():
        if design is None:
            continue
        left = design.matrix * null
        parts = np.abs(floats(design.matrix)) @ np.abs(floats(null))
        if key == "data" or np.abs(floats(left)).max() <= _NOISE * parts.max():
            columns = (take(design.matrix, None, moved) - left).transpose().tolist()
            exact = {
                names[j]: list(map(to_fraction, c)) for j, c in zip(moved, columns, strict=True)
            }
            tables[key] = getattr(problem, key) | exact
    return problem.replace(**tables)
