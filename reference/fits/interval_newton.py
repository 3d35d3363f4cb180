"""The minimiser of deviance + θᵀPθ: Newton's method finds it, and interval Newton proves it.

With q half the objective's descent direction and H half its Hessian, let a box Θ hold the point θ.
If every matrix in H(Θ) is regular and θ + H(Θ)⁻¹q(θ) lies in Θ, then that set holds a zero of q.
Where the objective is convex, the zero is its one minimiser. Elsewhere H(Θ) is also proven positive
definite, which makes the zero a strict local minimiser.
"""

from collections.abc import Sequence

from flint import arb, arb_mat, ctx

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import column, inner
from exactgam.reference.arithmetic.symmetric import positive_definite
from exactgam.reference.families import Formulas
from exactgam.reference.fits.deviance import Deviance

_MOST_STEPS = 1000
_INFLATIONS = 4
_SAFE_REACH = 0.25
"""In a convex problem, a Newton step that moves no η by more than this does not overshoot."""

_MOST_CUT_STEPS = 8
_BARRIERS = range(0, 100, 5)
"""The barrier's weight is 2⁻ᵏ times the mean deviance, for each of these k in turn."""

_FAR = 10**5
"""When a search for a local minimiser is taken to have diverged.

If η is unrestricted, as under log, that is once some |η| is above this. If its range has a finite
end, as under a power link, it is once the greatest |η| is over `_FAR`⁴ times the least."""


class _Blocked(Exception):
    """Newton's steps keep leaving the domain of η."""


