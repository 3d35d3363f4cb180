"""The deviance as a function of the coefficients θ, and whether the objective has a minimiser."""

from collections.abc import Sequence
from functools import cached_property

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.errors import ExactgamError
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.inequalities import positive, semipositive
from exactgam.reference.arithmetic.jets import Real
from exactgam.reference.arithmetic.linalg import (
    Subspace,
    column,
    hstack,
    is_zero,
    null_space,
    pivots,
    scale_rows,
    take,
    vstack,
)
from exactgam.reference.families import Formulas, formulas
from exactgam.reference.fits.rows import Rows
from exactgam.reference.model.normal_equations import System
from exactgam.terms import Indicators
from exactgam.values.numbers import shown, to_fmpq

_MOST_NAMED = 5


class NoMinimiser(ExactgamError):
    """The objective has no finite minimiser, and the message says why."""


class Deviance(Rows):
    """Σ wᵢ·d(yᵢ, xᵢᵀθ + oᵢ) over the rows of positive weight, with θ on `space`.

    That is `system.solvable` by default. λ matters only through which are 0 and which are ∞, and
    the family's parameter only through the `Formulas` that a method is given. `near` is the latest
    minimiser found: the next search, at any precision, λ or parameter, starts there.
    """

    def __init__(self, system: System, space: Subspace | None = None) -> None:
        super().__init__(system.data, space or system.solvable)
        self.system, problem = system, system.data.problem
        self.ranges = formulas(problem.family, problem.link)
        """The family without its parameter, which is enough to ask about the ranges of y and η."""
        self.near: arb_mat | None = None

    def family(self, parameter: Real | fmpq | None = None) -> Formulas:
        """The formulas at this value of the family's parameter, or at the problem's own."""
        problem = self.data.problem
        if parameter is None and problem.family_parameter is not None:
            parameter = to_fmpq(problem.family_parameter)
        assert parameter is not None or not problem.estimates_parameter
        return formulas(problem.family, problem.link, parameter)

    def loss(self, family: Formulas, eta: Sequence[Real]) -> Real:
        """Half the deviance, less a constant. It is NaN unless every η is in the domain."""
        if family.edges and not all(map(family.inside, eta)):
            return arb.nan()
        return sum(self.weighted(list(map(family.loss, self.y, eta))), arb(0))

    def least_loss(self, family: Formulas) -> Real:
        """The loss at a deviance of zero."""
        return sum(count * w * family.least_loss(y) for y, w, count in self._alike)

    def normaliser(self, family: Formulas, scale: Real) -> Real:
        """The log-likelihood is this, less loss/scale."""
        return sum(count * family.normaliser(y, w, scale) for y, w, count in self._alike)

    def saturated_up_to_constant(self, family: Formulas, scale: Real) -> Real:
        """The saturated log-likelihood, give or take a term that is free of the scale."""
        rows = self._alike_in_weight if family.separable else self._alike
        return sum(count * family.saturated(y, w, scale) for y, w, count in rows)

    @cached_property
    def _alike(self) -> list[tuple[fmpq, fmpq, int]]:
        return self._grouped([f"{y} {w}" for y, w in zip(self.y, self.w, strict=True)])

    @cached_property
    def _alike_in_weight(self) -> list[tuple[fmpq, fmpq, int]]:
        return self._grouped(list(map(str, self.w)))

    def _grouped(self, keys: list[str]) -> list[tuple[fmpq, fmpq, int]]:
        """(y, w, count) for each group of rows with one key. Keys are text, which hashes fast."""
        groups: dict[str, list[int]] = {}
        for i, key in enumerate(keys):
            groups.setdefault(key, []).append(i)
        return [(self.y[rows[0]], self.w[rows[0]], len(rows)) for rows in groups.values()]

    @cached_property
    def _unpenalised(self) -> fmpq_mat:
        return self.system.free.lift(self.system.unpenalised)

    @cached_property
    def _unpenalised_rows(self) -> fmpq_mat:
        return self.exactly(self._unpenalised)

    @cached_property
    def _escapes(self) -> list[int]:
        return list(map(self.ranges.escape, self.y))

    def _recession_within(self, columns: Sequence[int] | None) -> fmpq_mat | None:
        rows, signs = take(self._unpenalised_rows, None, columns), self._escapes
        loose = null_space(take(rows, [i for i, sign in enumerate(signs) if not sign]))
        direction = semipositive(scale_rows(signs, rows * loose)) if loose.ncols() else None
        basis = take(self._unpenalised, None, columns)
        return None if direction is None else basis * loose * direction

    @cached_property
    def recession(self) -> fmpq_mat | None:
        """Working coefficients along which the objective falls for ever, if there are any.

        Such a direction is unpenalised. It moves η only at rows whose response is at an end of its
        range, such as a count of 0, and moves each of those towards that end.
        """
        return self._recession_within(None) if any(self._escapes) else None

    def _separation(self) -> str:
        """Which terms separate the data: a set from which no term can be left out."""
        problem, basis, direction = self.data.problem, self._unpenalised, self.recession
        owners = {
            k: j
            for j, block in enumerate(self.data.design.blocks)
            for k in range(basis.ncols())
            if not is_zero(take(basis, block, [k]))
        }
        needed = set(owners.values())
        for j in sorted(needed, reverse=True):
            others = [k for k in range(basis.ncols()) if owners.get(k) in {None, *needed} - {j}]
            if others and (found := self._recession_within(others)) is not None:
                needed, direction = needed - {j}, found
        moves = self.exactly(direction).entries()
        moved = [i for i, move in zip(self.rows, moves, strict=True) if move]
        terms = [problem.terms[j] for j in sorted(needed)]
        text = " and ".join(term.label for term in terms) or "the intercept"
        factors = [t.x for t in terms if isinstance(t, Indicators)]
        for name in dict.fromkeys([*factors, *(t.by for t in terms if t.by and t.by_levels)]):
            levels = list(dict.fromkeys(shown(problem.data[name][i]) for i in moved))
            named = ", ".join(levels[:_MOST_NAMED]) + ", …" * (len(levels) > _MOST_NAMED)
            text += f", where {name} is {named}"
        return text

    @cached_property
    def inside(self) -> fmpq_mat | None:
        """A θ that puts every row's η inside the domain, if there is one."""
        size, edges = len(self.space.kept), self.ranges.edges
        if self.system.design.intercept and 0 in self.space.kept:
            # Try the constant that puts the row of the least, or the greatest, offset at the mean.
            mean = sum(w * y for w, y in zip(self.w, self.y, strict=True)) / sum(self.w)
            level = self.ranges.start(mean).mid().fmpq()
            for shift in (min(self.offset), max(self.offset)):
                if all(self.ranges.inside(level - shift + offset) for offset in self.offset):
                    return column([level - shift] + [0] * (size - 1))
        matrix = self.exactly(self.space.basis)
        sides = [
            hstack([matrix, column([offset - end for offset in self.offset])]) * sign
            for sign, end in edges
        ]
        ray = positive(vstack([*sides, fmpq_mat(1, size + 1, [0] * size + [1])]))
        return None if ray is None else take(ray, range(size)) / ray[size, 0]

    @cached_property
    def obstacle(self) -> str | None:
        """A proven reason why there is no minimiser, if there is one. No rounding enters it."""
        if self.ranges.edges and self.inside is None:
            if not self.data.exact:
                raise Undecided(
                    f"no coefficients seem to make the linear predictor {self.ranges.domain}"
                )
            return f"no coefficients make the linear predictor {self.ranges.domain} at every row"
        if self.recession is not None:
            along = self._separation()
            if self.data.is_irrational(self.recession):
                raise Undecided(
                    f"the data seem separated along {along}, whose values are irrational"
                )
            return f"the data are separated: the deviance falls for ever along {along}"
        return None

    def _misses(self, rows: fmpq_mat, bits: int) -> bool:
        """Whether balls prove that link(y) − offset is not in the span of independent columns."""
        link = self.ranges.link
        with ctx.workprec(bits):
            pairs = zip(self.y, self.offset, strict=True)
            rest = column([link.predictor(arb(y)) - offset for y, offset in pairs], arb_mat)
            inverse = arb_mat((rows.transpose() * rows).inv())
            rest -= arb_mat(rows) * (inverse * (arb_mat(rows.transpose()) * rest))
            return not all(entry.contains(0) for entry in rest.entries())

    @cached_property
    def interpolates(self) -> bool:
        """Whether the unpenalised functions give a deviance of exactly zero.

        A ball proves that they do not, and a rank that they do.
        """
        if not all(map(self.ranges.is_mean, self.y)):
            return False
        if self.system.saturated or not (
            self.ranges.least_at_response and self.system.spares_only_exact
        ):
            return self.system.saturated
        rows = take(self._unpenalised_rows, None, pivots(self._unpenalised_rows))
        if self._misses(rows, 128):
            return False
        parts = fmpq_mat(self.ranges.link.parts(self.y, self.offset)).transpose()
        if hstack([rows, parts]).rank() == rows.ncols():
            return True
        if self._misses(rows, 2**15):
            return False
        raise Undecided("the fit is perfect to thousands of digits, but is not proven to be")
