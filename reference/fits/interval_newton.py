"""The minimiser of deviance + θᵀPθ: Newton's method finds it, and interval Newton proves it.

With q half the objective's descent direction and H half its Hessian, let a box Θ hold the point θ.
If every matrix in H(Θ) is regular and θ + H(Θ)⁻¹q(θ) lies in Θ, then that set holds a zero of q.
The objective is strictly convex, so the zero is its one minimiser.
"""

from flint import arb, arb_mat, ctx

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import column, inner
from exactgam.reference.fits.deviance import Deviance

_MOST_STEPS = 1000
_INFLATIONS = 4
_SAFE_REACH = 0.25
"""A step that moves no η by more than this changes the weights too little to overshoot."""


def first_guess(deviance: Deviance, penalty: arb_mat) -> arb_mat:
    """The penalised least squares fit to the linked response, or else any θ in the domain."""
    family = deviance.family
    eta = list(map(family.start, deviance.y))
    weights = list(map(family.fisher, eta))
    targets = [w * (e - o) for w, e, o in zip(weights, eta, deviance.offset, strict=True)]
    theta = (deviance.gram(weights) + penalty).solve(deviance.pull(targets))
    if family.positive and not all(e > 0 for e in deviance.predictor(theta)):
        return arb_mat(deviance.inside)
    return theta


def objective(deviance: Deviance, penalty: arb_mat, theta: arb_mat) -> arb:
    """The objective, less a constant. It is not finite outside the link's domain."""
    return 2 * deviance.loss(deviance.predictor(theta)) + inner(theta, penalty * theta)


def _length(deviance: Deviance, penalty: arb_mat, theta: arb_mat, step: arb_mat, reach: arb) -> arb:
    """A multiple of the step that lowers the objective. The whole step moves η by `reach`.

    Far from the minimiser the loss is all but linear or exponential. Newton's step is then far too
    long or far too short, so it is halved or doubled while that helps, and then fitted to 1 in η.
    """

    def at(length: arb) -> arb:
        return objective(deviance, penalty, theta + step * length)

    longest = max([arb(8), *(abs(e.mid()) for e in deviance.predictor(theta))]) / reach
    length, before = longest.min(arb(1)).mid(), objective(deviance, penalty, theta)
    if not before.is_finite():
        raise Imprecise
    if (value := at(length)) < before:
        while 2 * length < longest and (further := at(2 * length)) < value:
            length, value = 2 * length, further
    while not value.is_finite() or value > before:
        if length * reach < _SAFE_REACH / 16:
            raise Imprecise  # Only rounding can have spoilt so short a step.
        value = at(length := length / 2)
    margin = length
    while (margin := margin / 2) * reach > 1:
        for trial in (length - margin, length + margin):
            if (other := at(trial)) < value:
                length, value = trial, other
    return length


def _step(
    deviance: Deviance, hessian: arb_mat, descent: arb_mat, eta: list[arb]
) -> tuple[arb_mat, arb]:
    """H⁻¹q, and the most that it moves any η: 0 if that is lost in rounding."""
    step = hessian.solve(descent)
    changes = deviance.times(step).entries()
    if deviance.family.positive:
        changes = [change / e for change, e in zip(changes, eta, strict=True)]
    reach, noise = max(abs(c.mid()) for c in changes), max(c.rad() for c in changes)
    if not all(c.is_finite() for c in changes) or noise > _SAFE_REACH + reach / 4:
        raise Imprecise
    return step, reach if reach > noise else arb(0)


def approach(deviance: Deviance, penalty: arb_mat, bits: int) -> tuple[arb_mat, arb_mat, arb_mat]:
    """θ, q(θ) and Newton's step, once that moves η by under 2^−bits or is lost in rounding."""
    theta = (first_guess(deviance, penalty) if deviance.near is None else deviance.near).mid()
    last = arb(1)
    for _ in range(_MOST_STEPS):
        eta = deviance.predictor(theta)
        scores, weights = zip(*map(deviance.family.newton, deviance.y, eta), strict=True)
        descent = deviance.pull(scores) - penalty * theta
        try:
            step, reach = _step(deviance, deviance.gram(weights) + penalty, descent, eta)
        except (Imprecise, ZeroDivisionError):
            # On the way the weights may differ by more than any precision holds: level them.
            floor = max(w.mid() for w in weights) * arb(2) ** -(ctx.prec // 8)
            levelled = deviance.gram([weight + floor for weight in weights])
            step, reach = _step(deviance, levelled + penalty, descent, eta)
            if not reach > _SAFE_REACH:
                raise
        if reach < arb(2) ** -bits or (last < _SAFE_REACH**8 and reach > last / 2):
            deviance.near = theta + step
            return theta, descent, step
        step, last = step.mid(), reach
        if reach > _SAFE_REACH:
            step *= _length(deviance, penalty, theta, step, reach)
        theta = (theta + step).mid()
    raise Undecided(f"Newton's method did not settle in {_MOST_STEPS} steps")


def enclose(deviance: Deviance, penalty: arb_mat) -> arb_mat:
    """Balls that are proven to hold the minimiser, for every P in `penalty`."""
    family = deviance.family
    theta, descent, step = approach(deviance, penalty, ctx.prec // 2)
    for _ in range(_INFLATIONS):
        sizes = [entry.abs_upper() for entry in step.entries()]
        spill = max(sizes, default=0) * arb(2) ** -(ctx.prec // 4)
        offsets = column([arb(0, (4 * size + spill).upper()) for size in sizes], arb_mat)
        eta = deviance.predictor(theta + offsets)
        if family.positive and not all(e > 0 for e in eta):
            break
        weights = [weight for _, weight in map(family.newton, deviance.y, eta)]
        step = (deviance.gram(weights) + penalty).solve(descent)
        if not all(entry.is_finite() for entry in step.entries()):
            break
        if offsets.contains(step):
            return theta + step
    raise Imprecise
