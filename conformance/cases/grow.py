"""Growing: the opposite of shrinking, in search of the most ordinary problem that shows a fault."""

import math
from collections.abc import Iterator
from dataclasses import replace

from exactgam.conformance.cases.sketch import AXES, LARGE, TINY, Sketch, TermSketch
from exactgam.conformance.subjects.capabilities import Capabilities

_ROWS = (40, 300)
_AWKWARD_KNOTS = ("narrower", "repeated", "at_end")


def _toward(lam: float, small: float, large: float) -> float:
    return lam if TINY[0] < lam < LARGE[0] else small if lam < 1 else large


def _with_lambdas(term: TermSketch, small: float, large: float) -> TermSketch:
    lam, second = (_toward(lam, small, large) for lam in (term.lam, term.second_lam))
    return replace(term, lam=lam, second_lam=second)


def _units(sketch: Sketch) -> tuple[str, ...]:
    """The kinds of covariate that are most like the sketch's own."""
    if sketch.units:
        return (sketch.units,)
    if sketch.x_shift:
        return "year", "timestamp", "population"
    if sketch.x_scale != 1:
        return ("income", "population") if sketch.x_scale > 1 else ("concentration",)
    return "percent", "income", "concentration"


def _everyday(sketch: Sketch, can: Capabilities) -> Sketch:
    """The sketch's model on everyday data, each hard feature giving way to its everyday kin."""
    terms = (
        replace(term, knots=AXES["knots"].plainest(can)) if term.knots in _AWKWARD_KNOTS else term
        for term in sketch.terms
    )
    return replace(
        sketch,
        terms=tuple(_with_lambdas(term, 0.125, 64.0) for term in terms),
        x_shift=0.0,
        x_scale=1.0,
        y_shift=min(sketch.y_shift, 1e3),
        y_scale=min(max(sketch.y_scale, 1e-5), 1e5),
        weights="decimal" if sketch.weights == "uneven" else sketch.weights,
        w_scale=1.0,
        rearranged=None if sketch.rearranged == "padding" else sketch.rearranged,
        zeros=None,
        ties=sketch.ties and "some",
        gap=0.0,
        relation=None,
        apart=0.0,
        wide=False,
        response=sketch.response if sketch.response in ("noise", "near_line") else "curve",
        predict="outside" if sketch.predict in ("far", "remote") else sketch.predict,
        seed=max(sketch.seed, 3),
    )


def _milder(sketch: Sketch) -> Sketch:
    """The sketch with each extreme feature at a value that is only hard."""
    return replace(
        sketch,
        terms=tuple(
            term if term.lam in (0, math.inf) else _with_lambdas(term, 1e-9, 1e8)
            for term in sketch.terms
        ),
        x_shift=min(sketch.x_shift, 1e6),
        y_shift=min(sketch.y_shift, 1e6),
        w_scale=1.0,
        gap=sketch.gap and 2.0**-10,
        apart=sketch.apart and 2.0**-10,
        predict="far" if sketch.predict == "remote" else sketch.predict,
    )


def more_ordinary(sketch: Sketch, can: Capabilities) -> Iterator[Sketch]:
    """Sketches like this one on which its fault may recur, the most ordinary first.

    The model is tried on everyday data in several units, with a smooth if it has none. Then it is
    tried on more rows, with terms of a usual size and a smooth beside them. Last comes the sketch
    itself, with its extreme features made milder.
    """
    plain = _everyday(sketch, can)
    axes = ("basis", "degree", "penalty", "knots", "lam")
    usual = TermSketch(size=10, **{axis: AXES[axis].plainest(can) for axis in axes})
    room = AXES["terms"].able(can, len(plain.terms) + 1) and len(plain.terms) < 3
    smooth = (usual,) * bool(room)
    parametric = all(term.basis in ("linear", "factor") for term in plain.terms)
    first = plain.terms + smooth * parametric
    fuller = tuple(replace(term, size=10) for term in plain.terms) + smooth
    candidates = [
        replace(plain, terms=terms, units=units, many=max(plain.many, rows), seed=plain.seed + k)
        for k, (terms, rows) in enumerate(zip((first, fuller), _ROWS, strict=True))
        for units in _units(sketch)
    ]
    yield from (one for one in dict.fromkeys([*candidates, _milder(sketch)]) if one != sketch)
