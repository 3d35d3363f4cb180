"""The smoke test, which tells a broken adapter from a wrong library.

It poses the plainest problem of each basis. One answer with a value in it, right or wrong, shows
that the adapter works, and that later failures are the library's.
"""

from dataclasses import replace

from exactgam.conformance.cases.generate import build, plainest
from exactgam.conformance.cases.sketch import AXES, SMOOTHS, every_basis
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.records.runs import GRADED
from exactgam.conformance.running.apply_checks import Examined, Examiner
from exactgam.conformance.running.batches import MOST_TIMEOUTS


def smoke_test(examiner: Examiner) -> tuple[str | None, Examined]:
    """Why the adapter is broken, or None if it is not, with the cases that show it."""
    can, examined = examiner.subject.describe().capabilities, Examined([], [])
    plain, silent = plainest(can), False
    for seed, basis in enumerate(
        b for b in (*every_basis(), *SMOOTHS) if AXES["basis"].able(can, b)
    ):
        term = replace(plain.terms[0], basis=basis, size=5)
        spare = 30 if seed % 2 else 4  # a library may need more rows than it says
        predict = "inside" if can.predict else None
        sketch = replace(plain, terms=(term,), spare=spare, seed=seed, predict=predict)
        one = examiner.sketch(CHECKS["solve.fitted"], sketch)
        if any(outcome.verdict in (*GRADED, "refused", "undecided") for outcome in one.outcomes):
            return None, one
        silent = silent or (not one.outcomes and build(sketch, can) is not None)
        examined.extend(one)
        if sum(outcome.verdict == "timeout" for outcome in examined.outcomes) == MOST_TIMEOUTS:
            break
    if failures := [outcome for outcome in examined.outcomes if outcome.failed]:
        return f"none of the plainest problems was answered: {failures[0].message}", examined
    if silent:
        return "its replies hold nothing to grade: return `fitted`, at the least", examined
    return None, Examined([], [])
