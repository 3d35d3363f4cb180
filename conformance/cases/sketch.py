"""A sketch is the few choices from which a problem is built. Hypothesis draws and shrinks them.

Each axis lists its values from the plainest to the hardest, which is the order of shrinking, and
the `usual` ones that are drawn unless a check's recipe names others.

Baselines name cases by their content. So a new axis has one usual value, which costs no draw and
leaves every older case as it was.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, get_args

from exactgam.conformance.cases.everyday_data import VARIABLES
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.families import FAMILIES, REALS, Family
from exactgam.problem import Criterion
from exactgam.terms import BASES, Shape

Listed = Sequence[Any] | Callable[[], Sequence[Any]]
"""Some values of an axis, or a function that lists them from what is registered by then."""

Recipe = Mapping[str, Listed]
"""The values to draw for some axes. A value that is repeated is drawn more often."""

Menu = Mapping[str, Sequence[Any]]
"""The values to draw for every axis, all of which one subject can take."""

FamilyLink = tuple[str, str]

ORDINARY = (1.0, 8.0, 0.125, 64.0, 0.3)
TINY = (1e-6, 1e-9, 1e-12)
LARGE = (1e6, 1e8, 1e10, 1e12, 1e14, 1e17, 1e20, 1e30)
SMOOTHS = ("bspline", "natural", "smoothing", "cyclic")
"""`smoothing` is a natural spline with a knot at every distinct x."""
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
SHAPES: tuple[Shape, ...] = get_args(Shape)

_PLAINEST_BASES = (*SMOOTHS, "linear", "factor", "random", "functions", "matrix", "tensor")
_LAMBDAS = (*ORDINARY, *LARGE, *TINY, 0.0, math.inf)
_LAYOUTS = ("clamped", "uniform", "uneven", "on_data", "wider", "narrower", "repeated", "at_end")
_LAYOUTS_OF = {
    "any": _LAYOUTS,
    "clamped": ("clamped", "uneven", "on_data"),
    "uniform": ("uniform",),
    "data": ("clamped",),
    "own": ("clamped", "uniform"),
}

EXTRAS: dict[str, set[str]] = {
    "second_penalty": {"penalties"},
    "shrink": {"penalties", "shrink"},
    "null_space": {"penalties", "null_space"},
    "full_rank": set(),
    "interaction": {"margin_constraint"},
    "nodes": {"nodes"},
    "random_margin": {"margin:random"},
    "crossed": {"margin:random"},
    "thin_plate_margin": {"margin:thin_plate"},
}
"""What may be added to a term, with the features of the problem format that each needs."""

_BY: dict[str | None, set[str]] = {
    "numeric": set(),
    "factor": set(),
    "ordered": {"by_reference"},
    "random": {"by_random", "penalties", "trend"},
}


def every_basis() -> tuple[str, ...]:
    """The name of every registered basis, the plainest first."""
    return tuple(dict.fromkeys([*_PLAINEST_BASES, *BASES]))


def families_where(wanted: Callable[[Family, str], object]) -> Callable[[], list[FamilyLink]]:
    """A function that lists each registered family with each of its links that is `wanted`."""
    return lambda: [
        (f.name, link) for f in FAMILIES.values() for link in f.links if wanted(f, link)
    ]


def is_least_squares(pair: FamilyLink) -> bool:
    """Whether the fit is linear in y."""
    return FAMILIES[pair[0]].quadratic and pair[1] == "identity"


def is_limited(pair: FamilyLink) -> bool:
    """Whether some values of the linear predictor give no mean in the family's range."""
    return FAMILIES[pair[0]].predictors(pair[1]) != REALS


def suits(pair: FamilyLink, criterion: str | None, estimated: bool) -> bool:
    """Whether an analyst could choose λ so for this family, with its parameter given or not."""
    family = FAMILIES[pair[0]]
    if estimated:
        return family.parameter is not None and criterion in (None, "reml", "ml")
    if criterion in ("gcv", "gcv_per_term", "ubre"):
        return family.known_scale == (criterion == "ubre")
    return True


