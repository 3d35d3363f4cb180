"""The Gaussian fit: one linear solve of the exact normal equations."""

from functools import cached_property

from exactgam.reference.fit import Fit
from exactgam.reference.linalg import Matrix, Scalar, inner


class GaussianFit(Fit):
    """The minimiser of Σw(y − f)² + θᵀPθ."""

    @cached_property
    def gram(self) -> Matrix:
        return self.kind(self.system.solvable.restrict(self.data.gram))

    @cached_property
    def theta(self) -> Matrix:
        solvable = self.system.solvable
        return solvable.lift(self.hessian.solve(self.kind(solvable.reduce(self.data.moment))))

    @cached_property
    def objective(self) -> Scalar:
        return self.data.square - inner(self.theta, self.kind(self.data.moment))

    @cached_property
    def rss(self) -> Scalar:
        return self.objective - self.penalty

    @cached_property
    def scale(self) -> Scalar | None:
        return None if self.residual_df is None else self.rss / self.residual_df
