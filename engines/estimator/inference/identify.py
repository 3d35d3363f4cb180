"""Where many fits are equally good, choose one by a rule, and say what the data leave open.

The rule: an effect that terms share goes to the simplest of them, and then to the earliest. A
smooth keeps what is orthogonal to it over the training rows. A parametric term has its first
coefficients set to zero, as with R's treatment contrasts. Fitted values do not change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.estimator.data.table import table_of
from exactgam.engines.estimator.extreme_levels import Extreme, limits
from exactgam.engines.fitting import Fit
from exactgam.values.levels import Level

UNMOVED = 1e-13
"""A prediction counts as determined if a null direction of size 1 moves it by less than this."""


def _centred_gram(fit: Fit, term: int) -> Floats:
    """A term's block of G, with its weighted mean taken out if the intercept can absorb that."""
    gram, own = to_double(fit.objective.quadratic.gram), fit.objective.coordinates.columns[term]
    if not fit.model.intercept:
        return gram[own, own]
    return np.asarray(gram[own, own] - np.outer(gram[0, own], gram[0, own] / gram[0, 0]))


@dataclass(frozen=True)
class Rule:
    """The projection θ ↦ θ − N·A·θ along the null space N, and the `terms` that N involves.

    `amounts` is A: for any θ, how much of each null vector to take away.
    """

    null: DoubleDouble
    amounts: Floats
    terms: tuple[int, ...]

    def __call__(self, theta: Numbers) -> Numbers:
        return to_double_double(theta) - self.null @ (to_double_double(self.amounts) @ theta)

    @property
    def lost(self) -> Floats:
        """diag(N·A): what the projection takes from each coordinate's share of the EDF."""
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
    """The rule for a fit whose H is singular, and else None.

    The terms are visited from the most complex to the simplest. If r of the remaining null
    directions change a term, they are fixed by putting r conditions on its coefficients, as the
    module's docstring describes. The other null directions are left for the simpler terms.
    """
    if (null := fit.system.null) is None:
        return None
    magnitudes, columns = fit.objective.quadratic.magnitudes, fit.objective.coordinates.columns
    scales = np.sqrt(np.where(magnitudes > 0, magnitudes, 1.0))
    basis, triangle = np.linalg.qr(null.hi * scales[:, None])
    involved = [j for j, own in enumerate(columns) if abs(basis[own]).max(initial=0) > 1e-12]
    terms = fit.model.terms
    amounts, unused = np.zeros(basis.shape[::-1]), np.eye(basis.shape[1])
    simplest = sorted(involved, key=lambda j: (len(terms[j].inputs), bool(terms[j].lambdas), j))
    for j in reversed(simplest):
        own = columns[j]
        left, sizes, right = np.linalg.svd(basis[own] @ unused)
        rank = int((sizes > 1e-9).sum())
        # The null directions in `mixes` change this term's coefficients by the orthonormal `moves`.
        moves, mixes = left[:, :rank], unused @ right[:rank].T / sizes[:rank]
        if terms[j].lambdas:
            # Where a move is zero on all the rows, the size of its coefficients decides.
            metric = _centred_gram(fit, j) / np.outer(scales[own], scales[own])
            conditions = moves.T @ metric + 1e-13 * moves.T
        else:
            conditions = np.eye(len(moves))[_first_independent(moves)]
        current = np.eye(len(scales))[own] - basis[own] @ amounts
        amounts += mixes @ np.linalg.lstsq(conditions @ moves, conditions @ current, rcond=None)[0]
        unused = unused @ right[rank:].T
    return Rule(null, np.linalg.solve(triangle, amounts) * scales, tuple(involved))


def apply(fit: Fit, chosen: Rule) -> Fit:
    """The fit that the rule picks."""
    return replace(fit, solution=replace(fit.solution, theta=chosen(fit.solution.theta)))


def column(values: Sequence[Level] | Floats) -> NDArray[np.generic]:
    """Numbers or levels as a column for a table of made-up rows."""
    doubles = all(not isinstance(value, str) and float(value) == value for value in values)
    return np.array(values, dtype=np.float64 if doubles else object)


def moves_predictions(
    fit: Fit, ranges: Mapping[str, tuple[float, float]], extremes: Sequence[Extreme]
) -> bool:
    """Whether equally good fits predict differently anywhere, or only split one sum differently.

    The rows tried have independent random columns, and are enough to reach each coefficient.
    Those in an extreme level do not count, as their linear predictor is infinite.
    """
    model, layout, random = fit.model, fit.objective.layout, np.random.default_rng(0)
    size, direction = 1000 + 50 * layout.size, fit.null_direction
    assert direction is not None
    factors = {name: levels for term in model.terms for name, levels, _ in term.level_columns}
    columns = {name: random.choice(column(levels), size) for name, levels in factors.items()}
    for name in sorted({name for term in model.terms for name in term.inputs} - set(factors)):
        low, high = ranges[name]
        columns[name] = low + random.random(size) * (high - low or abs(low) or 1.0)
    for own in extremes:
        if own.pivot is not None:
            columns[own.columns[0]] = np.full(size, own.pivot)
    table = table_of(columns, factors=factors)
    moves = table.collect(model, columns, lambda chunk: chunk.dot(layout.reader, direction))
    return bool((abs(moves) > UNMOVED)[limits(table, extremes) == 0].any())
