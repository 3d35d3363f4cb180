"""Backfitting with any linear smoothers, and exact kernel and local regression smoothers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_SMOOTHER_UNKNOWNS, MAX_SWEEPS_SHOWN
from exactgam.problem import Options
from exactgam.reference.arithmetic.linalg import column, hstack, identity, scale_rows, take, vstack
from exactgam.reference.theory.inputs import (
    MatrixLike,
    VectorLike,
    check_smoother_rows,
    listed,
    matrix,
    vector,
)
from exactgam.reference.theory.iteration import Steps
from exactgam.result import Value
from exactgam.values.numbers import NumberLike, exact, shown, to_fmpq
from exactgam.values.schema import Count, Record, suggestion

KERNELS: dict[str, Callable[[fmpq], fmpq]] = {
    "uniform": lambda u: fmpq(1),
    "triangular": lambda u: 1 - u,
    "epanechnikov": lambda u: 1 - u**2,
    "biweight": lambda u: (1 - u**2) ** 2,
    "tricube": lambda u: (1 - u**3) ** 3,
}
"""The weight at a distance of u ≤ 1 bandwidths. Further off it is zero."""


class _Counts(Record):
    degree: Count = 0
    neighbours: Count | None = None
    sweeps: Count = 0


def local_smoother(
    x: VectorLike,
    *,
    bandwidth: NumberLike | None = None,
    neighbours: int | None = None,
    degree: int = 0,
    kernel: str = "epanechnikov",
) -> fmpq_mat:
    """The matrix of local polynomial regression at the points x; degree 0 is a kernel average.

    The window reaches a fixed `bandwidth` to each side, or out to the farthest of the nearest
    `neighbours`. A point is its own nearest neighbour.

    >>> local_smoother([0, 1, 2], bandwidth=1, kernel="uniform").tolist()[0]
    [1/2, 1/2, 0]
    """
    xs, counts = vector("x", x), _Counts.parse({"degree": degree, "neighbours": neighbours})
    check_smoother_rows(len(xs))
    if not isinstance(kernel, str) or kernel not in KERNELS:
        raise InputError(f"unknown kernel {shown(kernel)}: {suggestion(kernel, KERNELS)}")
    if (bandwidth is None) == (neighbours is None):
        raise InputError("give exactly one of bandwidth and neighbours")
    if counts.neighbours is not None and not 2 <= counts.neighbours <= len(xs):
        raise InputError(f"neighbours must be from 2 to the {len(xs)} points")
    rows = []
    for centre in xs:
        gaps = [abs(t - centre) for t in xs]
        reach = sorted(gaps)[counts.neighbours - 1] if counts.neighbours else exact(bandwidth)
        if (reach := to_fmpq(exact(reach))) <= 0:
            raise InputError(f"the window at x = {centre} has no width")
        weights = [KERNELS[kernel](gap / reach) if gap <= reach else fmpq(0) for gap in gaps]
        if len({t for t, w in zip(xs, weights, strict=True) if w}) <= counts.degree:
            raise InputError(f"the window at x = {centre} has too few points for degree {degree}")
        powers = fmpq_mat([[(t - centre) ** k for k in range(counts.degree + 1)] for t in xs])
        weighted = scale_rows(weights, powers).transpose()
        rows.append(take((weighted * powers).solve(weighted), [0]))
    return vstack(rows)


@dataclass(frozen=True)
class SmootherRun:
    """Backfitting fⱼ ← Sⱼ(y − intercept − Σ the other components), in which a sweep is f ← Mf + c.

    `iterates` are the components after each sweep. `spectral_radius` is that of M, and `rate` that
    of M on the steps that any start and response can cause. `always_converges` is whether the rate
    is below 1, and `converges` is the verdict on this start and response, whose `limit` and
    `fitted` values are None if it fails. `unique` is whether every start has the same limit.
    """

    intercept: Value
    iterates: list[list[list[Value]]]
    spectral_radius: Value
    rate: Value
    always_converges: bool
    converges: bool
    unique: bool
    limit: list[list[Value]] | None
    fitted: list[Value] | None


def _sweep(smoothers: list[fmpq_mat], order: list[int]) -> fmpq_mat:
    """[M C]: one sweep's new components, as a function of the old ones and the response."""
    rows, count = smoothers[0].nrows(), len(smoothers)
    unit = identity(rows * (count + 1))
    *parts, response = (take(unit, range(j * rows, (j + 1) * rows)) for j in range(count + 1))
    for j in order:
        parts[j] = smoothers[j] * sum((-p for k, p in enumerate(parts) if k != j), response)
    return vstack(parts)


