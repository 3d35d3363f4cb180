"""A fit's numbers at the rows of a problem, with None for those that it leaves undetermined."""

from functools import cached_property, partial

import numpy as np

from exactgam.engines import smoothness
from exactgam.engines.arithmetic.arrays import Flags, Floats, Numbers
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, as_root, widened
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.fitting import Fit
from exactgam.engines.predictor import term_variance
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.term_tests import TermTest, term_tests

Column = list[float | None]

_UNMOVED = 1e-13
"""A null direction has size 1 on the rows. What it moves by less than this is determined."""


def listed(values: Floats, moves: Floats | Flags | float = 0.0) -> Column:
    """The values, with None for those that a null direction moves."""
    moved = np.abs(moves) > _UNMOVED
    if not (np.isfinite(values) | moved).all():
        raise Failure("non_finite", "a value overflows")
    return list((np.where(moved, np.array(None), values) if moved.any() else values).tolist())


class AtRows:
    """What a fit gives at some rows, the training rows or new ones."""

    def __init__(self, fit: Fit, rows: TableRows) -> None:
        self.fit, self.rows, self.predictor = fit, rows, fit.predictor
        self.terms, self.null = range(len(fit.model.terms)), fit.null_direction

    def _dot(self, reader: Reader, c: Numbers) -> Floats:
        return np.asarray(self.rows.collect(partial(Chunk.dot, reader=reader, c=c)))

    @cached_property
    def _moves(self) -> Floats | float:
        return 0.0 if self.null is None else self._dot(self.predictor.layout.reader, self.null)

    @cached_property
    def witness(self) -> list[Floats]:
        """Each term's values along the null direction."""
        if self.null is None:
            return [np.zeros(1) for _ in self.terms]
        return [self.predictor.component(j, self.rows, self.null) for j in self.terms]

    def means(self) -> Column:
        """The means, with None also where η gives no mean in the family's range."""
        means = self.rows.collect(self.predictor.mean)
        outside = np.isnan(means) & self.fit.objective.likelihood.bounded
        return listed(means, np.where(outside, 1.0, self._moves))

    def _errors(self, variances: Floats, moves: Floats | float) -> Column:
        if (deviation := self.fit.deviation) is None:
            return [None] * len(variances)
        return listed(deviation * np.sqrt(np.maximum(variances, 0)), moves)

    def errors(self, root: AnyRoot | None = None) -> Column:
        """The standard errors of η, for a root of the covariance in working coordinates."""
        variances = self.predictor.variance(self.fit.raw_root(root=root), self.rows)
        return self._errors(variances, self._moves)

    def components(self) -> list[Column]:
        """Each term's values."""
        return [listed(self.predictor.component(j, self.rows), self.witness[j]) for j in self.terms]

    def component_errors(self) -> list[Column]:
        """Their standard errors."""
        variances = partial(self.predictor.variance, self.fit.raw_root(), self.rows)
        return [self._errors(variances(j), self.witness[j]) for j in self.terms]

    def slopes(self, term: int) -> tuple[Column, Column]:
        """The derivative of a term of one numeric column, and its standard errors."""
        declared, layout = self.fit.model.terms[term], self.predictor.layout
        if len(names := declared.numeric_inputs) != 1 or declared.by in names:
            return [None] * self.rows.size, [None] * self.rows.size
        reader, own = layout.term_reader(term, (names[0], 1)), layout.columns[term]
        moves = 0.0 if self.null is None else self._dot(reader, self.null[own])
        variances = term_variance(self.rows, reader, self.fit.raw_root(digits=30)[own])
        values = self._dot(reader, self.predictor.coefficients[own])
        return listed(values, moves), self._errors(variances, moves)


class OnRequest:
    """The keys of a result that `Options.report` may name, each as an attribute."""

    def __init__(self, training: AtRows, new: AtRows | None) -> None:
        self._fit, self._training, self._new = training.fit, training, new

    @property
    def reml(self) -> float | None:
        return smoothness.criterion(self._fit, "reml")

    @property
    def ml(self) -> float | None:
        return smoothness.criterion(self._fit, "ml")

    @property
    def loocv(self) -> float | None:
        return smoothness.criterion(self._fit, "loocv")

    @property
    def predicted_errors(self) -> Column | None:
        return self._new.errors() if self._new else None

    @property
    def component_errors(self) -> list[Column]:
        return self._training.component_errors()

    @property
    def predicted_components(self) -> list[Column] | None:
        return self._new.components() if self._new else None

    @property
    def predicted_component_errors(self) -> list[Column] | None:
        return self._new.component_errors() if self._new else None

    @cached_property
    def _slopes(self) -> list[tuple[Column, Column]]:
        return [self._new.slopes(j) for j in self._new.terms] if self._new else []

    @property
    def derivatives(self) -> list[Column] | None:
        return [values for values, _ in self._slopes] if self._new else None

    @property
    def derivative_errors(self) -> list[Column] | None:
        return [errors for _, errors in self._slopes] if self._new else None

    @cached_property
    def _correction(self) -> smoothness.Correction | None:
        return smoothness.correction(self._fit)

    @property
    def corrected_errors(self) -> Column | None:
        if not self._correction:
            return None
        return self._training.errors(
            widened(as_root(self._fit.system.root), self._correction.added)
        )

    @property
    def corrected_edf(self) -> float | None:
        return self._correction.edf if self._correction else None

    @property
    def corrected_aic(self) -> float | None:
        return self._correction.aic if self._correction else None

    @cached_property
    def _tests(self) -> list[TermTest | None]:
        return term_tests(self._fit)

    @property
    def term_statistics(self) -> Column:
        return [test.statistic if test else None for test in self._tests]

    @property
    def term_test_df(self) -> Column:
        return [test.df if test else None for test in self._tests]

    @property
    def term_p_values(self) -> Column:
        return [test.p_value if test else None for test in self._tests]

    @property
    def variance_components(self) -> Column:
        return smoothness.variance_components(self._fit)
