"""A chosen λ is judged by its criterion, never by its value.

The reference's referee looks for the optimum. Where it finds a better λ, or the subject's criterion
is a variant, the exact criterion is followed along lines through the choice: each λ alone, and all
together. That tells a search that stopped on a slope from one that found a local minimum.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.fits import KNOWN_SCALE, OTHER_FAMILY
from exactgam.conformance.grading import diagnosis
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade
from exactgam.conformance.grading.scales import LEAST_RESIDUAL_DF
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.running.records import Comparison, Diagnosis, Verdict
from exactgam.conformance.truth import Truth, digits_of
from exactgam.errors import InputError
from exactgam.problem import Criterion
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.selection.referee import gap as refereed_gap

LOCAL_OPTIMUM = "local_optimum"
"""The convention of a subject that documents that it may stop at a local minimum."""

LAMBDA_GRID = "lambda_grid"
"""The convention of a subject that documents that it takes λ from a grid."""

_KEYS = {"gcv": "gcv", "gcv_per_term": "gcv", "ubre": "ubre", "reml": "reml"}
_RUNGS = [power / 2 for power in range(-14, 13)] + [7.0, 8.0, 10.0, 13.0]
"""log₁₀ λ, in units of the λ that balances the data and the penalty."""
_BOTTOM = -30.0
_HALVINGS = 10
_STEP = 1.005
_LEVEL = 1e-9


@dataclass(frozen=True)
class _Search:
    """The criterion at the choice, the least found, and the least reached without climbing."""

    chosen: float
    least: float
    downhill: float
    lambdas: Sequence[float]


def _criterion(truth: Truth, key: str) -> float:
    with suppress(Undecided):
        if truth.exists and len(value := truth.values(key)):
            return float(value[0])
    return math.nan


def _rival(truth: Truth, key: str) -> float:
    """The criterion at another λ. Near interpolation GCV is 0/0, and no one is asked to look."""
    value, df = _criterion(truth, key), truth.data.n - _criterion(truth, "edf")
    return value if df >= LEAST_RESIDUAL_DF and not math.isnan(value) else math.inf


def _floor(value_at: Callable[[float], float]) -> float:
    """The place below which the criterion only slopes down to an interpolating fit, if it does."""
    if value_at(_BOTTOM) < math.inf:
        return -math.inf
    for rung, higher in pairwise(_RUNGS):
        if value_at(higher) <= value_at(rung) < math.inf:
            return rung
    return _RUNGS[-1]


def _along(value_at: Callable[[float], float], start: float, level: float) -> tuple[float, float]:
    """The best place on a line, and the best that is reached from `start` without climbing."""
    floor = _floor(value_at)

    def height(place: float) -> float:
        return value_at(place) if place >= floor or place == start else math.inf

    def refined(place: float) -> float:
        for step in (2.0**-k for k in range(2, 2 + _HALVINGS)):
            place = min((place, place - step, place + step), key=height)
        return place

    reached = [start]
    for side in ([r for r in _RUNGS if r > start], [r for r in _RUNGS[::-1] if r < start]):
        best = start
        for rung in side:
            if height(rung) > height(best) + level:
                break
            best = min(best, rung, key=height)
        reached.append(best)
    return refined(min([start, *_RUNGS], key=height)), refined(min(reached, key=height))


def _search(truth: Truth, key: str, shared: bool, known: _Search | None = None) -> _Search:
    units, lambdas = truth.unit_lambdas, [float(lam) for lam in truth.stated.lambdas]
    chosen, count = _criterion(truth, key), len(lambdas)
    places = [
        min(max(math.log10(lam / unit) if lam else -math.inf, -40), 40)
        for lam, unit in zip(lambdas, units, strict=True)
    ]
    lines = [] if shared else [[k] for k in range(count)]
    lines += [list(range(count))] if shared or count > 1 else []
    least, downhill = (chosen, lambdas), chosen
    if known and (value := _rival(truth.at(known.lambdas), key)) < chosen:
        least = value, list(known.lambdas)
    for line in lines:

        def point(place: float, line: list[int] = line) -> list[float]:
            moved = {k: units[k] * 10 ** (places[k] + place - places[line[0]]) for k in line}
            if shared:
                moved = dict.fromkeys(line, moved[0])
            return [moved.get(k, lam) for k, lam in enumerate(lambdas)]

        @cache
        def value_at(place: float, point: Callable[[float], list[float]] = point) -> float:
            return _rival(truth.at(point(place)), key)

        best, local = _along(value_at, places[line[0]], _LEVEL * _scale(truth, key))
        least = min(least, (value_at(best), point(best)), key=lambda pair: pair[0])
        downhill = min(downhill, value_at(local))
    return _Search(chosen, least[0], downhill, least[1])


def _refereed(truth: Truth, criterion: Criterion) -> _Search | None:
    """The reference's own search, which knows only the stated criteria."""
    chosen = _criterion(truth, _KEYS[criterion])
    with suppress(Undecided, InputError):
        if not truth.active and (found := refereed_gap(truth.stated, criterion, digits=18)).gap:
            lambdas = [float(lam) for lam in found.optimum.lambdas]
            return _Search(chosen, chosen - float(found.gap), chosen, lambdas)
    return None


def _scale(truth: Truth, key: str) -> float:
    """GCV has the units of y². REML is a log-likelihood, and UBRE is in units of its scale."""
    value = abs(_criterion(truth, key))
    return max(value, 1e-6 * truth.scales.rss / truth.data.n) if key == "gcv" else 1.0


