"""A fit file solved: the steps of `solving`, in order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exactgam.auditing.arrays import Floats
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.solving import coordinates, newton
from exactgam.auditing.solving.newton import Objective, Point
from exactgam.auditing.solving.observations import Observations
from exactgam.auditing.solving.penalties import roots_of
from exactgam.auditing.solving.separation import Separation, separation
from exactgam.display.progress import Progress
from exactgam.errors import InputError

_PATIENCE = 12
"""Newton steps after which a fit that still moves is tested for separation."""


@dataclass(frozen=True)
class Solution:
    """What is known of a fit file's problem. Each part is worked out when it is first asked for."""

    fit: FitFile
    progress: Progress

    @cached_property
    def rows(self) -> Observations:
        return Observations.of(self.fit, self.progress)

    @cached_property
    def _start(self) -> Floats:
        """The first working model. Its weights come from y alone, and so are never extreme."""
        rows, likelihood = self.rows, self.rows.likelihood
        mean = likelihood.start(rows.y, float(np.mean(abs(rows.y))) or 1.0)
        return coordinates.working_model(rows, likelihood.link.link(mean))

    @cached_property
    def _stated(self) -> Objective:
        lambdas = np.array([penalty.lam for penalty in self.fit.penalties])
        lengths = coordinates.column_lengths(self._start[:, :-1])
        return Objective(self.rows, roots_of(self.fit), lambdas, np.empty((0, 0)), lengths)

    @cached_property
    def confounded(self) -> coordinates.Confounding:
        return coordinates.confounding(
            self._start[:, :-1], self._stated.roots, self._stated.lambdas
        )

    def first_point(self, objective: Objective, space: Floats | None = None) -> Point | None:
        """The better of the library's coefficients and the first working model's, within `space`.

        By default that is every coefficient that the objective determines. Where the objective is
        not convex, starting from the library's fit keeps to its basin.
        """
        guess = self.fit.answers.coefficients
        if space is None:
            open_ = coordinates.confounding(self._start[:, :-1], objective.roots, objective.lambdas)
            space = np.eye(len(open_.lengths))[:, open_.kept]
            guess = None if guess is None else open_.canonical(guess)
        elif guess is not None:
            guess = space @ np.linalg.lstsq(space, np.nan_to_num(guess), rcond=None)[0]
        if not space.size:
            raise InputError("the design is zero at every row, so there is nothing to fit")
        penalty = objective.roots.weighted(objective.lambdas)
        basis, own = coordinates.whitening(self._start, penalty, space)
        objective = replace(objective, basis=basis, rough=True)
        starts = [own] if guess is None else [guess, own]
        return newton.expand(objective, min(starts, key=objective.value))

    def refit(self, objective: Objective, space: Floats | None = None) -> Point | None:
        """The minimiser of a changed objective."""
        point = self.first_point(objective, space)
        return point and newton.last(point)

    @cached_property
    def found(self) -> Point | Separation | None:
        """Newton's last iterate, or why there is no minimiser. None if no start is feasible."""
        if (point := self.first_point(self._stated)) is None:
            return None
        tested = False
        for steps, point in enumerate(newton.descend(point)):  # noqa: B020
            if steps == _PATIENCE and point.move > 1e-4:
                tested = True
                if separated := separation(point.objective, self.confounded):
                    return separated
        # A library may have run so far towards infinity that the first step is already tiny.
        weights = next(self.rows.likelihood.fisher(point.eta))
        if not tested and (point.move > 1e-4 or weights.min() < 1e-8 * max(weights.max(), 1)):
            return separation(point.objective, self.confounded) or newton.polished(point)
        return newton.polished(point)

    def labels(self, direction: Floats) -> list[str]:
        """The terms that a direction of θ runs through."""
        sizes = abs(direction) * self.confounded.lengths
        columns = np.flatnonzero(sizes > 1e-6 * sizes.max())
        return list(dict.fromkeys(map(self.fit.label_of, columns.tolist())))
