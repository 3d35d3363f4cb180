"""A fitted model without its training rows: the function, its statistics and its uncertainty."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Flags, Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root, moved
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    to_double,
    to_double_double,
)
from exactgam.engines.certificate import Bounds
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.estimator import extreme_levels
from exactgam.engines.estimator.data.missing import Positions
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.extreme_levels import Extreme
from exactgam.engines.estimator.inference import identify
from exactgam.engines.estimator.inference.details import Details, Place, RawCorrection
from exactgam.engines.estimator.inference.significance import FTest
from exactgam.engines.predictor import Predictor
from exactgam.engines.solvers.selection.choice import Choice
from exactgam.problem import Model
from exactgam.values.levels import level_text

if TYPE_CHECKING:
    from exactgam.engines.smoothing_spline.fitting import SplinePredictor
    from exactgam.engines.smoothing_spline.posterior import Posterior


@dataclass(frozen=True)
class Statistics:
    """What a fit reports of itself. `exactgam.result.Values` defines the shared names.

    - `n`: the rows of positive weight; `rows`: all that were fitted; `dropped`: those left out
    - `dates`: the columns that count days
    - `selection`: how λ was chosen, in words, and `choice` as a record
    - `one_lambda`: whether all penalties got the same λ
    - `shortfall`: why the fit is not `converged`
    - `shared`: the terms whose split is not unique
    - `ranges`: those of the numeric predictors
    - `certificate`: the proven bounds, or the reason why there are none
    """

    n: int
    mean: float
    deviance: float
    null_deviance: float | None
    edf: float
    residual_df: float
    gcv: float | None
    ubre: float
    scale: float | None
    log_likelihood: float | None
    aic: float | None
    selection: str
    one_lambda: bool
    converged: bool
    unique: bool | None
    shared: tuple[int, ...]
    ranges: dict[str, tuple[float, float]]
    certificate: Bounds | str | None
    rows: int | None = None
    dates: tuple[str, ...] = ()
    dropped: tuple[int, ...] = ()
    shortfall: str | None = None
    estimated_parameter: bool = False
    shape_binds: bool = False
    extremes: tuple[Extreme, ...] = ()
    choice: Choice | None = None


@dataclass(frozen=True)
class KnownDetails:
    """`Details` that are already worked out."""

    coefficients: list[Floats]
    edf: dict[Place, float]
    tests: dict[Place, FTest | None]
    root: AnyRoot
    correction: RawCorrection | None


class _NotFinite(Exception):
    """A chunk of new rows holds NaN or infinity."""


def _checked(
    reader: Reader, response: passes.Response, task: Callable[[Chunk], OnDevice], chunk: Chunk
) -> OnDevice:
    columns = [chunk.stack(reader.keys)[0], response.offsets(chunk)]
    if not all(chunk.xp.isfinite(column).all() for column in columns):
        raise _NotFinite
    return task(chunk)


def _moved(reader: Reader, direction: DoubleDouble, chunk: Chunk) -> OnDevice:
    return (abs(chunk.dot(reader, direction)) > identify.UNMOVED).astype(np.float64)


def padded(dropped: Positions, values: Floats) -> Floats:
    """A value for each row, with NaN in the place of each that was dropped."""
    places = dropped - np.arange(len(dropped))
    return np.insert(values, places, np.nan, axis=0) if len(places) else values


@dataclass(frozen=True)
class Fitted:
    """All that is kept of a fit: enough to predict, and to give bands, tests and a summary.

    `loose` is set if the fit is not unique and some predictions depend on the choice. It is then a
    null direction of H, in raw coefficients. `sample` holds some of the training rows, for plots
    and checks, and is never saved. `spline` is the posterior of an O(n) smoothing spline, whose
    straight line stands for it in the model.
    """

    predictor: Predictor
    labels: tuple[str, ...]
    statistics: Statistics
    loose: DoubleDouble | None
    details: Details
    sample: Table | None = None
    spline: "Posterior | None" = None

    @property
    def model(self) -> Model:
        return self.predictor.model

    def is_spline(self, term: int) -> bool:
        """Whether this term is the O(n) smoothing `spline`."""
        return self.spline is not None and self.spline.term == term

    def size(self, term: int) -> int:
        """A term's number of coefficients."""
        spline = self.spline
        return len(spline.counts) if spline and spline.term == term else self.model.terms[term].size

    def densely(self, purpose: str) -> "Fitted":
        """The same function with every knot in its layout. It has no covariance of its own."""
        if self.spline is None:
            return self
        from exactgam.engines.estimator.splines.dense import densely

        return densely(self, purpose)

    @property
    def test_df(self) -> float | None:
        """The residual degrees of freedom of an F-test; None where the family fixes the scale."""
        return None if self.model.distribution.known_scale else self.statistics.residual_df

    @property
    def shown(self) -> list[Place]:
        """The rows of a table of terms. A smooth with a factor `by` has one for each level."""
        edf = self.details.edf
        return [p for p in edf if p.level is not None or Place(p.term, 0) not in edf]

    def label(self, place: Place) -> str:
        """The name of a term, or of one of its levels, as in `s(x, by=g)[a]`."""
        label, levels = self.labels[place.term], self.model.terms[place.term].by_levels or ()
        return label if place.level is None else f"{label}[{level_text(levels[place.level])}]"

    def edf(self, place: Place) -> float:
        """A share of the EDF. Each infinite coefficient counts for 1."""
        return self.details.edf[place] + self._infinite[place.term]

    @cached_property
    def _infinite(self) -> Counter[int]:
        return Counter(own.term for own in self.statistics.extremes)

    def __reduce__(self) -> tuple[object, ...]:
        from exactgam.engines.estimator import storage

        return storage.restore, (storage.record(self),)

    def evaluate(self, table: Table, task: Callable[[Chunk], OnDevice]) -> OnDevice:
        """A task's value at each new row. Finiteness is checked while a chunk is at hand."""
        predictor, names = self.predictor, self.model.predictors
        checked = partial(_checked, predictor.layout.reader, predictor.response, task)
        try:
            values: OnDevice = table.collect(self.model, names, checked)
        except _NotFinite:
            table.check_finite(names)  # Names the cell.
            raise
        return values

    @staticmethod
    def placed(table: Table, values: Floats) -> OnDevice:
        """Values of the rows that were kept, as `evaluate` would give them."""
        values = padded(table.dropped, values)
        return devices.get("cuda").xp.asarray(values) if table.resident else values

    def limits(self, table: Table) -> OnDevice:
        """What the extreme levels add to the linear predictor of each row: 0 or ±∞."""
        return self.placed(table, extreme_levels.limits(table, self.statistics.extremes))

    def undetermined(self, table: Table) -> Flags:
        """For each row, whether equally good fits predict differently there."""
        assert self.loose is not None
        moved = self.evaluate(table, partial(_moved, self.predictor.layout.reader, self.loose)) > 0
        return moved & (self.limits(table) == 0) if self.statistics.extremes else moved

    def without(self, left_out: Collection[int]) -> "Fitted":
        """The same function with these terms taken as zero. It serves only for predictions."""
        old, kept = self.predictor, [j for j in range(len(self.labels)) if j not in left_out]
        model = self.model.model_copy(update={"terms": tuple(self.model.terms[j] for j in kept)})
        columns = old.layout.columns

        def rest(raw: Numbers, recentre: bool = True) -> Numbers:
            first = raw[: int(model.intercept)]
            for j in left_out if recentre and model.intercept else ():
                first = first + old.centres[columns[j]][None] @ raw[columns[j]]
            return concatenate([first, *(raw[columns[j]] for j in kept)])

        def rest_of(root: AnyRoot) -> AnyRoot:
            if not isinstance(root, Root):
                return rest(root)
            rows = to_double(rest(np.arange(1.0 * root.shape[0]), False)).astype(np.int64)
            gone = np.full(root.shape[0], float(model.intercept))
            gone[rows] = 0.0
            return moved(root, np.eye(len(gone), 1), (old.centres * gone)[None])[rows]

        layout, correction = old.layout.part(model, kept), self.details.correction
        coefficients, centres = rest(old.coefficients), rest(old.centres, recentre=False)
        correction = correction and correction._replace(root=to_double(rest(correction.root)))
        extremes = tuple(own for own in self.statistics.extremes if own.term in kept)
        if spline := self.spline:
            old = cast("SplinePredictor", old).keeping(kept)
            spline = replace(spline, term=kept.index(spline.term) if spline.term in kept else None)
        return Fitted(
            replace(old, model=model, layout=layout, coefficients=coefficients, centres=centres),
            tuple(self.labels[j] for j in kept),
            replace(self.statistics, extremes=extremes),
            None if self.loose is None else to_double_double(rest(self.loose)),
            KnownDetails([], {}, {}, rest_of(self.details.root), correction),
            spline=spline,
        )
