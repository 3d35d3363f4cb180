"""The panels that show each term: curves, levels, or a surface with slices through it."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, cast

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.engines.estimator.extreme_levels import at_level
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.inference.details import Place
from exactgam.engines.estimator.inference.diagnostics import Observed, numbers
from exactgam.engines.estimator.inference.effects import Band, Coverage
from exactgam.errors import printable
from exactgam.values.levels import Level, level_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_MOST_CURVES, _MOST_TICKS, _MOST_SURFACES, _MOST_LINES = 10, 30, 6, 200

_TOO_FAR = 0.1
"""A surface is blank further than this from every row, with each variable's range taken as 1."""

Panel = tuple[str, Callable[["Axes"], None]]
"""A title, and a function that draws."""

Cell = dict[str, Level]
"""One level of each of some factors."""


def as_text(text: str, most: int = 48) -> str:
    """Users' text, kept from Matplotlib's mathematics."""
    return printable(text[:most] + "…" * (len(text) > most)).replace("$", r"\$")


def _legend(axes: "Axes", lines: Sequence["Line2D"], names: Sequence[str], title: str) -> None:
    if title and len(lines) <= _MOST_CURVES:
        labels = [f" {as_text(name, 24)}" for name in names]  # The space keeps "_a" in the legend.
        axes.legend(lines, labels, title=as_text(title), fontsize="x-small", title_fontsize="small")


def _name(cell: Cell) -> str:
    return ", ".join(map(level_text, cell.values()))


def _split(band: Band, count: int) -> Iterator[Band]:
    return map(Band, *(np.reshape(values, (count, -1)) for values in band))


def _draw_curve(axes: "Axes", x: Floats, band: Band, shown: Flags, alone: bool) -> "Line2D":
    """Draw a curve at the points that are `shown`. Unless `alone`, it is thin and has no band."""
    estimate, _, low, high = (np.where(shown, values, np.nan) for values in band)
    (line,) = axes.plot(x, estimate, linewidth=1.5 if alone else 0.6, zorder=3)
    if alone:
        axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    return line


