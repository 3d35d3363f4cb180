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
from exactgam.conformance.cases.sketch import (
    AXES,
    CRITERIA,
    Recipe,
    is_least_squares,
    is_limited,
    suits,
)
from exactgam.conformance.records.runs import GRADED, Outcome
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.families import FAMILIES

Pair = frozenset[str]


@dataclass(frozen=True)
class _Choice:
    """One value of a factor: the axes that it sets, and the features that it brings."""

    axes: Mapping[str, object]
    features: tuple[str, ...] = ()


_Row = dict[str, _Choice]
"""A choice for each of some factors."""

_NONE = _Choice({})
_WIDTHS = {"tensor": 3, "smoothing": 3}
"""How many plain terms one of these costs."""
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


def _fit_is_possible(row: _Row, can: Capabilities) -> bool:
    axes = _axes(row)
    family, select = axes.get("family", ("gaussian", "identity")), axes.get("select")
    estimated = axes.get("parameter") == "estimated"
    return bool(
        suits(family, select, estimated)
        and (not estimated or family[0] in can.estimates)
        and (not axes.get("gamma") or select not in (None, "loocv"))
        and not (axes.get("shape") and (select or estimated))
    )


def _terms_are_possible(row: _Row, can: Capabilities) -> bool:
    axes = _axes(row)
    first, second = axes["basis"], axes.get("second")
    additions = filter(None, [axes.get("by"), axes.get("extra"), axes.get("shape") and "shape"])
    needs_lambda = axes.get("select") or axes.get("shared_id")
    return bool(
        all(build_terms.takes(first, addition) for addition in additions)
        and (
            not needs_lambda or any(build_terms.is_penalised(b, can) for b in (first, second) if b)
        )
        and not (axes.get("by") == "random" and axes.get("extra"))
        and not (axes.get("shape") and axes.get("by"))
        and (not can.same_terms or second in (None, first))
        and (can.knots != "data" or "natural" not in (first, second))
    )


def _is_quick(row: _Row) -> bool:
    """Whether these features are worth combining in one case: it has a fit, and that is quick."""
    axes = _axes(row)
    first, second = (_WIDTHS.get(axes.get(name, ""), 1) for name in ("basis", "second"))
    first *= 1 + (axes.get("by") not in (None, "numeric")) + bool(axes.get("extra"))
    others = 2 if "terms" in axes else bool(axes.get("second"))
    size = first + others * (second if axes.get("second") else first)
    family, estimated = (
        axes.get("family", ("gaussian", "identity")),
        axes.get("parameter") == "estimated",
    )
    searches = bool(axes.get("select")) + estimated
    if is_limited(family) and (searches or not axes.get("intercept", True) or size > 4):
        return False
    if axes.get("units") and (axes.get("shared_id") or (searches and not is_least_squares(family))):
        return False
    most = (7, 4 if is_least_squares(family) else 2, 1)[searches]
    return bool(size <= most)


def _completed(row: _Row, factors: dict[str, list[_Choice]], can: Capabilities) -> _Row | None:
    """The plainest possible row with these choices, if there is one."""
    whole = {name: choices[0] for name, choices in factors.items()} | row
    steps = (("select", "family"), _fit_is_possible), (("basis", "second"), _terms_are_possible)
    for names, possible in steps:
        free = [name for name in names if name not in row]
        tried = (
            whole | dict(zip(free, c, strict=True)) for c in product(*(factors[n] for n in free))
        )
        if not (found := next((one for one in tried if possible(one, can)), None)):
            return None
        whole = found
    return whole


def _plainest_rows(can: Capabilities) -> dict[Pair, tuple[_Row, _Row]]:
    """For each possible pair, the choices that bring it, and the plainest row with those."""
    factors = _factors(can)
    found: dict[Pair, tuple[_Row, _Row]] = {}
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
    # A few binary rows say so little that λ = ∞ is chosen, whatever is wrong with the search.
    binary = axes.get("select") and FAMILIES[axes["family"][0]].trials
    usual: Recipe = {
        "terms": (2 if axes.get("second") else 1,),
        "size": (4, 5),
        "spare": range(33, 41) if binary else range(14, 22),
        "spacing": ("whole",),
        "response": ("additive",),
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
        for name in (name for name in factors if name not in needed):
            rest = {feature for key in row if key != name for feature in row[key].features}
            gains = (
                (sum(frozenset((a, b)) in owed for a in choice.features for b in rest), choice)
                for choice in (row[name], *factors[name])
            )
            for _, choice in sorted(gains, key=lambda pair: -pair[0]):
                other = row | {name: choice}
                if choice is row[name] or (
                    _is_quick(other)
                    and _fit_is_possible(other, can)
                    and _terms_are_possible(other, can)
                ):
                    row = other
                    break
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
