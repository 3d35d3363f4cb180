"""A fitted function, ready to be evaluated on any rows and any device."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, thin
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.design.layout import Layout
from exactgam.problem import Model


@dataclass(frozen=True)
class Predictor:
    """Raw `coefficients` on a layout, `DoubleDouble` where the fit needed that precision.

    `centres` holds, for a centred term's raw columns, their means over the training rows, and zero
    for all others. `linear` and `mean` are tasks for `TableRows.collect`.
    """

    model: Model
    layout: Layout
    response: Response
    coefficients: Numbers
    centres: Numbers

    def rows(
        self, table: Mapping[str, Any], device: str = "cpu", term: int | None = None
    ) -> TableRows:
        """The columns that a prediction reads, or those of one term."""
        names = self.model.predictors if term is None else self.model.terms[term].inputs
        columns = encode(self.model, table, names)
        return TableRows(columns, device, size=len(table[next(iter(names or table))]))

    def linear(self, chunk: Chunk) -> OnDevice:
        """The linear predictor, offset included."""
        response = self.response
        return response.linear(self.layout.reader, self.coefficients, chunk) + response.y_origin

    def mean(self, chunk: Chunk) -> OnDevice:
        """The mean of the response, and NaN where η gives none in the family's range."""
        return self.response.likelihood(chunk.device).mean(self.linear(chunk))

    def component(self, term: int, rows: TableRows, coefficients: Numbers | None = None) -> Floats:
        """One term's values. Other raw `coefficients` may stand in for the fit's."""
        own = self.layout.columns[term]
        c = (self.coefficients if coefficients is None else coefficients)[own]
        reader = self.layout.term_reader(term)
        values: Floats = rows.collect(lambda chunk: chunk.dot(reader, c))
        return values - to_double(self.centres[own] @ c)

    @property
    def intercept(self) -> float:
        """The constant that is left when every centred term has mean zero."""
        if not self.model.intercept:
            return 0.0
        level = self.coefficients[0] + self.centres @ self.coefficients
        return float(to_double(level + self.response.y_origin - self.response.offset_origin))

    def variance(self, root: AnyRoot, rows: TableRows, term: int | None = None) -> Floats:
        """The variance of the linear predictor, or of one term, if the raw covariance is KKᵀ.

        A `DoubleDouble` root K is used as it is, at p times the cost of a prediction.
        """
        if term is None:
            task = partial(passes.variance, self.layout.reader, roots.spread(root))
            return np.maximum(rows.collect(task), 0.0)  # type: ignore[no-any-return]
        own, reader = self.layout.columns[term], self.layout.term_reader(term)
        return term_variance(rows, reader, root[own], self.centres[own])


def term_variance(
    rows: TableRows, reader: Reader, root: AnyRoot, centres: Numbers | None = None
) -> Floats:
    """diag((B − 1cᵀ)·KKᵀ·(B − 1cᵀ)ᵀ), for the reader's columns B and their `centres` c."""
    if centres is None or not to_double(centres).any():
        return np.asarray(rows.collect(partial(Chunk.squares, reader=reader, root=thin(root))))
    own = thin(roots.with_row(root, centres))
    columns = (
        rows.collect(partial(Chunk.dot, reader=reader, c=own[:-1, j])) - to_double(own[-1, j])
        for j in range(own.shape[1])
    )
    return sum((column**2 for column in columns), np.zeros(rows.size))
