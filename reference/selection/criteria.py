"""GCV, UBRE, REML, ML and leave-one-out CV in balls, each with its gradient in ρ = log λ.

With Sₖ = λₖΩₖ, the minimiser moves by ∂θ/∂ρₖ = −H⁻¹Sₖθ, for H at the Newton weights. The weights
move with it, and the gradients include that. The family's parameter is held fixed.

REML and ML are the Laplace approximations of Wood (2011), "Fast stable restricted maximum
likelihood and marginal likelihood estimation of semiparametric generalized linear models".
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from flint import arb, arb_mat, ctx, fmpq

from exactgam.reference.arithmetic.balls import TIE_BITS, Imprecise, at_most
from exactgam.reference.arithmetic.jets import Jet
from exactgam.reference.arithmetic.linalg import Scalar, inner, sparse, take
from exactgam.reference.arithmetic.minimum import local_minimum
from exactgam.reference.families import Formulas
from exactgam.reference.fits.deviance import Deviance
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.fits.inference import has_free_row
from exactgam.reference.model.normal_equations import finite_part
from exactgam.reference.model.prior import Prior

LIKELIHOODS = ("reml", "ml")
"""The criteria that are minus a log-likelihood."""


class Criteria:
    """The criteria of a least squares fit in balls. One that is not defined is None.

    `gamma` multiplies the EDF in GCV and UBRE, and divides the log-likelihood in REML and ML.
    """

    def __init__(self, fit: Fit, prior: Prior | None = None, gamma: fmpq | int = 1) -> None:
        self.fit, self.prior, self.n = fit, prior or Prior(fit.system), fit.data.n
        self.gamma = fmpq(gamma)
        self._scales: dict[str, Scalar | None] = {}

    def value(self, name: str) -> Scalar | None:
        """A criterion by its name."""
        return getattr(self, name)

    def gradient(self, name: str) -> list[arb] | None:
        """Its derivative by each log λ, which is zero where λ is 0 or ∞."""
        if self.value(name) is None:
            return None
        if name in LIKELIHOODS:
            return self._laplace_gradient(name)
        if name == "loocv":
            return self._loocv_gradient()
        by_deviance, by_edf = arb(1) / self.n, 2 * self.gamma / self.n
        if name == "gcv":
            rest = arb(self._rest)
            by_deviance = self.n / (rest * rest)
            by_edf = 2 * self.gamma * by_deviance * self.fit.rss / rest
        form, slope = self._edf_parts(self.fit.inverse)
        deviance = -2 * self.fit.roughness * self.theta
        return self._gradient(form * by_edf, deviance * by_deviance + slope * by_edf)

    def term_edf_gradient(self, term: int) -> list[arb]:
        """The gradient of one term's EDF."""
        size, own = self.theta.nrows(), self.fit.system.shares[term]
        rows = arb_mat(sparse(size, size, ((k, k, 1) for k in own))) * self.fit.inverse
        return self._gradient(*self._edf_parts(rows))

    # The fit, as the derivatives need it. `GeneralisedCriteria` replaces these.

    @cached_property
    def deviance(self) -> Deviance:
        return Deviance(self.fit.system)

    @cached_property
    def family(self) -> Formulas:
        return self.deviance.family()

    @cached_property
    def theta(self) -> arb_mat:
        """θ on `system.solvable`."""
        return self.inverse * arb_mat(self.fit.system.solvable.reduce(self.fit.data.moment))

    @cached_property
    def eta(self) -> list[arb]:
        return self.deviance.predictor(self.theta)

    @cached_property
    def hessian(self) -> arb_mat:
        """H at the Newton weights."""
        return self.fit.hessian

    @cached_property
    def inverse(self) -> arb_mat:
        return self.fit.inverse

    @cached_property
    def slopes(self) -> list[arb]:
        """The derivative of each row's Newton weight in η."""
        return [arb(0)] * self.n

    def _reweighting(self, form: arb_mat, fisher: bool) -> arb_mat:
        """The gradient of tr(form·G) in θ."""
        return arb_mat(form.nrows(), 1)

    def _best_scale(self, lost: fmpq) -> Scalar | None:
        """The φ that minimises `_misfit` − ½·lost·log φ."""
        objective = self.fit.objective
        return None if objective == 0 or lost >= self.n else objective / (self.n - lost)

    def _misfit(self, scale: arb) -> arb:
        """Dp/2φ − Ls(φ): minus the penalised log-likelihood."""
        logs = sum(times * arb(w).log() for w, times in Counter(self.fit.weights).items() if w)
        return (self.fit.objective / scale + self.n * (2 * arb.pi() * scale).log() - logs) / 2

    # Gradients in general.

    @cached_property
    def penalties(self) -> list[arb_mat]:
        """Each Sₖ on `system.solvable`."""
        pairs = zip(self.fit.system.lambdas, self.prior.omegas, strict=True)
        return [arb_mat(omega) * finite_part(lam) for lam, omega in pairs]

    def _gradient(self, form: arb_mat, slope: arb_mat) -> list[arb]:
        """tr(form·Sₖ) + slopeᵀ∂θ/∂ρₖ for each k."""
        form = form - self.inverse * slope * self.theta.transpose()
        return [inner(form, penalty) for penalty in self.penalties]

    def _edf_parts(self, rows: arb_mat) -> tuple[arb_mat, arb_mat]:
        """The arguments of `_gradient` for tr(rows·G), where `rows` are some of those of H⁻¹."""
        form = self.fit.influence * rows
        return -form, self._reweighting(rows - form, fisher=True)

    # GCV and UBRE.

    @cached_property
    def _rest(self) -> Scalar | None:
        """n − γ·EDF, where that is positive."""
        if self.gamma == 1:
            return self.fit.residual_df
        rest = self.n - self.gamma * self.fit.edf
        if self.prior.nullity == self.theta.nrows() or self.fit.system.saturated:
            rest = self.n - self.gamma * self.prior.nullity  # Exact, so that 0 can be told.
        return None if at_most(rest, 0) else rest

    @property
    def gcv(self) -> Scalar | None:
        """n·D/(n − γ·EDF)²."""
        return None if self._rest is None else self.n * self.fit.rss / (self._rest * self._rest)

    @property
    def ubre(self) -> Scalar:
        """D/n + 2γ·EDF/n − 1."""
        return (self.fit.rss + 2 * self.gamma * self.fit.edf) / self.n - 1

    # REML and ML.

    def flat(self, name: str) -> int:
        """The number of unpenalised directions that REML or ML integrates over."""
        return self.prior.nullity if name == "reml" else 0

    def scale(self, name: str) -> Scalar | None:
        """The φ at which REML or ML is least, or 1 if the scale is known."""
        if name not in self._scales:
            self._scales[name] = self._best_scale(self.gamma * self.flat(name))
        return self._scales[name]

    def _within_range(self, form: arb_mat) -> arb_mat:
        basis = arb_mat(self.prior.penalised)
        return basis.transpose() * form * basis

    @cached_property
    def _proper(self) -> arb_mat:
        return take(self.fit.roughness, self.prior.proper, self.prior.proper)

    @cached_property
    def reml(self) -> Scalar | None:
        """(Dp/2φ − Ls)/γ − ½Mp·log(2πφ/γ) + ½log det H − ½log pdet P."""
        if (scale := self.scale("reml")) is None:
            return None
        ratio = self.hessian.det() / (self._proper.det() * self.prior.volume)
        flat = self.prior.nullity * (2 * arb.pi() * scale / self.gamma).log()
        return self._misfit(scale) / self.gamma + (ratio.log() - flat) / 2

    @cached_property
    def ml(self) -> Scalar | None:
        """(Dp/2φ − Ls)/γ + ½log det UᵀHU − ½log det UᵀPU, where U spans the range of P."""
        if (scale := self.scale("ml")) is None:
            return None
        whole, prior = map(self._within_range, (self.hessian, self.fit.roughness))
        return self._misfit(scale) / self.gamma + (whole.det() / prior.det()).log() / 2

    def integrated_inverse(self, name: str) -> arb_mat:
        """The inverse of H over the directions that REML or ML integrates over."""
        if name == "reml":
            return self.inverse
        basis = arb_mat(self.prior.penalised)
        return basis * self._within_range(self.hessian).inv() * basis.transpose()

    @cached_property
    def prior_inverse(self) -> arb_mat:
        """A generalised inverse of P."""
        size, proper = self.theta.nrows(), self.prior.proper
        inverse = arb_mat(size, size)
        for row, i in zip(self._proper.inv().tolist(), proper, strict=True):
            for value, j in zip(row, proper, strict=True):
                inverse[i, j] = value
        return inverse

    def _laplace_gradient(self, name: str) -> list[arb]:
        inverse, square = self.integrated_inverse(name), self.theta * self.theta.transpose()
        form = inverse - self.prior_inverse + square / (self.gamma * self.scale(name))
        return self._gradient(form / 2, self._reweighting(inverse, fisher=False) / 2)

    # Leave-one-out cross-validation.

    @cached_property
    def _left_out(self) -> list[tuple[arb, arb, arb, arb]] | None:
        """For each row: η without it, its score s, v = xᵀH⁻¹x, and 1 − Wv for its Newton weight W.

        η without the row is one Newton step from the fit, η − sv/(1 − Wv). That is exact for least
        squares. None if a row cannot be left out, or the step leaves the domain of η.
        """
        deviance, family, rows = self.deviance, self.family, []
        scores, weights = zip(*map(family.newton, deviance.y, self.eta), strict=True)
        columns = deviance.weighted(scores), deviance.weighted(weights)
        for eta, s, w, v in zip(self.eta, *columns, deviance.variances(self.inverse), strict=True):
            if not (rest := 1 - w * v) > 0:
                if rest <= 0 or has_free_row(self.fit) or ctx.prec >= TIE_BITS:
                    return None
                raise Imprecise
            if not family.inside(without := eta - s * v / rest):
                if family.outside(without) or ctx.prec >= TIE_BITS:
                    return None
                raise Imprecise
            rows.append((without, s, v, rest))
        return rows

    @cached_property
    def loocv(self) -> Scalar | None:
        """The mean deviance of each row from the fit without it, at the same λ."""
        if self._left_out is None:
            return None
        loss = self.deviance.loss(self.family, [row[0] for row in self._left_out])
        value = 2 * (loss - self.deviance.least_loss(self.family)) / self.n
        return fmpq(0) if not value > 0 and self.fit.rss == 0 else value

    def _loocv_gradient(self) -> list[arb]:
        """Each left-out η moves with the row's own η, and with its v, which falls as H grows."""
        by_eta, by_variance, deviance = [], [], self.deviance
        rows = zip(deviance.y, deviance.weighted(self.slopes), self._left_out or (), strict=True)
        for y, slope, (without, s, v, rest) in rows:
            share = -2 * self.family.newton(y, without)[0] / (self.n * rest * rest)
            by_eta.append(share * (rest - s * v * v * slope))
            by_variance.append(share * s)
        form = self.inverse * deviance.gram(by_variance) * self.inverse
        return self._gradient(form, deviance.pull(by_eta) + self._reweighting(form, fisher=False))


