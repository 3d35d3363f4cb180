"""Small SVG plots. They take their colours from the page, and hundreds of them weigh little."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from exactgam.conformance.records.entries import Entry
from exactgam.conformance.records.runs import Comparison, Outcome
from exactgam.conformance.reports.findings import Shown, rows

WIDTH, HEIGHT = 400, 250
LEFT, RIGHT, TOP, BOTTOM = 58, 386, 10, 208

_LARGEST = 1e300
"""Past this a range could overflow, so such a value is left out like one that is not finite."""

_SHAPES = {
    "dot": "h0",
    "ring": "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "cross": "m-3-3l6 6m0-6l-6 6",
    "dash": "m-6 0h12",
}


@dataclass(frozen=True)
class Series:
    """Points with one label. `style` is a class of the page, and `joined` draws a line too."""

    label: str
    style: str
    shape: str
    points: Sequence[tuple[Any, Any]]
    joined: bool = False


@dataclass(frozen=True)
class Axis:
    """A linear axis. On a `powers` axis a value k stands for 10ᵏ. `whole` ticks are integers."""

    title: str
    low: float
    high: float
    powers: bool = False
    whole: bool = False

    @classmethod
    def around(cls, title: str, values: Iterable[float], powers: bool = False) -> "Axis":
        """The axis that holds the values, with a margin."""
        low, high = min(values := list(values) or [0.0]), max(values)
        margin = max(0.07 * (high - low), 1e-15 * abs(high), 0.6 * powers, 1e-300)
        if low == high and not powers:
            margin = abs(high) / 10 or 1.0
        return cls(title, low - margin, high + margin, powers, whole=powers)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    @property
    def origin(self) -> float:
        """What is taken off the labels, where they would differ only in their last digits."""
        span = self.high - self.low
        far = span < abs(self.high) / 100
        return round((self.low + self.high) / 2, -math.floor(math.log10(span))) if far else 0.0

    @property
    def exponent(self) -> int:
        """The power of ten that is taken out of the labels, where they would be long."""
        exponent = math.floor(math.log10(self.high - self.low))
        return 0 if -2 <= exponent <= 3 else exponent

    @property
    def label(self) -> str:
        """The title, with the origin and the unit."""
        sign = "−" if self.origin > 0 else "+"
        title = f"{self.title} {sign} {abs(self.origin):.16g}" if self.origin else self.title
        return f"{title}, in units of 1e{self.exponent}" if self.exponent else title

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Up to eight round values, as shares of the axis with their labels."""
        least = max((self.high - self.low) / 7, float(self.whole))
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= least)
        first, last = ((end - self.origin) / step for end in (self.low, self.high))
        values = [k * step for k in range(math.ceil(first), math.floor(last) + 1)]
        labels = (f"{v / 10.0**self.exponent:.7g}".replace("-", "−") for v in values)
        return list(zip((self.share(v + self.origin) for v in values), labels, strict=True))


@dataclass(frozen=True)
class Plot:
    """Series on two axes. `level` is a horizontal line, with its label."""

    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    level: tuple[float, str] | None = None

    def _places(self, series: Series) -> list[str]:
        """Whole pixels, each once, so that the size of the plot is bounded."""
        shares = ((self.x.share(x), self.y.share(y)) for x, y in sorted(series.points))
        return list(dict.fromkeys(f"{self.across(x)} {self.down(y)}" for x, y in shares))

    @staticmethod
    def across(share: float) -> int:
        """The pixel of a share of the x axis."""
        return round(LEFT + share * (RIGHT - LEFT))

    @staticmethod
    def down(share: float) -> int:
        """The pixel of a share of the y axis."""
        return round(BOTTOM + share * (TOP - BOTTOM))

    def marks(self, series: Series, places: Sequence[str] = ()) -> str:
        """The SVG path of a series' points, or of its shape at given places."""
        shape = _SHAPES[series.shape]
        return "".join(f"M{place}{shape}" for place in places or self._places(series))

    def line(self, series: Series) -> str:
        """The SVG path that joins a series' points."""
        return "M" + "L".join(self._places(series))


def _drawable(series: Iterable[Series]) -> list[Series]:
    kept = []
    for one in series:
        points = [p for p in one.points if all(v is not None and abs(v) < _LARGEST for v in p)]
        kept += [Series(one.label, one.style, one.shape, points, one.joined)] * bool(points)
    return kept


