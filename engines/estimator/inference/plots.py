"""Figures: each term's effect with its band, and the residuals."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference.diagnostics import Observed, Quantiles, quantiles
from exactgam.engines.estimator.inference.effects import Coverage
from exactgam.engines.estimator.inference.panels import Panel, TermPanels, as_text
from exactgam.errors import InputError
from exactgam.io import safe_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MARKER = "exactgam-plot"
_METADATA = {".png": "Software", ".svg": "Creator"}


def check_path(path: str | Path) -> None:
    """Refuse a path that a plot could not be written to."""
    if Path(path).suffix.lower() not in _METADATA:
        raise InputError(f"{path}: a plot is written as {' or '.join(_METADATA)}")
    safe_write.check_writable(path, MARKER)


def _figure(panels: Sequence[Panel], heading: str, path: str | Path | None) -> "Figure":
    """Without a path the figure belongs to pyplot, so that `plt.show()` shows it."""
    if path is None:
        from matplotlib.pyplot import figure as new
    else:
        from matplotlib.figure import Figure as new  # type: ignore[assignment]

        check_path(path)
    columns = min(len(panels), max(3, int(len(panels) ** 0.5))) if len(panels) != 4 else 2
    rows = -(-len(panels) // columns)
    figure = new(figsize=(4.2 * columns, 3.3 * rows + 0.3), layout="constrained")
    for place, (title, draw) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_title(title, fontsize="medium")
        draw(axes)
    figure.suptitle(heading, fontsize="medium", wrap=True)
    if path is not None:
        buffer, suffix = io.BytesIO(), Path(path).suffix.lower()
        figure.savefig(buffer, format=suffix[1:], dpi=120, metadata={_METADATA[suffix]: MARKER})
        safe_write.write(path, buffer.getvalue(), MARKER)
    return figure


def plot_effects(
    fitted: Fitted,
    path: str | Path | None,
    coverage: Coverage,
    rows: Table | None,
    residuals: Observed | None,
) -> "Figure":
    """A panel for each term. With `rows` it shows where the data are."""
    model = fitted.model
    if not model.terms:
        raise InputError("the model has no terms to plot")
    panels = [
        p for j in range(len(model.terms)) for p in TermPanels(fitted, j, coverage, rows, residuals)
    ]
    link = "" if model.link == "identity" else f" ({model.link} scale)"
    bands = f"{100 * coverage.level:g}%{' simultaneous' * coverage.simultaneous} bands"
    return _figure(panels, f"Effects on {as_text(model.response)}{link}, with {bands}", path)


def _qq(points: Quantiles, level: float, axes: "Axes") -> None:
    x = points.expected
    axes.fill_between(x, points.low, points.high, color="0.85", label=f"{100 * level:g}% band")
    axes.plot(x, x, color="0.4", linewidth=0.8, label="as the model expects")
    axes.scatter(x, points.observed, s=6, linewidths=0, zorder=3, label="observed")
    source = "simulated from the model" if points.simulated else "of the normal distribution"
    axes.set(xlabel=f"quantiles {source}", ylabel="deviance residuals")
    axes.legend(fontsize="x-small")


def _scatter(rows: Observed, axes: "Axes") -> None:
    counted = rows.counted
    axes.scatter(
        rows.eta[counted], rows.residuals("deviance")[counted], s=6, linewidths=0, alpha=0.6
    )
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(xlabel="linear predictor", ylabel="deviance residuals")


def plot_residuals(
    fitted: Fitted, path: str | Path | None, level: float, rows: Observed
) -> "Figure":
    """A QQ plot of the deviance residuals, and those residuals against the linear predictor."""
    panels = [
        ("QQ plot", partial(_qq, quantiles(fitted, rows, level), level)),
        ("Residuals against the fit", partial(_scatter, rows)),
    ]
    heading = f"Residuals of {as_text(fitted.model.response)}, in {rows.counted.sum():,} rows"
    return _figure(panels, heading, path)
