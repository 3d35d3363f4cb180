"""The least-squares fit of one long spline. Its attributes are named after the result's keys."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly

from exactgam.errors import LimitError
from exactgam.limits import MAX_BANDED_ENTRIES, MAX_REFERENCE_COEFFICIENTS
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import Undecided, certified, sqrt
from exactgam.reference.arithmetic.linalg import pivots, scale_rows
from exactgam.reference.banded.tridiagonal import Banded, Reduction
from exactgam.reference.bases import basis_of
from exactgam.reference.fits.gaussian import normal_log_likelihood
from exactgam.reference.model.marginals import Entry, Row, TableColumns, exact_column
from exactgam.result import ON_REQUEST, Result
from exactgam.terms import BSpline, Natural
from exactgam.values.numbers import exact, to_fmpq

_FEW_COEFFICIENTS = 300
"""Up to this many coefficients the dense solver is used: it is quick, and may stay in rationals."""

_FEW_ROWS = 20_000
"""Past this many rows the dense solver is quicker, so it gets any spline within its size limit."""

_LIKE_DENSE_SIZE = 400
"""The precision is capped as for a dense solve of this size."""


class Spline:
    """The exact parts of a problem whose one term is a spline.

    Its penalty spares the polynomials of degree below `order`: in x for a derivative, or in a
    coefficient's index for a difference. The term's constant stands for any intercept.
    """

    def __init__(self, problem: Problem, term: BSpline | Natural) -> None:
        self.problem, self.term = problem, term
        self.form, self.lam = term.term_penalties[0].form, to_fmpq(exact(term.lambdas[0]))
        self.order = self.form.derivative or self.form.difference or 0
        self.width = max(term.degree if isinstance(term, BSpline) else 3, self.order, 2)
        if (entries := (term.size + problem.rows) * self.width**2) > MAX_BANDED_ENTRIES:
            raise LimitError(
                f"(coefficients + rows) × bandwidth² is {entries:,}, past the reference's limit of "
                f"{MAX_BANDED_ENTRIES:,}; the CPU engine takes more"
            )
        self.basis = basis_of(term)
        self.rows, self.weights = (
            self.rows_at(problem.data),
            self.column(problem.data, problem.weights, 1),
        )
        y, offset = self.column(problem.data, problem.response, 0), self.offset(problem.data)
        self.z = [a - b for a, b in zip(y, offset, strict=True)]
        self.n = sum(map(bool, self.weights))

    def rows_at(self, table: TableColumns) -> list[Row]:
        return list(map(self.basis.at, exact_column(table[self.term.x])))

    def column(self, table: TableColumns, name: str | None, default: int) -> list[fmpq]:
        return exact_column(table[name]) if name else [fmpq(default)] * len(table[self.term.x])

    def offset(self, table: TableColumns) -> list[fmpq]:
        return self.column(table, self.problem.offset, 0)

    def penalty_entries(self) -> Iterator[Entry]:
        """The entries that add up to Ω."""
        if self.form.derivative is not None:
            yield from self.basis.integral_entries(self.order)
            return
        stencil = list(enumerate((fmpq_poly([-1, 1]) ** self.order).coeffs()))
        products = [(a, b, u * v) for a, u in stencil for b, v in stencil]
        for start in range(self.basis.size - self.order):
            yield from ((start + a, start + b, value) for a, b, value in products)

    @cached_property
    def _independent(self) -> list[int]:
        """The pivot columns of [unpenalised polynomials, response] at the weighted rows.

        The fit is unique if every polynomial is a pivot, and has a residual if the response is one.
        """
        powers = range(self.order)
        if self.form.derivative is None:
            values = [[sum(v * j**k for j, v in row) for k in powers] for row in self.rows]
        else:
            # Outside its domain a polynomial follows its tangent, as the spline does.
            low, high = self.basis.breaks[0], self.basis.breaks[-1]
            points = (
                (x, min(max(x, low), high)) for x in exact_column(self.problem.data[self.term.x])
            )
            values = [
                [t**k + (k and k * t ** (k - 1) * (x - t)) for k in powers] for x, t in points
            ]
        both = fmpq_mat([[*row, z] for row, z in zip(values, self.z, strict=True)])
        return pivots(both.transpose() * scale_rows(self.weights, both))

    @property
    def regular(self) -> bool:
        """Whether the minimiser is unique, and leaves a residual."""
        return len(self._independent) == self.order + 1


class BandedFit:
    """The minimiser of a `regular` spline, at the current precision."""

    unique, witness = True, None

    def __init__(self, spline: Spline) -> None:
        self.spline, self.n, size = spline, spline.n, spline.basis.size
        self.rows = [[(j, arb(v)) for j, v in row if v] for row in spline.rows]
        weighted = list(zip(spline.weights, self.rows, spline.z, strict=True))
        products = ((i, j, w * u * v) for w, row, _ in weighted for i, u in row for j, v in row)
        self.gram = Banded.of(size, spline.width, products)
        omega = Banded.of(size, spline.width, spline.penalty_entries())
        self.hessian = self.gram.plus(spline.lam, omega)
        moment = [arb(0)] * size
        for w, row, z in weighted:
            for j, value in row:
                moment[j] += value * (w * z)
        self._reduction = Reduction(self.hessian)
        self.theta = self._reduction.solve(moment)
        self.values = self._times(self.rows)
        square = sum(arb(w * z * z) for w, _, z in weighted)
        self.objective = square - sum(a * b for a, b in zip(self.theta, moment, strict=True))
        residuals = zip(spline.weights, spline.z, self.values, strict=True)
        self.rss = sum(w * (z - f) * (z - f) for w, z, f in residuals)
        self.penalty = self.objective - self.rss

    def _times(self, rows: Sequence[Row]) -> list[arb]:
        return [sum((v * self.theta[j] for j, v in row), arb(0)) for row in rows]

    def _with_offset(self, values: list[arb], table: TableColumns) -> list[arb]:
        return [a + b for a, b in zip(values, self.spline.offset(table), strict=True)]

    @property
    def fitted(self) -> list[arb]:
        return self._with_offset(self.values, self.spline.problem.data)

    @property
    def predicted(self) -> list[arb] | None:
        new = self.spline.problem.predict
        return self._with_offset(self._times(self.spline.rows_at(new)), new) if new else None

    @cached_property
    def intercept(self) -> arb | None:
        return sum(self.values) / len(self.values) if self.spline.problem.intercept else None

    @property
    def components(self) -> list[list[arb]]:
        mean = 0 if self.intercept is None else self.intercept
        return [[value - mean for value in self.values]]

    @property
    def coefficients(self) -> list[list[arb]]:
        basis = self.spline.basis
        declared = self._times(list(map(basis.at, basis.nodes))) if basis.nodes else self.theta
        mean = 0 if self.intercept is None else sum(declared) / len(declared)
        return [[value - mean for value in declared]]

    @cached_property
    def _inverse(self) -> Banded:
        return self._reduction.inverse()

    @cached_property
    def edf(self) -> arb:
        return self.gram.inner(self._inverse)

    @property
    def term_edf(self) -> list[arb]:
        return [self.edf - int(self.spline.problem.intercept)]

    @property
    def variance_trace(self) -> arb:
        """Σs² over the eigenvalues s ≤ 1 of H⁻¹G.

        With H + tG for H the EDF falls by t·Σs²/(1 + ts), so its slope encloses Σs² for a tiny t.
        """
        step = arb(2) ** -(ctx.prec // 2)
        lower = self.gram.inner(Reduction(self.hessian.plus(step, self.gram)).inverse())
        return (self.edf - lower) / step * arb(1, step)

    @cached_property
    def scale(self) -> arb:
        return self.rss / (self.n - self.edf)

    @property
    def gcv(self) -> arb:
        return self.n * self.scale / (self.n - self.edf)

    @property
    def ubre(self) -> arb:
        return (self.rss + 2 * self.edf) / self.n - 1

    @property
    def standard_errors(self) -> list[arb]:
        variances = (
            sum(u * v * self._inverse[i, j] for i, u in r for j, v in r) for r in self.rows
        )
        return [sqrt(self.scale * variance) for variance in variances]

    @cached_property
    def log_likelihood(self) -> arb:
        return normal_log_likelihood(self.rss, self.n, self.spline.weights)

    @property
    def aic(self) -> arb:
        return 2 * (self.edf + 1 - self.log_likelihood)


def _long_spline(problem: Problem, options: Options) -> BSpline | Natural | None:
    """The problem's one term, if that makes its equations long and banded."""
    plain = options.method == "direct" and not (options.select or options.target_edf)
    if not (plain and problem.least_squares and len(problem.terms) == 1):
        return None
    term = problem.terms[0]
    if not isinstance(term, BSpline | Natural) or term.by or term.features or not term.roughness:
        return None
    term, form = term.explicit(problem.data), term.term_penalties[0].form
    few = _FEW_COEFFICIENTS if problem.rows <= _FEW_ROWS else MAX_REFERENCE_COEFFICIENTS
    if term.size <= few or not 0 < term.lambdas[0] < math.inf:
        return None
    if isinstance(term, BSpline) and (
        term.has_zero_function or (form.derivative or 0) > term.degree
    ):
        return None
    # The constraint must change nothing, and an intercept must be a part of the term's null space.
    order = form.difference if form.derivative is None else form.derivative
    return (
        term
        if order is not None and (order if problem.intercept else not term.sums_to_zero)
        else None
    )


def solve_banded(problem: Problem, options: Options, keys: list[str], digits: int) -> Result | None:
    """The answer, or None if the problem or the keys need the dense equations."""
    if set(keys) & set(ON_REQUEST) or (term := _long_spline(problem, options)) is None:
        return None
    if not (spline := Spline(problem, term)).regular:
        return None

    def result() -> Result:
        fit = BandedFit(spline)
        known = {*vars(fit), *vars(BandedFit)}
        return Result("ok", **{key: getattr(fit, key) for key in keys if key in known})

    try:
        answer: Result = certified(result, digits, _LIKE_DENSE_SIZE)
    except Undecided as cap:
        return Result("undecided", message=str(cap), unique=True)
    return answer