def listed(values: Listed) -> tuple[Any, ...]:
    """The values, as they are registered now."""
    return tuple(values() if callable(values) else values)


_Able = Callable[[Capabilities, Any], object]


@dataclass(frozen=True)
class Axis:
    """One choice: its values, the usual ones, and whether a subject can be asked for a value."""

    every: Listed
    usual: Listed
    able: _Able

    @property
    def values(self) -> tuple[Any, ...]:
        """Every value, the plainest first."""
        return listed(self.every)

    def plainest(self, can: Capabilities) -> Any:
        """The first value that the subject can take, or the very first if it can take none."""
        return next((value for value in self.values if self.able(can, value)), self.values[0])


def _axis(values: Listed, usual: Listed = (), able: _Able = lambda *_: True) -> Any:
    first = listed(values)[0]
    return field(default=first, metadata={"axis": Axis(values, usual or (first,), able)})


def _needs(capability: str) -> _Able:
    """Every value but the empty one needs the capability."""
    return lambda can, value: not value or getattr(can, capability)


def _feature(name: str) -> _Able:
    return lambda can, value: not value or name in can.features


def _option(name: str) -> _Able:
    return lambda can, value: value is None or name in can.options


def _has_basis(can: Capabilities, basis: str) -> bool:
    if basis == "smoothing":
        return "natural" in can.bases and can.knots in ("any", "data")
    return basis in can.bases


def _has_terms(can: Capabilities, count: int) -> bool:
    return count <= (can.max_terms or count)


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


def _has_new_rows(can: Capabilities, where: str | None) -> bool:
    if where in ("training", "fine") and not can.matrices:
        return False
    inside = where in ("one", "inside", "training", "grid")
    return not where or (can.predict and (inside or can.extrapolate))


def _has_criterion(can: Capabilities, criterion: Criterion | None) -> bool:
    if can.lambdas == "own":
        return criterion in can.select[:1]
    return criterion is None or criterion in can.select


_KINDS = ("derivative", "difference", "matrix", "root")
PENALTIES = tuple((kind, order) for order in (2, 1, 3, 0, 4, 6) for kind in _KINDS)


@dataclass(frozen=True)
class TermSketch:
    """The choices for one term. `lam` is in the units of a plain x, and follows its scale.

    A term is `unconstrained` anyway for a subject that declares no `sum_to_zero`.
    """

    basis: str = _axis(
        every_basis, lambda: (*SMOOTHS, "bspline", "bspline", "natural", *every_basis()), _has_basis
    )
    size: int = _axis(range(2, 17), range(4, 9))
    degree: int = _axis(
        (3, 2, 1, 4, 5, 7, 0), (3,), lambda can, degree: degree in (can.degrees or (degree,))
    )
    penalty: tuple[str, int] = _axis(PENALTIES, PENALTIES[:2] * 3 + PENALTIES[2:4], _has_penalty)
    knots: str = _axis(_LAYOUTS, _LAYOUTS[:3], _has_layout)
    lam: float = _axis(_LAMBDAS, ORDINARY, _has_lambda)
    second_lam: float = _axis(_LAMBDAS, ORDINARY, _has_lambda)
    by: str | None = _axis(
        (None, *_BY), (), lambda can, by: not by or (can.by and _BY[by] <= can.every_feature)
    )
    unconstrained: bool = _axis(
        (False, True), (), lambda can, asked: not asked or len(set(can.constraints)) > 1
    )
    extra: str | None = _axis(
        (None, *EXTRAS), (), lambda can, name: not name or EXTRAS[name] <= can.every_feature
    )
    shape: tuple[Shape, ...] | None = _axis(
        (None, *((name,) for name in SHAPES), ("increasing", "concave")), (), _feature("shape")
    )
    variables: int = _axis((1, 2, 3))
    codes: str = _axis(("text", "numbers"))


