"""What an analyst does with a fitted `GAM`: look at its terms, test them, and check the fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.dask_rows import is_lazy
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.missing import complete, drops
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula.design import whole
from exactgam.engines.estimator.inference import diagnostics, effects, matrices, plots, significance
from exactgam.engines.estimator.inference.coefficients import Coefficient, coefficients
from exactgam.engines.estimator.inference.concurvity import Concurvity, concurvity
from exactgam.engines.estimator.inference.details import FitDetails, Place
from exactgam.engines.estimator.inference.diagnostics import BasisCheck, Observed
from exactgam.engines.estimator.inference.effects import Coverage
from exactgam.engines.estimator.inference.significance import FTest
from exactgam.engines.estimator.inference.summary import Summary, summary
from exactgam.engines.estimator.results import ByTerm, Column, Data, Results, TermName
from exactgam.errors import InputError
from exactgam.values.numbers import shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Analysis(Results):
    """The part of `GAM` that is about inference. A term is named by its label or its position."""

    def _observed(
        self, X: Data, y: Column | None, weights: Column | str | None, offset: Column | None
    ) -> Table:
        """Rows with their response, read as `fit` read its own."""
        model = self.model_
        if is_lazy(X):
            raise InputError("this needs every row in memory, and the data is in partitions")
        table, features, outline = reading.training_table(
            X, y, weights, offset, self._formula, model.family, model.link, drops(self.missing)
        )
        roles = [(own.response, own.weights, own.offset) for own in (model, outline)]
        if features != self._features or roles[0] != roles[1]:
            raise InputError("this needs the same arguments that fit() was given")
        return table.on("cpu", 0)

    def _rows(
        self, X: Data | None, y: Column | None, weights: Column | str | None, offset: Column | None
    ) -> Observed:
        """The rows that are given, or else those that the model kept."""
        table = self._result.sample if X is None else self._observed(X, y, weights, offset)
        if table is None:
            raise InputError("a model that was saved keeps none of its rows: pass the data again")
        return Observed(self._result, table)

    def predicted_error(self, X: Data, offset: Column | None = None) -> float | None:
        """A proven bound on the errors of the means that are predicted at these rows, or None.

        It needs a `certificate_`, and a model that was fitted here and not loaded.

        >>> from exactgam import fit
        >>> model = fit({"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}, "y ~ x", certify=True)
        >>> model.predicted_error({"x": [10]}) < 1e-12
        True
        """
        fitted = self._result
        if fitted.statistics.certificate is None:
            raise InputError("predicted_error needs a model that was fitted with certify=True")
        if is_lazy(X):
            raise InputError("this needs X in memory: give it some of the rows")
        table, names = self._table(X, offset), fitted.model.predictors
        proof = fitted.details.proof if isinstance(fitted.details, FitDetails) else None
        if proof is None or not table.size or table.rounded:
            return None
        table.check_finite(names)
        bound = proof.predicted_error(table.rows(fitted.model, names))
        # A classifier takes the first class's probability from 1, which rounds once more.
        return bound and bound + 2.0**-53 * hasattr(self, "predict_proba")

    def _effect(
        self,
        term: TermName,
        X: Data | None,
        coverage: Coverage,
        points: int,
        derivative: tuple[str, int] | None,
    ) -> "DataFrame":
        import pandas as pd

        fitted, (j, level) = self._result, self._place(term)
        own = fitted.model.terms[j]
        columns: Mapping[str, object] = {}
        if X is None:
            axes = effects.default_axes(fitted, j, whole("points", points, 1))
            if level is not None:
                axes[own.by or ""] = axes[own.by or ""][level : level + 1]
            columns, table = effects.grid(own, axes)
        else:
            others = [k for k in range(len(fitted.labels)) if k != j]
            table = self._without(others, offsets=False)._table(X, needs_offset=False)
        band = effects.term_band(fitted, Place(j, level), table, coverage, derivative)
        return pd.concat([pd.DataFrame(columns), pd.DataFrame(band._asdict())], axis=1)

    def partial_effect(
        self,
        term: TermName,
        X: Data | None = None,
        *,
        level: float = 0.95,
        points: int = 100,
        simultaneous: bool = False,
        corrected: bool = False,
    ) -> "DataFrame":
        """One term with its `band`: at the rows of X, or else on a grid of its inputs.

        >>> from exactgam import fit
        >>> model = fit({"x": [0, 1, 2, 3, 4], "y": [1, 3, 4, 7, 10]}, "y ~ x")
        >>> model.partial_effect("x", points=3).estimate.round(9).tolist()
        [-4.4, 0.0, 4.4]
        """
        return self._effect(term, X, Coverage(level, simultaneous, corrected), points, None)

    def derivative(
        self,
        term: TermName,
        X: Data | None = None,
        *,
        order: int = 1,
        variable: str | None = None,
        level: float = 0.95,
        points: int = 100,
        simultaneous: bool = False,
        corrected: bool = False,
    ) -> "DataFrame":
        """As `partial_effect`, for the term's derivative in `variable`, on the scale of the link.

        It is the basis that is differentiated, so there is no step size. `variable` may be left out
        for a term that has only one.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 1, 4, 9, 16, 25]}
        >>> model = fit(rows, 'y ~ s(x, bs="ps", k=5, fx=TRUE)')
        >>> model.derivative("s(x)", {"x": [1.5]}).estimate.round(9).tolist()
        [3.0]
        """
        names = self.model_.terms[self._place(term).term].numeric_inputs
        if variable is None and len(names) == 1:
            variable = names[0]
        if variable is None or variable not in names:
            choices = f"give variable as one of {', '.join(names)}" if names else "it has no curve"
            raise InputError(f"no derivative of {shown(term)}: {choices}")
        coverage = Coverage(level, simultaneous, corrected)
        return self._effect(term, X, coverage, points, (variable, whole("order", order, 1)))

    def design_matrix(self, X: Data) -> Floats:
        """The matrix whose product with `coef_` is the linear predictor, any offset aside.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> fit(rows, "y ~ x").design_matrix({"x": [0, 2]})
        array([[ 1. , -1.5],
               [ 1. ,  0.5]])
        """
        return matrices.design_matrix(self._result, self._table(X, needs_offset=False))

    def covariance(self, *, corrected: bool = False) -> Floats:
        """The Bayesian covariance of `coef_`, scale·H⁻¹. If `corrected`, it allows for choosing λ.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> fit(rows, "y ~ x").covariance().diagonal().round(6)
        array([0.0875, 0.07  ])
        """
        return matrices.covariance(self._result, corrected)

    def coefficient_table(self) -> "DataFrame":
        """The intercept, slopes, contrasts and interactions, as R's `lm` gives them.

        >>> from exactgam import fit
        >>> rows = {"g": ["a", "a", "b", "b"], "y": [1, 3, 6, 8]}
        >>> fit(rows, "y ~ g").coefficient_table().estimate.round(9).to_dict()
        {'intercept': 2.0, 'g[b − a]': 5.0}
        """
        import pandas as pd

        return pd.DataFrame(coefficients(self._result), columns=Coefficient._fields).set_index(
            "name"
        )

    def variance_components(self, *, level: float = 0.95) -> "DataFrame":
        """For each λ the variance scale/λ of its random effect, with its square root `sd`.

        `low` and `high` bound `sd`, where REML or ML chose that λ. An estimated scale comes last.

        >>> from exactgam import fit
        >>> rows = {"g": list("aabbcc"), "y": [1, 3, 4, 6, 7, 9]}
        >>> fit(rows, 'y ~ s(g, bs="re")').variance_components().variance.round(4).to_dict()
        {'s(g)': 8.0, 'scale': 2.0}
        """
        import pandas as pd

        effects.check_level(level)
        rows = significance.variance_components(self._result, level)
        return pd.DataFrame(rows, columns=significance.Variance._fields).set_index("name")

    def summary(self) -> Summary:
        """The fit as text: each term with its basis, EDF and test, and the coefficient table.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> print(fit(rows, "y ~ x").summary().splitlines()[1])
        gaussian family, identity link, 4 rows, no λ chosen
        """
        return summary(self._result, self._formula.text if self._formula else None)

    def term_tests(self) -> ByTerm[FTest | None]:
        """For each term, the approximate test that it is zero. None if it adds nothing.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> test = fit(rows, "y ~ x").term_tests()["x"]
        >>> round(test.statistic, 2), test.df, round(test.p_value, 4)
        (51.57, 1.0, 0.0188)
        """
        return ByTerm(self._result, self._result.details.tests.__getitem__)

    def f_test(self, larger: Results) -> FTest:
        """The approximate test of this model against a larger one that contains it.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> round(fit(rows, "y ~ 1").f_test(fit(rows, "y ~ x")).p_value, 4)
        0.0188
        """
        return significance.compare(self._result, larger._result)

    def concurvity(self, X: Data) -> dict[str, Concurvity]:
        """mgcv's three indices for each term against all the others, on the training rows X.

        >>> from exactgam import fit
        >>> rows = {"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}
        >>> round(fit(rows, "y ~ x + I(x^2)").concurvity(rows)["x"].worst, 4)
        0.9184
        """
        fitted, table = self._result, self._any_table(X, None, needs_offset=False)
        # A row may have been dropped from the fit for a column that is not read here.
        if table.size != fitted.statistics.rows and len(self.dropped_):
            if is_lazy(X):
                table = self._any_table(complete(X, None, {}).X, None, needs_offset=False)
            else:
                present = np.delete(np.arange(table.size + len(table.dropped)), table.dropped)
                kept = np.flatnonzero(~np.isin(present, self.dropped_))
                table = Table({name: own[kept] for name, own in table.columns.items()}, len(kept))
        return concurvity(fitted, table)

    def residuals(
        self,
        X: Data | None = None,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
        *,
        kind: diagnostics.ResidualKind = "deviance",
    ) -> Floats:
        """The residual of each row. The data is passed in the same way as to `fit`.

        X may be left out if the model kept all its training rows, as it does up to 5,000.

        >>> from exactgam import fit
        >>> fit({"y": [1, 4, 7]}, "y ~ 1", family="poisson").residuals(kind="pearson").round(9)
        array([-1.5,  0. ,  1.5])
        """
        rows, statistics = self._rows(X, y, sample_weight, offset), self._result.statistics
        if X is None and rows.table.size != statistics.rows:
            raise InputError(
                "the model kept only a sample of its training rows: pass the data again"
            )
        dropped = np.array(statistics.dropped, np.intp) if X is None else rows.table.dropped
        return diagnostics.residuals(rows, kind, dropped)

    def check_k(
        self,
        X: Data | None = None,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
    ) -> dict[str, BasisCheck]:
        """For each smooth, whether the residuals show a pattern that a larger k could follow.

        >>> from exactgam import fit
        >>> x = np.linspace(0, 1, 100)
        >>> check = fit({"x": x, "y": np.sin(20 * x)}, "y ~ s(x, k=4)").check_k()["s(x)"]
        >>> check.k, check.p_value < 0.01
        (3, True)
        """
        return diagnostics.check_k(self._result, self._rows(X, y, sample_weight, offset))

    def plot(
        self,
        path: str | Path | None = None,
        X: Data | None = None,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
        *,
        residuals: bool = False,
        level: float = 0.95,
        simultaneous: bool = False,
        corrected: bool = False,
    ) -> "Figure":
        """A Matplotlib figure of every term, written to a PNG or SVG `path` if one is given.

        A rug shows the rows, and a surface is blank far from them. `residuals` adds the partial
        residuals. The rows are those that the model kept, unless others are given as to `fit`.

        >>> from exactgam import fit
        >>> model = fit({"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}, "y ~ x")
        >>> figure = model.plot("effects.svg", residuals=True)
        """
        observed = self._rows(X, y, sample_weight, offset) if residuals else None
        if observed or X is None:
            rows = observed.table if observed else self._result.sample
        else:
            rows = self._table(X, needs_offset=False).on("cpu", 0)
        coverage = Coverage(level, simultaneous, corrected)
        return plots.plot_effects(self._result, path, coverage, rows, observed)

    def qq_plot(
        self,
        path: str | Path | None = None,
        X: Data | None = None,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
        *,
        level: float = 0.95,
    ) -> "Figure":
        """A figure of the deviance residuals: a QQ plot, and a plot against the linear predictor.

        The QQ plot's quantiles, and its band at `level`, are simulated from the fitted model where
        the family allows. The other arguments are those of `plot`.

        >>> from exactgam import fit
        >>> model = fit({"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}, "y ~ x")
        >>> figure = model.qq_plot("residuals.svg")
        """
        effects.check_level(level)
        rows = self._rows(X, y, sample_weight, offset)
        return plots.plot_residuals(self._result, path, level, rows)
