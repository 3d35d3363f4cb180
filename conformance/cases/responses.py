"""The response of a sketch: a signal with noise, moved into the range that its family declares."""

import math
from collections.abc import Callable

from exactgam.conformance.cases import build_data
from exactgam.conformance.cases.build_data import Site
from exactgam.conformance.cases.everyday_data import normal_quantile
from exactgam.conformance.cases.sketch import Sketch, is_least_squares, is_limited
from exactgam.families import FAMILIES, Interval

_PLAIN_Y = (1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 0)


def _wave(t: float) -> float:
    return 1 + 2 * t + 48 * t * (1 - t) * (0.7 - t)


_SIGNALS: dict[str, Callable[[float, float, float], float]] = {
    "curve": lambda x, t, u: _wave(t) + 4 * u,
    "noise": lambda x, t, u: float(int(10 * u)),
    "near_line": lambda x, t, u: round(8 * t + u, 2),
    "line": lambda x, t, u: x,
    "constant": lambda x, t, u: 3.0,
}
"""Functions of x, of its place t in [0, 1], and of a uniform u. Most values lie in [0, 10]."""


def _signal(site: Site) -> list[float]:
    sketch, rows = site.sketch, site.rows
    x = build_data.covariate(sketch, 0, rows)
    low, span = min(x), (max(x) - min(x)) or 1.0
    places = [(value - low) / span for value in x]
    if sketch.units:
        places = build_data.ranks(sketch, 0, rows)
    if sketch.response == "separated":
        return [float(t > 0.5) for t in places]
    noise = build_data.uniforms(sketch, "y", rows)
    if sketch.response == "additive" or (sketch.units and sketch.response == "curve"):
        return _additive(site, places, noise)
    if sketch.response != "curve":
        return list(map(_SIGNALS[sketch.response], x, places, noise))
    if sketch.seed == 0:
        return [float(_PLAIN_Y[row % len(_PLAIN_Y)]) for row in range(rows)]
    decimals = 0 if sketch.spacing in ("grid", "whole") else 2
    return [float(round(y, decimals)) for y in map(_SIGNALS["curve"], x, places, noise)]


def _additive(site: Site, places: list[float], noise: list[float]) -> list[float]:
    """An effect of every column, so that no term is best left out, and normal noise."""
    means = [1 + _wave(t) for t in places]
    others = [name for name in site.data if name != "x"]
    for name in others:
        distinct = {value: k for k, value in enumerate(sorted(set(site.data[name])))}
        ranks = [distinct[value] / len(distinct) for value in site.data[name]]
        effects = [3 * t if name in site.factors else 12 * t * (1 - t) for t in ranks]
        means = [mean + e / math.sqrt(len(others)) for mean, e in zip(means, effects, strict=True)]
    spread = 1.25 if site.sketch.units else 0.5
    errors = (spread * normal_quantile(max(u, 1e-9)) for u in noise)
    return [abs(round(mean + error, 2)) for mean, error in zip(means, errors, strict=True)]


def _shares(sketch: Sketch, signal: list[float], weights: list[float] | None) -> list[float]:
    """Successes out of w trials, at odds that keep most samples from being separable."""
    trials = [max(count, 1.0) for count in weights or [1.0] * len(signal)]
    chances = build_data.uniforms(sketch, "trials", len(signal))
    return [
        min(int(count * min(0.2 + value / 15, 0.8) + u), count) / count
        for value, count, u in zip(signal, trials, chances, strict=True)
    ]


def _between(ends: Interval, signal: list[float]) -> list[float]:
    low, span = float(ends.low), float(ends.high - ends.low)
    return [low + span * round(min(0.1 + value / 14, 0.95), 3) for value in signal]


def response(site: Site, weights: list[float] | None) -> list[float]:
    """The response, for any registered family. The site holds the columns that the terms read."""
    sketch, rows = site.sketch, site.rows
    family, signal = FAMILIES[sketch.family[0]], _signal(site)
    ends = family.response
    if sketch.response == "separated":
        return signal
    if is_least_squares(sketch.family):
        return [(value + sketch.y_shift) * sketch.y_scale for value in signal]
    if family.trials:
        return _shares(sketch, signal, weights)
    if math.isfinite(ends.low) and math.isfinite(ends.high):
        return _between(ends, signal)
    if math.isfinite(ends.high):
        return [float(ends.high) - value - 2 for value in signal]
    low = float(ends.low) if math.isfinite(ends.low) else 0.0
    if not ends.closed:
        return [low + value + 2 for value in signal]
    if family.parameter:  # A parameter of dispersion can be estimated only if there is some.
        spread = build_data.uniforms(sketch, "dispersion", rows)
        signal = [
            round(value * (0.1 + 3 * u * u), 2) for value, u in zip(signal, spread, strict=True)
        ]
    # Under a link such as the identity, zeros would draw the fit to the edge of its range.
    low += 2 * is_limited(sketch.family)
    if family.known_scale:
        return [low + math.floor(value * sketch.y_scale) for value in signal]
    return [low + value * (value >= 1.5) for value in signal]
