"""A fitted model without its training rows: the function, its statistics and its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, kron, rounded, to_double
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.coordinates import Block
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.inference import identify
from exactgam.engines.estimator.inference.significance import wald
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.predictor import Predictor
from exactgam.problem import Model
from exactgam.result import Certificate


@dataclass(frozen=True)
class Statistics:
    """What a fit reports of itself. `exactgam.result.Result` defines the shared names.

    `n` counts the rows of positive weight. `one_lambda` is False if each penalty had its own λ
    chosen. `shared` lists the terms whose split is not unique.
    `ranges` are those of the numeric predictors. `certificate` may be the reason why there is none.
    `dates` are the columns that count days, and `dropped` the rows left out for a missing value.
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
    certificate: Certificate | str | None
    dates: tuple[str, ...] = ()
    dropped: tuple[int, ...] = ()


@dataclass(frozen=True)
class Details:
    """The results that need no pass over the rows, and so can wait until they are asked for.

    For each term: its declared `coefficients`, its `edf`, and a Wald statistic at scale 1 with its
    rank. `root` is K with KKᵀ = H⁻¹ over the raw coefficients.
    """

    coefficients: list[Floats]
    edf: list[float]
    tests: list[tuple[float, int]]
    root: Numbers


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
    return abs(chunk.dot(reader, direction)) > identify.UNMOVED


@dataclass(frozen=True)
class Fitted:
    """`loose` is a null direction, in raw coefficients, if one changes predictions at some rows."""

    predictor: Predictor
    labels: tuple[str, ...]
    statistics: Statistics
    loose: DoubleDouble | None
    source: Callable[[], Details]

    @property
    def model(self) -> Model:
        return self.predictor.model

    @cached_property
    def details(self) -> Details:
        return self.source()

    @property
    def test_df(self) -> float | None:
        """The residual degrees of freedom of an F-test; None where the family fixes the scale."""
        return None if self.predictor.response.kind.known_scale else self.statistics.residual_df

    def __reduce__(self) -> tuple[Any, ...]:
        from exactgam.engines.estimator import storage

        return storage.restore, (storage.record(self),)

    def evaluate(self, table: Table, task: Callable[[Chunk], OnDevice]) -> Any:
        """A task's value at each new row. Finiteness is checked while a chunk is at hand."""
        predictor, names = self.predictor, self.model.predictors
        checked = partial(_checked, predictor.layout.reader, predictor.response, task)
        try:
            return table.collect(self.model, names, checked)
        except _NotFinite:
            table.check_finite(names)  # Names the cell.
            raise

    def undetermined(self, table: Table) -> Any:
        """For each row, whether equally good fits predict differently there."""
        assert self.loose is not None
        return self.evaluate(table, partial(_moved, self.predictor.layout.reader, self.loose)) > 0


def _deviance_at(response: passes.Response, mean: float, chunk: Chunk) -> tuple[float]:
    """The deviance of a constant mean, as the excess of the rows' over the mean's own."""
    likelihood, y, w = response.read(chunk)
    centre = chunk.xp.full(1, mean)
    eta = likelihood.start(centre)
    excess = likelihood.point(y, eta)[0] - likelihood.point(centre, eta)[0]
    return (float(response.weighted(chunk, w, excess).sum()),)


def null_deviance(fitted: Fit) -> float | None:
    """The deviance of the same model with no terms, if it has an intercept."""
    objective, model = fitted.objective, fitted.model
    if not model.intercept:
        return None
    if objective.gaussian:
        return objective.first.deviance
    if model.offset:
        return fit(model.model_copy(update={"terms": ()}), objective.rows).deviance
    task = partial(_deviance_at, objective.response, objective.mean)
    return float(objective.rows.fold(task, passes.add)[0])


def declared_columns(block: Block, means: Floats) -> Floats:
    """The declared coefficients of a term's working columns, whose `means` are given.

    Where the basis holds the constants, the mean is taken out: the coefficients then give the same
    centred term whether or not the basis itself is centred.
    """
    if not block.holds_constant:
        return to_double(block.to_declared)
    maps = [
        s.vectors if m.basis.to_declared is None else rounded(m.basis.to_declared) @ s.vectors
        for m, s in zip(block.margins, block.spectra, strict=True)
    ]
    full = reduce(kron, maps).hi
    return full[:, block.kept] - np.outer(full @ block.constant, means)


def details(fitted: Fit, rule: identify.Rule | None) -> Details:
    """The details of a fit, under the rule that picked it if it is not unique."""
    coordinates, system = fitted.objective.coordinates, fitted.system
    if rule is None:
        root, raw_root, edf = system.root, fitted.raw_root(), fitted.term_edf
    else:
        root, each = rule(system.root), 1 - rule.lost - system.shrunk.diagonal()
        # Double-double makes a band p times as dear, so it is kept only where doubles would cancel.
        loss = (fitted.objective.quadratic.magnitudes * (root.hi**2).sum(axis=1)).max()
        raw_root = coordinates.to_raw(root if loss > 1e4 else root.hi)
        edf = [float(each[own].sum()) for own in coordinates.columns]
    tests = [wald(fitted, j, to_double(root), own) for j, own in enumerate(edf)]
    means, theta = to_double(coordinates.pull_back(fitted.predictor.centres)), fitted.solution.theta
    coefficients = [
        declared_columns(block, means[own]) @ to_double(theta)[own]
        for block, own in zip(coordinates.blocks, coordinates.columns, strict=True)
    ]
    return Details(coefficients, edf, tests, raw_root)
