"""Every check, in stage order. Each module lists its own in `CHECKS`.

Read `check` for what a check is, and then `fits`, which grades fitted values. `terms`, `families`,
`invariance`, `everyday` and `named` pose other problems. `outputs`, `inference`, `selection`,
`uniqueness`, `convergence`, `certificates` and `own_basis` grade other things that a reply says.
"""

from collections.abc import Iterable
from difflib import get_close_matches

from exactgam.conformance.cases.regimes import Registered
from exactgam.conformance.checks import (
    certificates,
    convergence,
    everyday,
    families,
    fits,
    inference,
    invariance,
    named,
    outputs,
    own_basis,
    selection,
    terms,
    uniqueness,
)
from exactgam.conformance.checks.check import Check
from exactgam.conformance.records.runs import STAGES
from exactgam.errors import InputError

_MODULES = (
    fits,
    own_basis,
    terms,
    everyday,
    named,
    invariance,
    outputs,
    inference,
    uniqueness,
    selection,
    certificates,
    convergence,
)


def _checks() -> dict[str, Check]:
    listed = [*(check for module in _MODULES for check in module.CHECKS), *families.checks()]
    return {c.name: c for c in sorted(listed, key=lambda check: STAGES.index(check.stage))}


CHECKS = Registered(_checks)


def _labels(check: Check) -> tuple[str, ...]:
    return check.name, check.name.partition(".")[0], check.stage, check.group


def chosen(names: Iterable[str] | None) -> list[Check]:
    """The checks with these names, topics, stages or groups; all of them for None."""
    wanted = set([names] if isinstance(names, str) else names or ())
    known = sorted({label for check in CHECKS.values() for label in _labels(check)})
    if unknown := sorted(wanted - set(known)):
        close = get_close_matches(unknown[0], known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "see `exactgam check --list`"
        raise InputError(f"there is no check {unknown[0]!r:.60}: {hint}")
    return [check for check in CHECKS.values() if not wanted or wanted & set(_labels(check))]
