"""Runs that are written down rather than run, for the tests of reports and baselines."""

from exactgam.conformance.records.entries import Entry
from exactgam.conformance.records.runs import FAILING, CheckInfo, Comparison, Finding, Outcome

CHECKS = {
    name: CheckInfo(name=name, stage=stage, group=group, summary="`This` must hold.")
    for name, stage, group in [
        ("basis.span", "basis", "agreement"),
        ("solve.wide", "solve", "agreement"),
        ("edf.total", "edf", "agreement"),
        ("uniqueness.verdict", "solve", "uniqueness"),
    ]
}
PROBLEM = {
    "response": "y",
    "terms": [{"basis": "natural", "x": "x", "lambda": 1}],
    "data": {"x": [0, 1, 2], "y": [1, 3, 2]},
}
FITTED = Comparison(
    quantity="fitted",
    exact=(1.45, 2.1, 2.45),
    got=(1.45, 2.125, 2.45),
    allowed=(1e-6,) * 3,
    worst=1,
)


def outcome(case, check="solve.wide", verdict="pass", digits=13.0, **fields):
    info = CHECKS[check]
    usual = {"failed": verdict in FAILING, "lam": 10.0, "condition": 3.5, "regimes": ("ties",)}
    if verdict not in ("pass", "wrong", "convention"):
        digits = None
    place = {"case": case, "check": check, "stage": info.stage, "group": info.group}
    return Outcome(**place, verdict=verdict, digits=digits, **usual | fields)


def wrong(case, check="solve.wide", finding="wrong:fitted:wide"):
    return outcome(case, check, "wrong", 1.6, finding=finding)


def entry(*outcomes, finding=None, **fields):
    """A run with a finding for each id that its outcomes name. `finding` changes them all."""
    findings = [
        Finding.parse(
            {
                "id": name,
                "title": "The fitted values are wrong",
                "cases": [o.case for o in outcomes if o.finding == name],
                "problem": PROBLEM,
                "comparisons": [FITTED],
                **first.model_dump(include={"verdict", "failed", "check", "stage", "group"}),
                **(finding or {}),
            }
        )
        for name, first in {o.finding: o for o in outcomes[::-1] if o.finding}.items()
    ]
    usual = {
        "subject": "mine:fit",
        "name": "mine",
        "version": "1.2",
        "seed": 0,
        "digits": 6,
        "profile": "default",
        "arguments": ("mine:fit",),
        "settings": ("--seed", "0"),
        "regimes": {"ties": len(outcomes), "wide": 0},
    }
    return Entry(
        checks=tuple(CHECKS.values()), outcomes=outcomes, findings=findings, **usual | fields
    )