class TermPanels:
    """The panels of one term. `rows` are training rows, if any are at hand."""

    def __init__(
        self,
        fitted: Fitted,
        term: int,
        coverage: Coverage,
        rows: Table | None,
        residuals: Observed | None,
    ) -> None:
        self._fitted, self._place, self._coverage, self._rows = fitted, term, coverage, rows
        self._term = own = fitted.model.terms[term]
        self._factors, self._partial = effects.factors_of(own), None
        # A factor along the axis costs a point for each level, and any other a whole curve.
        names = list(self._factors)[: None if own.numeric_inputs else -1]
        self._cut = [x for x in names if len(self._factors[x]) > _MOST_LINES]
        self._factors |= {x: self._factors[x][:_MOST_LINES] for x in self._cut}
        if rows and residuals and len(own.numeric_inputs) == 1 and (own.by_levels or not own.by):
            values = effects.term_values(fitted, term, rows)
            working = np.where(residuals.counted, residuals.residuals("working"), np.nan)
            self._partial = values + working

    def __iter__(self) -> Iterator[Panel]:
        fitted, j = self._fitted, self._place
        title = f"{as_text(fitted.labels[j])}, EDF {fitted.edf(Place(j)) + 1e-9:.2f}"
        title += ", not unique" * (fitted.loose is not None and j in fitted.statistics.shared)
        if len(self._term.numeric_inputs) > 1:
            yield from self._surfaces(title)
        else:
            title += f"\nthe first {_MOST_LINES} levels" * bool(self._cut)
            yield title, self._curves if self._term.numeric_inputs else self._levels

    def _band(self, axes: effects.Axes) -> Band:
        table = effects.grid(self._term, axes)[1]
        return effects.term_band(self._fitted, Place(self._place), table, self._coverage)

    def _cells(self, names: Sequence[str]) -> list[Cell]:
        every = product(*(self._factors[name] for name in names))
        return [dict(zip(names, levels, strict=True)) for levels in every]

    def _members(self, cell: Cell) -> Flags:
        members = np.ones(self._rows.size if self._rows else 0, dtype=bool)
        for name, level in cell.items() if self._rows else ():
            members &= on_host(at_level(cast(Table, self._rows), name, level))
        return members

    def _curves(self, axes: "Axes") -> None:
        """A curve for each level, over the range of that level's rows, with a rug of them."""
        (name,), cells = self._term.numeric_inputs, self._cells(list(self._factors))
        x = np.linspace(*self._fitted.statistics.ranges[name], 200)
        lines, few = [], len(cells) <= _MOST_CURVES
        for cell, band in zip(
            cells, _split(self._band({**self._factors, name: x}), len(cells)), strict=True
        ):
            shown, members = np.ones(len(x), dtype=bool), self._members(cell)
            own = numbers(self._rows, name)[members] if self._rows else x[:0]
            if cell and len(own):
                shown = (x >= own.min() - (x[1] - x[0])) & (x <= own.max() + (x[1] - x[0]))
            lines.append(line := _draw_curve(axes, x, band, shown, few))
            colour, edge = line.get_color() if cell and few else "0.3", axes.get_xaxis_transform()
            axes.vlines(np.unique(own), 0, 0.03, colour, transform=edge, linewidth=0.8, alpha=0.6)
            if self._partial is not None:
                axes.scatter(own, self._partial[members], 5, color=colour, linewidths=0, alpha=0.5)
        unit = ", in days" * (name in self._fitted.statistics.dates)
        axes.set(xlabel=as_text(name) + unit, ylabel="effect")
        _legend(axes, lines, list(map(_name, cells)), ", ".join(self._factors))

    def _levels(self, axes: "Axes") -> None:
        """A point and an interval for each level. An infinite effect is an arrowhead."""
        *others, name = self._factors
        cells, levels, lines = self._cells(others), self._factors[name], []
        few, many = len(levels) <= _MOST_TICKS, len(levels) > 10 * _MOST_LINES
        for k, band in enumerate(_split(self._band(self._factors), len(cells))):
            x = np.arange(len(levels)) + 0.5 * (k - (len(cells) - 1) / 2) / len(cells)
            lines += axes.plot(x, band.estimate, "o", markersize=5 if few else 2, rasterized=many)
            colour, finite = lines[-1].get_color(), np.isfinite(band.estimate)
            axes.vlines(
                x[finite],
                band.low[finite],
                band.high[finite],
                color=colour,
                alpha=1 if few else 0.3,
                rasterized=many,
            )
            for end, height, marker in ((np.inf, 0.97, "^"), (-np.inf, 0.03, "v")):
                if len(own := x[band.estimate == end]):
                    edge = axes.get_xaxis_transform()
                    axes.plot(own, 0 * own + height, marker, color=colour, transform=edge)
        if few:
            names = [as_text(level_text(level), 20) for level in levels]
            axes.set_xticks(range(len(levels)), names)
            for label in axes.get_xticklabels() if sum(map(len, names)) > 30 else ():
                label.set(rotation=30, ha="right")
        axes.set(xlabel=as_text(name) + ", by position" * (not few), ylabel="effect")
        axes.set_xlim(-0.5, len(levels) - 0.5)
        _legend(axes, lines, list(map(_name, cells)), ", ".join(others))

    def _points(self, cell: Cell) -> Floats | None:
        """The rows of a cell, in the first two variables."""
        if self._rows is None:
            return None
        columns = [numbers(self._rows, name) for name in self._term.numeric_inputs[:2]]
        return np.unique(np.column_stack(columns)[self._members(cell)], axis=0)

    def _near(self, points: Floats | None, x: Floats, y: Floats) -> Flags:
        """Whether each point (x[i], y[j]) is near the data.

        For data on a coarse grid the distance grows with the spacing, so that no holes appear.
        """
        from scipy.spatial import KDTree

        if points is None or not len(points):
            return np.ones((len(x), len(y)), dtype=bool)
        ranges = self._fitted.statistics.ranges
        widths = np.array(
            [ranges[name][1] - ranges[name][0] for name in self._term.numeric_inputs[:2]]
        )
        points, places = (
            points / widths,
            np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1) / widths,
        )
        steps = [np.diff(np.unique(column)) for column in points.T]
        spacing = math.hypot(*(np.median(own) if len(own) else 0.0 for own in steps))
        return np.asarray(KDTree(points).query(places)[0] <= max(_TOO_FAR, 0.6 * spacing))

    def _surfaces(self, title: str) -> Iterator[Panel]:
        """The first two variables as a surface and as three slices with bands. Others are held."""
        cells, ranges = self._cells(list(self._factors)), self._fitted.statistics.ranges
        held = {
            name: np.median(numbers(self._rows, name)) if self._rows else np.mean(ranges[name])
            for name in self._term.numeric_inputs[2:]
        }
        if (count := math.prod(map(len, effects.factors_of(self._term).values()))) > _MOST_SURFACES:
            title += f"\nthe first {_MOST_SURFACES} of {count:,} levels"
        for cell in cells[:_MOST_SURFACES]:
            places = [f"{name} = {value:.4g}" for name, value in held.items()]
            places += [f"{name} = {level_text(level)}" for name, level in cell.items()]
            heading = "\n".join(filter(None, [title, as_text(", ".join(places))]))
            fixed: effects.Axes = {
                **{name: np.array([value]) for name, value in held.items()},
                **{name: [level] for name, level in cell.items()},
            }
            yield heading, partial(self._surface, fixed, self._points(cell))
            yield heading, partial(self._slices, fixed, self._points(cell))

    def _surface(self, fixed: effects.Axes, points: Floats | None, axes: "Axes") -> None:
        a, b = self._term.numeric_inputs[:2]
        x, y = (np.linspace(*self._fitted.statistics.ranges[name], 60) for name in (a, b))
        table = effects.grid(self._term, {**fixed, a: x, b: y})[1]
        values = effects.term_values(self._fitted, self._place, table).reshape(len(x), len(y))
        near = self._near(points, x, y)
        top = abs(values[near]).max() or 1.0
        shown = np.ma.masked_array(values, ~near).T
        filled = axes.contourf(x, y, shown, 15, cmap="RdBu_r", vmin=-top, vmax=top)
        axes.figure.colorbar(filled, ax=axes, label="effect")
        if points is not None:
            axes.scatter(
                points[:, 0],
                points[:, 1],
                s=8 if len(points) < 300 else 1.5,
                color="black",
                alpha=0.35,
                linewidths=0,
            )
        axes.set(xlabel=as_text(a), ylabel=as_text(b), facecolor="0.9")

    def _slices(self, fixed: effects.Axes, points: Floats | None, axes: "Axes") -> None:
        a, b = self._term.numeric_inputs[:2]
        ranges = self._fitted.statistics.ranges
        values = points[:, 1] if points is not None and len(points) else ranges[b]
        x, cuts = np.linspace(*ranges[a], 100), np.unique(np.quantile(values, [0.15, 0.5, 0.85]))
        bands = _split(self._band({**fixed, b: cuts, a: x}), len(cuts))
        near = self._near(points, x, cuts).T
        lines = [_draw_curve(axes, x, *pair, alone=True) for pair in zip(bands, near, strict=True)]
        axes.set(xlabel=as_text(a), ylabel="effect")
        _legend(axes, lines, [f"{cut:.6g}" for cut in cuts], b)
