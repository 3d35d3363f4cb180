"""The Gaussian fit: one linear solve of the exact normal equations."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from flint import arb, fmpq, fmpq_mat

from exactgam.reference.arithmetic.linalg import Matrix, Scalar, inner
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.normal_equations import System


def normal_log_likelihood(rss: Scalar, n: int, weights: Iterable[fmpq]) -> arb:
    """The log-likelihood of n rows with variances σ²/w, at the σ² = rss/n that maximises it."""
    logs = sum(times * arb(weight).log() for weight, times in Counter(weights).items() if weight)
    return (logs - n * ((2 * arb.pi() * rss / n).log() + 1)) / 2


class GaussianFit(Fit):
    """The minimiser of Σw(y − f)² + θᵀPθ."""

    @cached_property
    def gram(self) -> Matrix:
        return self.kind(self.system.solvable.restrict(self.data.gram))

    @cached_property
    def theta(self) -> Matrix:
        solvable = self.system.solvable
        b = self.kind(solvable.reduce(self.data.moment))
        # In balls a solve costs as much as the inverse, which the EDF needs anyway.
        return solvable.lift(self.hessian.solve(b) if self.kind is fmpq_mat else self.inverse * b)

    @property
    def gradient(self) -> Matrix:
        return (self.data.gram + self.system.penalty) * self.theta - self.data.moment

    @cached_property
    def objective(self) -> Scalar:
        value = self.data.square - inner(self.theta, self.kind(self.data.moment))
        # No ball can show that a perfect fit's minimum is zero, but a rank does.
        return fmpq(0) if not value > 0 and self.system.interpolates else value

    @cached_property
    def penalty(self) -> Scalar:
        return fmpq(0) if self.objective == 0 else self.penalty_at(self.theta)

    @cached_property
    def rss(self) -> Scalar:
        return self.objective - self.penalty

    @cached_property
    def scale(self) -> Scalar | None:
        return None if self.residual_df is None else self.rss / self.residual_df

    @property
    def log_likelihood(self) -> Scalar | None:
        """None where rss = 0 leaves it unbounded."""
        if self.rss == 0 or (not self.rss > 0 and self.system.interpolates):
            return None
        weights = self.weights if self.data.problem.weights else ()
        return normal_log_likelihood(self.rss, self.data.n, weights)

    @property
    def aic(self) -> Scalar | None:
        """−2·log-likelihood + 2(EDF + 1), the variance counting as a parameter."""
        likelihood = self.log_likelihood
        return None if likelihood is None else 2 * (self.edf + 1 - likelihood)


class GaussianIterate(GaussianFit):
    """Given working coefficients in place of the minimiser. The smoother is still the problem's."""

    def __init__(self, system: System, theta: Matrix) -> None:
        super().__init__(system, type(theta))
        self.theta = theta

    @cached_property
    def penalty(self) -> Scalar:
        return self.penalty_at(self.theta)

    @cached_property
    def objective(self) -> Scalar:
        slope = self.kind(self.data.gram) * self.theta - 2 * self.kind(self.data.moment)
        return self.data.square + inner(self.theta, slope) + self.penalty
