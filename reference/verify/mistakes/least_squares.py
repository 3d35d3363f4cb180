"""The steps of a penalised least-squares fit, from the basis to cross-validation, and their slips.

A key may have several right formulas, as students reach it by different routes.
"""

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic import algebraic
from exactgam.reference.arithmetic.linalg import (
    block_diagonal,
    column,
    generalised_inverse,
    hstack,
    inner,
    scale_rows,
    take,
    trace,
)
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.mistakes.worksheet import Worksheet, gives

POINT = r"(sweep\.#\.|limit\.|separate\.)?"
"""The tables that describe one θ: the solution itself, a sweep, and so on."""

_NOT_SQUARED = "the denominator was not squared"


def inverse(matrix: fmpq_mat) -> fmpq_mat:
    """The inverse or, of a singular matrix, the one that gives the shortest solution."""
    return matrix.inv() if matrix.det() else generalised_inverse(matrix)


def diagonal(matrix: fmpq_mat) -> list[fmpq]:
    """The entries on the diagonal."""
    return [matrix[k, k] for k in range(matrix.nrows())]


def _ones(v: Worksheet) -> fmpq_mat:
    return column([1] * len(v.givens.y))


def _less_mean(v: Worksheet, columns: fmpq_mat) -> fmpq_mat:
    """Columns without their weighted means, if there is an intercept to take those up."""
    w = v.givens.w
    return columns - _ones(v) * column(w).transpose() * columns * v.givens.intercept / sum(w)


def _design(v: Worksheet) -> fmpq_mat:
    """B as it enters the normal equations. With equal weights that is B as the student has it."""
    return v.matrix("B") if len(set(v.givens.w)) == 1 else _less_mean(v, v.matrix("B"))


def _response(v: Worksheet) -> fmpq_mat:
    return column(v.givens.y) - column(v.givens.offset)


def _weighted(v: Worksheet, columns: fmpq_mat) -> fmpq_mat:
    return scale_rows(v.givens.w, columns)


def _mean_square(v: Worksheet, values: list[fmpq]) -> fmpq:
    return inner(column(values), _weighted(v, column(values))) / v.givens.n


@gives("centring")
def _means(v: Worksheet) -> object:
    return [(_ones(v).transpose() * x / x.nrows()).entries() for x in v.each("uncentred")]


@gives("centred")
def _centred(v: Worksheet) -> object:
    pairs = zip(v.each("uncentred"), v.each("centring"), strict=True)
    return [x - _ones(v) * fmpq_mat([means.entries()]) for x, means in pairs]


@gives("P")
def _penalty(v: Worksheet) -> object:
    pairs = zip(v.givens.lambdas, v.each("Omega"), strict=True)
    return block_diagonal([lam * omega for lam, omega in pairs])


@gives("coefficients")
def _solution(v: Worksheet) -> object:
    theta = inverse(v.matrix("H")) * v.column("b")
    return [take(theta, block).entries() for block in v.givens.blocks]


@gives(POINT + "components")
def _components(v: Worksheet) -> object:
    design, theta = v.matrix("B"), v.column(".coefficients")
    return [(take(design, None, own) * take(theta, own)).entries() for own in v.givens.blocks]


def _terms(v: Worksheet) -> fmpq_mat:
    """The sum of the components."""
    parts = fmpq_mat(len(v.givens.blocks), len(v.givens.y), entries(v(".components")))
    return parts.transpose() * column([1] * parts.nrows())


@gives("intercept")
def _intercept(v: Worksheet) -> fmpq:
    rest = _response(v) - _terms(v)
    return (rest - _less_mean(v, rest))[0, 0]


@gives(POINT + "fitted")
def _fitted(v: Worksheet) -> object:
    constant = v.scalar("intercept") if v.givens.intercept and not v.table else _intercept(v)
    return _ones(v) * constant + _terms(v) + column(v.givens.offset)


@gives("S")
def _smoother(v: Worksheet) -> object:
    design, weights = _design(v), column(v.givens.w).transpose()
    mean = _ones(v) * weights * v.givens.intercept / sum(v.givens.w)
    return mean + design * inverse(v.matrix("H")) * _weighted(v, design).transpose()


@gives("loo_residuals")
def _left_out(v: Worksheet, power: int = 1, sign: int = -1) -> list[fmpq]:
    pairs = zip(entries(v("residuals")), entries(v("leverages")), strict=True)
    return [r / (1 + sign * h) ** power for r, h in pairs]


@gives("loocv", _NOT_SQUARED)
def _cv_unsquared(v: Worksheet) -> object:
    rows = zip(v.givens.w, entries(v("residuals")), entries(v("leverages")), strict=True)
    return sum(w * r * r / (1 - h) for w, r, h in rows) / v.givens.n


