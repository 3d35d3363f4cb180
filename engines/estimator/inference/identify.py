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
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, as_root, moved
from exactgam.engines.arithmetic.blocked.structured import units
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.design.coordinates import by_simplicity
from exactgam.engines.estimator.data.table import table_of
from exactgam.engines.estimator.extreme_levels import Extreme, limits
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.elimination import Eliminated
from exactgam.values.levels import Level

UNMOVED = 1e-13
"""A prediction counts as determined if a null direction of size 1 moves it by less than this."""


def _centred_products(fit: Fit, own: slice, moves: Floats) -> Floats:
    """A term's block of G, centred by the weights if there is an intercept, times some moves."""
    gram = to_double(fit.objective.quadratic.gram)
    whole = np.zeros((len(gram), moves.shape[1]))
    whole[own] = moves
    products = gram @ whole
    if not fit.model.intercept:
        return products[own]
    return np.asarray(products[own] - np.outer(gram[0, own], products[0] / gram.diagonal()[0]))


@dataclass(frozen=True)
class Rule:
    """The projection θ ↦ θ − N·A·θ along the null space N, and the `terms` that N involves.

    `amounts` is A: for any θ, how much of each null vector to take away. `regained` is what the
    projection adds to each coordinate's share of the EDF.
    """

    null: DoubleDouble
    amounts: Floats
    terms: tuple[int, ...]
    regained: Floats

    def __call__(self, theta: Numbers) -> Numbers:
        return to_double_double(theta) - self.null @ (to_double_double(self.amounts) @ theta)

    def root(self, root: Numbers) -> AnyRoot:
        """The root of the projected covariance."""
        return moved(as_root(root), -self.null, to_double_double(self.amounts))


def _first_independent(matrix: Floats) -> list[int]:
    """The earliest rows that span all the rows of a matrix with orthonormal columns."""
    rest, chosen = matrix.copy(), list[int]()
    for i, row in enumerate(rest):
        if len(chosen) == rest.shape[1]:
            break
        if (size := np.linalg.norm(row)) > 1e-7:
            chosen.append(i)
            rest -= np.outer(rest @ row / size, row / size)
    return chosen


def rule(fit: Fit) -> Rule | None:
    """The rule for a fit whose H is singular, and else None.

    The terms are visited from the most complex to the simplest. If r of the remaining null
    directions change a term, they are fixed by putting r conditions on its coefficients, as the
    module's docstring describes. The other null directions are left for the simpler terms.

    Within a level of an eliminated factor, the factorisation has dropped the later coordinates of
    the more complex terms already, and those stay zero.
    """
    if (null := (system := fit.system).null) is None:
        return None
    magnitudes, columns = fit.objective.quadratic.magnitudes, fit.objective.coordinates.columns
    scales = np.sqrt(np.where(magnitudes > 0, magnitudes, 1.0))
    basis, triangle = np.linalg.qr(null.hi * scales[:, None])
    involved = [j for j, own in enumerate(columns) if abs(basis[own]).max(initial=0) > 1e-12]
    terms, dropped = fit.model.terms, system.sensitivity == 0
    if isinstance(system, Eliminated):
        ruled, dropped = slice(system.ruled), dropped & (system.groups.level < 0)
        null, basis, triangle = null[:, ruled], basis[:, ruled], triangle[ruled, ruled]
    amounts, unused = np.zeros(basis.shape[::-1]), np.eye(basis.shape[1])
    for j in reversed([j for j in by_simplicity(terms) if j in involved and len(unused)]):
        own, changes = columns[j], basis[columns[j]] @ unused
        left, sizes, right = np.linalg.svd(changes, full_matrices=len(changes) < len(unused))
        rank = int((sizes > 1e-9).sum())
        # The null directions in `mixes` change this term's coefficients by the orthonormal `moves`.
        moves, mixes = left[:, :rank], unused @ right[:rank].T / sizes[:rank]
        if terms[j].term_penalties:
            # Where a move is zero on all the rows, the size of its coefficients decides.
            products = _centred_products(fit, own, moves / scales[own, None]) / scales[own, None]
            conditions = (products + 1e-13 * moves).T
        else:
            conditions = units(len(moves), _first_independent(moves)).T
        current = -conditions @ basis[own] @ amounts
        current[:, own] += conditions
        amounts += mixes @ np.linalg.lstsq(conditions @ moves, current, rcond=None)[0]
        unused = unused @ right[rank:].T
    amounts = np.linalg.solve(triangle, amounts) * scales
    return Rule(null, amounts, tuple(involved), dropped - np.einsum("ik,ki->i", null.hi, amounts))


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
    size = 1000 + (layout.size + 50 * layout.groups.reach if layout.groups else 50 * layout.size)
    direction = fit.null_direction
    assert direction is not None
    factors = {name: levels for term in model.terms for name, levels, _ in term.level_columns}
    columns = {x: random.permutation(np.resize(column(own), size)) for x, own in factors.items()}
    for name in sorted({name for term in model.terms for name in term.inputs} - set(factors)):
        low, high = ranges[name]
        columns[name] = low + random.random(size) * (high - low or abs(low) or 1.0)
    for own in extremes:
        if own.pivot is not None:
            columns[own.columns[0]] = np.full(size, own.pivot)
    table = table_of(columns, factors=factors)
    moves = table.collect(model, columns, lambda chunk: chunk.dot(layout.reader, direction))
    return bool((abs(moves) > UNMOVED)[limits(table, extremes) == 0].any())
