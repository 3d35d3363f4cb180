"""The fit of a binomial, Poisson or Gamma model, in balls."""

from collections.abc import Callable
from functools import cached_property, partial

from flint import arb, arb_mat, fmpq

from exactgam.errors import InputError
from exactgam.reference.arithmetic.linalg import Matrix, Scalar
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.interval_newton import enclose
from exactgam.reference.model.cost import Arithmetic
from exactgam.reference.model.normal_equations import System


class GeneralisedFit(Fit):
    """The minimiser of deviance + θᵀPθ. Raises `NoMinimiser` if there is none.

    Fits that share a `Deviance` start from one another's answers.
    """

    def __init__(self, system: System, deviance: Deviance | None = None) -> None:
        super().__init__(system, arb_mat)
        self.deviance = deviance or Deviance(system)
        self.family = self.deviance.family
        if obstacle := self.deviance.obstacle:
            raise NoMinimiser(obstacle)

    @cached_property
    def solution(self) -> Matrix:
        """θ on `system.solvable`."""
        return enclose(self.deviance, self.roughness)

    @cached_property
    def theta(self) -> Matrix:
        return self.system.solvable.lift(self.solution)

    @cached_property
    def eta(self) -> list[arb]:
        """The linear predictor at the rows of positive weight."""
        return self.deviance.predictor(self.solution)

    def mean(self, eta: Scalar) -> Scalar | None:
        # A row outside the fit may lie on the inverse link's pole.
        return None if self.family.positive and eta == 0 else self.family.mean(eta)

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
    def rss(self) -> Scalar:
        value = self.deviance.value(self.eta)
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
        """Gamma's is at the scale deviance/n, and None where that is zero."""
        scale = arb(1) if self.family.known_scale else self.rss / self.data.n
        return None if scale == 0 else self.deviance.saturated(scale) - self.rss / (2 * scale)

    @property
    def aic(self) -> Scalar | None:
        """−2·log-likelihood + 2·EDF, and 2 more for Gamma's scale."""
        if self.log_likelihood is None:
            return None
        return 2 * (self.edf + int(not self.family.known_scale) - self.log_likelihood)


def require_balls(system: System, arithmetic: Arithmetic) -> None:
    """Refuse any arithmetic but balls."""
    if arithmetic not in ("auto", "balls"):
        family = system.data.problem.family
        raise InputError(f"a {family} fit is not rational: its arithmetic must be auto or balls")


def generalised_fitter(system: System, arithmetic: Arithmetic = "auto") -> Callable[[], Fit]:
    """A function that gives the fit at the current precision, starting from the one before."""
    require_balls(system, arithmetic)
    return partial(GeneralisedFit, system, Deviance(system))
