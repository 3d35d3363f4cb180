"""report.html: one page that needs no other file, no network and no script."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from exactgam.conformance.records import text
from exactgam.conformance.records.runs import LEVELS
from exactgam.conformance.reports import findings
from exactgam.conformance.reports.formats import plots
from exactgam.conformance.reports.layout import Layout
from exactgam.conformance.reports.summary import described
from exactgam.conformance.running.causes import READABLE_ROWS
from exactgam.conformance.running.features import in_words


def _as_text(value: Any) -> Any:
    return text.lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _agreeing(row: findings.Row) -> tuple[str, str]:
    """The subject's value, split where it leaves the right one."""
    exact, got = row.texts[1:3]
    differing = (k for k, (a, b) in enumerate(zip_longest(exact, got)) if a != b)
    same = next(differing, 0) if row.off else len(got)
    return got[:same], got[same:]


def _prose(words: str) -> Markup:
    """Text in which backticks mark code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text.lines(words)))))


def render(layout: Layout) -> str:
    """The page."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "digits": text.digits,
        "counted": text.counted,
        "described": described,
        "prose": _prose,
        "agreeing": _agreeing,
        "thousands": "{:,}".format,
        "regime": lambda name: in_words([name]) or name,
    }
    environment.globals |= {"plots": plots, "READABLE_ROWS": READABLE_ROWS, "LEVELS": LEVELS}
    environment.globals["OTHER_SYMPTOMS"] = findings.OTHER_SYMPTOMS
    return environment.get_template("page.html").render(layout=layout, marker=Markup(text.STAMP))
