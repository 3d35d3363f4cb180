"""The eigenvalues of the smoother. Those that are not zero are the eigenvalues of F = H⁻¹G."""

from flint import acb_mat, arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.reference.arithmetic.algebraic import eigenvalues
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import Scalar, scale_rows, trace
from exactgam.reference.fits.fit import Fit


def shrinkage(fit: Fit) -> list[Scalar]:
    """The smoother's n eigenvalues on the rows of positive weight, the greatest first."""
    if fit.kind is fmpq_mat:
        values = eigenvalues(fit.influence)[::-1]
    else:
        ones, rank = (
            fit.system.spared_rank,
            fit.system.solvable.restrict(fit.data.rounded.gram).rank(),
        )
        if not fit.data.exact:  # A rank that rests on rounded values proves no eigenvalue zero.
            rank = min(len(fit.system.solvable.kept), fit.data.n)
        values = [fmpq(1)] * ones
        if ones < rank:
            values += enclosed_eigenvalues(fit.inverse, fit.influence)[ones:rank]
    return (values + [fmpq(0)] * fit.data.n)[: fit.data.n]


def enclosed_eigenvalues(inverse: arb_mat, influence: arb_mat) -> list[arb]:
    """The eigenvalues of F = H⁻¹G for symmetric G and H ≻ 0, the greatest first, ties included.

    Arb isolates only simple eigenvalues, so G gets a tiny uneven diagonal D ≻ 0 that splits any
    tie. By Weyl's inequality that moves the k-th eigenvalue by at most tr(H⁻¹D).
    """
    tiny = arb(2) ** -(2 * ctx.prec // 5)
    diagonal = [tiny * arb(k + 2).log() / inverse[k, k] for k in range(inverse.nrows())]
    nudge = scale_rows(diagonal, inverse).transpose()
    try:
        values = [value.real for value in acb_mat(influence + nudge).eig()]
    except ValueError:
        raise Imprecise from None
    slack = arb(0, trace(nudge).abs_upper())
    # The k-th greatest lies between the k-th greatest lower end and the k-th greatest upper end.
    lows, highs = (sorted(map(end, values), reverse=True) for end in (arb.lower, arb.upper))
    return [low.union(high) + slack for low, high in zip(lows, highs, strict=True)]
