"""Test the tester: python benchmarks/calibration.py [wrong] [dense] [precise] [--cases N]

Every wrong implementation must be caught by the default profile on three seeds. The correct ones
must get no `wrong`, and under 5% of their cases may be `undecided`. Exits with 1 if not.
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
from tests.conformance.spoilt import WRONG

SEEDS = (0, 1, 2)
CORRECT = {"dense": Dense.adapter(), "precise": precise.fit}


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
        if wrong := [outcome.check for outcome in run.outcomes if outcome.verdict == "wrong"]:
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


def is_never_wrong(name, least):
    """Prints the totals so far after each seed's default profile."""
    heads = (
        "Digits | Graded cases | Everyday, hard, extreme | Wrong or crashed | Refused | Undecided"
    )
    print(f"| {name}: seeds | {heads} |")
    print("|---" * 7 + "|")
    subject, verdicts, levels = from_function(CORRECT[name], isolate=False), {}, {}
    for seed in count():
        run = check(subject, seed=seed)
        if run.interrupted:
            sys.exit(130)
        for outcome in run.outcomes:
            verdicts.setdefault(outcome.case, set()).add(outcome.verdict)
            if outcome.verdict in GRADED:
                levels[outcome.case] = outcome.level
        for finding in run.findings:
            print(
                f"{name}, seed {seed}: {finding.id} on {json.dumps(finding.problem)}",
                file=sys.stderr,
            )
        graded = sum(bool(given & GRADED) for given in verdicts.values())
        cases = Counter(verdict for given in verdicts.values() for verdict in given)
        failed, undecided = cases["wrong"] + cases["crashed"], cases["undecided"] / len(verdicts)
        shares = ", ".join(str(list(levels.values()).count(level)) for level in LEVELS)
        cells = (seed + 1, run.digits, graded, shares, failed, cases["refused"], f"{undecided:.2%}")
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        if graded >= least:
            break
    print()
    return not failed and undecided < 0.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="wrong, dense or precise; all by default")
    parser.add_argument("--cases", type=int, default=10_000)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"wrong", *CORRECT}:
        parser.error(f"unknown part {unknown.pop()!r}")
    held = [
        all_are_caught() if part == "wrong" else is_never_wrong(part, arguments.cases)
        for part in arguments.parts or ("wrong", *CORRECT)
    ]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
