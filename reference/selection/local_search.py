"""A search for good λ, where no global minimum can be proven. It proves nothing itself.

It moves in doubles on ρ = log λ, where ±∞ stand for λ = ∞ and 0. The values and gradients that
guide it come from balls, so rounding cannot mislead it at extreme λ.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from statistics import fmean
from typing import TYPE_CHECKING

from flint import arb, ctx

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.jets import Jet
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.selection.criteria import LIKELIHOODS
from exactgam.reference.selection.curvature import Curvature
from exactgam.reference.selection.landscape import Lambdas, Landscape

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Point = tuple[float, ...]

_PRECISIONS = (192, 384, 768, 3072)
_GRID = (-24, -16, -11, -8, -6, -4, -2, 0, 2, 4, 6, 8, 11, 14, 18, 24)
_RANGE = 48.0
"""How far ρ may go from where the penalty and the data balance, short of the two limits."""

_POSITIVE = ("gcv", "loocv")
"""The criteria that have the units of y², and are searched on a log scale."""

_GAIN = 1e-12
_FLAT = 1e-8
_ROUNDS = 10


class Search:
    """The criterion `name`. Each of the `groups` lists λ that move as one; the rest are `held`.

    A point has one log λ for each group. If the family's parameter is estimated, its place on the
    landscape's axis comes last.
    """

    def __init__(
        self, landscape: Landscape, name: str, groups: Sequence[Sequence[int]], held: Lambdas
    ) -> None:
        self.landscape, self.name, self.groups, self.held = landscape, name, groups, held
        self.centres = [fmean(landscape.centres[k] for k in group) for group in groups]
        self._values: dict[Point, float] = {}
        self._first, self._cause = 0, ""

    def lambdas(self, rho: Point) -> Lambdas:
        """The exact λ that a point stands for."""
        moved = {k: exp(r) for group, r in zip(self.groups, rho, strict=False) for k in group}
        return [moved.get(k, lam) for k, lam in enumerate(self.held)]

    def point(self, lambdas: Lambdas) -> Point:
        """The point at the first of these λ in each group, and at the latest parameter."""
        return self._with_parameter(_log(lambdas[group[0]]) for group in self.groups)

    def _with_parameter(self, rho: Iterable[float]) -> Point:
        return (*rho, *([float(self.landscape.start)] if self.landscape.axis else []))

    def _balls(self, rho: Point, sloped: bool) -> list[arb] | None:
        """The value on the scale of a log-likelihood, and then its gradient if `sloped`."""
        name, axis = self.name, self.landscape.axis
        if name in LIKELIHOODS and -math.inf in rho:
            return None  # At λ = 0 this is the likelihood of another model, and not the limit.
        parameter = axis.value(Jet(arb(rho[-1]), arb(1))) if axis else None
        criteria = self.landscape.at(self.lambdas(rho), parameter and parameter.value)
        if (value := criteria.value(name)) is None:
            return None
        if name in _POSITIVE and value == 0:
            return [arb.neg_inf(), *[arb(0)] * len(rho)]
        gradient = criteria.gradient(name) if sloped else None
        slopes = [sum(gradient[k] for k in group) for group in self.groups] if gradient else []
        if sloped and parameter:
            slopes.append(Curvature(criteria, name).along((), parameter, second=False).first)
        if name in _POSITIVE:
            value, slopes = value.log(), [slope / value for slope in slopes]
        return [v * (1 if name in LIKELIHOODS else criteria.n / 2) for v in (value, *slopes)]

    def _evaluate(self, rho: Point, sloped: bool) -> list[float]:
        for k in range(self._first, len(_PRECISIONS)):
            with ctx.workprec(_PRECISIONS[k]):
                try:
                    balls = self._balls(rho, sloped)
                except (Imprecise, ZeroDivisionError):
                    continue
                except (NoMinimiser, Undecided) as reason:
                    self._cause = f": {reason}"
                    break
            if balls is None:
                break
            if all(ball.rad() < 1e-20 for ball in balls):
                self._first = min(k, 1)
                return list(map(float, balls))
        return [math.inf] + [0.0] * len(rho)

    def value(self, rho: Point) -> float:
        if rho not in self._values:
            self._values[rho] = self._evaluate(rho, False)[0]
        return self._values[rho]

    def _bounds(self, rho: Point, k: int) -> tuple[float, float]:
        if (axis := self.landscape.axis) and k == len(self.groups):
            low, high = (float(axis.place(bound)) for bound in axis.bounds)
            return low, high
        return min(self.centres[k] - _RANGE, rho[k]), max(self.centres[k] + _RANGE, rho[k])

    def _slide(self, rho: Point, first: int = 0) -> Point:
        """A quasi-Newton descent over the finite coordinates, from the `first` on."""
        from scipy.optimize import minimize

        moving = [k for k, r in enumerate(rho) if math.isfinite(r) and k >= first]
        if not moving or math.isinf(level := self.value(rho)):
            return rho

        def excess(x: Iterable[float]) -> tuple[float, list[float]]:
            value, *slopes = self._evaluate(point := _moved(rho, moving, x), True)
            self._values[point] = value
            return min(value - level, 1e10), [slopes[k] for k in moving]

        found = minimize(
            excess,
            [rho[k] for k in moving],
            jac=True,
            method="L-BFGS-B",
            bounds=[self._bounds(rho, k) for k in moving],
            options={"ftol": 1e-14, "gtol": 1e-10, "maxfun": 200},
        )
        return min(rho, _moved(rho, moving, found.x), key=self.value)

    def _snap(self, rho: Point) -> Point:
        """Move each λ to ∞ or 0 if that gains a little. A large gain may be in another valley."""
        for k in range(len(self.groups)):
            for end in (math.inf, -math.inf) if math.isfinite(rho[k]) else ():
                if 0 <= self.value(rho) - self.value(trial := _moved(rho, [k], [end])) < _FLAT:
                    rho = trial
                    break
        return rho

    def _estimate(self, rho: Point) -> Point:
        """The point with the parameter at its own minimum, if a descent stalled short of that.

        It stalls where the criterion levels off, as the negative binomial's does at a large θ.
        """
        if not self.landscape.axis or math.isinf(self.value(rho)):
            return rho
        self.landscape.start = arb(rho[-1])
        with ctx.workprec(_PRECISIONS[self._first]), suppress(ArithmeticError, Undecided):
            self.landscape.estimate(self.lambdas(rho))
        moved = self._with_parameter(rho[:-1])
        return moved if self.value(moved) < self.value(rho) - _FLAT else rho

    def descend(self, rho: Point) -> Point:
        """Where going downhill from a point ends."""
        while (snapped := self._snap(self._estimate(rho := self._slide(rho)))) != rho:
            rho = snapped
        return rho

    def within_range(self, rho: Point) -> Point:
        """A point with each λ of 0 made tiny, if the criterion has no value there."""
        if math.isfinite(self.value(rho)):
            return rho
        return tuple(max(r, c - _RANGE / 2) for r, c in zip(rho, self.centres, strict=True))

    def runs_off(self, lambdas: Lambdas) -> bool:
        """Whether some λ is at the low end of the range, and so is no minimum."""
        pairs = zip(self.point(lambdas), self.centres, strict=False)
        return any(-math.inf < r < centre - _RANGE + 1 for r, centre in pairs)

    def _improve(self, rho: Point) -> Point:
        """Descents, and scans of one λ at a time over its whole range, until neither gains."""
        rho = self.descend(rho)
        for _ in range(_ROUNDS):
            start = rho
            for k, centre in enumerate(self.centres):
                line = [
                    _moved(rho, [k], [centre + shift]) for shift in (math.inf, -math.inf, *_GRID)
                ]
                rho = min([rho, *line], key=self.value)
            if not self.value(rho) < self.value(start) - _GAIN:
                return start
            rho = self.descend(rho)
        return rho

    def polish(self, rho: Point) -> Point:
        """Newton's method on the gradient, which still tells points apart when values do not."""
        import numpy as np

        moving = [k for k, r in enumerate(rho) if math.isfinite(r)]
        if self.landscape.axis and rho[-1] in self._bounds(rho, moving[-1]):
            moving.pop()

        def slopes(x: Iterable[float]) -> "NDArray[np.float64]":
            return np.array(self._evaluate(_moved(rho, moving, x), True)[1:])[moving]

        x = np.array(rho)[moving]
        gradient = slopes(x)
        hessian = np.array([slopes(x + h) - gradient for h in np.eye(len(x)) * 1e-7]) / 1e-7
        for _ in range(3 if moving else 0):
            step = np.linalg.lstsq(hessian, gradient, rcond=1e-9)[0]
            if not 0 < abs(step).max() < 1e-2:
                break
            x, gradient = x - step, slopes(x - step)
        polished = _moved(rho, moving, x)
        return polished if self.value(polished) <= self.value(rho) + _GAIN else rho

    def explore(self, starts: Sequence[Point] = ()) -> Point:
        """The best end of searches from `starts`, and from the dips along a line through all λ."""
        if self.landscape.axis:
            middle = self._slide(self._with_parameter(self.centres), len(self.groups))
            self.landscape.start = arb(middle[-1])
        line = [self._with_parameter(c + shift for c in self.centres) for shift in _GRID]
        values = [math.inf, *map(self.value, line), math.inf]
        dips = [p for k, p in enumerate(line) if values[k] > values[k + 1] <= values[k + 2]]
        ends = map(self._improve, [*starts, *sorted(dips, key=self.value)[:3]])
        if (best := min(ends, key=self.value, default=None)) is None:
            raise Undecided(f"{self.name} has no value at any λ that was tried{self._cause}")
        return self.polish(best)


def _moved(rho: Point, places: Sequence[int], values: Iterable[float]) -> Point:
    new = dict(zip(places, map(float, values), strict=True))
    return tuple(new.get(k, r) for k, r in enumerate(rho))


def exp(rho: float) -> Fraction | float:
    """About exp(ρ), as a rational: beyond the range of doubles too."""
    if rho == math.inf:
        return rho
    if abs(rho) < 700 or rho == -math.inf:
        return Fraction(math.exp(rho))
    return exp(rho / 2) ** 2


def _log(lam: Fraction | float) -> float:
    if lam in (0, math.inf):
        return math.inf if lam else -math.inf
    return math.log(Fraction(lam).numerator) - math.log(Fraction(lam).denominator)