class GeneralisedCriteria(Criteria):
    """The same for any other family or link, whose weights depend on the fit."""

    fit: GeneralisedFit

    @cached_property
    def deviance(self) -> Deviance:
        return self.fit.deviance

    @cached_property
    def family(self) -> Formulas:
        return self.fit.family

    @cached_property
    def theta(self) -> arb_mat:
        return self.fit.solution

    @cached_property
    def eta(self) -> list[arb]:
        return self.fit.eta

    @cached_property
    def hessian(self) -> arb_mat:
        weights = [weight for _, weight in map(self.family.newton, self.deviance.y, self.eta)]
        return self.deviance.gram(weights) + self.fit.roughness

    @cached_property
    def inverse(self) -> arb_mat:
        return self.hessian.inv()

    @cached_property
    def slopes(self) -> list[arb]:
        return list(map(self.family.slope, self.deviance.y, self.eta))

    def _reweighting(self, form: arb_mat, fisher: bool) -> arb_mat:
        slopes: Sequence[arb] = (
            list(map(self.family.fisher_slope, self.eta)) if fisher else self.slopes
        )
        variances = self.deviance.variances(form)
        return self.deviance.pull([s * v for s, v in zip(slopes, variances, strict=True)])

    def _best_scale(self, lost: fmpq) -> Scalar | None:
        """A proven local minimum, from the family's own saturated likelihood."""
        if self.family.known_scale:
            return arb(1)
        if (start := super()._best_scale(lost)) is None:
            return None
        if not start > 0:
            raise Imprecise

        def criterion(log_scale: Jet) -> Jet:
            scale = log_scale.exp()
            saturated = self.deviance.saturated_up_to_constant(self.family, scale)
            value: Jet = self.fit.objective / (2 * scale) - saturated - log_scale * (lost / 2)
            return value

        return local_minimum(criterion, start.log()).exp()

    def _misfit(self, scale: arb) -> arb:
        penalty = inner(self.theta, self.fit.roughness * self.theta)
        return (self.fit.loss + penalty / 2) / scale - self.deviance.normaliser(self.family, scale)


def criteria_of(fit: Fit, prior: Prior | None = None, gamma: fmpq | int = 1) -> Criteria:
    """The criteria of a fit in balls, of any family."""
    return (GeneralisedCriteria if isinstance(fit, GeneralisedFit) else Criteria)(fit, prior, gamma)
