"""The term that a sketch stands for, in the form of a problem file.

A basis with a builder here is posed with awkward knots and penalties too. Any other registered
basis is posed as its record's `keys_over` gives it.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactgam.conformance.cases import build_data
from exactgam.conformance.cases.build_data import Site
from exactgam.conformance.cases.sketch import TermSketch
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.errors import InputError
from exactgam.terms import BASES, Curve, Penalised

TermFile = dict[str, Any]

MOST_THIN_PLATE_KNOTS = 20
"""The reference encloses eigenvectors of a matrix of this order."""

_BASES_WITH = {
    "second_penalty": ("bspline", "natural", "cyclic"),
    "shrink": ("bspline", "natural", "thin_plate"),
    "null_space": ("bspline", "natural", "thin_plate", "tensor"),
    "full_rank": ("thin_plate",),
    "shape": ("bspline", "natural"),
    "numeric": ("bspline", "natural", "cyclic", "linear", "cyclic_bspline", "thin_plate", "tensor"),
    "ordered": ("bspline", "natural", "thin_plate"),
}
_BASES_WITH |= {"factor": _BASES_WITH["numeric"], "random": _BASES_WITH["ordered"]}


def takes(basis: str, addition: str) -> bool:
    """Whether a term can have a kind of `by`, an `extra` or a shape. Most extras are a tensor's."""
    return basis in _BASES_WITH.get(addition, ("tensor",))


def is_penalised(basis: str, can: Capabilities) -> bool:
    """Whether a term of this basis has a λ."""
    if basis == "matrix":
        return bool({"root", "matrix"} & set(can.penalties))
    return basis in ("smoothing", "tensor") or issubclass(BASES[basis], Penalised)


