"""The products of square matrices that the derivatives in λ need, dense or `structured`."""

from typing import cast

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import tall_times, weighted_inner
from exactgam.engines.arithmetic.blocked.structured import (
    Bordered,
    LowRank,
    bordered,
    is_bordered,
    parts,
)
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double


def row_squares(a: Floats) -> Floats:
    """The sum of the squares in each row."""
    x = cast(object, a)
    if isinstance(x, Bordered) and not x.across:
        return row_squares(x.blocks) + row_squares(x.columns)
    if isinstance(x, LowRank):
        total = (x.blocks * (x.blocks + 2 * x.low_blocks)).sum(axis=1)
        for left, right in x.pairs:
            for other, turned in x.pairs:
                total += np.einsum("ij,ij->i", left @ (right.T @ turned), other)
        return np.asarray(total)
    return np.asarray(np.einsum("ij,ij->i", a, a))


def paired(weights: Floats, a: Floats, b: Floats, others: Floats | None = None) -> Floats:
    """W·(A ∘ B)·Vᵀ, where ∘ multiplies entry by entry. V is W, unless `others` are given."""
    across, x, y = weights if others is None else others, cast(object, a), cast(object, b)
    if not (isinstance(x, LowRank) and isinstance(y, LowRank)):
        return weights @ np.multiply(a, b) @ across.T
    blocks = x.blocks * (y.blocks + y.low_blocks) + y.blocks * x.low_blocks
    total = weights @ x.groups.times(blocks, np.ascontiguousarray(across.T))
    for first in x.pairs:
        for second in y.pairs:
            left = weighted_inner(weights, first[0], second[0])
            same = across is weights and first[0] is first[1] and second[0] is second[1]
            total += left @ (left if same else weighted_inner(across, first[1], second[1])).T
    return total


def less_square(a: Floats) -> Floats:
    """A − A², for a symmetric A."""
    if not isinstance(x := cast(object, a), LowRank):
        return a - a @ a
    groups, ((v, _),) = x.groups, x.pairs
    crossed, rest = groups.times(-x.blocks, v), tall_times(v, np.eye(v.shape[1]) - v.T @ v)
    rest += crossed
    blocks = x.blocks - groups.times(x.blocks, x.blocks)
    return cast(Floats, LowRank(groups, blocks, [(rest, v), (v, crossed)]))


def whitened(root: Numbers, gram: Numbers) -> Floats:
    """KᵀGK for a symmetric G, rounded to doubles."""
    if not (is_bordered(root) and is_bordered(gram)):
        return to_double(root.T @ (gram @ root))
    if not isinstance(root, DoubleDouble):
        gram = to_double(gram)
    (groups, upper, u), own = parts(root), parts(gram)[1]
    blocks = groups.times(groups.transposed(upper), groups.times(own, upper))
    return bordered(groups, to_double(blocks), to_double(root.T @ (gram @ u)))


def inner_products(matrices: list[Floats]) -> Floats:
    """tr(AB) for each pair of some symmetric matrices."""
    if not is_bordered(matrices[0]):
        flat = np.reshape(matrices, (len(matrices), -1))
        return np.asarray(flat @ flat.T)
    pieces = [(blocks, own, own[groups.border]) for groups, blocks, own in map(parts, matrices)]
    # The columns stand on both sides, and so hold the corner twice.
    products = [[[*map(np.vdot, a, b)] for a in pieces] for b in pieces]
    return np.asarray(np.array(products) @ [1.0, 2.0, -1.0])


def sandwiched(s: Floats, w: Floats) -> Floats:
    """The diagonal of S·W·Sᵀ, for a symmetric W."""
    if not is_bordered(w):
        return np.asarray(((s @ w) * np.asarray(s)).sum(axis=1))
    (groups, upper, v), (_, blocks, columns) = parts(s), parts(w)
    crossed = 2 * groups.times(upper, columns) + v @ columns[groups.border]
    return np.asarray((groups.times(upper, blocks) * upper).sum(axis=1) + (crossed * v).sum(axis=1))
