"""The λ at which chosen terms have given EDFs. Newton's method in log λ finds them, and interval
Newton proves them: the box that it returns holds λ at which each EDF is exactly its target.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import arb, arb_mat, ctx

from exactgam.errors import InputError
from exactgam.problem import TargetEdf
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Scalar, column
from exactgam.reference.selection.landscape import Lambdas, Landscape
from exactgam.values.numbers import shown, to_fmpq

_MOST_STEPS = 200
_LONGEST_STEP = 3
_RANGE = 60
"""Where log λ is this far from balancing the data, the EDF has all but reached its limit."""


class Targets:
    """The equations `term_edf[j] = edf`, each with the place in `Model.lambdas` of its unknown."""

    def __init__(self, landscape: Landscape, targets: Sequence[TargetEdf]) -> None:
        self.landscape, self.targets = landscape, targets
        place = {p.term: p.lambda_index for p in landscape.data.problem.penalties}
        self.places = [place[target.term] for target in targets]
        self._rho = [arb(landscape.centres[k]) for k in self.places]

    def _miss(self, j: int, edf: Scalar | None) -> arb:
        if edf is None:
            label = self.landscape.data.problem.terms[self.targets[j].term].label
            raise InputError(f"{label} overlaps another term, so it has no EDF of its own")
        return edf - to_fmpq(self.targets[j].edf)

    def _limit(self, j: int, lambdas: Lambdas, parameter: Scalar | None, up: bool) -> Scalar:
        """λ = ∞ or 0, if the target is the limit of the EDF there. Beyond it, it is refused."""
        target, limit = self.targets[j], math.inf if up else Fraction(0)
        moved = [limit if k == self.places[j] else lam for k, lam in enumerate(lambdas)]
        edf = self.landscape.at(moved, parameter).fit.term_edf[target.term]
        if edf is None or self._miss(j, edf).contains(0):
            return limit
        label = self.landscape.data.problem.terms[target.term].label
        raise InputError(
            f"{label} cannot have an EDF of {shown(target.edf)}: "
            f"it has {'at least' if up else 'at most'} {float(edf):.6g}"
        )

    def meet(self, lambdas: Lambdas, parameter: Scalar | None = None) -> Lambdas:
        """These λ, with those of the targets replaced, at this value of the family's parameter."""
        rho, current, moving = self._rho, list(lambdas), list(range(len(self.targets)))

        def linearise(spread: arb) -> tuple[arb_mat, arb_mat]:
            for j in moving:
                current[self.places[j]] = (rho[j] + spread).exp()
            at = self.landscape.at(current, parameter)
            terms = [self.targets[j].term for j in moving]
            misses = map(self._miss, moving, (at.fit.term_edf[term] for term in terms))
            rows = ([g[self.places[j]] for j in moving] for g in map(at.term_edf_gradient, terms))
            return column(list(misses), arb_mat), arb_mat(list(rows))

        for _ in range(_MOST_STEPS):
            if not moving:
                return current
            misses, jacobian = linearise(arb(0))
            steps = jacobian.solve(-misses).entries()
            longest = max(step.abs_upper() for step in steps)
            if longest < arb(2) ** -(ctx.prec // 2) or all(step.contains(0) for step in steps):
                spread = arb(0, (4 * longest).upper())
                if not spread < 1:
                    raise Imprecise
                steps = linearise(spread)[1].solve(-misses).entries()
                if not all(map(spread.contains, steps)):
                    raise Imprecise
                for j, step in zip(moving, steps, strict=True):
                    current[self.places[j]] = (rho[j] + step).exp()
                return current
            for j, step in zip(tuple(moving), steps, strict=True):
                rho[j] = (rho[j] + step.mid().min(_LONGEST_STEP).max(-_LONGEST_STEP)).mid()
                if abs(away := rho[j] - self.landscape.centres[self.places[j]]) > _RANGE:
                    current[self.places[j]] = self._limit(j, current, parameter, away > 0)
                    moving.remove(j)
        raise Undecided("no λ was found that gives the terms their target EDFs")