@dataclass(frozen=True)
class Sketch:
    """The choices for a problem. `spare` and `many` count the rows beyond the coefficients.

    With `units`, the data are everyday ones: `spacing` and `gap` have no part, and the only
    `relation` is `correlated`, under which the first covariate is standardised.
    """

    terms: tuple[TermSketch, ...] = (TermSketch(),)
    many: int = _axis((0, 40, 150, 300, 1100, 4900))
    x_shift: float = _axis((0.0, 1e6, 1e9))
    x_scale: float = _axis((1.0, 2.0**10, 2.0**-10, 2.0**30, 2.0**-30))
    y_shift: float = _axis((0.0, 1e3, 1e6, 1e9))
    y_scale: float = _axis((1.0, 1e5, 1e-5, 2.0**30, 2.0**-30))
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
    family: tuple[str, str] = _axis(
        families_where(lambda *_: True),
        (),
        lambda can, pair: pair[1] in can.families.get(pair[0], ()),
    )
    response: str = _axis(
        ("curve", "additive", "noise", "near_line", "line", "constant", "separated")
    )
    predict: str | None = _axis(
        (None, "one", "inside", "training", "grid", "fine", "outside", "far", "remote"),
        (None, "inside"),
        _has_new_rows,
    )
    method: str | None = _axis((None, "backfit"), (), _option("method"))
    start: bool | None = _axis((None, True), (), _option("start"))
    order: bool | None = _axis((None, True), (), _option("order"))
    tolerance: float | None = _axis((None, 2.0**-32, 2.0**-20, 2.0**-8), (), _option("tolerance"))
    sweeps: int | None = _axis((None, 1, 2, 3, 2000), (), _option("max_sweeps"))
    select: str | None = _axis((None, *CRITERIA), (), _has_criterion)
    spacing: str = _axis(("grid", "whole", "decimal", "skewed"), ("whole", "decimal", "skewed"))
    spare: int = _axis(range(41), range(1, 13))
    seed: int = _axis(range(4096), range(4096))
    units: str | None = _axis((None, *VARIABLES))
    main_effect: bool = _axis(
        (False, True), (), lambda can, asked: not asked or "factor" in can.bases
    )
    shared_id: bool = _axis((False, True), (), _feature("id"))
    parameter: str = _axis(
        ("middle", "low", "high", "estimated"),
        (),
        lambda can, value: value != "estimated" or can.estimates,
    )
    gamma: float | None = _axis((None, 1.5), (), _option("gamma"))
    fixed: bool | None = _axis((None, True), (), _option("fixed"))
    target_edf: float | None = _axis((None, 2.5, 3.25), (), _option("target_edf"))
    report: tuple[str, ...] = _axis(
        ((),), (), lambda can, keys: not keys or set(keys) & set(can.reports)
    )


def axes(of: type[TermSketch | Sketch]) -> dict[str, Axis]:
    """The axes of a term's sketch or a problem's, by name."""
    return {entry.name: entry.metadata["axis"] for entry in fields(of) if entry.metadata}


AXES = {
    "terms": Axis((1, 2, 3), (1, 1, 1, 2, 2, 3), _has_terms),
    "second": Axis(
        lambda: (None, *every_basis()),
        (None,),
        lambda can, basis: not basis or (_has_terms(can, 2) and _has_basis(can, basis)),
    ),
    **axes(TermSketch),
    **axes(Sketch),
}
"""`terms` is their number. With a `second` basis, every term but the first is a plain one of it."""


def menu(recipe: Recipe, can: Capabilities) -> Menu | None:
    """The values to draw on every axis for a subject, or None if it cannot take the recipe.

    A subject that can take none of an axis's usual values gets the plainest that it can take.
    """
    chosen = {}
    for name, axis in AXES.items():
        values = [value for value in listed(recipe.get(name, axis.usual)) if axis.able(can, value)]
        if not values and name in recipe:
            return None
        chosen[name] = values or [axis.plainest(can)]
    return chosen