class SmootherSweeps:
    """The sweep f ← Mf + c on the components, end to end."""

    def __init__(
        self, smoothers: object, y: object, centre: bool, order: object, start: object
    ) -> None:
        response, given = vector("y", y), listed("smoothers", smoothers)
        self.rows, self.count = rows, count = len(response), len(given)
        if (size := rows * count) > MAX_SMOOTHER_UNKNOWNS:
            raise LimitError(f"rows × smoothers is past the limit of {MAX_SMOOTHER_UNKNOWNS}")
        visits = list(Options.parse({"order": order}).order or range(count))
        if sorted(visits) != list(range(count)):
            raise InputError(f"order must name each smoother once, from 0 to {count - 1}")
        first = fmpq_mat(count, rows) if start is None else matrix("start", start)
        if (first.nrows(), first.ncols()) != (count, rows):
            raise InputError(f"start needs {rows} values for each of the {count} smoothers")
        share = fmpq(int(bool(centre)), rows)
        centring = identity(rows) - fmpq_mat(rows, rows, [share] * rows**2)
        self.smoothers = [matrix(f"smoother {j}", s, rows) for j, s in enumerate(given)]
        both = _sweep([centring * smoother for smoother in self.smoothers], visits)
        self.start, self.intercept = column(first.entries()), share * sum(response)
        self.sweep = take(both, None, range(size))
        self.gain = take(both, None, range(size, size + rows)) * centring
        self.shift = self.gain * column(response)
        self._iterates = [self.start]

    def _split(self, components: fmpq_mat) -> list[list[fmpq]]:
        return list(fmpq_mat(self.count, self.rows, components.entries()).tolist())

    def iterate(self, sweeps: int) -> list[list[fmpq]]:
        """The components after so many sweeps."""
        if sweeps > MAX_SWEEPS_SHOWN:
            raise LimitError(f"{sweeps} sweeps are past the limit of {MAX_SWEEPS_SHOWN}")
        while len(self._iterates) <= sweeps:
            self._iterates.append(self.sweep * self._iterates[-1] + self.shift)
        return self._split(self._iterates[sweeps])

    def verdict(self, sweeps: int, digits: int) -> SmootherRun:
        """The first iterates, and where they lead."""
        iterates = [self.iterate(k) for k in range(sweeps, 0, -1)][::-1]
        moves = self.sweep - identity(self.sweep.nrows())
        step = moves * self.start + self.shift
        every = Steps(self.sweep, hstack([moves, self.gain]), digits)
        these = every if every.converges else Steps.following(self.sweep, step)
        limit = self._split(self.start + these.total(step)) if these.converges else None
        # M has the eigenvalue 1 exactly when the steps do not span the whole space.
        whole = every.basis.ncols() == self.sweep.nrows()
        return SmootherRun(
            intercept=self.intercept,
            iterates=iterates,
            spectral_radius=fmpq(1) if every.converges and not whole else every.rate,
            rate=every.rate,
            always_converges=every.converges,
            converges=these.converges,
            unique=whole and every.converges,
            limit=limit,
            fitted=[sum(own, self.intercept) for own in zip(*limit, strict=True)]
            if limit
            else None,
        )


def backfit_smoothers(
    smoothers: Sequence[MatrixLike],
    y: VectorLike,
    *,
    centre: bool = True,
    order: Sequence[int] | None = None,
    start: MatrixLike | None = None,
    sweeps: int = 3,
    digits: int = 30,
) -> SmootherRun:
    """Backfit with one n × n matrix for each term, symmetric or not.

    With `centre` the intercept is the mean of y, and each component's mean is taken off as it is
    smoothed. Without it there is no intercept. `sweeps` is how many iterates to list.

    >>> run = backfit_smoothers([[["1/2"]], [["1/2"]]], [3], centre=False)
    >>> run.rate, run.limit
    (1/4, [[1], [1]])
    """
    listing = _Counts.parse({"sweeps": sweeps}).sweeps
    return SmootherSweeps(smoothers, y, centre, order, start).verdict(listing, digits)
