"""The term that a shape stands for, in the form of a problem file. One builder for each basis."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from exactgam.conformance.cases import build_data
from exactgam.conformance.cases.sketch import Shape, Sketch
from exactgam.conformance.subjects.protocol import Capabilities

TermFile = dict[str, Any]

COLUMNS = ("x", "u", "v", "z")
"""The covariates, in the order in which terms take them."""


@dataclass
class Site:
    """Where term number `index` is built. Its builder asks here for the columns that it reads."""

    sketch: Sketch
    can: Capabilities
    rows: int
    data: dict[str, list[Any]]
    index: int = 0

    def covariate(self, index: int | None = None) -> str:
        """The name of a numeric column: the term's own by default."""
        index = self.index if index is None else index
        index = 0 if index == 1 and self.sketch.relation == "same" else index
        plain = build_data.covariate(self.sketch, index, self.rows)
        self.data[COLUMNS[index]] = build_data.in_units(self.sketch, plain)
        return COLUMNS[index]

    def levels(self, prefix: str, count: int) -> str:
        """The name of a factor column."""
        name = f"{prefix}{self.index + 1}"
        codes = [float(row % count) for row in range(self.rows)]
        self.data[name] = ["abcdef"[int(c)] for c in build_data.shuffled(self.sketch, name, codes)]
        return name

    def numbers(self, prefix: str) -> str:
        """The name of a column of small numbers of either sign."""
        name = f"{prefix}{self.index + 1}"
        self.data[name] = [
            int(32 * u - 12) / 8 for u in build_data.uniforms(self.sketch, name, self.rows)
        ]
        return name

    def lam(self, lam: float, derivative: int | None = 2) -> float | str:
        """λ in the units of x and the weights, so that scaling them leaves the fit as it was."""
        if lam == math.inf:
            return "inf"
        lam *= self.sketch.w_scale
        return lam if derivative is None else lam * self.sketch.x_scale ** (2 * derivative - 1)


