"""Every pair of a subject's features, covered by construction, and the pairs that a run missed.

A library may be right with REML, right with an offset, and wrong with both. So a short list of
recipes is built greedily, in which each two features that can occur together do so at least once.
Features have the names of regimes, so what was covered is read off the problems that were graded.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from typing import Any

from exactgam.conformance.cases import build_terms
from exactgam.conformance.cases.regimes import REGIMES
from exactgam.conformance.cases.sketch import AXES, CRITERIA, Recipe, suits
from exactgam.conformance.running.records import GRADED, Outcome
from exactgam.conformance.subjects.capabilities import Capabilities

Pair = frozenset[str]


@dataclass(frozen=True)
class _Choice:
    """One value of a factor: the axes that it sets, and the features that it brings."""

    axes: Mapping[str, object]
    features: tuple[str, ...] = ()


_Row = dict[str, _Choice]
"""A choice for each of some factors."""

_NONE = _Choice({})
_BY = {
    "numeric_by": "numeric",
    "factor_by": "factor",
    "by_reference": "ordered",
    "by_random": "random",
}
_EXTRAS = {
    name: name
    for name in ("shrink", "null_space", "interaction", "random_margin", "thin_plate_margin")
}


def _optional(axis: str, plain: object, **values: object) -> list[_Choice]:
    others = (_Choice({axis: value}, (feature,)) for feature, value in values.items())
    return [_Choice({axis: plain}), *others]


def _factors(can: Capabilities) -> dict[str, list[_Choice]]:
    """The choices of each factor that the subject can take, the plainest first."""
    bases = AXES["basis"].values
    families = AXES["family"].values
    factors = {
        "basis": [_Choice({"basis": name}, (name,)) for name in bases],
        "second": [_NONE, *(_Choice({"second": name}, (name,)) for name in bases)],
        "third": [_NONE, _Choice({"terms": 3}, ("three_terms",))],
        "family": [_Choice({"family": (f, link)}, (f, f"{link}_link")) for f, link in families],
        "parameter": _optional("parameter", "middle", estimated_parameter="estimated"),
        "select": _optional("select", None, **{f"select_{name}": name for name in CRITERIA}),
        "gamma": _optional("gamma", None, inflated_edf=1.5),
        "size": _optional("units", None, many_rows="percent"),
        "weights": _optional("weights", None, weights="whole"),
        "zeros": _optional("zeros", None, zero_weights="some"),
        "offset": _optional("offset", False, offset=True),
        "predict": _optional("predict", None, prediction="inside"),
        "intercept": _optional("intercept", True, no_intercept=False),
        "by": _optional("by", None, **_BY),
        "extra": [
            *_optional("extra", None, **_EXTRAS),
            _Choice({"shape": ("convex",)}, ("shape",)),
        ],
        "id": _optional("shared_id", False, shared_id=True),
    }

    def able(choice: _Choice) -> bool:
        return all(AXES[axis].able(can, value) for axis, value in choice.axes.items())

    return {name: list(filter(able, choices)) or [_NONE] for name, choices in factors.items()}


def _axes(row: _Row) -> dict[str, Any]:
    return {axis: value for choice in row.values() for axis, value in choice.axes.items()}


def _pairs(row: _Row) -> set[Pair]:
    features = {feature for choice in row.values() for feature in choice.features}
    return set(map(frozenset, combinations(features, 2)))


def _possible(row: _Row, can: Capabilities) -> bool:
    """Whether a choice for every factor makes a problem that has all their features."""
    axes = _axes(row)
    first, second = axes["basis"], axes.get("second")
    family, select = axes.get("family", AXES["family"].plainest(can)), axes.get("select")
    estimated = axes.get("parameter") == "estimated"
    penalised = any(build_terms.is_penalised(basis, can) for basis in (first, second) if basis)
    additions = filter(None, [axes.get("by"), axes.get("extra"), axes.get("shape") and "shape"])
    return bool(
        suits(family, select, estimated)
        and (not estimated or family[0] in can.estimates)
        and (penalised or not (select or axes.get("shared_id")))
        and (not axes.get("gamma") or select not in (None, "loocv"))
        and all(build_terms.takes(first, addition) for addition in additions)
        and not (axes.get("by") == "random" and axes.get("extra"))
        and not (axes.get("shape") and (select or estimated or axes.get("by")))
        and (not can.same_terms or second in (None, first))
        and (can.knots != "data" or "natural" not in (first, second))
    )


def _completed(row: _Row, factors: dict[str, list[_Choice]], can: Capabilities) -> _Row | None:
    """The plainest possible row with these choices, if there is one."""
    plainest = {name: choices[0] for name, choices in factors.items()} | row
    # Only these factors can make the other choices possible.
    free = [name for name in ("second", "basis", "family", "select") if name not in row]
    for count in range(4):
        for names in combinations(free, count):
            for choices in product(*(factors[name] for name in names)):
                if _possible(whole := plainest | dict(zip(names, choices, strict=True)), can):
                    return whole
    return None


def _plainest_rows(can: Capabilities) -> dict[Pair, tuple[_Row, _Row]]:
    """For each possible pair, the choices that bring it, and the plainest row with those."""
    factors, found = _factors(can), {}
    choices = [(name, c) for name, listed in factors.items() for c in listed if c.features]
    alone = (dict([choice]) for choice in choices)
    together = (dict(two) for two in combinations(choices, 2) if two[0][0] != two[1][0])
    for row in (*alone, *together):
        if (new := _pairs(row) - found.keys()) and (whole := _completed(row, factors, can)):
            found |= dict.fromkeys(sorted(new, key=sorted), (row, whole))
    return found


def _recipe(row: _Row) -> Recipe:
    axes = _axes(row)
    many = axes.get("units") is not None
    usual: Recipe = {
        "terms": (2 if axes.get("second") else 1,),
        "size": (4, 5),
        "spare": range(14, 22),
        "spacing": ("whole",),
    }
    varied: Recipe = {"units": ("percent", "age", "year", "income"), "ties": ("some", None)}
    return {**usual, **{axis: (value,) for axis, value in axes.items()}, **(varied if many else {})}


@dataclass(frozen=True)
class Covering:
    """A recipe, and a plainer one for each pair that it alone is there to cover.

    The plainer ones stand in for it if the subject turns out not to take it.
    """

    recipe: Recipe
    stand_ins: tuple[Recipe, ...]


def _coverings(can: Capabilities) -> Iterator[Covering]:
    factors, owed = _factors(can), _plainest_rows(can)
    while owed:
        needed, row = next(iter(owed.values()))
        for name, choices in factors.items():
            others = (row | {name: choice} for choice in choices if name not in needed)
            possible = [row, *(other for other in others if _possible(other, can))]
            row = max(possible, key=lambda one: len(_pairs(one) & owed.keys()))
        mine = [owed.pop(pair)[1] for pair in sorted(_pairs(row) & owed.keys(), key=sorted)]
        plainer = {str(_axes(one)): _recipe(one) for one in mine if one != row}
        yield Covering(_recipe(row), tuple(plainer.values()))


@lru_cache(maxsize=8)
def _planned(capabilities: str) -> tuple[tuple[Covering, ...], tuple[Pair, ...]]:
    can = Capabilities.model_validate_json(capabilities)
    return tuple(_coverings(can)), tuple(_plainest_rows(can))


def coverings(can: Capabilities) -> tuple[Covering, ...]:
    """Recipes in which every two of the subject's features occur together."""
    return _planned(can.model_dump_json())[0]


def uncovered(can: Capabilities, outcomes: Iterable[Outcome]) -> list[str]:
    """Each pair of the subject's features that no graded case had, as "this with that"."""
    graded = {frozenset(outcome.regimes) for outcome in outcomes if outcome.verdict in GRADED}
    order = list(REGIMES)
    return [
        " with ".join(REGIMES[name].summary for name in sorted(pair, key=order.index))
        for pair in _planned(can.model_dump_json())[1]
        if not any(pair <= regimes for regimes in graded)
    ]
