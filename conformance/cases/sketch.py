"""A sketch is the few choices from which a problem is built. Hypothesis draws and shrinks them.

Each axis lists its values from the plainest to the hardest, which is the order of shrinking, and
the `usual` ones that are drawn unless a check's recipe names others.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from exactgam.conformance.subjects.protocol import LINKS, Capabilities
from exactgam.families import FamilyName, LinkName
from exactgam.problem import Criterion

Recipe = Mapping[str, Sequence[Any]]
"""The values to draw for some axes. A value that is repeated is drawn more often."""

ORDINARY = (1.0, 8.0, 0.125, 64.0, 0.3)
TINY = (1e-6, 1e-9, 1e-12)
LARGE = (1e6, 1e8, 1e10, 1e12, 1e14, 1e17, 1e20, 1e30)
SMOOTHS = ("bspline", "natural", "smoothing", "cyclic")
BASES = (*SMOOTHS, "linear", "factor", "random", "functions", "matrix", "tensor")
FAMILIES = tuple((family, link) for family, links in LINKS.items() for link in links)

_LAMBDAS = (*ORDINARY, *LARGE, *TINY, 0.0, math.inf)
_LAYOUTS = ("clamped", "uniform", "uneven", "on_data", "wider", "narrower", "repeated", "at_end")
_LAYOUTS_OF = {
    "any": _LAYOUTS,
    "clamped": ("clamped", "uneven", "on_data"),
    "uniform": ("uniform",),
    "data": ("clamped",),
    "own": ("clamped", "uniform"),
}

_Able = Callable[[Capabilities, Any], object]


@dataclass(frozen=True)
class Axis:
    """One choice: its values, the usual ones, and whether a subject can be asked for a value."""

    values: tuple[Any, ...]
    usual: tuple[Any, ...]
    able: _Able

    def plainest(self, can: Capabilities) -> Any:
        """The first value that the subject can take, or the very first if it can take none."""
        return next((value for value in self.values if self.able(can, value)), self.values[0])


def _axis(values: Sequence[Any], usual: Sequence[Any] = (), able: _Able = lambda *_: True) -> Any:
    axis = Axis(tuple(values), tuple(usual or values[:1]), able)
    return field(default=values[0], metadata={"axis": axis})


def _needs(capability: str) -> _Able:
    """Every value but the empty one needs the capability."""
    return lambda can, value: not value or getattr(can, capability)


def _option(name: str) -> _Able:
    return lambda can, value: value is None or name in can.options


def _has_basis(can: Capabilities, basis: str) -> bool:
    if basis == "smoothing":
        return "natural" in can.bases and can.knots in ("any", "data")
    return basis in can.bases


def _has_layout(can: Capabilities, layout: str) -> bool:
    return layout in _LAYOUTS_OF[can.knots] and (layout != "narrower" or can.extrapolate)


def _has_rearrangement(can: Capabilities, how: str | None) -> bool:
    return {"repeats": can.ties, "padding": can.weights and can.zero_weights}.get(how or "", True)


def _has_lambda(can: Capabilities, lam: float) -> bool:
    if can.lambdas == "own":
        return lam == 1
    return {0.0: can.zero_lambda, math.inf: can.infinite_lambda}.get(lam, True)


def _has_penalty(can: Capabilities, penalty: tuple[Any, int]) -> bool:
    kind, order = penalty
    return kind in can.penalties and order in (can.penalties[kind] or (order,))


def _has_criterion(can: Capabilities, criterion: Criterion | None) -> bool:
    if can.lambdas == "own":
        return criterion in can.select[:1]
    return criterion is None or criterion in can.select


_KINDS = ("derivative", "difference", "matrix", "root")
PENALTIES = tuple((kind, order) for order in (2, 1, 3, 0, 4, 6) for kind in _KINDS)


@dataclass(frozen=True)
class Shape:
    """The choices for one term. `lam` is in the units of a plain x, and follows its scale."""

    basis: str = _axis(BASES, (*SMOOTHS, "bspline", "bspline", "natural", *BASES), _has_basis)
    size: int = _axis(range(2, 17), range(4, 9))
    degree: int = _axis(
        (3, 2, 1, 4, 5, 7, 0), (3,), lambda can, degree: degree in (can.degrees or (degree,))
    )
    penalty: tuple[str, int] = _axis(PENALTIES, PENALTIES[:2] * 3 + PENALTIES[2:4], _has_penalty)
    knots: str = _axis(_LAYOUTS, _LAYOUTS[:3], _has_layout)
    lam: float = _axis(_LAMBDAS, ORDINARY, _has_lambda)
    second_lam: float = _axis(_LAMBDAS, ORDINARY, _has_lambda)
    by: str | None = _axis((None, "numeric", "factor"), (), _needs("by"))


@dataclass(frozen=True)
class Sketch:
    """The choices for a problem. `spare` and `many` count the rows beyond the coefficients."""

    shapes: tuple[Shape, ...] = (Shape(),)
    many: int = _axis((0, 40, 300, 1100))
    x_shift: float = _axis((0.0, 1e6, 1e9))
    x_scale: float = _axis((1.0, 2.0**10, 2.0**-10, 2.0**30, 2.0**-30))
    y_shift: float = _axis((0.0, 1e3, 1e6, 1e9))
    y_scale: float = _axis((1.0, 2.0**30, 2.0**-30))
    weights: str | None = _axis(
        (None, "whole", "decimal", "uneven"), (None, None, "whole", "decimal"), _needs("weights")
    )
    w_scale: float = _axis((1.0, 2.0**-30, 2.0**30), (), lambda can, c: c == 1 or can.weights)
    rearranged: str | None = _axis(
        (None, "rows", "terms", "repeats", "padding"), (), _has_rearrangement
    )
    zeros: str | None = _axis(
        (None, "one", "end", "some", "most"),
        (),
        lambda can, zeros: not zeros or (can.weights and can.zero_weights),
    )
    ties: str | None = _axis((None, "one", "some", "end", "most", "all"), (), _needs("ties"))
    gap: float = _axis((0.0, 2.0**-10, 2.0**-20, 2.0**-30))
    relation: str | None = _axis((None, "correlated", "duplicate", "same", "affine"))
    apart: float = _axis((0.0, 2.0**-10, 2.0**-20, 2.0**-24, 2.0**-30))
    wide: bool = _axis((False, True), (), _needs("wide"))
    offset: bool = _axis((False, True), (False,) * 7 + (True,), _needs("offset"))
    intercept: bool = _axis((True, False), (), lambda can, value: value in can.intercept)
    family: tuple[FamilyName, LinkName] = _axis(
        FAMILIES, (), lambda can, pair: pair[1] in can.families.get(pair[0], ())
    )
    response: str = _axis(("curve", "noise", "near_line", "line", "constant", "separated"))
    predict: str | None = _axis(
        (None, "one", "inside", "outside", "far", "remote"),
        (None, "inside"),
        lambda can, where: (
            not where or (can.predict and (can.extrapolate or where in ("one", "inside")))
        ),
    )
    method: str | None = _axis((None, "backfit"), (), _option("method"))
    start: bool | None = _axis((None, True), (), _option("start"))
    order: bool | None = _axis((None, True), (), _option("order"))
    tolerance: float | None = _axis((None, 2.0**-32, 2.0**-20, 2.0**-8), (), _option("tolerance"))
    sweeps: int | None = _axis((None, 1, 2, 3, 2000), (), _option("max_sweeps"))
    select: str | None = _axis((None, "gcv", "reml", "ubre", "gcv_per_term"), (), _has_criterion)
    spacing: str = _axis(("grid", "whole", "decimal", "skewed"), ("whole", "decimal", "skewed"))
    spare: int = _axis(range(41), range(1, 13))
    seed: int = _axis(range(4096), range(4096))


def axes(of: type[Shape | Sketch]) -> dict[str, Axis]:
    """The axes of a shape or a sketch, by name."""
    return {entry.name: entry.metadata["axis"] for entry in fields(of) if entry.metadata}


AXES = {
    "terms": Axis((1, 2, 3), (1, 1, 1, 2, 2, 3), lambda can, n: n <= (can.max_terms or n)),
    **axes(Shape),
    **axes(Sketch),
}


def menu(recipe: Recipe, can: Capabilities) -> Recipe | None:
    """The values to draw on every axis for a subject, or None if it cannot take the recipe.

    A subject that can take none of an axis's usual values gets the plainest that it can take.
    """
    chosen = {}
    for name, axis in AXES.items():
        values = [value for value in recipe.get(name, axis.usual) if axis.able(can, value)]
        if not values and name in recipe:
            return None
        chosen[name] = values or [axis.plainest(can)]
    return chosen
