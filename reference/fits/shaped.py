"""The minimiser under shape constraints Aθ ≥ 0, proven by the Karush–Kuhn–Tucker conditions.

On a *face* some inequalities are held as equalities, and the fit there is an ordinary one. It is
the constrained minimiser if the other inequalities hold, and the objective's gradient is Aᵀμ on the
held rows with μ ≥ 0. The search is Lawson and Hanson's: from the face that holds them all, release
those whose multiplier is negative, and step towards the new fit as far as is feasible. The
objective falls each time, so no face recurs.

Every sign in the proof is decided exactly, or by a ball that excludes zero.
"""

from collections.abc import Callable
from functools import cached_property

from flint import arb, ctx, fmpq_mat

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.inequalities import implied, semipositive
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    block_diagonal,
    column,
    hstack,
    identity,
    is_zero,
    null_space,
    pivots,
    take,
    vstack,
)
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.normal_equations import System
from exactgam.reference.model.shapes import inequalities

Fitter = Callable[[], Fit]

_TIE_BITS = 1500
"""A sign that is still unknown at this precision is taken for a tie."""


class Degenerate(Undecided):
    """A multiplier or a slack seems to be exactly zero, which only rationals can show."""


def _unknown_sign() -> Exception:
    if ctx.prec < _TIE_BITS:
        return Imprecise()
    return Degenerate("a shape constraint seems to hold with equality at no cost")


