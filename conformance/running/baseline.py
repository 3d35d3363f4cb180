"""Baselines: the failures that a project knows of, each with a reason, and the cases that pass."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import Any, Literal

from exactgam.conformance.reports.entries import Entry, Known, Regression
from exactgam.conformance.running import regressions
from exactgam.errors import InputError, printable
from exactgam.io import problem_files, safe_write
from exactgam.values.schema import Record

MARKER = '"exactgam-baseline/'

_HEADING = """\
# Known failures, for `exactgam check --baseline`. Edit the reasons: `--write-baseline` keeps them,
# but not comments. The [[passed]] tables list cases that must still pass, and are not for editing.
"""
_IDS_PER_LINE = 6


class Passed(Record):
    """Cases in which a subject passed the same checks. Both lists are words in a text."""

    subject: str
    checks: str
    cases: str


class Baseline(Record):
    """The content of a baseline file."""

    format: Literal["exactgam-baseline/1"] = "exactgam-baseline/1"
    known: tuple[Known, ...] = ()
    passed: tuple[Passed, ...] = ()

    def _lines(self, entry: Entry) -> list[Known]:
        return [known for known in self.known if fnmatchcase(entry.key, known.subject)]

    def _passes(self, entry: Entry) -> regressions.Passes:
        return {
            (case, check): None
            for passed in self.passed
            if passed.subject == entry.key
            for case in passed.cases.split()
            for check in passed.checks.split()
        }

    def judged(self, entry: Entry, asked: Collection[str] | None) -> Entry:
        """The entry with its known failures marked, and with what is new or stale as regressions.

        `asked` holds the checks that were run, if they were not all of them.
        """
        lines, failed = self._lines(entry), [o for o in entry.outcomes if o.failed]
        live = tuple(known for known in lines if any(map(known.covers, failed)))
        entry = entry.model_copy(update={"known": live})
        found = [*regressions.lost_passes(entry, self._passes(entry), asked)]
        if entry.whole:
            found += [_stale(k) for k in lines if k not in live and _looked_for(k, asked)]
        return entry.model_copy(update={"regressions": (*entry.regressions, *found)})

    def updated(self, entry: Entry) -> "Baseline":
        """The baseline that a whole run would meet. Reasons and other subjects' lines are kept."""
        lines, failed = self._lines(entry), [o for o in entry.outcomes if o.failed]
        stale = [k for k in lines if k.subject == escape(entry.key)]
        stale = [k for k in stale if not any(map(k.covers, failed))]
        new = {o.finding for o in failed if not any(known.covers(o) for known in lines)}
        added = [
            Known(
                subject=escape(entry.key),
                finding=escape(finding.id),
                reason=printable(finding.title),
            )
            for finding in entry.findings
            if finding.id in new
        ]
        return Baseline(
            known=(*(known for known in self.known if known not in stale), *added),
            passed=(*(p for p in self.passed if p.subject != entry.key), *_passed(entry)),
        )


def _looked_for(known: Known, asked: Collection[str] | None) -> bool:
    """Whether the run would have met the failure, were it still there."""
    return asked is None or known.check in asked


def _stale(known: Known) -> Regression:
    names = (f"{key} {name}" for key in ("finding", "check") if (name := dict(known)[key]) != "*")
    message = f"the baseline lists {' in '.join(names) or 'any failure'}, which does not fail"
    return Regression(kind="stale", message=f"{message}. Remove it ({known.reason}).")


def _passed(entry: Entry) -> Iterator[Passed]:
    checks, cases = defaultdict(list), defaultdict(list)
    for case, check in regressions.safe_passes(entry):
        checks[case].append(check)
    for case, names in sorted(checks.items()):
        cases[" ".join(sorted(names))].append(case)
    for words, ids in sorted(cases.items()):
        rows = (" ".join(ids[k : k + _IDS_PER_LINE]) for k in range(0, len(ids), _IDS_PER_LINE))
        yield Passed(subject=entry.key, checks=words, cases="\n".join(rows))


def load(path: str | Path) -> Baseline:
    """The baseline in a TOML or JSON file."""
    content = problem_files.read(path)
    try:
        return Baseline.parse(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _toml(value: str) -> str:
    """A TOML string. JSON's escapes are TOML's too, but TOML also needs one for DEL."""
    lines = [json.dumps(line, ensure_ascii=False)[1:-1] for line in value.split("\n")]
    lines = [line.replace("\x7f", "\\u007f") for line in lines]
    return f'"{lines[0]}"' if len(lines) == 1 else '"""\n' + "\n".join(lines) + '"""'


def save(baseline: Baseline, path: str | Path) -> None:
    """Write a baseline: as TOML if the path ends in .toml, and otherwise as JSON."""
    tables: dict[str, list[dict[str, Any]]] = baseline.model_dump(exclude_defaults=True)
    if Path(path).suffix.lower() == ".toml":
        blocks = [
            f"[[{name}]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in row.items())
            for name, rows in tables.items()
            for row in rows
        ]
        text = "\n".join([f'{_HEADING}format = "{baseline.format}"\n', *blocks])
    else:
        text = json.dumps({"format": baseline.format, **tables}, indent=2) + "\n"
    safe_write.write(path, text, MARKER)
