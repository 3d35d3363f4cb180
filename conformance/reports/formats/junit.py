"""junit.xml: a suite for each subject, with a test for each check and one for the run itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from exactgam.conformance.records import text
from exactgam.conformance.reports import findings
from exactgam.conformance.reports.layout import Layout, Section
from exactgam.conformance.reports.summary import described

RUN = "run"
"""The name of the test that fails if the run is incomplete, graded nothing or has a stale entry."""


@dataclass(frozen=True)
class Item:
    """The verdict of one test: `known` is an expected failure, and `ungraded` a skip."""

    name: str
    state: Literal["fail", "known", "convention", "pass", "ungraded"]
    message: str
    detail: str = ""


def items(section: Section, commands: bool = True) -> Iterator[Item]:
    """A run as tests, of which some fail if and only if the run does."""
    notices = "\n".join(map(text.lines, section.notices))
    notes = [f"{name}: {cell.result}" for name, cell in section.levels.items()]
    detail = "\n".join(filter(None, [notices, *notes, *map(text.lines, section.notes)]))
    yield Item(RUN, "fail" if notices else "pass", section.headline, detail)
    for name, cell in section.checks.items():
        notes = [cell.tally, *cell.reasons, *map(described, cell.regressions)]
        notes += [f"at least {text.digits(cell.least)} digits"] * (cell.least is not None)
        failed = cell.state in ("fail", "known")
        detail = findings.failure(cell, section.shown, commands) if failed else ""
        yield Item(name, cell.state, text.lines(f"{cell.state}: {'; '.join(notes)}"), detail)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: text.lines(str(v)) for key, v in attributes.items()})


def _count(element: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for key, tag in tags.items():
        element.set(key, str(len(element.findall(f".//{tag}"))))


def render(layout: Layout) -> str:
    """The text."""
    root = Element("testsuites", name="exactgam")
    for section in layout.sections:
        entry = section.entry
        suite = _add(root, "testsuite", name=section.title, time=f"{entry.seconds:.1f}")
        properties = _add(suite, "properties")
        for key in ("version", "hardware", "seed", "digits", "profile", "environment"):
            if (value := getattr(entry, key)) is not None:
                _add(properties, "property", name=key, value=value)
        for item in items(section):
            case = _add(suite, "testcase", classname=f"exactgam.{entry.key}", name=item.name)
            if item.state == "fail":
                _add(case, "failure", message=item.message).text = item.detail
            elif item.state in ("known", "ungraded"):
                _add(case, "skipped", message=item.message)
            else:
                _add(case, "system-out").text = f"{item.message}\n{item.detail}".strip()
    for name, why in layout.report.not_run.items():
        case = _add(_add(root, "testsuite", name=name), "testcase", classname=name, name=RUN)
        _add(case, "error", message=why)
    for element in (root, *root):
        _count(element)
    del root.attrib["skipped"]  # the schema of Jenkins's xUnit plugin allows it only on a suite
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text.STAMP}\n{tostring(root, "unicode")}\n'
