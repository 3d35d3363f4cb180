"""The steps of a difference penalty and of the Reinsch algorithm, and their slips."""

from functools import partial

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic import algebraic
from exactgam.reference.arithmetic.linalg import column, identity, inner, scale_rows
from exactgam.reference.theory.smoothing import band_matrices
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.mistakes.least_squares import diagonal
from exactgam.reference.verify.mistakes.worksheet import Worksheet, as_matrix, gives
from exactgam.reference.verify.truths.textbook import differences


def _true_differences(v: Worksheet) -> list[fmpq_mat]:
    true = v.true("D")
    return list(map(as_matrix, true)) if isinstance(true, list) else []


def _of_order(order: int, v: Worksheet) -> object:
    return [differences(D.ncols(), order) for D in _true_differences(v)]


for _order in range(4):
    _what = f"differences of order {_order} were taken" if _order else "no differences were taken"
    gives("D", f"the wrong order of difference: {_what}")(partial(_of_order, _order))
gives("D", "the binomial coefficients were left out of the differences")(
    lambda v: [
        [[(e > 0) - (e < 0) for e in row] for row in D.tolist()] for D in _true_differences(v)
    ]
)
gives("Omega")(lambda v: [D.transpose() * D for D in v.each("D")])
gives("Omega", "DDᵀ was formed, and not DᵀD")(lambda v: [D * D.transpose() for D in v.each("D")])


def _bands(v: Worksheet) -> tuple[fmpq_mat, fmpq_mat]:
    """Q and R from the student's gaps h."""
    gaps = entries(v(".h"))
    return band_matrices([sum(gaps[:k], fmpq(0)) for k in range(len(gaps) + 1)])[1:]


def _r_scaled(on: fmpq, off: fmpq, v: Worksheet) -> object:
    """R with its diagonal, and its other entries, each multiplied by a constant."""
    R = _bands(v)[1]
    own = scale_rows(diagonal(R), identity(R.nrows()))
    return on * own + off * (R - own)


def _r_shifted(shift: int, v: Worksheet) -> object:
    """R with a neighbouring gap beside the diagonal."""
    R, gaps = _bands(v)[1], entries(v(".h"))
    for j in range(1, R.nrows()):
        R[j, j - 1] = R[j - 1, j] = gaps[j + shift] / 6
    return R


def _spread(v: Worksheet) -> fmpq_mat:
    """W⁻¹Q."""
    return scale_rows([1 / w for w in entries(v(".weights"))], v.matrix(".Q"))


def _system(lam: fmpq, v: Worksheet) -> fmpq_mat:
    return v.matrix(".R") + lam * v.matrix(".Q").transpose() * _spread(v)


def _inner_gamma(v: Worksheet) -> fmpq_mat:
    gamma = entries(v(".gamma"))
    return column(gamma[1:-1] if len(gamma) == len(entries(v(".knots"))) else gamma)


def _values(lam: fmpq, v: Worksheet) -> object:
    return v.column(".y") - lam * _spread(v) * _inner_gamma(v)


def _lam(v: Worksheet) -> fmpq:
    (lam,) = v.givens.lambdas
    return lam


def _relative(v: Worksheet) -> fmpq_mat:
    """W⁻¹K."""
    return scale_rows([1 / w for w in entries(v(".weights"))], v.matrix(".K"))


@gives("reinsch.Q", "Q was built from the gaps h, and not from 1/h")
def _q_from_gaps(v: Worksheet) -> object:
    gaps = [1 / h for h in entries(v(".h"))]
    return band_matrices([sum(gaps[:k], fmpq(0)) for k in range(len(gaps) + 1)])[1]


gives("reinsch.Q")(lambda v: _bands(v)[0])
gives("reinsch.R")(lambda v: _bands(v)[1])
for _on, _off, _what in [
    (1, 2, "h/3 for h/6 beside the diagonal of R"),
    (fmpq(1, 2), 1, "h/6 for h/3 on the diagonal of R"),
    (fmpq(1, 2), 2, "the 1/3 and 1/6 of R were exchanged"),
    (6, 6, "R was not divided by 6"),
]:
    gives("reinsch.R", f"a constant factor: {_what}")(partial(_r_scaled, _on, _off))
for _shift in (-1, 1):
    gives("reinsch.R", "the gaps beside the diagonal of R are one place out")(
        partial(_r_shifted, _shift)
    )
gives("reinsch.h", "the knots were taken to be 1 apart")(
    lambda v: [1 for _ in entries(v.true("reinsch.h"))]
)
gives("reinsch.Qty")(lambda v: v.matrix(".Q").transpose() * v.column(".y"))
gives("reinsch.M")(lambda v: _system(_lam(v), v))
gives("reinsch.M", "the penalty was not multiplied by λ")(partial(_system, fmpq(1)))
gives("reinsch.M", "a sign: λQᵀQ was subtracted from R")(lambda v: _system(-_lam(v), v))
gives("reinsch.M", "λ multiplies R, and not QᵀQ")(lambda v: _lam(v) * _system(1 / _lam(v), v))
gives("reinsch.M", "the weights were left out")(
    lambda v: v.matrix(".R") + _lam(v) * v.matrix(".Q").transpose() * v.matrix(".Q")
)
gives("reinsch.gamma")(lambda v: v.matrix(".M").solve(v.column(".Qty")))
gives("reinsch.g")(lambda v: _values(_lam(v), v))
gives("reinsch.g")(lambda v: v.matrix(".smoother") * v.column(".y"))
gives("reinsch.g", "a sign: λQγ was added to y")(lambda v: _values(-_lam(v), v))
gives("reinsch.g", "Qγ was not multiplied by λ")(partial(_values, fmpq(1)))
gives("reinsch.roughness")(lambda v: inner(_inner_gamma(v), v.matrix(".R") * _inner_gamma(v)))
gives("reinsch.roughness")(lambda v: inner(v.column(".g"), v.matrix(".K") * v.column(".g")))
gives("reinsch.K")(lambda v: v.matrix(".Q") * v.matrix(".R").solve(v.matrix(".Q").transpose()))
gives("reinsch.K", "R was not inverted")(
    lambda v: v.matrix(".Q") * v.matrix(".R") * v.matrix(".Q").transpose()
)
gives("reinsch.smoother")(lambda v: (identity(_relative(v).nrows()) + _lam(v) * _relative(v)).inv())
gives("reinsch.eigenvalues")(lambda v: algebraic.eigenvalues(_relative(v))[::-1])
gives("reinsch.shrinkage")(
    lambda v: sorted((1 / (1 + _lam(v) * d) for d in entries(v(".eigenvalues"))), reverse=True)
)
gives("reinsch.edf")(lambda v: sum(diagonal(v.matrix(".smoother"))))
gives("reinsch.edf")(lambda v: sum(entries(v(".shrinkage"))))
for _key in ("edf", "reinsch.edf"):
    gives(_key, "the constant and the line, which are not shrunk, were left out of the EDF")(
        lambda v: sum(entries(v("reinsch.shrinkage"))) - 2
    )

# Where the rows are the knots in order, these carry the algorithm's figures on to the fit.
gives("fitted")(lambda v: v("reinsch.g"))
gives("S")(lambda v: v("reinsch.smoother"))
gives("Omega")(lambda v: [v.matrix("reinsch.K")])
gives("edf")(lambda v: v("reinsch.edf"))
gives("penalty")(lambda v: _lam(v) * v.scalar("reinsch.roughness"))
