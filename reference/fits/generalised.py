"""The fit of any model but least squares, in balls."""

from functools import cached_property

from flint import arb, arb_mat, fmpq

from exactgam.errors import InputError
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import Matrix, Scalar
from exactgam.reference.families.base import OutOfReach
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.interval_newton import Objective
from exactgam.reference.model.cost import Arithmetic
from exactgam.reference.model.normal_equations import System


class GeneralisedFit(Fit):
    """The minimiser of deviance + θᵀPθ. Raises `NoMinimiser` if there is none.

    Fits that share a `Deviance` start from one another's answers. `parameter` is the estimate of
    the family's parameter, where the problem does not give it.
    """

    def __init__(
        self, system: System, deviance: Deviance | None = None, parameter: Scalar | None = None
    ) -> None:
        super().__init__(system, arb_mat)
        self.deviance = deviance or Deviance(system)
        self.family, self.family_parameter = self.deviance.family(parameter), parameter
        if obstacle := self.deviance.obstacle:
            raise NoMinimiser(obstacle)

    @cached_property
    def solution(self) -> Matrix:
        """θ on `system.solvable`."""
        return Objective(self.deviance, self.family, self.roughness).enclose()

    @cached_property
    def theta(self) -> Matrix:
        return self.system.solvable.lift(self.solution)

    @cached_property
    def eta(self) -> list[arb]:
        """The linear predictor at the rows of positive weight."""
        return self.deviance.predictor(self.solution)

    @property
    def gradient(self) -> Matrix:
        scores = [
            self.family.newton(y, eta)[0] for y, eta in zip(self.deviance.y, self.eta, strict=True)
        ]
        return self.system.penalty * self.theta - self.deviance.pull_all(scores)

    def mean(self, eta: Scalar) -> Scalar | None:
        """None where η gives no mean in the family's range, as it may at a row outside the fit."""
        if self.family.inside(eta):
            return self.family.mean(arb(eta))
        if self.family.outside(eta):
            return None
        raise Imprecise

    def _at_all_rows(self, values: list[arb]) -> list[Scalar]:
        known = dict(zip(self.deviance.rows, self.deviance.weighted(values), strict=True))
        return [known.get(i, fmpq(0)) for i in range(self.data.design.rows)]

    @cached_property
    def _fisher(self) -> list[arb]:
        return list(map(self.family.fisher, self.eta))

    @cached_property
    def weights(self) -> list[Scalar]:
        return self._at_all_rows(self._fisher)

    @cached_property
    def gram(self) -> Matrix:
        return self.deviance.gram(self._fisher)

    @cached_property
    def pearson(self) -> list[Scalar]:
        family = self.family
        residuals = [y - family.mean(e) for y, e in zip(self.deviance.y, self.eta, strict=True)]
        pairs = zip(residuals, self.eta, strict=True)
        return self._at_all_rows([r * r / family.variance(e) for r, e in pairs])

    @cached_property
    def loss(self) -> arb:
        """Half the deviance, less a constant."""
        return self.deviance.loss(self.family, self.eta)

    @cached_property
    def rss(self) -> Scalar:
        value = 2 * (self.loss - self.deviance.least_loss(self.family))
        # No ball can show that a deviance is zero, but a rank does.
        return fmpq(0) if not value > 0 and self.deviance.interpolates else value

    @cached_property
    def penalty(self) -> Scalar:
        return fmpq(0) if self.rss == 0 else self.penalty_at(self.theta)

    @cached_property
    def scale(self) -> Scalar | None:
        if self.family.known_scale:
            return fmpq(1)
        if self.residual_df is None:
            return None
        return fmpq(0) if self.rss == 0 else sum(self.pearson) / self.residual_df

    @cached_property
    def log_likelihood(self) -> Scalar | None:
        """An unknown scale is taken as deviance/n. None where that is zero, or all but zero."""
        if not self.family.declared.has_likelihood:
            return None
        scale = arb(1) if self.family.known_scale else self.rss / self.data.n
        if scale == 0:
            return None
        try:
            return self.deviance.normaliser(self.family, scale) - self.loss / scale
        except OutOfReach:
            return None

    @cached_property
    def aic(self) -> Scalar | None:
        """−2·log-likelihood + 2·EDF, and 2 more for each of scale and parameter if estimated."""
        if self.log_likelihood is None:
            return None
        estimated = (not self.family.known_scale) + self.data.problem.estimates_parameter
        return 2 * (self.edf + estimated - self.log_likelihood)


def require_balls(system: System, arithmetic: Arithmetic) -> None:
    """Refuse any arithmetic but balls."""
    if arithmetic not in ("auto", "balls"):
        family = system.data.problem.family
        raise InputError(f"a {family} fit is not rational: its arithmetic must be auto or balls")