def _optimal(trial: Trial) -> Grade | None:
    if not (criterion := trial.options.select):
        return None
    truth, key, shared = trial.assumed, _KEYS[criterion], criterion == "gcv"
    if math.isnan(_criterion(truth, key)):
        return None
    # A criterion is flat at its minimum, so a search that stops on its slope gets half the digits.
    scale = _scale(truth, key)
    allowed = 10.0 ** (-trial.digits / 2) * scale
    found = _refereed(truth, criterion)
    if not (found and found.chosen - found.least <= allowed):
        found = _search(truth, key, shared, found)
    gap = found.chosen - found.least
    if gap > allowed:
        allowed += 16 * truth.sensitivity(key)
    shown = Comparison(
        quantity=f"least_{key}",
        exact=(found.least,),
        got=(found.chosen,),
        allowed=(allowed,),
        digits=digits_of(gap / scale),
    )
    if gap <= allowed:
        return Grade("pass", "choice", shown)
    chosen, better = (
        ", ".join(f"{float(lam):.4g}" for lam in lambdas)
        for lambdas in (truth.stated.lambdas, found.lambdas)
    )
    message = f"{key} is {found.chosen:.7g} at λ = {chosen}, but {found.least:.7g} at λ = {better}"
    named = _shortcut(trial, found, allowed, key) or _other_criterion(trial, key)
    verdict: Verdict = "convention" if named and named.declared else "wrong"
    return Grade(verdict, "choice", shown, named, message)


def _shortcut(trial: Trial, found: _Search, allowed: float, key: str) -> Diagnosis | None:
    """A way of searching that would have ended at the choice, a declared one first."""
    truth, declared = trial.assumed, trial.description.conventions
    around = (truth.at(float(lam) * step for lam in found.lambdas) for step in (0.5, 2.0))
    ways = {
        LOCAL_OPTIMUM: (
            found.downhill + allowed,
            "λ is at a local minimum of the criterion, not at the lowest",
        ),
        LAMBDA_GRID: (
            max(_criterion(other, key) for other in around),
            "λ is only as good as one within a factor of 2 of the optimum",
        ),
    }
    digits = digits_of((found.chosen - found.downhill) / _scale(truth, key))
    for name in sorted(ways, key=lambda name: name not in declared):
        limit, summary = ways[name]
        # Any slightly wrong criterion would pass for a grid, so a grid must be declared.
        if found.chosen <= limit and (name in declared or name == LOCAL_OPTIMUM):
            return Diagnosis(name=name, summary=summary, digits=digits, declared=name in declared)
    return None


def _other_criterion(trial: Trial, key: str) -> Diagnosis | None:
    """A variant of the criterion that has a sharp minimum at the choice."""
    lambdas = [float(lam) for lam in trial.truth.stated.lambdas]
    for variant in VARIANTS.values():
        if key in variant.formulas and variant.name in trial.suspects:
            other = diagnosis.under(trial.assumed, {*trial.assumed.variants, variant})
            below, here, above = (
                _criterion(other.at(lam * step for lam in lambdas), key) / _scale(other, key)
                for step in (1 / _STEP, 1, _STEP)
            )
            # Many criteria are level near λ = 0 or ∞, so a match there shows nothing.
            if min(below, above) - here > _LEVEL:
                gap = (above - below) ** 2 / (8 * (above + below - 2 * here))
                return Diagnosis(name=variant.name, summary=variant.summary, digits=digits_of(gap))
    return None


_ONE: Recipe = {
    "terms": (1,),
    "basis": ("bspline", "natural", "smoothing", "cyclic"),
    "size": range(5, 9),
    "spare": range(6, 16),
    "offset": (False,),
    "predict": (None,),
    "select": ("gcv", "reml", "gcv_per_term"),
}
_TWO: Recipe = {**_ONE, "terms": (2,), "basis": ("bspline", "natural", "random"), "size": (4, 5)}
_COUNTS: Recipe = {**OTHER_FAMILY, **_ONE, "basis": ("bspline", "natural"), "size": (4, 5)}


def _selection(name: str, summary: str, cases: int, *recipes: Recipe) -> Check:
    return Check(
        f"selection.{name}",
        "selection",
        "agreement",
        summary,
        recipes,
        cases,
        _optimal,
        costly=True,
    )


CHECKS = (
    _selection(
        "optimum",
        "The criterion at the chosen λ is its least value, to half the digits.",
        18,
        _ONE,
        {**_ONE, "weights": ("whole", "decimal")},
        _TWO,
    ),
    _selection(
        "flat",
        "On nearly straight or pure-noise data the choice is no worse than λ = ∞.",
        8,
        {**_ONE, "response": ("near_line", "noise")},
    ),
    _selection(
        "units",
        "The search for λ finds the optimum whatever the units and the origin of x and y.",
        12,
        {**_ONE, "x_scale": (2.0**10, 2.0**-10, 2.0**30, 2.0**-30)},
        {**_ONE, "y_shift": (1e3, 1e6, 1e9)},
        {**_ONE, "y_scale": (2.0**30, 2.0**-30)},
    ),
    _selection(
        "families",
        "For other families the chosen λ minimises REML or UBRE.",
        4,
        {**_COUNTS, "select": ("reml",)},
        {**_COUNTS, "family": KNOWN_SCALE, "select": ("ubre",)},
    ),
)