def _power(value: float | None) -> float | None:
    return math.log10(value) if value and value > 0 else None


def digit_plots(entry: Entry) -> list[Plot]:
    """The digits of each case's fit against its λ, and against its conditioning."""
    fits: dict[str, Outcome] = {}
    for outcome in entry.outcomes:
        # A case's outcomes start with that of its fitted values.
        if outcome.digits is not None:
            fits.setdefault(outcome.case, outcome)
    against: dict[str, Callable[[Outcome], float | None]] = {
        "the largest λ": lambda outcome: _power(outcome.lam),
        "the condition number of H": lambda outcome: outcome.condition,
    }
    plots, level = [], (float(entry.digits), f"{entry.digits} digits asked")
    for title, place in against.items():
        points: dict[str, list[Any]] = defaultdict(list)
        for outcome in fits.values():
            points[outcome.verdict].append((place(outcome), outcome.digits))
        shapes = {"undecided": "dot", "convention": "dot", "pass": "dot", "wrong": "cross"}
        if series := _drawable(Series(v, v, shape, points[v]) for v, shape in shapes.items()):
            x = Axis.around(title, (p[0] for one in series for p in one.points), powers=True)
            y = Axis("correct digits of the fit", -0.8, 16.8)
            plots.append(Plot(f"Correct digits against {title}", x, y, series, level))
    return plots


def _abscissa(shown: Shown, comparison: Comparison) -> tuple[Axis, list[float]]:
    """The first covariate if there is an entry for each row, and otherwise the entries in turn."""
    problem = shown.problem
    tables = {"fitted": problem.data, "standard_errors": problem.data, "predicted": problem.predict}
    names = [name for term in problem.terms for name in term.numeric_inputs]
    if (table := tables.get(comparison.quantity)) and names:
        xs = [float(x) for x in table[names[0]]]
        return Axis.around(names[0], xs), xs
    count = len(comparison.exact)
    return Axis("entry", 0.5, count + 0.5, whole=True), [k + 1.0 for k in range(count)]


def _upright(caption: str, x: Axis, y: str, series: list[Series], powers: bool = False) -> Plot:
    """A plot whose y axis is fitted to the points."""
    series = _drawable(series)
    heights = (point[1] for one in series for point in one.points)
    return Plot(caption, x, Axis.around(y, heights, powers), series)


def _values(shown: Shown, comparison: Comparison) -> Plot:
    (x, xs), problem, name = _abscissa(shown, comparison), shown.problem, shown.summary.entry.key
    ys = problem.data[problem.response] if comparison.quantity == "fitted" else ()
    curve = len(ys) > 0 and problem.predictors == (x.title,)
    series = [
        Series("data", "data", "dot", list(zip(xs, map(float, ys), strict=False))),
        Series("right", "exact", "ring", list(zip(xs, comparison.exact, strict=False)), curve),
        Series(name, "wrong", "cross", list(zip(xs, comparison.got, strict=False)), curve),
    ]
    lost = sum(got is not None and not abs(got) < _LARGEST for got in comparison.got)
    caption = f"The right {comparison.quantity}, and the answer given"
    return _upright(
        caption + f" ({lost} off the scale)" * bool(lost), x, comparison.quantity, series
    )


def _errors(shown: Shown, comparison: Comparison) -> Plot:
    x, xs = _abscissa(shown, comparison)
    pairs = list(zip(xs, rows(comparison), strict=False))
    series = [
        Series("allowed", "exact", "dash", [(x, _power(row.allowed)) for x, row in pairs]),
        Series("error", "wrong", "cross", [(x, _power(row.error)) for x, row in pairs]),
    ]
    return _upright("The error, and what is allowed", x, "error", series, powers=True)


def finding_plots(shown: Shown) -> list[Plot]:
    """The right values with the subject's, and then the errors, which may not show there.

    A single number has no pattern of errors to see, so the fit behind it comes second instead.
    """
    if not (first := shown.comparison):
        return []
    plots = [_values(shown, first)]
    if len(first.exact) == 1:
        plots += [_values(shown, other) for other in shown.finding.comparisons[1:2]]
    elif len((errors := _errors(shown, first)).series) == 2:
        plots.append(errors)
    return [plot for plot in plots if plot.series]
