"""One problem at many λ, with the family's parameter estimated at each where it is not given."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from flint import arb, arb_mat, fmpq

from exactgam.families import Parameter
from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.jets import Jet, Real
from exactgam.reference.arithmetic.linalg import Matrix, Scalar, identity
from exactgam.reference.arithmetic.minimum import local_minimum
from exactgam.reference.families.base import finite_end
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.model.normal_equations import Data, System, finite_part, pattern_of
from exactgam.reference.model.precision import refined
from exactgam.reference.model.prior import Prior
from exactgam.reference.selection.criteria import Criteria, criteria_of
from exactgam.reference.selection.curvature import Curvature
from exactgam.values.numbers import to_fmpq

Lambdas: TypeAlias = Sequence[Fraction | float | arb]
"""The entries of `Model.lambdas`: each a rational, `math.inf`, or a positive ball."""


class ParameterAxis:
    """A coordinate for a family's parameter that runs over all the reals: a log or a logit."""

    def __init__(self, parameter: Parameter) -> None:
        self.low, self.high = map(finite_end, (parameter.allowed.low, parameter.allowed.high))
        self.bounds = [to_fmpq(bound) for bound in parameter.search]

    def value(self, place: Real) -> Real:
        """The parameter at a place on the axis."""
        if self.low is None:
            return place if self.high is None else self.high - (-place).exp()
        if self.high is None:
            return self.low + place.exp()
        return self.low + (self.high - self.low) / (1 + (-place).exp())

    def place(self, value: Scalar) -> arb:
        """The inverse of `value`."""
        if self.low is None and self.high is None:
            return arb(value)
        above = 1 if self.low is None else value - self.low
        return (arb(above) / (1 if self.high is None else self.high - value)).log()


class Landscape:
    """All that depends only on which λ are 0 or ∞ is worked out once.

    `options` give γ, and say whether ML and not REML estimates the family's parameter. `start` is
    the place on its `axis` of the latest estimate, from which the next search for one sets out.
    """

    def __init__(self, data: Data, options: Options | None = None) -> None:
        options, problem = options or Options(), data.problem
        self.data, self.exact, self.count = data, data.exact, len(problem.lambdas)
        self.gamma = to_fmpq(options.gamma or Fraction(1))
        self.estimator = "ml" if options.select == "ml" else "reml"
        parameter = problem.distribution.parameter if problem.estimates_parameter else None
        self.axis, self.start = ParameterAxis(parameter) if parameter else None, arb(0)
        self._patterns: dict[tuple[Fraction | float, ...], tuple[Prior, Deviance | None]] = {}

    @refined
    def omegas(self) -> list[Matrix]:
        """The matrix that each λ multiplies, on all the coefficients."""
        return list(map(self.data.weighted, identity(self.count).tolist()))

    @cached_property
    def centres(self) -> list[float]:
        """For each λ, a log λ at which its penalty is about as large as the data's part of H."""
        data, centres = self.data.rounded, []
        for omega in map(data.weighted, identity(self.count).tolist()):
            own = [i for i in range(omega.nrows()) if omega[i, i]]
            seen, size = (sum(matrix[i, i] for i in own) for matrix in (data.gram, omega))
            centres.append(float(arb(seen / size).log()) if seen else 0.0)
        return centres

    def _pattern(self, lambdas: Lambdas) -> tuple[Prior, Deviance | None]:
        key = pattern_of(lambdas)
        if key not in self._patterns:
            system = System(self.data, key)
            linear = self.data.problem.least_squares
            self._patterns[key] = Prior(system), None if linear else Deviance(system)
        return self._patterns[key]

    def prior(self, lambdas: Lambdas) -> Prior:
        """The prior of every λ that is 0 and ∞ where these are."""
        return self._pattern(lambdas)[0]

    def system(self, lambdas: Lambdas) -> System:
        """The system at these λ, with P in balls."""
        subspaces, size = self._pattern(lambdas)[0].system.subspaces, self.data.design.size
        parts = (arb_mat(o) * finite_part(lam) for lam, o in zip(lambdas, self.omegas, strict=True))
        return System(self.data, lambdas, subspaces, sum(parts, arb_mat(size, size)))

    def interpolates(self, lambdas: Lambdas) -> bool:
        """Whether the functions that these λ leave unpenalised fit the response exactly."""
        prior, deviance = self._pattern(lambdas)
        if deviance and (obstacle := deviance.obstacle):
            raise NoMinimiser(obstacle)
        return (deviance or prior.system).interpolates

    def at(self, lambdas: Lambdas, parameter: Scalar | None = None) -> Criteria:
        """The criteria at the current precision. Raises `NoMinimiser` if there is no fit."""
        (prior, deviance), system = self._pattern(lambdas), self.system(lambdas)
        if deviance is None:
            return Criteria(GaussianFit(system, arb_mat), prior, self.gamma)
        if self.axis and parameter is None:
            parameter = self.estimate(lambdas)
        return criteria_of(GeneralisedFit(system, deviance, parameter), prior, self.gamma)

    def estimate(self, lambdas: Lambdas) -> arb | fmpq:
        """A proven local minimiser of the criterion in the family's parameter, or a bound of it."""
        axis = self.axis
        assert axis

        def criterion(place: Jet) -> Jet:
            parameter = axis.value(place)
            at = self.at(lambdas, parameter.value)
            if at.scale(self.estimator) is None:
                raise Undecided("the fit is perfect, so the family's parameter has no estimate")
            return Curvature(at, self.estimator).along((), parameter)

        low, high = map(axis.place, axis.bounds)
        self.start = found = local_minimum(criterion, self.start, (low, high))
        return axis.bounds[found is high] if found is low or found is high else axis.value(found)