def _breaks(shape: Shape, site: Site, x: list[float], spans: int) -> list[float]:
    """The ends of `spans` knot spans."""
    low, high = min(x), max(x) if max(x) > min(x) else min(x) + site.sketch.x_scale
    margin = {"wider": -0.25, "narrower": 0.125}.get(shape.knots, 0.0) * (high - low)
    low, high = low + margin, high - margin
    distinct = sorted(set(x))
    if shape.knots == "on_data" and len(distinct) > spans:
        return [distinct[i * (len(distinct) - 1) // spans] for i in range(spans + 1)]
    places = [i / spans for i in range(1, spans)]
    if shape.knots != "uniform":
        noise = build_data.uniforms(site.sketch, f"knots{site.index}", spans - 1)
        jitter = 0.0 if shape.knots == "clamped" else 0.7 / spans
        # Short binary fractions keep the exact solve quick.
        places = [
            round(64 * (t + jitter * (u - 0.5))) / 64 for t, u in zip(places, noise, strict=True)
        ]
    return [low, *(low + (high - low) * t for t in places), high]


def _differences(order: int, size: int) -> list[list[float]]:
    row = [float((-1) ** k * math.comb(order, k)) for k in range(order + 1)]
    return [[0.0] * i + row + [0.0] * (size - order - 1 - i) for i in range(size - order)]


def _penalty(kind: str, order: int, size: int) -> dict[str, Any]:
    """A penalty whose null space has `order` dimensions."""
    if kind in ("derivative", "difference"):
        return {kind: order}
    root = [
        [(1 + i % 2) * entry for entry in row] for i, row in enumerate(_differences(order, size))
    ]
    if kind == "root":
        return {kind: root}
    return {kind: [[sum(r[i] * r[j] for r in root) for j in range(size)] for i in range(size)]}


def _bspline(shape: Shape, site: Site, x: str) -> TermFile:
    kind, order = shape.penalty
    degree = shape.degree
    size = max(shape.size, degree + 1, order + 1)
    breaks = _breaks(shape, site, site.data[x], size - degree)
    derivative = order if kind == "derivative" else None
    if shape.knots == "repeated" and len(breaks) > 3 and degree > (derivative or 0):
        breaks[2] = breaks[1]
    if shape.knots == "at_end" and len(breaks) > 2:
        breaks[-2] = breaks[-1]
    step = (breaks[-1] - breaks[0]) / (size - degree) if shape.knots in ("uniform", "wider") else 0
    before = [breaks[0] - step * k for k in range(degree, 0, -1)]
    after = [breaks[-1] + step * k for k in range(1, degree + 1)]
    return {
        "basis": "bspline",
        "x": x,
        "degree": degree,
        "knots": before + breaks + after,
        "penalty": _penalty(kind, order, size),
        "lambda": site.lam(shape.lam, derivative),
    }


def _natural(shape: Shape, site: Site, x: str) -> TermFile:
    knots = _breaks(shape, site, site.data[x], shape.size - 1)
    return {"basis": "natural", "x": x, "knots": knots, "lambda": site.lam(shape.lam)}


def _smoothing(shape: Shape, site: Site, x: str) -> TermFile:
    return {"basis": "natural", "x": x, "lambda": site.lam(shape.lam)}


def _cyclic(shape: Shape, site: Site, x: str) -> TermFile:
    knots = _breaks(shape, site, site.data[x], shape.size)
    return {"basis": "cyclic", "x": x, "knots": knots, "lambda": site.lam(shape.lam)}


def _functions(shape: Shape, site: Site, x: str) -> TermFile:
    low, high = _breaks(shape, site, site.data[x], 1)
    unit = Fraction(2) ** math.frexp(high - low)[1]
    t = f"(t - ({Fraction(low)}))/({unit})"
    texts = [f"{t}", f"({t})^2", f"({t} - 1/4)_+^2", f"({t})^3", f"({t} - 3/8)_+^3"]
    term = {"basis": "functions", "x": x, "functions": texts[: shape.size], "domain": [low, high]}
    return term | {"lambda": site.lam(shape.lam)}


def _linear(shape: Shape, site: Site, x: str) -> TermFile:
    return {"basis": "linear", "x": x}


def _factor(shape: Shape, site: Site, x: str) -> TermFile:
    return {"basis": "factor", "x": site.levels("g", min(shape.size, 3))}


def _random(shape: Shape, site: Site, x: str) -> TermFile:
    levels = site.levels("g", min(shape.size, 6))
    return {"basis": "random", "x": levels, "lambda": site.lam(shape.lam, None)}


def _matrix(shape: Shape, site: Site, x: str) -> TermFile:
    size = min(shape.size, 5)
    term: TermFile = {"basis": "matrix", "columns": [site.numbers(c) for c in "abcde"[:size]]}
    kinds = [kind for kind in (shape.penalty[0], "root", "matrix") if kind in site.can.penalties]
    if kind := next((kind for kind in kinds if kind in ("root", "matrix")), None):
        term["penalty"] = _penalty(kind, min(shape.penalty[1], size - 1), size)
        term["lambda"] = site.lam(shape.lam, None)
    return term


def _tensor(shape: Shape, site: Site, x: str) -> TermFile:
    margins = [name for name in ("natural", "cyclic", "bspline") if name in site.can.bases]
    margins = margins or ["natural"]
    size = max(3, site.can.min_size)
    first = replace(shape, size=size)
    second = replace(first, lam=shape.second_lam)
    return {
        "basis": "tensor",
        "margins": [
            BUILDERS[margins[shape.size % len(margins)]](first, site, x),
            BUILDERS[margins[0]](second, site, site.covariate(len(COLUMNS) - 1)),
        ],
    }


BUILDERS: dict[str, Callable[[Shape, Site, str], TermFile]] = {
    "bspline": _bspline,
    "natural": _natural,
    "smoothing": _smoothing,
    "cyclic": _cyclic,
    "linear": _linear,
    "factor": _factor,
    "random": _random,
    "functions": _functions,
    "matrix": _matrix,
    "tensor": _tensor,
}


def term(shape: Shape, site: Site) -> TermFile:
    """The term, with the columns that it reads added to the site's data."""
    shape = replace(shape, size=max(shape.size, site.can.min_size))
    built = BUILDERS[shape.basis](shape, site, site.covariate())
    if shape.by and shape.basis in ("bspline", "natural", "cyclic", "linear"):
        built["by"] = site.numbers("by") if shape.by == "numeric" else site.levels("by", 2)
        if shape.by == "factor" and "lambda" in built and site.can.lambdas == "given":
            other = BUILDERS[shape.basis](replace(shape, lam=shape.second_lam), site, built["x"])
            built["lambda"] = [built["lambda"], other["lambda"]]
    return built


def width(shape: Shape, can: Capabilities) -> int:
    """About how many functions the term will have, known before there are any rows."""
    size = max(shape.size, can.min_size)
    widths = {
        "bspline": max(size, shape.degree + 1, shape.penalty[1] + 1),
        "linear": 2,
        "factor": min(size, 3),
        "tensor": max(4, can.min_size) * max(3, can.min_size),
    }
    return widths.get(shape.basis, size) * (2 if shape.by == "factor" else 1)
