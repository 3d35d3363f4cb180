"""The covariates and weights of a sketch, degenerate where it asks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from exactgam.conformance.cases import everyday_data
from exactgam.conformance.cases.facts import PLAIN_RANGE, PLAIN_ROWS
from exactgam.conformance.cases.sketch import Sketch
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.families import FAMILIES

_Value = TypeVar("_Value", int, float)

_COLUMNS = ("x", "u", "v", "z", "z2", "z3", "s", "s2", "s3")
"""The covariates. Term j takes number j, and j + 3 and j + 6 if it has several variables."""

_LABELS: dict[str, Sequence[str | float]] = {
    "text": "abcdef",
    "numbers": (1.0, 2.0, 9.0, 10.0, 20.0, 99.0),
}

# Only Random.random() is promised to give the same stream in every version of Python.
_STEPS: dict[str, Callable[[float], float]] = {
    "grid": lambda u: 1.0,
    "whole": lambda u: 1.0 + int(2.5 * u),
    "decimal": lambda u: 0.2 + 1.6 * u,
    "skewed": lambda u: (1 + int(40 * u * u * u)) / 8,
}
_WEIGHTS: dict[str | None, Callable[[float], float]] = {
    None: lambda u: 1.0,
    "whole": lambda u: 2.0 ** int(3 * u),
    "decimal": lambda u: round(0.3 + 3 * u, 1),
    "uneven": lambda u: 2.0 ** int(25 * u - 12),
}


def uniforms(sketch: Sketch, purpose: str, count: int) -> list[float]:
    """Numbers in [0, 1). Each purpose has its own stream, so that shrinking one leaves the rest."""
    stream = Random(f"{sketch.seed} {purpose}")
    return [stream.random() for _ in range(count)]


def shuffled(sketch: Sketch, purpose: str, values: list[_Value]) -> list[_Value]:
    """The values in a seeded order."""
    keys = uniforms(sketch, purpose, len(values))
    return [value for _, value in sorted(zip(keys, values, strict=True))]


def ranks(sketch: Sketch, index: int, rows: int) -> list[float]:
    """Where each row stands in everyday covariate number `index`, from 0 to 1."""

    def scores(number: int) -> list[float]:
        drawn = uniforms(sketch, f"score{number}", rows)
        return [everyday_data.normal_quantile(max(u, 1e-9)) for u in drawn]

    share = everyday_data.CORRELATION if index else 0.0
    if index == 1 and sketch.relation == "correlated":
        share = everyday_data.CLOSE_CORRELATION
    pairs = zip(scores(0), scores(index), strict=True)
    mixed = [share * first + math.sqrt(1 - share**2) * own for first, own in pairs]
    return everyday_data.ranks(mixed, uniforms(sketch, f"rank{index}", rows))


def covariate(sketch: Sketch, index: int, rows: int) -> list[float]:
    """Covariate number `index`: in everyday units, or else from 0 in steps of about 1."""
    if sketch.units:
        kind = everyday_data.variable(sketch.units, index % 3)
        values = kind.values(ranks(sketch, index, rows), rounded=bool(sketch.ties))
        return everyday_data.standardised(values) if sketch.relation and not index else values
    if index == 1 and sketch.relation:
        return _related(sketch, covariate(sketch, 0, rows))
    x = [0.0]
    for u in uniforms(sketch, f"x{index}", rows - 1):
        x.append(round(x[-1] + _STEPS[sketch.spacing](u), 2 if sketch.spacing == "decimal" else 3))
    if sketch.many:
        x = [value / 2 ** (sketch.many // 32).bit_length() for value in x]
    if sketch.gap and rows > 2:
        x[rows // 2] = x[rows // 2 - 1] + sketch.gap
    if index == 0:
        x = [x[_tied(sketch.ties, row, rows)] for row in range(rows)]
    return shuffled(sketch, f"order{index}", x) if index or sketch.seed > 2 else x


def _tied(ties: str | None, row: int, rows: int) -> int:
    """The row whose x this row takes."""
    return {
        None: row,
        "one": row - (row == rows // 2),
        "some": row - (row % 3 == 2),
        "end": row if row > rows // 2 else 0,
        "most": row % 3,
        "all": 0,
    }[ties]


def _related(sketch: Sketch, x: list[float]) -> list[float]:
    noise = uniforms(sketch, "relation", len(x))
    if sketch.relation == "correlated":
        return [
            a + int(32 * u) / 8 + row / 64 for row, (a, u) in enumerate(zip(x, noise, strict=True))
        ]
    slope = -2.0 if sketch.relation == "affine" else 1.0
    return [slope * a + sketch.apart * int(3 * u) + 0.0 for a, u in zip(x, noise, strict=True)]


def weights(sketch: Sketch, rows: int) -> list[float] | None:
    """The weights, if there are any. The first row's is positive unless an `end` is asked for."""
    if not (sketch.weights or sketch.zeros or sketch.w_scale != 1):
        return None
    kind = "whole" if sketch.weights and FAMILIES[sketch.family[0]].trials else sketch.weights
    zeros = {
        None: range(0),
        "one": range(1, 2),
        "end": range(min(1, rows - 1)),
        "some": range(1, rows, 4),
        "most": [row for row in range(rows) if row % 3],
    }[sketch.zeros]
    drawn = uniforms(sketch, "weights", rows)
    return [
        0.0 if row in zeros else _WEIGHTS[kind](u) * sketch.w_scale for row, u in enumerate(drawn)
    ]


