"""The pytest helper: a test function with one item for each check."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import Unpack

from exactgam.conformance import api, specs
from exactgam.conformance.checks import CHECKS, chosen
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.records.runs import GRADED, LEVELS
from exactgam.conformance.reports.formats import junit
from exactgam.conformance.reports.layout import Layout
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.running.campaign import DEFAULT_DIGITS
from exactgam.errors import ExactgamError, InputError


def _posed(subject: specs.Named, options: api.CheckOptions) -> list[str]:
    """The checks that have cases for a subject, less those that grade a key it does not return.

    One case of each check that grades a key is tried, to see which keys the replies hold.
    """
    named = isinstance(subject, str) and specs.from_name(subject, options.get("python"))
    levels = [name for name in LEVELS if options.get("level") in (None, name)]
    with (named or specs.as_spec(subject)).open(options.get("timeout", specs.TIMEOUT)) as opened:
        work = batches(chosen(None), opened.describe().capabilities, 1, 0, 0, levels)
        posed = {batch.check: batch for batch in reversed(list(work))}
        examiner = Examiner(opened, DEFAULT_DIGITS, Suspects(exhaustive=False))
        tried, judged = set(), set()
        for name in (name for name in posed if CHECKS[name].judge):
            outcomes = replace(posed[name], cases=1)(examiner).outcomes
            if any(outcome.verdict == "timeout" for outcome in outcomes):
                break
            judged |= {outcome.check for outcome in outcomes}
            tried |= {name} if any(outcome.verdict in GRADED for outcome in outcomes) else set()
    return [name for name in CHECKS if name in posed and name not in tried - judged]


def conformance_tests(
    subject: specs.Named = "cpu",
    *,
    checks: Iterable[str] | None = None,
    **options: Unpack[api.CheckOptions],
) -> Callable[[str], None]:
    """A test to assign to a name that pytest collects: `test_conformance = conformance_tests(fit)`.

    The arguments are those of `exactgam.check`, which runs once, for the first item that needs it.
    A check with known failures is an xfail and an ungraded one a skip. The item `run` fails if the
    adapter is broken, too little was graded, or a baseline's entry is stale. Unless `checks` names
    them, checks that have nothing to grade in the subject's replies get no item.

    >>> test_conformance = conformance_tests("cpu", checks=["edf.total"], profile="quick")
    >>> callable(test_conformance)
    True
    """
    import pytest

    if subject == "all":
        raise InputError("a test takes one subject: make one for each library")
    checks = [checks] if isinstance(checks, str) else list(checks or ())
    names = [check.name for check in chosen(checks)]
    if not checks:
        with suppress(ExactgamError):  # the item `run` will say what is wrong
            names = _posed(subject, options)
    out = options.get("out")

    @cache
    def verdicts() -> dict[str, junit.Item]:
        try:
            report = api.check(subject, checks=checks, **options)
        except ExactgamError as error:
            why = "the item `run` says why nothing was graded"
            skipped = {name: junit.Item(name, "ungraded", why) for name in names}
            return skipped | {junit.RUN: junit.Item(junit.RUN, "fail", str(error))}
        if report.runs[0].interrupted:
            raise KeyboardInterrupt
        (section,) = Layout(report, PurePath(out or "")).sections
        items = {item.name: item for item in junit.items(section, commands=out is not None)}
        # A check that has no item can still fail, and nothing else would show it.
        unseen = [i for i in items.values() if i.state == "fail" and i.name not in names]
        if unseen:
            detail = "\n\n".join(f"{item.name}: {item.message}\n{item.detail}" for item in unseen)
            items[junit.RUN] = junit.Item(junit.RUN, "fail", section.headline, detail)
        return items

    def test(check: str) -> None:
        item = verdicts()[check]
        if item.state == "fail":
            pytest.fail(f"{item.message}\n\n{item.detail}".strip(), pytrace=False)
        if item.state == "known":
            pytest.xfail(item.message)
        if item.state == "ungraded":
            pytest.skip(item.message)

    parametrized: Callable[[str], None] = pytest.mark.parametrize("check", [junit.RUN, *names])(
        test
    )
    return parametrized
