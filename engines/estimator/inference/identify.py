"""Where many fits are equally good, choose one by a rule, and say what the data leave open.

The rule: an effect that terms share goes to the simplest of them, and then to the earliest. A
smooth keeps what is orthogonal to it over the training rows. A parametric term has its first
coefficients set to zero, as with R's treatment contrasts. Fitted values do not change.
"""

from dataclasses import dataclass, replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import Fit

UNMOVED = 1e-13
"""A null direction has size 1 on the rows. What it moves by less than this is determined."""


def centred_gram(fit: Fit, term: int) -> Floats:
    """A term's block of G, with its weighted mean taken out if the intercept can absorb that."""
    gram, own = to_double(fit.objective.quadratic.gram), fit.objective.coordinates.columns[term]
    if not fit.model.intercept:
        return gram[own, own]
    return np.asarray(gram[own, own] - np.outer(gram[0, own], gram[0, own] / gram[0, 0]))


@dataclass(frozen=True)
class Rule:
    """The projection θ ↦ θ − N·A·θ along the null space N, and the `terms` that N involves."""

    null: DoubleDouble
    amounts: Floats
    terms: tuple[int, ...]

    def __call__(self, theta: Numbers) -> Numbers:
        return to_double_double(theta) - self.null @ (to_double_double(self.amounts) @ theta)

    @property
    def lost(self) -> Floats:
        """The share of a degree of freedom that each coordinate gives up."""
        return np.asarray(np.einsum("ik,ki->i", self.null.hi, self.amounts))


def _first_independent(matrix: Floats) -> list[int]:
    """The earliest rows that span all the rows of a matrix with orthonormal columns."""
    rest, chosen = matrix.copy(), []
    for i, row in enumerate(rest):
        if (size := np.linalg.norm(row)) > 1e-7:
            chosen.append(i)
            rest -= np.outer(rest @ row / size, row / size)
    return chosen


def rule(fit: Fit) -> Rule | None:
    """The rule for a fit whose H is singular."""
    if (null := fit.system.null) is None:
        return None
    magnitudes, columns = fit.objective.quadratic.magnitudes, fit.objective.coordinates.columns
    scales = np.sqrt(np.where(magnitudes > 0, magnitudes, 1.0))
    basis, triangle = np.linalg.qr(null.hi * scales[:, None])
    involved = [j for j, own in enumerate(columns) if abs(basis[own]).max(initial=0) > 1e-12]
    terms = fit.model.terms
    amounts, rest = np.zeros(basis.shape[::-1]), np.eye(basis.shape[1])
    for j in sorted(involved, key=lambda j: (len(terms[j].inputs), bool(terms[j].lambdas), j))[
        ::-1
    ]:
        own = columns[j]
        left, sizes, right = np.linalg.svd(basis[own] @ rest)
        rank = int((sizes > 1e-9).sum())
        seen, visible = left[:, :rank], rest @ right[:rank].T / sizes[:rank]
        if terms[j].lambdas:
            # Where the rows do not see a direction at all, the size of its coefficients decides.
            metric = centred_gram(fit, j) / np.outer(scales[own], scales[own])
            weighted = seen.T @ metric + 1e-13 * seen.T
        else:
            weighted = np.eye(len(seen))[_first_independent(seen)]
        current = np.eye(len(scales))[own] - basis[own] @ amounts
        amounts += visible @ np.linalg.lstsq(weighted @ seen, weighted @ current, rcond=None)[0]
        rest = rest @ right[rank:].T
    return Rule(null, np.linalg.solve(triangle, amounts) * scales, tuple(involved))


def apply(fit: Fit, chosen: Rule) -> Fit:
    """The fit that the rule picks."""
    return replace(fit, solution=replace(fit.solution, theta=chosen(fit.solution.theta)))


def moves_predictions(fit: Fit, ranges: dict[str, tuple[float, float]]) -> bool:
    """Whether equally good fits differ at some new row, and not only in how terms share out.

    The rows tried have independent random columns, and enough of them to meet each coefficient.
    """
    layout, random = fit.objective.layout, np.random.default_rng(0)
    size, columns = 1000 + 50 * layout.size, {}
    drawn: dict[str, Floats] = {}
    levels = {
        Key(margin.columns[0], j): margin.levels
        for j, margins in enumerate(layout.terms)
        for margin in margins
        if margin.levels
    }
    for key, own in levels.items():
        columns[key] = np.floor(drawn.setdefault(key.name, random.random(size)) * len(own))
    for name in sorted({key.name for key in layout.reader.keys if key.term is None}):
        low, high = ranges[name]
        columns[Key(name)] = low + random.random(size) * (high - low or abs(low) or 1.0)
    rows = TableRows(columns, size=size)
    moves = rows.collect(lambda chunk: chunk.dot(layout.reader, fit.null_direction))
    return bool(abs(moves).max() > UNMOVED)
