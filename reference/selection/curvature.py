"""The first two derivatives of REML or ML along any direction in log λ and the family's parameter.

The fit moves so that XᵀW·score = Pθ stays true. Differentiating that twice gives θ′ and θ″, one
solve each. The family's formulas are handed `Jet`s, and so supply their own derivatives.
"""

from collections.abc import Sequence
from functools import cached_property

from flint import arb, arb_mat

from exactgam.reference.arithmetic.jets import Jet, Real, as_jet
from exactgam.reference.arithmetic.linalg import inner
from exactgam.reference.families import Formulas
from exactgam.reference.selection.criteria import Criteria


class Curvature:
    """The criterion `name`, with the scale at its best. It must have a value at this fit."""

    def __init__(self, criteria: Criteria, name: str) -> None:
        self.criteria, self.name, self.deviance = criteria, name, criteria.deviance

    @cached_property
    def _inverse(self) -> arb_mat:
        return self.criteria.integrated_inverse(self.name)

    @cached_property
    def _variances(self) -> list[arb]:
        return self.deviance.weighted(self.deviance.variances(self._inverse))

    def _newton(self, family: Formulas, eta: Sequence[Real]) -> tuple[list[Jet], list[Jet]]:
        scores, weights = zip(*map(family.newton, self.deviance.y, eta), strict=True)
        return list(map(as_jet, scores)), list(map(as_jet, weights))

    def along(self, rates: Sequence[int], parameter: Jet | None = None, second: bool = True) -> Jet:
        """The derivatives as each log λ moves at its rate, and the parameter as its `Jet` says.

        The value is left as 0. Without `second`, only the first derivative is right.
        """
        at, deviance, theta = self.criteria, self.deviance, self.criteria.theta
        size, penalty = theta.nrows(), at.fit.roughness
        pairs = [(rate, part) for rate, part in zip(rates, at.penalties, strict=False) if rate]
        p1 = sum((part * rate for rate, part in pairs), arb_mat(size, size))
        p2 = sum((part * rate * rate for rate, part in pairs), arb_mat(size, size))
        family, push = at.family, -p1 * theta
        if parameter is not None:
            family = deviance.family(parameter)
            push += deviance.pull([score.first for score in self._newton(family, at.eta)[0]])
        theta1 = at.inverse * push
        eta = list(map(Jet, at.eta, deviance.times(theta1)))
        scores, weights = self._newton(family, eta)
        push = deviance.pull([score.second for score in scores]) - p2 * theta - 2 * p1 * theta1
        bends = zip(weights, at.slopes, deviance.times(at.inverse * push), strict=True)
        w2 = [weight.second + slope * eta2 for weight, slope, eta2 in bends]

        h1 = deviance.gram([weight.first for weight in weights]) + p1
        volume = _log_det(self._inverse, h1, p2) - _log_det(at.prior_inverse, p1, p2)
        volume.second += sum(w * v for w, v in zip(w2, self._variances, strict=True))
        # The objective is stationary in θ, so θ″ drops out of it.
        roughness = Jet(
            inner(theta, penalty * theta),
            inner(theta, p1 * theta + 2 * penalty * theta1),
            inner(theta, p2 * theta + 4 * p1 * theta1) + 2 * inner(theta1, penalty * theta1),
        )
        loss = deviance.loss(family, eta) + roughness / 2
        total = volume / 2 + self._misfit(loss, family, second) / at.gamma
        return Jet(arb(0), total.first, total.second)

    def _misfit(self, loss: Jet, family: Formulas, second: bool) -> Jet:
        """γ times the part of the criterion that holds φ, as φ moves to stay at its best."""
        at = self.criteria
        scale, lost = arb(at.scale(self.name)), at.gamma * at.flat(self.name) / 2

        def misfit(loss: Real, family: Formulas, rate: int) -> Jet:
            log_scale = Jet(scale.log(), arb(rate))
            moving = log_scale.exp()
            return as_jet(
                loss / moving - self.deviance.normaliser(family, moving) - log_scale * lost
            )

        held = misfit(loss, family, 0)
        if second and not family.known_scale:
            alone, both = misfit(loss.value, at.family, 1).second, misfit(loss, family, 1).second
            mixed = (both - held.second - alone) / 2
            held.second -= mixed * mixed / alone
        return held

    def hessian(self, places: Sequence[int], parameter: Jet | None = None) -> arb_mat:
        """The Hessian in the log λ at these places, and then in the parameter if one is given."""
        count, size = len(self.criteria.penalties), len(places) + (parameter is not None)

        def second(*axes: int) -> arb:
            moving = {places[axis] for axis in axes if axis < len(places)}
            rates = [int(k in moving) for k in range(count)]
            return self.along(rates, parameter if len(places) in axes else None).second

        hessian = arb_mat(size, size)
        for i in range(size):
            hessian[i, i] = second(i)
            for j in range(i):
                hessian[i, j] = hessian[j, i] = (second(i, j) - hessian[i, i] - hessian[j, j]) / 2
        return hessian


def _log_det(inverse: arb_mat, first: arb_mat, second: arb_mat) -> Jet:
    """The derivatives of log det M, from M⁻¹, M′ and M″."""
    product = inverse * first
    curvature = inner(inverse, second) - inner(product, product.transpose())
    return Jet(arb(0), inner(inverse, first), curvature)
