"""The steps of backfitting and of IRLS, and their slips."""

from collections.abc import Callable
from functools import partial

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic.algebraic import spectral_radius
from exactgam.reference.arithmetic.linalg import column, hstack, identity, inner, scale_rows, take
from exactgam.reference.theory.reals import square_root
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.mistakes.least_squares import POINT, inverse
from exactgam.reference.verify.mistakes.worksheet import NoFigure, Worksheet, gives

OLD_VALUES = "old values were used within a sweep (Jacobi); each step must use the newest ones"


def _sweep(v: Worksheet, theta: fmpq_mat, b: fmpq_mat) -> fmpq_mat:
    """θ after one sweep of block Gauss–Seidel."""
    H = v.matrix("H")
    for own in (v.givens.blocks[j] for j in v.givens.order):
        block = take(identity(H.nrows()), None, own)
        theta = theta + block * inverse(take(H, own, own)) * take(b - H * theta, own)
    return theta


@gives(r"sweep\.#\.coefficients")
def _after_sweep(v: Worksheet) -> object:
    if not v.number:
        raise NoFigure
    return _sweep(v, v.column("<coefficients"), v.column("b"))


@gives("iteration")
def _iteration_matrix(v: Worksheet) -> object:
    unit, b = identity(v.matrix("H").nrows()), v.column("b")
    return hstack([_sweep(v, take(unit, None, [k]), 0 * b) for k in range(unit.nrows())])


@gives(POINT + "objective")
def _quadratic(v: Worksheet) -> object:
    theta = v.column(".coefficients")
    return v.scalar("square") + inner(theta, v.matrix("H") * theta - 2 * v.column("b"))


gives("shift")(lambda v: _sweep(v, 0 * v.column("b"), v.column("b")))
gives("rate")(lambda v: spectral_radius(v.matrix("iteration")))
gives(POINT + "q")(lambda v: v.matrix("H") * v.column(".coefficients") - v.column("b"))
gives(POINT + "q_norm")(lambda v: square_root(inner(v.column(".q"), v.column(".q"))))
gives(POINT + "gap")(lambda v: inner(v.column(".q"), inverse(v.matrix("H")) * v.column(".q")))
gives(POINT + "gap_bound")(lambda v: v.scalar(".q_norm") ** 2 / v.scalar("gamma"))
gives(POINT + "error_bound")(lambda v: v.scalar(".q_norm") / v.scalar("gamma"))


def _smoothed(
    v: Worksheet,
    others: str = "newest",
    centre: bool = True,
    reverse: bool = False,
    taken: tuple[int, int] = (1, 0),
) -> object:
    """The components after a sweep with given smoothers. `others` is newest, old or none.

    `taken` is how much of each other component, and of a term's own, is taken from y.
    """
    if not v.number:
        raise NoFigure
    smoothers, size = v.each("smoothers"), len(v.givens.y)
    rows = fmpq_mat(len(smoothers), size, entries(v("<components"))).tolist()
    old = [column(row) for row in rows]
    new, ones = list(old), column([1] * size)
    for j in v.givens.order[:: -1 if reverse else 1]:
        rest = {"newest": new, "old": old, "none": []}[others]
        partial_residuals = column(v.givens.y) - ones * v.scalar("intercept")
        for k, component in enumerate(rest):
            partial_residuals -= component * taken[k == j]
        new[j] = smoothers[j] * partial_residuals
        new[j] -= ones * (sum(new[j].entries()) / size) * (centre and v.givens.intercept)
    return [own.entries() for own in new]


_COMPONENTS = r"sweep\.#\.components"
gives(_COMPONENTS)(_smoothed)
gives(_COMPONENTS, OLD_VALUES)(partial(_smoothed, others="old"))
gives(_COMPONENTS, "y was smoothed, and not the partial residuals")(
    partial(_smoothed, others="none")
)
gives(_COMPONENTS, "a sign: the other terms were added to y")(partial(_smoothed, taken=(-1, 0)))
gives(_COMPONENTS, "the full residuals were smoothed, and not the partial ones")(
    partial(_smoothed, taken=(1, 1))
)
gives(_COMPONENTS, "a component was not centred")(partial(_smoothed, centre=False))
gives(_COMPONENTS, "the terms were visited in the opposite order")(partial(_smoothed, reverse=True))

_IRLS = r"irls\.#\."


def _working_response(v: Worksheet, combine: Callable[[fmpq, fmpq, fmpq], fmpq]) -> object:
    """z from each row's η less the offset, y − μ, and (y − μ)/(dμ/dη)."""
    rows = v.givens.rows()
    each = zip(rows.y, rows.offset, entries(v(".eta")), entries(v(".mu")), strict=True)
    return [combine(eta - shift, y - mu, rows.step(y, eta, mu)) for y, shift, eta, mu in each]


@gives(_IRLS + "w")
def _weights(v: Worksheet) -> list[fmpq]:
    rows = v.givens.rows()
    return list(map(rows.weight, rows.prior, entries(v(".eta")), entries(v(".mu"))))


def _weighted_design(v: Worksheet) -> fmpq_mat:
    """XᵀW."""
    return scale_rows(entries(v(".w")), v.givens.rows().design).transpose()


@gives(_IRLS + "coefficients")
def _slopes(v: Worksheet) -> object:
    return entries(v(".beta"))[v.givens.intercept :]


@gives(_IRLS + "beta")
def _refit(v: Worksheet) -> object:
    return inverse(v.matrix(".H")) * v.column(".b")


for _slip, _combine in [
    (None, lambda eta, residual, step: eta + step),
    ("y − μ was not divided by dμ/dη in z", lambda eta, residual, step: eta + residual),
    ("η was left out of z", lambda eta, residual, step: step),
    ("a sign: z has μ − y for y − μ", lambda eta, residual, step: eta - step),
]:
    gives(_IRLS + "z", _slip)(partial(_working_response, combine=_combine))
gives(_IRLS + "eta")(lambda v: v.givens.rows().predictor(entries(v("<beta"))))
gives(_IRLS + "mu")(lambda v: list(map(v.givens.rows().mean, entries(v(".eta")))))
gives(_IRLS + "mu")(lambda v: v("<fitted"))
gives(_IRLS + "mu", "this is η: the inverse of the link was not applied")(lambda v: v(".eta"))
gives(_IRLS + "mu", "a sign: the inverse of the link was applied to −η")(
    lambda v: [v.givens.rows().mean(-eta) for eta in entries(v(".eta"))]
)
gives(_IRLS + "w", "the working weights were left out")(lambda v: list(v.givens.rows().prior))
gives(_IRLS + "w", "μ was taken for the weight")(lambda v: v(".mu"))
gives(_IRLS + "w", "these are the reciprocals of the weights")(
    lambda v: [1 / w for w in _weights(v)]
)
gives(_IRLS + "G")(lambda v: _weighted_design(v) * v.givens.rows().design)
gives(_IRLS + "G", "the weights were left out")(
    lambda v: v.givens.rows().design.transpose() * v.givens.rows().design
)
gives(_IRLS + "H")(lambda v: v.matrix(".G") + v.givens.rows().penalty)
gives(_IRLS + "H", "the penalty was left out of the equations")(lambda v: v(".G"))
gives(_IRLS + "b")(lambda v: _weighted_design(v) * v.column(".z"))
gives(_IRLS + "b", "the weights were left out")(
    lambda v: v.givens.rows().design.transpose() * v.column(".z")
)
gives(_IRLS + "fitted")(
    lambda v: list(map(v.givens.rows().mean, v.givens.rows().predictor(entries(v(".beta")))))
)
