"""The criteria for λ, each on the scale of a negative log-likelihood and less a constant.

On that scale one tolerance serves them all. docs/referee.md gives their usual forms.
"""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.solvers.selection.jets import Jet, Number, log
from exactgam.problem import Criterion

Part_co = TypeVar("Part_co", Jet, Floats, covariant=True)


class Parts(Protocol[Part_co]):
    """What the criteria read off a fit. Each reads only the parts that it needs."""

    @property
    def deviance(self) -> Part_co:
        """D."""

    @property
    def residual_df(self) -> Part_co:
        """n − EDF."""

    @property
    def penalised(self) -> Part_co:
        """D + θᵀPθ."""

    @property
    def determinants(self) -> Part_co:
        """log det H − log pdet P. For ML, H is restricted to the penalised directions."""

    @property
    def nullity(self) -> int:
        """How many unpenalised directions the criterion integrates over: none for ML."""


@dataclass
class Sums(Generic[Number]):
    """`Parts` that are all at hand."""

    deviance: Number
    residual_df: Number
    penalised: Number
    determinants: Number
    nullity: int


@dataclass(frozen=True)
class Score:
    """A criterion for n rows, with the γ of `Options.gamma`.

    `floor` is added to a deviance under a logarithm, so that a perfect fit has a finite score.
    """

    name: Criterion
    n: int
    known_scale: bool
    gamma: float = 1.0
    floor: float = 1e-150

    @property
    def marginal(self) -> bool:
        """Whether this is REML or ML."""
        return self.name in ("reml", "ml")

    def __call__(self, parts: Parts[Number]) -> Number:
        """The score, and NaN where it has none. GCV stands in for leave-one-out CV."""
        misfit, complexity = self.terms(parts)
        return misfit + complexity

    def terms(self, parts: Parts[Number]) -> tuple[Number, Number]:
        """The score's two terms: one that rises with every λ, and one that falls."""
        if self.marginal:
            return self.misfit(parts.penalised, parts.nullity), parts.determinants * 0.5
        if self.name == "ubre":
            return parts.deviance * 0.5, parts.residual_df * -self.gamma
        spare = parts.residual_df * (self.gamma / self.n) + (1 - self.gamma + 1e-150)
        return log(parts.deviance + self.floor, self.n / 2), log(spare, -self.n)

    def misfit(self, penalised: Number, nullity: int) -> Number:
        """REML or ML without its determinants, at the best scale.

        An unknown scale is taken to enter as a Gaussian's does. `scale.Profile` has the others.
        """
        if self.known_scale:
            return penalised * (0.5 / self.gamma)
        return log(penalised + self.floor, self.freedom(nullity) / 2 / self.gamma)

    def freedom(self, nullity: int) -> float:
        """A Gaussian's best scale is the penalised deviance over this."""
        spare = self.n - self.gamma * nullity
        return spare if spare > 0 else 1.0
