"""A term's penalties, as matrices on the working coefficients of one copy of its basis."""

from collections.abc import Collection, Sequence
from functools import reduce
from typing import TYPE_CHECKING

from flint import arb_mat, fmpq_mat

from exactgam.errors import InputError
from exactgam.penalties import Penalty
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    identity,
    is_zero,
    kron,
    nonzeros,
    null_space,
    nullity_bound,
    sparse,
    take,
)
from exactgam.reference.model.marginals import (
    Marginal,
    TableColumns,
    dense,
    monomials,
    points_of,
    zeroed,
)
from exactgam.reference.model.precision import refined
from exactgam.terms import BaseTerm
from exactgam.terms.thin_plate import monomial_exponents
from exactgam.values.numbers import to_fmpq

if TYPE_CHECKING:
    from exactgam.reference.model.term_spaces import Space


class Penalties:
    """The `forms` of a term's penalties, and the `metric` of its coefficients."""

    def __init__(self, space: "Space") -> None:
        self.space, self.exact = space, space.exact
        self.term, self.marginals = space.term, space.marginals

    @refined
    def _metrics(self) -> list[Matrix]:
        """For each margin, the M that stands for the identity on its declared coefficients."""
        metrics = []
        for m, (part, marginal) in enumerate(zip(self.term.marginals, self.marginals, strict=True)):
            if not part.nodes:
                metrics.append(_metric(marginal))
                continue
            rows = marginal.rows({part.numeric_inputs[0]: part.nodes})
            values = dense(rows, marginal.size, marginal.exact)
            metrics.append(values.transpose() * values)
            basis = null_space(self.space.margin_means[m])
            if (basis.transpose() * metrics[-1] * basis).det() == 0:
                raise InputError(f"{part.label}: its `nodes` do not determine its functions")
        return metrics

    def _in_shifted(self, form: Matrix) -> Matrix:
        """A form on the products of the marginals, as one on the working functions."""
        if not self.space.shifted:
            return form
        change = identity(self.space.copy_size) - self.space.constant * self.space.shift
        return change.transpose() * form * change

    @refined
    def metric(self) -> Matrix:
        """M on one copy: θᵀMθ is the squared norm of the declared coefficients."""
        return self._in_shifted(reduce(kron, self._metrics))

    def _marginal_form(self, m: int, form: Penalty) -> Matrix:
        marginal, balls = self.marginals[m], self.space.balls.marginals[m]
        if form.trend is not None:
            unseen = balls.irrational if form.trend < balls.orthogonal_to else ()
            part = self.term.marginals[m]
            return _trend(
                marginal.rounded if unseen else marginal,
                part,
                self.space.training,
                form.trend,
                unseen,
            )
        omega = marginal.omega(form)
        if not form.shrink:
            return omega
        projector = _projector(_metric(marginal), null_space(marginal.rounded.omega(form)))
        return omega + projector * to_fmpq(form.shrink)

    @refined
    def _products_forms(self) -> dict[int, Matrix]:
        """The margins' penalties on the products of the marginals, by their place in the term."""
        forms = {}
        for k, (m, form, *_) in enumerate(self.term.term_penalties):
            if m is not None:
                others = self._metrics if len(self.marginals) > 1 else []
                forms[k] = reduce(
                    kron, [*others[:m], self._marginal_form(m, form), *others[m + 1 :]]
                )
        return forms

    def _moved(self, k: int) -> bool:
        """Whether shifting the functions changes penalty k: it does if k penalises constants."""
        return self.space.shifted and not is_zero(
            self.space.rounded.penalties._products_forms[k] * self.space.constant
        )

    @refined
    def _margin_forms(self) -> dict[int, Matrix]:
        forms = self._products_forms.items()
        return {k: self._in_shifted(form) if self._moved(k) else form for k, form in forms}

    @refined
    def forms(self) -> list[Matrix]:
        """Ω on one copy, for each of the term's `term_penalties`."""
        forms, count = self._margin_forms, len(self.term.term_penalties)
        if len(forms) == count:
            return list(forms.values())
        self.check_rational(forms)
        total = sum(
            self.space.rounded.penalties._margin_forms.values(),
            fmpq_mat(self.space.copy_size, self.space.copy_size),
        )
        within = self.space.constrained
        free = null_space(total) if within is None else within * null_space(total * within)
        projector = _projector(self.metric, free)
        return [forms.get(k, projector) for k in range(count)]

    def check_rational(self, active: Collection[int]) -> None:
        """Refuse some penalties whose common null space may differ from that of their twins.

        They agree if the penalties act on every irrational function, so that only rational ones
        are left. They also agree if each penalty's null space is itself rational: because it does
        not see the irrational functions, or is one margin's null space times the other margins.
        """
        if self.exact or not active:
            return
        penalties = self.term.term_penalties
        rough = {penalties[k].margin for k in active if penalties[k].form.derivative is not None}
        if all(m in rough for m, marginal in enumerate(self.marginals) if not marginal.exact):
            return
        for k in active:
            margin, form = penalties[k][:2]
            matrix = self.forms[k] if margin is None else self._margin_forms[k]
            if not nonzeros(take(matrix, self.space.irrational)):
                continue
            own = margin is not None and form.trend is None
            if own and not (
                self._moved(k) and nullity_bound(self.space.rounded.penalties._products_forms[k])
            ):
                continue
            raise Undecided(
                f"{self.term.label}: at a λ of 0 or ∞ its penalties leave an irrational subspace"
            )


def _metric(marginal: Marginal) -> Matrix:
    kind = fmpq_mat if marginal.exact else arb_mat
    return sparse(marginal.size, marginal.size, marginal.metric(), kind)


def _projector(metric: Matrix, basis: fmpq_mat) -> Matrix:
    """The form that gives the squared norm of the orthogonal projection on a basis's span."""
    paired = metric * basis
    return paired * (basis.transpose() * paired).inv() * paired.transpose()


def _trend(
    marginal: Marginal, part: BaseTerm, table: TableColumns, degree: int, unseen: Sequence[int]
) -> Matrix:
    """The form that gives the mean square of the projection on one orthogonal polynomial."""
    names = part.numeric_inputs
    powers = monomials(points_of(table, names), monomial_exponents(len(names), degree + 1))
    if not (square := powers.transpose() * powers).det():
        raise InputError(f"{part.label}: the rows are too few to have a trend {degree}")
    # The last column of the inverse gives the polynomial that is orthogonal to the ones before.
    last = take(square.inv(), [degree])
    values = dense(marginal.rows(table), marginal.size, marginal.exact)
    row = zeroed(last * powers.transpose() * values, unseen)
    return row.transpose() * row / (last[0, degree] * powers.nrows())
