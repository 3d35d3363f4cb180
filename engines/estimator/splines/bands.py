"""The posterior of the linear predictor, or of an O(n) smoothing spline's term, at some rows."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.smoothing_spline.fitting import SplinePredictor, column, whole
from exactgam.engines.smoothing_spline.posterior import AtPoints

if TYPE_CHECKING:
    from exactgam.engines.estimator.inference.effects import CentredDesign


def _columns(fitted: Fitted, corrected: bool) -> list[Floats]:
    """The rows of `Posterior.columns` that go with the columns of the covariance's root."""
    assert fitted.spline
    moves = fitted.details.correction.spline if corrected and fitted.details.correction else None
    return [*fitted.spline.columns[1:], *(() if moves is None else moves / _sigma(fitted))]


def _sigma(fitted: Fitted) -> float:
    return math.nan if (scale := fitted.statistics.scale) is None else math.sqrt(scale)


def mean_loadings(fitted: Fitted, corrected: bool = False) -> tuple[Floats, float]:
    """How the spline's mean moves with each column of the root, and its own standard error."""
    spline = fitted.spline
    assert spline
    moves = np.array([spline.means(own) for own in _columns(fitted, corrected)])
    return moves * _sigma(fitted), math.sqrt(spline.mean_variance) * _sigma(fitted)


class Spread:
    """A `design` of the dense terms and their covariance's `root`, with the spline added.

    That is the whole spline or, for its `term` alone, its centred derivative of some `order`.
    """

    def __init__(
        self, fitted: Fitted, design: "CentredDesign", root: Numbers, corrected: bool,
        term: bool = False, order: int = 0,
    ) -> None:  # fmt: skip
        spline = fitted.spline
        assert spline
        self._fitted, self._design, self._root, self._corrected = fitted, design, root, corrected
        self._at = None
        if spline.term is not None:
            points = column(whole(design.rows), fitted.model.terms[spline.term].inputs[0])
            self._at = AtPoints(spline, points, order, centred=term)

    def _moves(self) -> Iterator[Floats]:
        fitted, at = self._fitted, self._at
        if at is None:
            curves = iter(mean_loadings(fitted, self._corrected)[0])
        else:
            curves = (at.smooth(own) * _sigma(fitted) for own in _columns(fitted, self._corrected))
        return map(np.add, self._design.columns(self._root), curves)

    def derivative(self) -> Floats:
        """The curvature's part of the estimate."""
        assert self._at and self._fitted.spline
        return self._at.smooth(self._fitted.spline.columns[0])

    def variances(self) -> Floats:
        """At each row."""
        if self._at:
            own = self._at.variances() * _sigma(self._fitted) ** 2
        else:
            own = np.full(self._design.rows.size, mean_loadings(self._fitted)[1] ** 2)
        return sum((move**2 for move in self._moves()), own)

    def loadings(self) -> Floats:
        """L with LLᵀ the covariance of the rows."""
        if self._at:
            own = self._at.root() * _sigma(self._fitted)
        else:
            own = np.full(self._design.rows.size, mean_loadings(self._fitted)[1])
        return np.column_stack([*self._moves(), own])


def curvature(fitted: Fitted, term: int, design: "CentredDesign") -> Floats:
    """What the spline's centred term adds to its straight line."""
    predictor = fitted.predictor
    assert isinstance(predictor, SplinePredictor)
    points = column(whole(design.rows), fitted.model.terms[term].inputs[0])
    return predictor.curves[term](points) - predictor.means[term]
