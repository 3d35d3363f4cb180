"""A chosen λ is judged by its criterion, never by its value. So is an estimated family parameter.

The reference's referee looks for a better λ. A search that stopped on a slope is told from one that
found a local minimum by going downhill from the choice.
"""

import math
from contextlib import suppress

from exactgam.conformance.cases.sketch import CRITERIA, Recipe, families_where, listed
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.everyday import EVERYDAY
from exactgam.conformance.checks.fits import KNOWN_SCALE, OTHER_FAMILY
from exactgam.conformance.grading import diagnosis
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, holds
from exactgam.conformance.grading.rivals import Contest, Rival
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.records.runs import Comparison, Diagnosis, Verdict
from exactgam.conformance.truth import SENSITIVITY_FACTOR, digits_of
from exactgam.errors import ExactgamError

LOCAL_OPTIMUM = "local_optimum"
"""The convention of a subject that documents that it may stop at a local minimum."""

LOCAL_AMONG_SEVERAL = "local_optimum_among_several"
"""The same for several λ, of a subject that finds the global minimum for one."""

LAMBDA_GRID = "lambda_grid"
"""The convention of a subject that documents that it takes λ from a grid."""

SHORTCUTS = (LOCAL_OPTIMUM, LOCAL_AMONG_SEVERAL, LAMBDA_GRID)

_STEP = 1.005
_LEVEL = 1e-9


def _half_the_digits(trial: Trial) -> float:
    """A criterion is flat at its minimum, so a search that stops on its slope gets only these."""
    return float(10.0 ** (-trial.digits / 2))


def _gap(name: str, least: float, got: float, allowed: float, scale: float) -> Comparison:
    share = max(got - least, 0) / scale
    return Comparison(
        quantity=f"least_{name}",
        exact=(least,),
        got=(got,),
        allowed=(allowed,),
        digits=digits_of(share),
        share=share,
    )


def _listed(rival: Rival) -> str:
    return ", ".join(f"{lam:.4g}" for lam in rival.lambdas)


def _optimal(trial: Trial) -> Grade | None:
    if not trial.options.select or trial.options.target_edf:
        return None
    contest = Contest(trial.assumed, trial.options)
    if not (choice := contest.choice):
        return None
    if moved := [k for k in trial.options.fixed or () if _moved(trial, k)]:
        return holds("fixed", f"λ number {moved[0]} was to stay as it was given")
    name, allowed = contest.name, _half_the_digits(trial) * contest.scale
    best = contest.best(allowed)
    if choice.value - best.value > allowed:
        allowed += SENSITIVITY_FACTOR * trial.assumed.sensitivity(name)
    shown = _gap(name, best.value, choice.value, allowed, contest.scale)
    if choice.value - best.value <= allowed:
        return Grade("pass", "choice", shown)
    message = (
        f"{name} is {choice.value:.7g} at λ = {_listed(choice)}, "
        f"but {best.value:.7g} at λ = {_listed(best)}"
    )
    named = (
        _mended(trial, contest, choice, best)
        or _shortcut(trial, contest, choice, best, allowed)
        or _other_criterion(trial, choice)
    )
    verdict: Verdict = "convention" if named and named.declared else "wrong"
    return Grade(verdict, "choice", _with_effect(trial, shown, choice, best), named, message)


def _with_effect(trial: Trial, shown: Comparison, choice: Rival, best: Rival) -> Comparison:
    """A gap in the criterion, with what it does to the fit."""
    effect: dict[str, object] = {"lambdas": (tuple(choice.lambdas), tuple(best.lambdas))}
    with suppress(ExactgamError, ArithmeticError, IndexError):
        given, right = trial.assumed, trial.assumed.at(best.lambdas)
        effect["edf"] = float(given.values("edf")[0]), float(right.values("edf")[0])
        effect["standard_errors"] = right.in_standard_errors(given.values("fitted").tolist())
    return shown.model_copy(update=effect)


def _moved(trial: Trial, index: int) -> bool:
    """Whether a λ that was to be fixed is reported as another. A library may rescale its own."""
    if trial.reply.terms or trial.reply.matrices:
        return False
    used, given = trial.truth.stated.lambdas[index], trial.problem.lambdas[index]
    return not math.isclose(used, given, rel_tol=1e-9)


def _mended(trial: Trial, contest: Contest, choice: Rival, best: Rival) -> Diagnosis | None:
    """A suspected cause without which the subject's search closes most of the gap."""
    for name, without in trial.reply.without.items():
        lambdas = [lam for lam in without.lambdas or () if lam is not None and lam >= 0]
        if len(lambdas) == len(choice.lambdas):
            left = contest.value(lambdas) - best.value
            if left < (choice.value - best.value) / 2:
                digits = digits_of(left / contest.scale)
                return Diagnosis(name=name, summary=without.summary, digits=digits)
    return None