class Objective:
    """deviance + θᵀPθ, less a constant.

    A `barrier` b adds −2b·w·log(distance from η to each finite end of its domain) for every row.
    """

    def __init__(
        self, deviance: Deviance, family: Formulas, penalty: arb_mat, barrier: arb = 0
    ) -> None:
        self.deviance, self.family, self.penalty, self.barrier = deviance, family, penalty, barrier
        self._walls = family.edges if barrier > 0 else []

    def value(self, theta: arb_mat) -> arb:
        """It is not finite outside the domain."""
        deviance, eta = self.deviance, self.deviance.predictor(theta)
        loss = deviance.loss(self.family, eta)
        for sign, end in self._walls:
            loss -= self.barrier * sum(deviance.weighted([(sign * (e - end)).log() for e in eta]))
        return 2 * loss + inner(theta, self.penalty * theta)

    def _newton(self, eta: Sequence[arb]) -> tuple[Sequence[arb], Sequence[arb]]:
        scores, weights = zip(*map(self.family.newton, self.deviance.y, eta), strict=True)
        for _, end in self._walls:
            scores = tuple(s + self.barrier / (e - end) for s, e in zip(scores, eta, strict=True))
            pairs = zip(weights, eta, strict=True)
            weights = tuple(w + self.barrier / ((e - end) * (e - end)) for w, e in pairs)
        return scores, weights

    def _hessian(self, weights: Sequence[arb]) -> arb_mat:
        return self.deviance.gram(weights) + self.penalty

    def _inside(self, theta: arb_mat) -> bool:
        return not self.family.edges or all(map(self.family.inside, self.deviance.predictor(theta)))

    def first_guess(self) -> arb_mat:
        """The penalised least squares fit to the linked response, or else any θ in the domain."""
        deviance = self.deviance
        eta = list(map(self.family.start, deviance.y))
        weights = list(map(self.family.fisher, eta))
        targets = [w * (e - o) for w, e, o in zip(weights, eta, deviance.offset, strict=True)]
        theta = self._hessian(weights).solve(deviance.pull(targets))
        return theta if self._inside(theta) else arb_mat(deviance.inside)

    def _length(self, theta: arb_mat, step: arb_mat, reach: arb) -> arb:
        """A multiple of the step that lowers the objective. The whole step moves η by `reach`.

        Far from the minimiser the loss is all but linear or exponential. Newton's step is then far
        too long or far too short. So it is halved or doubled while that helps, and then bisected
        until it is within 1 of the best in η.
        """

        def at(length: arb) -> arb:
            return self.value(theta + step * length)

        longest = max([arb(8), *(abs(e.mid()) for e in self.deviance.predictor(theta))]) / reach
        length, before = longest.min(arb(1)).mid(), self.value(theta)
        if not before.is_finite():
            raise Imprecise
        if (value := at(length)) < before:
            while 2 * length < longest and (further := at(2 * length)) < value:
                length, value = 2 * length, further
        while not value.is_finite() or value > before:
            if length * reach < (_SAFE_REACH / 16 if self.family.convex else 2.0**-40):
                raise Imprecise  # Only rounding can have spoilt so short a step.
            value = at(length := length / 2)
        margin = length
        while (margin := margin / 2) * reach > 1:
            for trial in (length - margin, length + margin):
                if (other := at(trial)) < value:
                    length, value = trial, other
        return length

    def _step(self, hessian: arb_mat, descent: arb_mat, eta: list[arb]) -> tuple[arb_mat, arb]:
        """H⁻¹q, and the most that it moves any η: 0 if that is lost in rounding.

        Where the domain has an end, a move is measured against the distance to it.
        """
        step = hessian.solve(descent)
        changes = self.deviance.times(step)
        if edges := self.family.edges:
            changes = [c / (e - end) for _, end in edges for c, e in zip(changes, eta, strict=True)]
        reach, noise = max(abs(c.mid()) for c in changes), max(c.rad() for c in changes)
        if not all(c.is_finite() for c in changes) or noise > _SAFE_REACH + reach / 4:
            raise Imprecise
        return step, reach if reach > noise else arb(0)

    def _direction(self, theta: arb_mat) -> tuple[arb_mat, arb_mat, arb]:
        """q(θ), a step downhill, and its reach. It is Newton's step wherever that goes downhill."""
        eta = self.deviance.predictor(theta)
        scores, weights = self._newton(eta)
        descent, hessian = self.deviance.pull(scores) - self.penalty * theta, self._hessian(weights)
        if not self.family.convex:
            sizes = [abs(e.mid()) for e in eta]
            if max(sizes) > (min(sizes) * _FAR**4 if self.family.edges else _FAR):
                raise Undecided(
                    "the search for a local minimiser ran off to an end of the mean's range"
                )
            if not positive_definite(hessian.mid()):
                weights = [abs(weight) for weight in weights]
                hessian = self._hessian(weights)
        try:
            step, reach = self._step(hessian, descent, eta)
        except (Imprecise, ZeroDivisionError):
            # Far from the minimiser the weights may span more than any precision: add a floor.
            floor = max(w.mid() for w in weights) * arb(2) ** -(ctx.prec // 8)
            step, reach = self._step(self._hessian([w + floor for w in weights]), descent, eta)
            if not reach > _SAFE_REACH:
                raise
        return descent, step, reach

    def descend(self, theta: arb_mat, bits: int) -> tuple[arb_mat, arb_mat, arb_mat]:
        """θ, q(θ) and Newton's step, once that moves η by under 2^−bits or is lost in rounding."""
        guarded = bool(self._walls) or self.family.infinite_at_edge
        last, cut, safe = arb(1), 0, _SAFE_REACH if self.family.convex else _SAFE_REACH**8
        for _ in range(_MOST_STEPS):
            descent, step, reach = self._direction(theta := theta.mid())
            if reach < arb(2) ** -bits or (last < _SAFE_REACH**8 and reach > last / 2):
                return theta, descent, step
            step, last = step.mid(), reach
            if not guarded and reach > safe and not self._inside(theta + step):
                cut += 1
                if cut > _MOST_CUT_STEPS:
                    raise _Blocked
            theta += step * self._length(theta, step, reach) if reach > safe else step
        raise Undecided(f"Newton's method did not settle in {_MOST_STEPS} steps")

    def approach(self, bits: int) -> tuple[arb_mat, arb_mat, arb_mat]:
        """`descend` from the latest minimiser, or from a first guess.

        Where a row's loss stays finite at an end of the domain, damped steps can jam against that
        end though the minimiser is inside. A log barrier of falling weight then keeps them off.
        """
        deviance, family = self.deviance, self.family
        theta = self.first_guess() if deviance.near is None else deviance.near
        try:
            return self.descend(theta, bits)
        except (_Blocked, ZeroDivisionError):
            if not family.edges or family.infinite_at_edge:
                raise
        theta = arb_mat(deviance.inside)
        excess = deviance.loss(family, deviance.predictor(theta)) - deviance.least_loss(family)
        for power in _BARRIERS:
            barrier = (excess / sum(deviance.w) / 2**power).mid()
            theta = Objective(deviance, family, self.penalty, barrier).descend(theta, 6)[0]
        try:
            return self.descend(theta, bits)
        except (_Blocked, ZeroDivisionError):
            raise Undecided(
                f"the fit runs to the edge of the range of the mean under the {family.link_name} "
                f"link, which needs a linear predictor that is {family.domain}; no minimiser was "
                "found inside"
            ) from None

    def enclose(self) -> arb_mat:
        """Balls that are proven to hold the minimiser, for every P and parameter in their balls."""
        theta, descent, step = self.approach(ctx.prec // 2)
        self.deviance.near = (theta + step).mid()
        for _ in range(_INFLATIONS):
            sizes = [entry.abs_upper() for entry in step.entries()]
            spill = max(sizes, default=0) * arb(2) ** -(ctx.prec // 4)
            offsets = column([arb(0, (4 * size + spill).upper()) for size in sizes], arb_mat)
            eta = self.deviance.predictor(theta + offsets)
            if not all(map(self.family.inside, eta)):
                break
            step = (hessian := self._hessian(self._newton(eta)[1])).solve(descent)
            if not all(entry.is_finite() for entry in step.entries()):
                break
            if offsets.contains(step) and (self.family.convex or positive_definite(hessian)):
                return theta + step
        raise Imprecise