@dataclass(frozen=True)
class Site:
    """Where term number `index` is built. Its builder asks here for the columns that it reads."""

    sketch: Sketch
    can: Capabilities
    rows: int
    total_weight: float
    index: int = 0
    data: dict[str, list[Any]] = field(default_factory=dict)
    factors: set[str] = field(default_factory=set)

    def covariate(self, index: int | None = None) -> str:
        """The name of a numeric column: the term's own by default."""
        sketch, index = self.sketch, self.index if index is None else index
        index = 0 if index == 1 and sketch.relation == "same" else index
        plain = covariate(sketch, index, self.rows)
        self.data[_COLUMNS[index]] = [(x + sketch.x_shift) * sketch.x_scale for x in plain]
        return _COLUMNS[index]

    def levels(self, prefix: str, count: int, codes: str = "text") -> str:
        """The name of a factor column."""
        name, levels = f"{prefix}{self.index + 1}", [row % count for row in range(self.rows)]
        if self.sketch.units and prefix != "by":
            levels = everyday_data.levels(count, self.rows)
        self.data[name] = [_LABELS[codes][level] for level in shuffled(self.sketch, name, levels)]
        self.factors.add(name)
        return name

    def numbers(self, prefix: str) -> str:
        """The name of a column of small numbers of either sign."""
        name = f"{prefix}{self.index + 1}"
        self.data[name] = [int(32 * u - 12) / 8 for u in uniforms(self.sketch, name, self.rows)]
        return name

    def lam(self, lam: float, x: str | None = None, power: int = 0) -> float | str:
        """λ in the units of the weights and of x to a power, so that it smooths as much in any."""
        if lam == math.inf:
            return "inf"
        if not self.sketch.units:
            return lam * self.sketch.w_scale * self.sketch.x_scale**power
        length = (max(self.data[x]) - min(self.data[x])) / PLAIN_RANGE if x else 1.0
        return float(f"{lam * self.total_weight / PLAIN_ROWS * length**power:.3g}")

    def new_rows(self, name: str, places: Sequence[float]) -> list[Any]:
        """A column's values at some places, with its range taken as [0, 1]."""
        column = self.data[name]
        if name in self.factors or self.sketch.predict == "training":
            return [column[row % self.rows] for row in range(len(places))]
        low, high = min(column), max(column)
        return [high if place == 1 else low + (high - low) * place for place in places]
