"""Partial effects with their bands, a panel for each term."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference.effects import (
    Band,
    default_axes,
    factors_of,
    grid_band,
    level_name,
)
from exactgam.errors import InputError, printable
from exactgam.io import safe_write

MARKER = "exactgam-plot"
_METADATA = {".png": "Software", ".svg": "Creator"}
_MOST_CURVES, _MOST_TICKS, _MOST_SURFACES = 10, 30, 6

Panel = tuple[str, Callable[[Any], None]]
"""A title, and a function that draws on Matplotlib axes."""


def _text(text: str, most: int = 48) -> str:
    """Users' text, kept from Matplotlib's mathematics."""
    return printable(text[:most] + "…" * (len(text) > most)).replace("$", r"\$")


def _legend(axes: Any, handles: list[Any], names: list[str], title: str) -> None:
    if 1 < len(handles) <= _MOST_CURVES:
        labels = [f" {_text(name, 24)}" for name in names]
        axes.legend(handles, labels, title=_text(title), fontsize="x-small", title_fontsize="small")


def _groups(band: Band, count: int) -> Iterator[tuple[Any, Any, Any]]:
    parts = (values.reshape(count, -1) for values in (band.estimate, band.low, band.high))
    return zip(*parts, strict=True)


def _curves(name: str, x: Any, band: Band, by: str, groups: list[str], axes: Any) -> None:
    handles = []
    for estimate, low, high in _groups(band, len(groups)):
        handles += axes.plot(x, estimate)
        axes.fill_between(x, low, high, color=handles[-1].get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel=_text(name), ylabel="effect")
    _legend(axes, handles, groups, by)


def _levels(name: str, levels: Any, band: Band, by: str, groups: list[str], axes: Any) -> None:
    handles, few = [], len(levels) <= _MOST_TICKS
    for k, (estimate, low, high) in enumerate(_groups(band, len(groups))):
        x = np.arange(len(levels)) + 0.5 * (k - (len(groups) - 1) / 2) / len(groups)
        handles += axes.plot(x, estimate, "o", markersize=5 if few else 2)
        axes.vlines(x, low, high, color=handles[-1].get_color(), alpha=1 if few else 0.3)
    if few:
        names = [_text(level_name(level), 20) for level in levels]
        slanted = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 30 else {}
        axes.set_xticks(range(len(levels)), names, **slanted)
    axes.set(xlabel=_text(name) + ", by position" * (not few), ylabel="effect")
    axes.set_xlim(-0.5, len(levels) - 0.5)
    _legend(axes, handles, groups, by)


def _surface(grid: dict[str, Any], band: Band, axes: Any) -> None:
    (a, x), (b, y) = grid.items()
    values = band.estimate.reshape(len(x), len(y)).T
    top = abs(values).max() or 1.0
    filled = axes.contourf(x, y, values, 15, cmap="RdBu_r", vmin=-top, vmax=top)
    axes.figure.colorbar(filled, ax=axes, label="effect")
    axes.set(xlabel=_text(a), ylabel=_text(b))


def _tensor_panels(fitted: Fitted, term: int, title: str, level: float) -> Iterator[Panel]:
    """The first two variables as a surface and as three slices with bands; others mid-range."""
    own, full = fitted.model.terms[term], default_axes(fitted, term, 41)
    a, b, *others = own.numeric_inputs
    held = {name: full[name][20:21] for name in others}
    if own.copies > _MOST_SURFACES:
        title += f"\nthe first {_MOST_SURFACES} of {own.copies} levels"
    for group in (own.by_levels or (None,))[:_MOST_SURFACES]:
        fixed = held if group is None else held | {own.by or "": (group,)}
        places = [f"{name} = {values[0]:.3g}" for name, values in held.items()]
        places += [] if group is None else [f"{own.by} = {level_name(group)}"]
        heading = "\n".join(filter(None, [title, _text(", ".join(places))]))
        grid, cuts = {a: full[a], b: full[b]}, full[b][[6, 20, 34]]
        yield heading, partial(_surface, grid, grid_band(fitted, term, fixed | grid, level)[1])
        band = grid_band(fitted, term, fixed | {b: cuts, a: full[a]}, level)[1]
        yield heading, partial(_curves, a, full[a], band, b, [f"{cut:.4g}" for cut in cuts])


def _panels(fitted: Fitted, level: float) -> Iterator[Panel]:
    for j, (label, term) in enumerate(zip(fitted.labels, fitted.model.terms, strict=True)):
        title = f"{_text(label)}, EDF {fitted.details.edf[j] + 1e-9:.2f}"
        if fitted.loose is not None and j in fitted.statistics.shared:
            title += ", not unique"
        if len(term.numeric_inputs) > 1:
            yield from _tensor_panels(fitted, j, title, level)
            continue
        grid = default_axes(fitted, j, 200)
        name = list(grid)[-1]
        draw = _levels if name in factors_of(term) else _curves
        groups = [level_name(group) for group in term.by_levels or [""]]
        band = grid_band(fitted, j, grid, level)[1]
        yield title, partial(draw, name, grid[name], band, term.by or "", groups)


def check_path(path: str | Path) -> None:
    """Refuse a path that `plot` could not write."""
    if Path(path).suffix.lower() not in _METADATA:
        raise InputError(f"{path}: a plot is written as {' or '.join(_METADATA)}")
    safe_write.check_writable(path, MARKER)


def plot(fitted: Fitted, path: str | Path | None, level: float) -> Any:
    """The figure. Without a path it belongs to pyplot, so that `plt.show()` shows it."""
    if path is None:
        from matplotlib.pyplot import figure as new
    else:
        from matplotlib.figure import Figure as new  # type: ignore[assignment]

        check_path(path)
    if not (panels := list(_panels(fitted, level))):
        raise InputError("the model has no terms to plot")
    columns = min(len(panels), max(3, int(len(panels) ** 0.5))) if len(panels) != 4 else 2
    rows = -(-len(panels) // columns)
    figure = new(figsize=(4.2 * columns, 3.3 * rows + 0.3), layout="constrained")
    for place, (title, draw) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_title(title, fontsize="medium")
        draw(axes)
    link = "" if fitted.model.link == "identity" else f" ({fitted.model.link} scale)"
    heading = f"Effects on {_text(fitted.model.response)}{link}, with {100 * level:g}% bands"
    figure.suptitle(heading, fontsize="medium", wrap=True)
    if path is not None:
        buffer, suffix = io.BytesIO(), Path(path).suffix.lower()
        figure.savefig(buffer, format=suffix[1:], dpi=120, metadata={_METADATA[suffix]: MARKER})
        safe_write.write(path, buffer.getvalue(), MARKER)
    return figure