gives("B")(lambda v: hstack(v.each("centred")))
gives("G")(lambda v: _design(v).transpose() * _weighted(v, _design(v)))
gives("G", "BBᵀ was formed, and not BᵀB")(lambda v: _design(v) * _design(v).transpose())
gives("G", "the weights were left out")(lambda v: _design(v).transpose() * _design(v))
gives("b")(lambda v: _design(v).transpose() * _weighted(v, _response(v)))
gives("b")(lambda v: _design(v).transpose() * _weighted(v, _less_mean(v, _response(v))))
gives("b", "By was formed, and not Bᵀy")(lambda v: _design(v) * _weighted(v, _response(v)))
gives("b", "the weights were left out")(lambda v: _design(v).transpose() * _response(v))
gives("H")(lambda v: v.matrix("G") + v.matrix("P"))
gives("H", "the penalty was subtracted, and not added")(lambda v: v.matrix("G") - v.matrix("P"))
gives("A")(lambda v: [take(v.matrix("H"), own, own) for own in v.givens.blocks])
gives("H_eigenvalues")(lambda v: algebraic.eigenvalues(v.matrix("H"))[::-1])
gives("lambda_min")(lambda v: min(entries(v("H_eigenvalues"))))
gives("coefficients", "b was multiplied by H, and not by its inverse")(
    lambda v: v.matrix("H") * v.column("b")
)
gives("fitted")(lambda v: v.matrix("S") * _response(v) + column(v.givens.offset))
gives(POINT + "residuals")(lambda v: column(v.givens.y) - v.column(".fitted"))
gives(POINT + "rss")(lambda v: _mean_square(v, entries(v(".residuals"))) * v.givens.n)
gives(POINT + "rss", "the residuals were not squared")(
    lambda v: inner(column(v.givens.w), column(list(map(abs, entries(v(".residuals"))))))
)
gives(POINT + "rss", "the weights were left out")(
    lambda v: inner(v.column(".residuals"), v.column(".residuals"))
)
gives(POINT + "penalty")(
    lambda v: inner(v.column(".coefficients"), v.matrix("P") * v.column(".coefficients"))
)
gives(POINT + "objective")(lambda v: v.scalar(".rss") + v.scalar(".penalty"))
gives("leverages")(lambda v: diagonal(v.matrix("S")))
gives("eigenvalues")(lambda v: algebraic.eigenvalues(v.matrix("S"))[::-1])
gives("edf")(lambda v: sum(entries(v("leverages"))))
gives("edf")(lambda v: v.givens.intercept + trace(inverse(v.matrix("H")) * v.matrix("G")))
gives("edf")(lambda v: v.givens.intercept + sum(entries(v("term_edf"))))
gives("edf")(lambda v: sum(entries(v("eigenvalues"))))
gives("edf", "this is tr(S²), and the EDF is tr(S)")(lambda v: v.true("variance_trace"))
gives("edf", "this is tr(H⁻¹P), which is what the penalty takes from the EDF")(
    lambda v: trace(inverse(v.matrix("H")) * v.matrix("P"))
)
gives("edf", "this is the residual df, n − EDF")(lambda v: v.givens.n - v.true("edf"))
gives("variance_trace")(lambda v: trace(v.matrix("S") * v.matrix("S")))
gives("variance_trace")(lambda v: sum(value * value for value in entries(v("eigenvalues"))))
gives("scale")(lambda v: v.scalar("rss") / (v.givens.n - v.scalar("edf")))
gives("scale", "the RSS was divided by n, and not by n − EDF")(
    lambda v: v.scalar("rss") / v.givens.n
)
gives("ubre")(lambda v: (v.scalar("rss") + 2 * v.scalar("edf")) / v.givens.n - 1)
gives("gcv")(lambda v: v.givens.n * v.scalar("rss") / (v.givens.n - v.scalar("edf")) ** 2)
# The same slip in n·RSS/(n − EDF)², and in (RSS/n)/(1 − EDF/n)².
gives("gcv", _NOT_SQUARED)(lambda v: v.givens.n * v.scalar("rss") / (v.givens.n - v.scalar("edf")))
gives("gcv", _NOT_SQUARED)(lambda v: v.scalar("rss") / (v.givens.n - v.scalar("edf")))
gives("loo_residuals", "the denominator 1 − h was squared")(lambda v: _left_out(v, power=2))
gives("loo_residuals", "the residuals were multiplied by 1 − h")(lambda v: _left_out(v, power=-1))
gives("loo_residuals", "the denominator is 1 + h, and not 1 − h")(lambda v: _left_out(v, sign=1))
gives("loocv")(lambda v: _mean_square(v, entries(v("loo_residuals"))))