def _breaks(term: TermSketch, site: Site, name: str, spans: int) -> list[float]:
    """The ends of `spans` knot spans."""
    x = site.data[name]
    low, high = min(x), max(x) if max(x) > min(x) else min(x) + site.sketch.x_scale
    margin = {"wider": -0.25, "narrower": 0.125}.get(term.knots, 0.0) * (high - low)
    low, high = low + margin, high - margin
    distinct = sorted(set(x))
    if term.knots == "on_data" and len(distinct) > spans:
        return [distinct[i * (len(distinct) - 1) // spans] for i in range(spans + 1)]
    places = [i / spans for i in range(1, spans)]
    if term.knots != "uniform":
        noise = build_data.uniforms(site.sketch, f"knots{site.index}", spans - 1)
        jitter = 0.0 if term.knots == "clamped" else 0.7 / spans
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


def _penalised(term: TermSketch, site: Site, x: str, size: int) -> TermFile:
    kind, order = term.penalty
    power = 2 * order - 1 if kind == "derivative" else 0
    return {"penalty": _penalty(kind, order, size), "lambda": site.lam(term.lam, x, power)}


def _bspline(term: TermSketch, site: Site, x: str) -> TermFile:
    (kind, order), degree = term.penalty, term.degree
    size = max(term.size, degree + 1, order + 1)
    breaks = _breaks(term, site, x, size - degree)
    if site.can.knots == "data":
        breaks = sorted(set(site.data[x]))
        size = len(breaks) - 1 + degree
    if term.knots == "repeated" and len(breaks) > 3 and degree > order * (kind == "derivative"):
        breaks[2] = breaks[1]
    if term.knots == "at_end" and len(breaks) > 2:
        breaks[-2] = breaks[-1]
    step = (breaks[-1] - breaks[0]) / (size - degree) if term.knots in ("uniform", "wider") else 0
    before = [breaks[0] - step * k for k in range(degree, 0, -1)]
    after = [breaks[-1] + step * k for k in range(1, degree + 1)]
    spline = {"basis": "bspline", "x": x, "degree": degree, "knots": before + breaks + after}
    return spline | _penalised(term, site, x, size)


def _cyclic_bspline(term: TermSketch, site: Site, x: str) -> TermFile:
    size = max(term.size, term.degree + 1, term.penalty[1] + 1)
    knots = _breaks(term, site, x, size)
    spline = {"basis": "cyclic_bspline", "x": x, "degree": term.degree, "knots": knots}
    return spline | _penalised(term, site, x, size)


def _natural(term: TermSketch, site: Site, x: str) -> TermFile:
    knots = _breaks(term, site, x, term.size - 1)
    return {"basis": "natural", "x": x, "knots": knots, "lambda": site.lam(term.lam, x, 3)}


def _smoothing(term: TermSketch, site: Site, x: str) -> TermFile:
    return {"basis": "natural", "x": x, "lambda": site.lam(term.lam, x, 3)}


def _cyclic(term: TermSketch, site: Site, x: str) -> TermFile:
    knots = _breaks(term, site, x, term.size)
    return {"basis": "cyclic", "x": x, "knots": knots, "lambda": site.lam(term.lam, x, 3)}


def _functions(term: TermSketch, site: Site, x: str) -> TermFile:
    low, high = _breaks(term, site, x, 1)
    unit = Fraction(2) ** math.frexp(high - low)[1]
    t = f"(t - ({Fraction(low)}))/({unit})"
    texts = [f"{t}", f"({t})^2", f"({t} - 1/4)_+^2", f"({t})^3", f"({t} - 3/8)_+^3"]
    given = {"basis": "functions", "x": x, "functions": texts[: term.size], "domain": [low, high]}
    return given | {"lambda": site.lam(term.lam, x, 3)}


def _thin_plate_order(term: TermSketch) -> tuple[int, int]:
    """m, and the number of polynomials that its penalty leaves free."""
    order = min(max(term.penalty[1], term.variables // 2 + 1), 3)
    return order, math.comb(order + term.variables - 1, term.variables)


def _thin_plate(term: TermSketch, site: Site, x: str) -> TermFile:
    names = [x, *(site.covariate(site.index + 3 * k) for k in range(1, term.variables))]
    order, free = _thin_plate_order(term)
    size, full = free + max(term.size - 2, 1), term.extra == "full_rank"
    rows = sorted(set(zip(*(site.data[name] for name in names), strict=True)))
    count = min(size if full else max(MOST_THIN_PLATE_KNOTS, size + 2), len(rows))
    knots = [rows[i * (len(rows) - 1) // max(count - 1, 1)] for i in range(count)]
    spline = {"basis": "thin_plate", "x": names, "m": order, "k": None if full else size}
    return spline | {"knots": knots, "lambda": site.lam(term.lam, x, 2 * order - len(names))}


def _linear(term: TermSketch, site: Site, x: str) -> TermFile:
    return {"basis": "linear", "x": x}


def _factor(term: TermSketch, site: Site, x: str) -> TermFile:
    return {"basis": "factor", "x": site.levels("g", min(term.size, 3), term.codes)}


def _random(term: TermSketch, site: Site, x: str, prefix: str = "g") -> TermFile:
    levels = site.levels(prefix, min(term.size, 6), term.codes)
    return {"basis": "random", "x": levels, "lambda": site.lam(term.lam)}


def _matrix(term: TermSketch, site: Site, x: str) -> TermFile:
    size = min(term.size, 5)
    given: TermFile = {"basis": "matrix", "columns": [site.numbers(c) for c in "abcde"[:size]]}
    kinds = [kind for kind in (term.penalty[0], "root", "matrix") if kind in site.can.penalties]
    if kind := next((kind for kind in kinds if kind in ("root", "matrix")), None):
        given["penalty"] = _penalty(kind, min(term.penalty[1], size - 1), size)
        given["lambda"] = site.lam(term.lam)
    return given


def _tensor(term: TermSketch, site: Site, x: str) -> TermFile:
    usable = set(site.can.bases) & set(site.can.margins)
    names = [name for name in ("natural", "cyclic", "bspline") if name in usable] or ["natural"]
    first = replace(term, size=max(3, site.can.min_size), variables=1)
    second = replace(first, lam=term.second_lam)
    if term.extra == "crossed":
        margins = [_random(first, site, x), _random(second, site, x, "h")]
    else:
        other = {"random_margin": "random", "thin_plate_margin": "thin_plate"}
        margins = [
            _BUILDERS[names[term.size % len(names)]](first, site, x),
            _BUILDERS[other.get(term.extra or "", names[0])](second, site, site.covariate(3)),
        ]
    if term.extra == "nodes":
        margins[0]["nodes"] = _breaks(replace(term, knots="clamped"), site, x, 4)
    if term.extra == "interaction":
        margins = [margin | {"constraint": "sum_to_zero"} for margin in margins]
    return {"basis": "tensor", "margins": margins}


def _registered(term: TermSketch, site: Site, x: str) -> TermFile:
    record = BASES[term.basis]
    if not issubclass(record, Curve):
        raise InputError(f"the basis {term.basis} is no curve, and has no builder")
    keys = {"basis": term.basis, "x": x, **record.keys_over(site.data[x], term.size)}
    form = record.parse(keys | {"lambda": 1}).roughness
    power = 0 if form is None or form.derivative is None else 2 * form.derivative - 1
    return keys | {"lambda": site.lam(term.lam, x, power)}


_BUILDERS: dict[str, Callable[[TermSketch, Site, str], TermFile]] = {
    "bspline": _bspline,
    "natural": _natural,
    "smoothing": _smoothing,
    "cyclic": _cyclic,
    "cyclic_bspline": _cyclic_bspline,
    "thin_plate": _thin_plate,
    "linear": _linear,
    "factor": _factor,
    "random": _random,
    "functions": _functions,
    "matrix": _matrix,
    "tensor": _tensor,
}


def _with_penalties(built: TermFile, term: TermSketch, site: Site, x: str) -> TermFile:
    """The term with a list of penalties, if its `extra` or its `by` calls for one."""
    second = {"lambda": site.lam(term.second_lam)}
    if term.basis == "tensor":
        wanted = term.extra == "null_space"
        return built | ({"penalties": [{"null_space": True} | second]} if wanted else {})
    own = built.get("penalty", {"derivative": built.get("m", 2)}) | {"lambda": built.get("lambda")}
    if term.by == "random":  # mgcv's `fs`: each polynomial that the roughness spares has its own λ.
        free = _thin_plate_order(term)[1] if term.basis == "thin_plate" else 2
        listed = [own, *({"trend": j} | second for j in range(free))]
    elif term.extra == "second_penalty":
        listed = [own, {"derivative": 1, "lambda": site.lam(term.second_lam, x, 1)}]
    elif term.extra == "null_space":
        listed = [own, {"null_space": True} | second]
    elif term.extra == "shrink":
        power = (
            2 * own["derivative"] - len(built["x"]) if "m" in built else 3 * ("derivative" in own)
        )
        listed = [own | {"shrink": float(site.lam(0.125)) / float(site.lam(1.0, x, power))}]
    else:
        return built
    return {k: v for k, v in built.items() if k not in ("penalty", "lambda")} | {
        "penalties": listed
    }


def _by(built: TermFile, term: TermSketch, site: Site, x: str) -> TermFile:
    if term.by == "numeric":
        return {"by": site.numbers("by")}
    if term.by == "ordered":
        return {"by": site.levels("by", 3), "by_reference": ["a"]}
    if term.by == "random":
        return {"by": site.levels("by", 2), "by_random": True}
    keys: TermFile = {"by": site.levels("by", 2)}
    if "lambda" in built and site.can.lambdas == "given":
        other = _BUILDERS[term.basis](replace(term, lam=term.second_lam), site, x)
        keys["lambda"] = [built["lambda"], other["lambda"]]
    return keys


def _applicable(term: TermSketch, can: Capabilities) -> TermSketch:
    """The sketch without the choices that its basis has no use for."""

    def kept(addition: str | None) -> str | None:
        return addition if addition and takes(term.basis, addition) else None

    return replace(
        term,
        size=max(term.size, can.min_size),
        by=kept(term.by),
        extra=kept(term.extra),
        shape=term.shape if takes(term.basis, "shape") else None,
    )


def build_term(term: TermSketch, site: Site) -> TermFile:
    """The term, with the columns that it reads added to the site's data."""
    term, x = _applicable(term, site.can), site.covariate()
    built = _with_penalties(_BUILDERS.get(term.basis, _registered)(term, site, x), term, site, x)
    if term.by:
        built |= _by(built, term, site, x)
    if term.shape:
        built["shape"] = term.shape
    if term.unconstrained or "sum_to_zero" not in site.can.constraints:
        built["constraint"] = "none"
    return built


def width(term: TermSketch, can: Capabilities) -> int:
    """About how many functions the term will have, known before there are any rows."""
    size = max(term.size, can.min_size)
    widths = {
        "bspline": max(size, term.degree + 1, term.penalty[1] + 1),
        "thin_plate": _thin_plate_order(term)[1] + size,
        "linear": 2,
        "factor": min(size, 3),
        "tensor": max(4, can.min_size) * max(3, can.min_size),
    }
    return widths.get(term.basis, size) * (1 if term.by in (None, "numeric") else 2)
