"""Adds frozen cases for the checks that have none and the regimes that have few.

A maintainer runs `python -m exactgam.conformance.frozen.freeze`, and then raises `VERSION`. Cases
that are already stored stay as they are.
"""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_CEILING, Context
from itertools import islice
from typing import Any

import numpy as np

from exactgam.conformance import export, frozen
from exactgam.conformance.cases.facts import dimension
from exactgam.conformance.cases.generate import build, case_id, draw
from exactgam.conformance.cases.regimes import REGIMES, regimes
from exactgam.conformance.cases.sketch import CRITERIA, menu
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import Check
from exactgam.conformance.subjects import own_engines
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.wire import fit_request
from exactgam.conformance.truth import SENSITIVITY_FACTOR, TOO_LOOSE, Truth
from exactgam.errors import ExactgamError
from exactgam.problem import Options, Problem
from exactgam.reference import evaluate

SHARE = 0.5
"""Of the cases that a check has in the default profile."""

LEAST_IN_REGIME = 4
MOST_COEFFICIENTS = 26
MOST_ENTRIES = 2000
"""Rows × coefficients. The two limits keep an export small, and quick in rationals."""

QUANTITIES = (
    *("fitted", "predicted", "components", "intercept", "coefficients"),
    *("rss", "penalty", "objective", "edf", "term_edf", "variance_trace", "gcv"),
    *("scale", "standard_errors", "log_likelihood", "aic"),
)

_EVERYTHING = Capabilities.parse(
    own_engines.capabilities()
    | {"estimates": (), "options": ("method", "start", "order"), "select": ("gcv", "reml", "ml")}
)
"""An estimated parameter and the other ways to choose λ have no answer that is proven global."""

NOT_FROZEN = {"estimated_parameter", "inflated_edf", "fixed_lambda", "target_edf"}
NOT_FROZEN |= {f"select_{name}" for name in CRITERIA if name not in _EVERYTHING.select}


def _up(value: float) -> float:
    return float(Context(3, ROUND_CEILING).create_decimal(repr(float(value))))


def _allowance(truth: Truth, quantity: str) -> frozen.Allowance | None:
    """None if the quantity is not determined, or is too sensitive to be judged."""
    known = ~np.isnan(truth.values(quantity))
    if not known.any():
        return None
    scale = truth.scale(quantity)
    slack = SENSITIVITY_FACTOR * (truth.sensitivity(quantity) + truth.blur(quantity))
    if not (truth.allowed(quantity, 6) + slack <= TOO_LOOSE * scale)[known].all():
        return None
    scales = tuple(map(_up, np.nan_to_num(scale)))
    same = len(set(scale[known])) == 1
    return frozen.Allowance(scale=(max(scales),) if same else scales, slack=_up(slack))


def _chosen(problem: Problem, key: str) -> dict[str, frozen.Allowance]:
    """A choice of λ is judged by the value of its criterion alone, so that must be well defined."""
    best = evaluate(problem, keys=[key, "edf"], digits=17)
    if best.status != "ok" or getattr(best, key) is None or not best.lambdas or best.edf is None:
        return {}
    truth = Truth(problem.with_lambdas(float(lam or 0) for lam in best.lambdas))
    if truth.data.n - float(best.edf) < 2 or not (allowance := _allowance(truth, key)):
        return {}
    scale = _up(float(getattr(best, key))) if key in ("gcv", "loocv") else 1.0
    return {key: allowance.replace(scale=(scale,))}


def _is_slow(problem: Problem, options: Options) -> bool:
    return evaluate(problem, options.replace(max_sweeps=200), keys=[]).status != "ok"


def _frozen(check: Check, problem: Problem) -> frozen.Frozen | None:
    options, truth = problem.options, Truth(problem)
    if options and options.select:
        # Only here is the least value proven to be the global one.
        proven = len(problem.lambdas) == 1 and problem.least_squares and options.select != "loocv"
        allowances = _chosen(problem, options.select) if proven else {}
    elif options and options.method == "backfit" and _is_slow(problem, options):
        return None
    elif truth.exists:
        keys = (*QUANTITIES, *(options.report or () if options else ()))
        allowances = {name: found for name in keys if (found := _allowance(truth, name))}
    else:
        allowances = {}
    needed = options.select if options and options.select else "fitted"
    if truth.exists and needed not in allowances:
        return None
    request: dict[str, Any] = json.loads(fit_request(problem, options))
    return frozen.Frozen(
        id=f"{check.name}-{case_id(problem)}",
        check=check.name,
        regimes=regimes(problem, truth.system.unique),
        problem=request["problem"] | ({"options": request["options"]} if options else {}),
        allowances=allowances,
    )


def _problems(check: Check, recipe: int, draws: int) -> Iterator[Problem]:
    choices = menu(check.recipes[recipe], _EVERYTHING)
    for sketch in islice(draw(choices, f"frozen {check.name} {recipe}"), draws) if choices else ():
        problem = build(sketch, _EVERYTHING)
        if problem and dimension(problem) <= min(MOST_COEFFICIENTS, MOST_ENTRIES / problem.rows):
            yield problem


def _add(cases: list[frozen.Frozen], check: Check, problem: Problem) -> bool:
    """Add the problem, unless it is there already or has no answer that can be written."""
    name = case_id(problem)
    with suppress(ExactgamError):
        if not any(old.id.endswith(name) for old in cases) and (case := _frozen(check, problem)):
            export.answered(case, 6)
            cases.append(case)
            return True
    return False


def _rare(cases: list[frozen.Frozen]) -> set[str]:
    counts = Counter(name for case in cases for name in case.regimes)
    return {name for name in REGIMES if counts[name] < LEAST_IN_REGIME} - NOT_FROZEN


def main() -> None:
    """Store the old cases, and new ones after them."""
    old = gzip.decompress(frozen.STORE.read_bytes()) if frozen.STORE.exists() else b""
    cases = frozen.cases() if old else []
    stored = len(cases)
    done = {case.check for case in cases}
    checks = [check for check in CHECKS.values() if not check.covers_pairs]
    recipes = [(check, k) for check in checks for k in range(len(check.recipes))]
    for check, recipe in recipes:
        wanted = max(1, round(SHARE * check.cases / len(check.recipes))) * (check.name not in done)
        added = (p for p in _problems(check, recipe, 200) if _add(cases, check, p))
        list(islice(added, wanted))
    for check, recipe in recipes:
        for problem in _problems(check, recipe, 40) if _rare(cases) else ():
            if _rare(cases) & set(regimes(problem)):
                _add(cases, check, problem)
    print(f"{len(cases)} cases; still rare: {', '.join(sorted(_rare(cases))) or 'nothing'}")
    lines = "".join(
        json.dumps(case.model_dump(), separators=(",", ":")) + "\n" for case in cases[stored:]
    )
    frozen.STORE.write_bytes(gzip.compress(old + lines.encode(), mtime=0))


if __name__ == "__main__":
    main()
