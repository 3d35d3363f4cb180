"""Whether a term's columns and penalty are those of its stated definition.

Two bases of one space may look nothing alike, so they are compared by what they do. Each smooths
the same noise on a sample of the rows: the library's through its matrices, and the definition
through the reference, or through the CPU engine if it has many knots.
"""

import numpy as np

from exactgam.auditing.arrays import take_rows
from exactgam.auditing.fit_file import FitFile, FitTerm
from exactgam.auditing.solving.newton import Objective
from exactgam.errors import ExactgamError
from exactgam.solving import solve

MOST_REFERENCE_KNOTS = 40
_SAMPLE = 200


def agreement(fit: FitFile, term: FitTerm, objective: Objective) -> float | None:
    """The digits to which the two smooths agree, or None if the definition cannot be fitted."""
    rows = objective.rows.rows[objective.rows.spread(max(_SAMPLE, 3 * term.size))]
    y = np.random.default_rng(0).normal(size=len(rows))
    data = {name: fit.data[name][rows] for name in term.variables}
    response = "y" + "".join(data)
    try:
        stated = {"data": data | {response: y}, "response": response, "terms": [term.definition]}
        few = len((term.definition or {}).get("knots") or rows) <= MOST_REFERENCE_KNOTS
        right = (solve(stated, digits=16) if few else solve(stated, "cpu")).fitted
    except ExactgamError:
        return None
    if right is None:
        return None
    design = fit.design if fit.unbinned_design is None else fit.unbinned_design
    x = np.column_stack([np.ones(len(rows)), take_rows(design, rows)[:, term.columns]])
    root = objective.roots.weighted(objective.lambdas)[:, term.columns]
    stacked = np.vstack([np.pad(root[root.any(1)], ((0, 0), (1, 0))), x])
    targets = np.concatenate([np.zeros(len(stacked) - len(y)), y])
    found = x @ np.linalg.lstsq(stacked, targets, rcond=1e-13)[0]
    return float(np.clip(-np.log10(abs(found - np.array(right, float)).max() + 1e-16), 0, 16))
