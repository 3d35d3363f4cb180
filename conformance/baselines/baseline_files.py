"""Reading and writing baselines. Writing keeps every reason and comment that is in the file."""

from collections.abc import Iterator
from pathlib import Path

import tomlkit
from tomlkit.items import AoT, Table

from exactgam.conformance.baselines.baseline import FORMAT, Baseline
from exactgam.conformance.records.entries import Known
from exactgam.errors import InputError
from exactgam.io import problem_files, safe_write
from exactgam.values import json_text

MARKER = "exactgam-baseline/"

_HEADING = f"""\
# Known failures, for `exactgam check --baseline`. Edit the reasons: `--write-baseline` keeps them.
# The [[passed]] tables list cases that must still pass, and are not for editing.
format = "{FORMAT}"
"""


def load(path: str | Path) -> Baseline:
    """The baseline in a TOML or JSON file."""
    content = problem_files.read(path)
    try:
        return Baseline.parse(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def existing(path: Path) -> Baseline:
    """The baseline in a file that is about to be written; an empty one if there is none yet."""
    safe_write.check_writable(path, MARKER)
    return load(path) if path.exists() and path.stat().st_size else Baseline()


def save(baseline: Baseline, path: Path) -> None:
    """Write a baseline: as TOML if the path ends in .toml, and otherwise as JSON."""
    if path.suffix.lower() == ".toml":
        old = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        content = _toml(baseline, old or _HEADING)
    else:
        tables = baseline.model_dump(exclude_unset=True, exclude={"format"})
        content = json_text.dumps({"format": FORMAT, **tables}, depth=3) + "\n"
    safe_write.write(path, content, MARKER)


def _table(values: dict[str, str]) -> Table:
    table = tomlkit.table()
    for key, value in values.items():
        table[key] = tomlkit.string(value, multiline=key == "cases" and "\n" in value)
    return table


def _comments(document: str) -> Iterator[str]:
    return (line for line in document.splitlines() if line.lstrip().startswith("#"))


def _toml(baseline: Baseline, old: str) -> str:
    """The old text with its tables brought up to date. A table that stays keeps its layout."""
    document = tomlkit.parse(old)
    document["format"] = FORMAT
    written = {
        Known.parse(table.unwrap()): table
        for name in ("known", "fixed")
        for table in document.pop(name, ())
        if isinstance(table, Table)
    }
    document.pop("passed", None)
    blocks = [document.as_string()]
    for name in ("known", "fixed", "passed"):
        for row in getattr(baseline, name):
            table = written.get(row) or _table(row.model_dump(exclude_unset=True))
            blocks.append(tomlkit.dumps({name: AoT([table])}))
    new = "\n\n".join(block.strip() for block in blocks)
    # A comment that stood among the [[passed]] tables has lost its place, and goes to the end.
    return "\n".join([new, *(line for line in _comments(old) if line not in new)]) + "\n"