class ShapedFitter:
    """A `Fitter` for a system with shapes. `fitter_on` gives that of a system without them.

    The fit's statistics are those of its face, on which every inequality is held that all
    minimisers meet with equality.
    """

    def __init__(self, system: System, fitter_on: Callable[[System], Fitter]) -> None:
        self.system, self.fitter_on = system, fitter_on
        self._faces: dict[frozenset[int], tuple[System, Fitter]] = {}
        self._found: frozenset[int] | None = None

    @cached_property
    def rows(self) -> fmpq_mat:
        """A, on all the working coefficients, without the rows that the others imply.

        A λ = ∞ can leave so few functions that rows vanish, or repeat one another.
        """
        system = self.system
        blocks = [fmpq_mat(0, int(system.design.intercept))]
        for space in system.data.spaces:
            own = inequalities(space.term)
            blocks.append(fmpq_mat(0, space.size) if own is None else space.repeated(own))
        every = block_diagonal(blocks)
        seen = every * system.free.basis
        kept = [i for i, row in enumerate(seen.tolist()) if any(row)]
        if take(seen, kept).rank() < len(kept):
            for i in list(kept):
                if implied(take(seen, [k for k in kept if k != i]), take(seen, [i])):
                    kept.remove(i)
        return take(every, kept)

    @cached_property
    def _on_free(self) -> fmpq_mat:
        return self.rows * self.system.free.basis

    def _fit(self, held: frozenset[int]) -> Fit:
        if held not in self._faces:
            rows, blocks = take(self.rows, sorted(held)), enumerate(self.system.design.blocks)
            parts = {j: own for j, block in blocks if not is_zero(own := take(rows, None, block))}
            face = self.system.holding(parts)
            self._faces[held] = face, self.fitter_on(face)
        face, fitter = self._faces[held]
        try:
            fit = fitter()
        except NoMinimiser as reason:
            # The objective falls for ever along `recession`, but the shapes may forbid that way.
            direction = Deviance(face).recession
            if direction is not None and min((self.rows * direction).entries(), default=0) >= 0:
                raise
            raise Undecided(f"with some shape constraints held, {reason}") from None
        return fit

    def _multipliers(self, fit: Fit, held: frozenset[int]) -> dict[int, Scalar]:
        """μ with Aᵀμ equal to the gradient on the held rows, which are independent."""
        rows = take(self._on_free, sorted(held))
        columns = pivots(rows)
        gradient = take(self.system.free.reduce(fit.gradient), columns)
        solution = take(rows, None, columns).transpose().inv() * gradient
        return dict(zip(sorted(held), solution.entries(), strict=True))

    def _slacks(self, theta: Matrix, held: frozenset[int]) -> dict[int, Scalar]:
        """Aθ on the rows that the face does not make zero."""
        values, loose = (self.rows * theta).entries(), range(self.rows.nrows())
        if self._independent:
            return {i: values[i] for i in loose if i not in held}
        moved = (self._on_free * null_space(take(self._on_free, sorted(held)))).tolist()
        return {i: values[i] for i in loose if any(moved[i])}

    @cached_property
    def _independent(self) -> bool:
        return bool(self._on_free.rank() == self.rows.nrows())

    def _costless(self, held: frozenset[int], row: int) -> bool:
        """Whether a held row's multiplier is zero whatever the response, as in a gap in the data.

        It is if some v loosens that row alone, moves no fitted value, and is orthogonal in each
        penalty to the face. The gradient is then orthogonal to v.
        """
        system, order = self.system, sorted(held)
        if not system.exact:
            return False
        face = self._faces[held][0].free.basis.transpose()
        units = identity(len(system.lambdas)).tolist()
        pairs = zip(system.subspaces.pattern, units, strict=True)
        penalties = [face * system.data.weighted(unit) for lam, unit in pairs if lam == 1]
        unseen = null_space(vstack([system.data.gram, *penalties]) * system.free.basis)
        moves = take(self._on_free, order) * unseen
        return bool(hstack([moves, column([int(i == row) for i in order])]).rank() == moves.rank())

    def _descend(self, theta: Matrix, held: frozenset[int]) -> tuple[Fit, frozenset[int]]:
        """From a feasible θ on a face, the first feasible fit of that face or a smaller one."""
        while True:
            fit = self._fit(held)
            new, old = self._slacks(fit.theta, held), self._slacks(theta, held)
            if not (broken := [i for i in new if not new[i] >= 0]):
                return fit, held
            # The path needs no proof, so midpoints may choose it.
            shares = {i: _mid(old[i] / (old[i] - new[i])) if old[i] > 0 else 0 for i in broken}
            least = min(shares.values())
            blocking = [i for i in broken if not shares[i] > least]
            theta += (fit.theta - theta) * least
            held |= frozenset(blocking if self._independent else blocking[:1])

    def _search(self) -> tuple[Fit, frozenset[int]]:
        start = frozenset(pivots(self._on_free.transpose()))
        held = start if self._found is None else self._found
        fit, visited = self._fit(held), set()
        if not all(slack >= 0 for slack in self._slacks(fit.theta, held).values()):
            fit, held = self._fit(start), start
        # Releasing one row at a time keeps each face's fit determined where H is singular.
        together = self._independent and is_zero(self.rows * self.system.kernel)
        while held not in visited:
            visited.add(held)
            multipliers = self._multipliers(fit, held)
            wrong = sorted((_mid(value), i) for i, value in multipliers.items() if value < 0)
            if not wrong:
                for i, value in multipliers.items():
                    if not (value >= 0 or self._costless(held, i)):
                        raise _unknown_sign()
                return fit, held
            released = {i for _, i in (wrong if together else wrong[:1])}
            fit, held = self._descend(fit.theta, held - released)
        raise _unknown_sign()

    def _tight(self, fit: Fit, held: frozenset[int]) -> frozenset[int]:
        """The rows that every minimiser makes zero: those that no feasible v in ker H loosens."""
        slacks = self._slacks(fit.theta, held)
        tight = [i for i in range(self.rows.nrows()) if not slacks.get(i, 0) > 0]
        # Along ker H the objective is constant, and so a minimiser stays one while it is feasible.
        moves = self.rows * self.system.kernel
        while moves.ncols() and (v := semipositive(take(moves, tight))) is not None:
            loosened = (moves * v).entries()
            tight = [i for i in tight if not loosened[i]]
        return frozenset(tight)

    def __call__(self) -> Fit:
        if not self.rows.nrows():
            return self._fit(frozenset())
        fit, self._found = self._search()
        tight = self._tight(fit, self._found)
        return fit if tight == self._found else self._fit(tight)


def _mid(value: Scalar) -> Scalar:
    return value.mid() if isinstance(value, arb) else value
