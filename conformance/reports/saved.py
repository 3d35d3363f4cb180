"""report.json: all that a report knows. The other files are made from it.

A run has tens of thousands of outcomes, so they are stored case by case, as rows of
[id, λ, condition, regimes, results, level]. A result is [check, verdict, digits], with an object
after them for any other field. Checks and regimes are positions in the run's `checks` and
`regimes`. Format 1 had no levels, and is otherwise a subset of format 2.
"""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from exactgam.conformance.records.entries import Entry, Report
from exactgam.conformance.records.runs import Outcome
from exactgam.conformance.reports.summary import Summary
from exactgam.errors import InputError
from exactgam.migration import terms_from_format_1
from exactgam.values import json_text
from exactgam.values.numbers import shown

FORMAT = "exactgam-report/2"
READ_FORMATS = ("exactgam-report/1", FORMAT)
MARKER = '"format": "exactgam-report/'

_DERIVED = ("passed", "first_failing_stage", "verdicts", "results")
"""Keys that are written for other programs, and worked out afresh on loading."""


def dumps(report: Report) -> str:
    """The text of report.json, with a line for each check, finding and case."""
    head = {"format": FORMAT, "passed": report.passed, "not_run": report.not_run}
    return json_text.dumps(head | {"runs": list(map(_packed, report.runs))}, depth=4) + "\n"


def _packed(entry: Entry) -> dict[str, Any]:
    summary = Summary(entry)
    fields = entry.model_dump(exclude={"outcomes"})
    reached = sorted({name for outcome in entry.outcomes for name in outcome.regimes})
    fields["regimes"] |= {name: 0 for name in reached if name not in entry.regimes}
    results = [
        {"check": name, "state": cell.state, "verdicts": cell.counts, "least_digits": cell.least}
        for name, cell in summary.checks.items()
    ]
    derived = (entry.passed, entry.first_failing_stage, summary.total.counts, results)
    return {
        "subject": fields.pop("subject"),
        **dict(zip(_DERIVED, derived, strict=True)),
        **fields,
        "cases": list(_rows(entry, list(fields["regimes"]))),
    }


def _rows(entry: Entry, regimes: list[str]) -> Iterator[list[Any]]:
    checks = {check.name: place for place, check in enumerate(entry.checks)}
    cases: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
    for o in entry.outcomes:
        rest = {key: v for key in ("failed", "finding", "message") if (v := getattr(o, key))}
        result = [checks[o.check], o.verdict, o.digits, *filter(None, [rest])]
        cases[o.case, o.lam, o.condition, o.regimes, o.level].append(result)
    for (*head, names, level), results in cases.items():
        yield [*head, [regimes.index(name) for name in names], results, level]


def _upgraded(run: dict[str, Any]) -> dict[str, Any]:
    """A run of format 1, whose reported terms had no constraint. Problems state their format."""
    for finding in run.get("findings", ()):
        finding["terms"] = finding.get("terms") and terms_from_format_1(finding["terms"])
    return run


def _unpacked(fields: dict[str, Any]) -> Entry:
    """A run from its saved form."""
    entry = Entry.parse({k: v for k, v in fields.items() if k not in (*_DERIVED, "cases")})
    regimes = list(entry.regimes)
    checks = [{"check": c.name, "stage": c.stage, "group": c.group} for c in entry.checks]
    outcomes = []
    for case, lam, condition, places, results, *level in fields["cases"]:
        names = tuple(regimes[place] for place in places)
        shared = {"case": case, "lam": lam, "condition": condition, "regimes": names}
        shared["level"] = level[0] if level else None
        for check, verdict, digits, *rest in results:
            own = {"verdict": verdict, "digits": digits, **(rest[0] if rest else {})}
            outcomes.append(Outcome.parse(shared | checks[check] | own))
    shown = (f for finding in entry.findings for f in (finding, finding.grown) if f)
    comparisons = (c for finding in shown for c in finding.comparisons)
    short = any(not 0 <= c.worst < min(map(len, (c.exact, c.got, c.allowed))) for c in comparisons)
    if short or {o.finding for o in outcomes} - {None, *(f.id for f in entry.findings)}:
        raise InputError("a finding is missing or incomplete")
    return entry.model_copy(update={"outcomes": tuple(outcomes)})


def located(path: str | Path) -> Path:
    """The report.json that a path means: the path itself, or the one in that folder."""
    return Path(path, "report.json") if Path(path).is_dir() else Path(path)


def load(path: str | Path) -> Report:
    """The report saved in a report.json, or in a folder that holds one."""
    path = located(path)
    try:
        content = json.loads(path.read_bytes())
        if content["format"] not in READ_FORMATS:
            found = shown(content["format"])
            raise InputError(f"the format is {found}, and this exactgam reads {FORMAT!r}")
        not_run = {name: str(why) for name, why in content["not_run"].items()}
        runs = content["runs"] if content["format"] == FORMAT else map(_upgraded, content["runs"])
        return Report(tuple(map(_unpacked, runs)), not_run)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a report.json from exactgam, or it is damaged") from None


def identity(run: Entry) -> Hashable:
    """What two runs share if one repeats the other: subject, interpreter, version and settings."""
    subject, interpreter = run.subject.partition("==")[0], (run.arguments or ())[1:]
    return subject, interpreter, run.name, run.version, run.settings


def merge(reports: Iterable[Report]) -> Report:
    """One report. A later run replaces one that it repeats, unless only the earlier is whole."""
    runs: dict[Hashable, Entry] = {}
    not_run: dict[str, str] = {}
    for report in reports:
        for run in report.runs:
            if run.whole or not runs.get(identity(run), run).whole:
                runs[identity(run)] = run
        not_run |= report.not_run
    ran = {run.subject for run in runs.values()}
    return Report(tuple(runs.values()), {k: why for k, why in not_run.items() if k not in ran})