def _shortcut(
    trial: Trial, contest: Contest, choice: Rival, best: Rival, allowed: float
) -> Diagnosis | None:
    """A way of searching that would have ended at the choice, a declared one first."""
    declared, downhill = trial.description.conventions, contest.downhill.value
    around = (contest.value([lam * step for lam in best.lambdas]) for step in (0.5, 2.0))
    ways = {
        LOCAL_OPTIMUM: (
            downhill + allowed,
            "λ is at a local minimum of the criterion, not at the lowest",
        ),
        LAMBDA_GRID: (max(around), "λ is only as good as one within a factor of 2 of the optimum"),
    }
    if contest.several:
        summary = "several λ are at a local minimum of the criterion, not at the lowest"
        ways[LOCAL_AMONG_SEVERAL] = downhill + allowed, summary
    digits = digits_of((choice.value - downhill) / contest.scale)
    for name in sorted(ways, key=lambda name: name not in declared):
        limit, summary = ways[name]
        # Any slightly wrong criterion would pass for a grid, so a grid must be declared.
        if choice.value <= limit and (name in declared or name == LOCAL_OPTIMUM):
            return Diagnosis(name=name, summary=summary, digits=digits, declared=name in declared)
    return None


def _other_criterion(trial: Trial, choice: Rival) -> Diagnosis | None:
    """A variant of the criterion that has a sharp minimum at the choice."""
    name = (trial.options.select or "").removesuffix("_per_term")
    for variant in VARIANTS.values():
        if name in variant.shows_in and variant.name in trial.suspects:
            truth = diagnosis.under(trial.assumed, {*trial.assumed.variants, variant})
            if truth.active == trial.assumed.active:
                continue
            other = Contest(truth, trial.options)
            below, here, above = (
                other.value([lam * step for lam in choice.lambdas]) / other.scale
                for step in (1 / _STEP, 1, _STEP)
            )
            # Many criteria are level near λ = 0 or ∞, so a match there shows nothing.
            if min(below, above) - here > _LEVEL:
                gap = (above - below) ** 2 / (8 * (above + below - 2 * here))
                return Diagnosis(name=variant.name, summary=variant.summary, digits=digits_of(gap))
    return None


def _estimate(trial: Trial) -> Grade | None:
    if not (
        trial.problem.estimates_parameter and (parameter := trial.problem.distribution.parameter)
    ):
        return None
    contest = Contest(trial.truth, trial.options)
    if not (choice := contest.choice):
        return None
    got, allowed = contest.at_own_estimate(), _half_the_digits(trial)
    shown = _gap(contest.name, choice.value, got, allowed, 1.0)
    if got - choice.value <= allowed:
        return Grade("pass", "estimate", shown)
    message = (
        f"{contest.name} is {got:.7g} at {parameter.name} = {trial.truth.estimate:.4g}, "
        f"but {choice.value:.7g} at the best {parameter.name}"
    )
    return Grade("wrong", "estimate", shown, message=message)


def _on_target(trial: Trial) -> Grade | None:
    if not (targets := trial.options.target_edf):
        return None
    edf = trial.assumed.values("term_edf")
    miss = max(abs(edf[target.term] - float(target.edf)) for target in targets)
    fault = "at the reported λ a term's EDF misses its target by {value:.3g}"
    return None if math.isnan(miss) else at_most("target", miss, _half_the_digits(trial), fault)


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
_EVERYDAY: Recipe = {**EVERYDAY, "terms": (1,), "select": CRITERIA, "predict": (None,)}
_STRONG: Recipe = {"select": ("reml",), "response": ("additive",), "spare": range(22, 30)}
_WITH_PARAMETER: Recipe = {
    **_COUNTS,
    "family": families_where(lambda family, link: family.parameter and link == family.links[0]),
    "parameter": ("estimated",),
    "spare": range(24, 32),
}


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
    _selection(
        "everyday",
        "λ is chosen rightly on everyday data, for up to three terms and a thousand rows.",
        14,
        _EVERYDAY,
        {**_EVERYDAY, "units": ("income", "population", "timestamp", "concentration")},
        {**_EVERYDAY, "y_scale": (1e-5, 1e5)},
        {**_EVERYDAY, "terms": (2, 3), "basis": ("bspline", "natural"), "size": (5, 6, 7)},
        {**_EVERYDAY, "many": (300, 1100), "select": _ONE["select"]},
        {**_EVERYDAY, **_COUNTS, "many": (40,), "select": ("reml", "ubre"), "size": (6, 7)},
    ),
    _selection(
        "links",
        "REML is minimised for each family under each link that has no edge to run to.",
        1,
        *({**_COUNTS, **_STRONG, "family": (pair,)} for pair in listed(OTHER_FAMILY["family"])),
    ),
    _selection(
        "criteria",
        "ML and leave-one-out CV are minimised, `gamma` is heeded, and a fixed λ stays.",
        8,
        {**_ONE, "select": ("ml",)},
        {**_ONE, "select": ("loocv",)},
        {**_ONE, "gamma": (1.5,)},
        {**_TWO, "fixed": (True,), "select": ("gcv_per_term", "reml")},
    ),
    Check(
        "selection.target_edf",
        "selection",
        "agreement",
        "A λ that is set by a term's EDF gives it that EDF, to half the digits.",
        ({**_ONE, "select": (None,), "target_edf": (2.5, 3.25), "terms": (1, 2), "size": (6, 7)},),
        cases=4,
        judge=_on_target,
    ),
    Check(
        "selection.parameter",
        "selection",
        "agreement",
        "An estimate of a family's θ, p or φ minimises REML or ML, to half the digits.",
        ({**_WITH_PARAMETER, "select": (None,)}, {**_WITH_PARAMETER, "select": ("reml", "ml")}),
        cases=4,
        judge=_estimate,
        also=("selection.optimum",),
    ),
)
