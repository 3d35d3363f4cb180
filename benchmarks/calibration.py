"""Test the tester: python benchmarks/calibration.py [wrong] [dense] [precise] [cpu] [--cases N]

Every wrong implementation must be caught by the default profile on three seeds. The correct ones
must get no `wrong` at any level, and under 5% of all their cases may be `undecided`. Exits with 1
if not.
"""

import argparse
import json
import sys
from collections import Counter
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from exactgam.conformance.records.runs import GRADED, LEVELS
from exactgam.conformance.running.campaign import check
from exactgam.conformance.specs import from_function
from tests.conformance import (
    own_basis,  # noqa: F401 (it adds its wrong implementations)
    precise,
)
from tests.conformance.dense import Dense
from tests.conformance.spoilt import WRONG, shows_a_fault

SEEDS = (0, 1, 2)
CORRECT = {
    "dense": lambda: from_function(Dense.adapter(), isolate=False),
    "precise": lambda: from_function(precise.fit, isolate=False),
    "cpu": lambda: "cpu",
}
HEADS = "Implementation", "Digits", "Level", "Seeds", "Graded", "Wrong", "Refused", "Undecided"


def stop_at_a_failure(progress):
    if progress.failures:
        raise KeyboardInterrupt


def catcher(implementation, seed):
    """The check that gives a `wrong`, if any does.

    A check has the same cases alone as in the whole profile, so the likeliest is tried first.
    """
    subject = from_function(implementation.adapter(), isolate=False)
    for checks in ([WRONG[implementation][0]], None):
        run = check(subject, seed=seed, checks=checks, progress=stop_at_a_failure)
        if wrong := [outcome.check for outcome in run.outcomes if shows_a_fault(outcome)]:
            return wrong[0]
    return None


def all_are_caught():
    print("| Wrong implementation | " + " | ".join(f"Seed {seed}" for seed in SEEDS) + " |")
    print("|---" * (1 + len(SEEDS)) + "|")
    caught = 0
    for implementation in WRONG:
        names = [catcher(implementation, seed) for seed in SEEDS]
        caught += all(names)
        cells = " | ".join(name or "**missed**" for name in names)
        print(f"| {implementation.__name__} | {cells} |", flush=True)
    print(f"\n{caught} of {len(WRONG)} are caught on every seed.\n")
    return caught == len(WRONG)


def tally(name, level, least):
    """The cases with each verdict, from one seed after another until enough are graded."""
    subject, verdicts = CORRECT[name](), {}
    for seed in count():
        run = check(subject, seed=seed, level=level)
        if run.interrupted:
            sys.exit(130)
        for outcome in run.outcomes:
            if outcome.level == level:
                verdicts.setdefault(outcome.case, set()).add(outcome.verdict)
        for finding in run.findings:
            problem = json.dumps(finding.problem)
            print(f"{name}, {level}, seed {seed}: {finding.id} on {problem}", file=sys.stderr)
        if (graded := sum(bool(given & GRADED) for given in verdicts.values())) >= least:
            break
    cases = Counter(verdict for given in verdicts.values() for verdict in given)
    failed, undecided = cases["wrong"] + cases["crashed"], cases["undecided"] / len(verdicts)
    cells = name, run.digits, level, seed + 1, graded, failed, cases["refused"], f"{undecided:.2%}"
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return cases + Counter(posed=len(verdicts))


def is_never_wrong(name, levels, least):
    cases = sum((tally(name, level, least) for level in levels), Counter())
    return not cases["wrong"] + cases["crashed"] and cases["undecided"] < 0.05 * cases["posed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"wrong, {', '.join(CORRECT)}; all by default")
    parser.add_argument("--cases", type=int, default=10_000, help="at each level")
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    arguments = parser.parse_args()
    parts = arguments.parts or ["wrong", *CORRECT]
    if unknown := set(parts) - {"wrong", *CORRECT}:
        parser.error(f"unknown part {unknown.pop()!r}")
    held = [all_are_caught()] if "wrong" in parts else []
    if names := [name for name in CORRECT if name in parts]:
        print(f"| {' | '.join(HEADS)} |\n{'|---' * len(HEADS)}|")
        held += [is_never_wrong(name, arguments.levels, arguments.cases) for name in names]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
