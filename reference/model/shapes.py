"""Shape constraints as linear inequalities Aθ ≥ 0 on a term's working coefficients.

A spline's control polygon joins its B-spline coefficients at their Greville abscissae, the means
of their inner knots. The polygon's slopes are the B-spline coefficients of the derivative, and
B-splines are not negative. So the spline rises, or is convex, if its polygon does or is.
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic.linalg import identity, scale_rows, take, vstack
from exactgam.reference.bases import differences, natural_in_bsplines
from exactgam.terms import BaseTerm, BSpline, Natural
from exactgam.values.numbers import to_fmpq


def _slopes(degree: int, knots: Sequence[fmpq]) -> fmpq_mat:
    """The polygon's slopes, as rows. Where it has a jump, the row is that jump."""
    size = len(knots) - degree - 1
    runs = [knots[j + degree] - knots[j] for j in range(1, size)]
    return scale_rows([degree / run if run else 1 for run in runs], differences(size, 1))


def inequalities(term: BaseTerm) -> fmpq_mat | None:
    """A for one copy of a term with explicit knots, or None if it has no shape.

    Its rows are independent: an inequality that follows from the others is left out.

    >>> keys = {"x": "x", "degree": 1, "knots": [0, 0, 1, 3, 3], "shape": "convex"}
    >>> inequalities(BSpline.parse(keys)).tolist()
    [[1, -3/2, 1/2]]
    """
    if not (isinstance(term, BSpline | Natural) and term.shape):
        return None
    knots = list(map(to_fmpq, term.knots or ()))
    if isinstance(term, BSpline):
        slopes = _slopes(term.degree, knots)
    else:
        every = _slopes(3, [knots[0]] * 3 + knots + [knots[-1]] * 3)
        # With f″ = 0 at each end, the outermost slopes repeat their neighbours.
        slopes = take(every, range(1, len(knots))) * natural_in_bsplines(term.knots or ())
    rising = ("increasing" in term.shape) - ("decreasing" in term.shape)
    bending = ("convex" in term.shape) - ("concave" in term.shape)
    if not (bending and (count := slopes.nrows())):
        return slopes * rising
    rows = differences(count, 1) * bending
    if rising:  # The slopes are in order, so only the one nearest to zero needs a sign.
        rows = vstack(
            [rows, take(identity(count), [0 if rising == bending else count - 1]) * rising]
        )
    return rows * slopes
