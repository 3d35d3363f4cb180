"""Whether the objective falls for ever along some direction, so that it has no minimiser."""

from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from exactgam.auditing.arrays import Floats
from exactgam.auditing.solving.coordinates import Confounding, null_space
from exactgam.auditing.solving.newton import Objective
from exactgam.reference.arithmetic import linalg
from exactgam.reference.arithmetic.inequalities import semipositive


class Separation(NamedTuple):
    """An unpenalised `direction` of θ, and how many `rows` it drives to the end of their range."""

    direction: Floats
    rows: int


def unpenalised(objective: Objective, confounded: Confounding) -> Floats:
    """A basis of the kept coefficients that no penalty sees. An unpenalised column stands alone."""
    rows = objective.roots.balanced(objective.lambdas, confounded.kept)
    seen, columns = rows.any(0), np.eye(len(confounded.lengths))[:, confounded.kept]
    return np.column_stack([columns[:, ~seen], columns[:, seen] @ null_space(rows[:, seen])])


def _exact(matrix: Floats) -> fmpq_mat:
    entries = [fmpq(*value.as_integer_ratio()) for value in matrix.ravel().tolist()]
    return fmpq_mat(*matrix.shape, entries)


def separation(objective: Objective, confounded: Confounding) -> Separation | None:
    """A direction that moves only rows whose deviance it lowers for ever, if there is one.

    The inequalities are decided in rationals, for the unpenalised functions as doubles hold them.
    """
    rows = objective.rows
    pull = rows.likelihood.pull(rows.y)
    if not pull.any():
        return None
    basis = unpenalised(objective, confounded)
    values = np.vstack(list(rows.map(lambda chunk: chunk.x @ basis, "looking for separation")))
    held = np.unique(values[pull == 0], axis=0)
    loose = linalg.null_space(_exact(held))
    if not loose.ncols():
        return None
    pulled, counts = np.unique((values * pull[:, None])[pull != 0], axis=0, return_counts=True)
    moves = _exact(pulled) * loose
    if (found := semipositive(moves)) is None:
        return None
    moved = np.array([entry != 0 for entry in (moves * found).entries()])
    entries = (loose * found).entries()
    largest = max(map(abs, entries))
    direction = basis @ np.array([float(entry / largest) for entry in entries])
    return Separation(direction, int(counts[moved].sum()))
