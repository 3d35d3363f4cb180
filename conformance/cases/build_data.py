"""The data of a sketch: covariates, weights and a response, degenerate where it asks."""

import math
from collections.abc import Callable
from random import Random

from exactgam.conformance.cases.sketch import Sketch

_PLAIN_Y = (1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 0)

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


def shuffled(sketch: Sketch, purpose: str, values: list[float]) -> list[float]:
    """The values in a seeded order."""
    keys = uniforms(sketch, purpose, len(values))
    return [value for _, value in sorted(zip(keys, values, strict=True))]


def covariate(sketch: Sketch, index: int, rows: int) -> list[float]:
    """Covariate number `index` in plain units: from 0, in steps of about 1."""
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


def in_units(sketch: Sketch, x: list[float]) -> list[float]:
    """Plain values, shifted and scaled as the sketch says."""
    return [(value + sketch.x_shift) * sketch.x_scale for value in x]


def weights(sketch: Sketch, rows: int) -> list[float] | None:
    """The weights, if there are any. The first row's is positive unless an `end` is asked for."""
    if not (sketch.weights or sketch.zeros or sketch.w_scale != 1):
        return None
    kind = "whole" if sketch.weights and sketch.family[0] == "binomial" else sketch.weights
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


def response(sketch: Sketch, x: list[float], w: list[float] | None) -> list[float]:
    """The response, given the first covariate in plain units and the weights."""
    noise = uniforms(sketch, "y", len(x))
    low, span = min(x), (max(x) - min(x)) or 1.0
    places = [(value - low) / span for value in x]
    if sketch.response == "separated":
        return [float(t > 0.5) for t in places]
    shape = _SHAPES[sketch.response]
    y = [shape(value, t, u) for value, t, u in zip(x, places, noise, strict=True)]
    if sketch.response == "curve" and sketch.seed == 0:
        y = [float(_PLAIN_Y[row % len(_PLAIN_Y)]) for row in range(len(x))]
    elif sketch.response == "curve":
        y = [float(round(value, 0 if sketch.spacing in ("grid", "whole") else 2)) for value in y]
    family = sketch.family[0]
    if family == "binomial":
        # Successes out of w trials, at odds that keep most samples from being separable.
        trials = [max(count, 1.0) for count in w or [1.0] * len(y)]
        chances = uniforms(sketch, "trials", len(y))
        return [
            min(int(count * min(0.2 + value / 15, 0.8) + u), count) / count
            for value, count, u in zip(y, trials, chances, strict=True)
        ]
    if family == "poisson":
        return [float(math.floor(value * sketch.y_scale)) for value in y]
    if family == "gamma":
        return [value + 2 for value in y]
    return [(value + sketch.y_shift) * sketch.y_scale for value in y]


_SHAPES: dict[str, Callable[[float, float, float], float]] = {
    "curve": lambda x, t, u: 1 + 2 * t + 48 * t * (1 - t) * (0.7 - t) + 4 * u,
    "noise": lambda x, t, u: float(int(10 * u)),
    "near_line": lambda x, t, u: round(8 * t + u, 2),
    "line": lambda x, t, u: x,
    "constant": lambda x, t, u: 3.0,
}
