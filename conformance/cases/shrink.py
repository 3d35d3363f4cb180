"""Shrinking: the ways to make a sketch plainer, and Hypothesis's search for the plainest."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis import Phase, find, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from exactgam.conformance.cases.sketch import AXES, Sketch, TermSketch, axes
from exactgam.conformance.subjects.capabilities import Capabilities

_PLAINEST_TRIED = 10
"""Of the values before an axis's present one. The seed has thousands, none better than another."""


_REPEATS = 85
"""Keeps each draw below 100, under which Hypothesis takes no constants from loaded modules."""


class Spent(BaseException):
    """The budget is used up. It is no Exception, so that Hypothesis lets it through."""


def _term_changes(can: Capabilities) -> Iterator[dict[str, Any]]:
    yield from ({name: axis.plainest(can)} for name, axis in axes(TermSketch).items())
    yield {name: AXES[name].plainest(can) for name in ("lam", "second_lam")}
    # The smallest spline of the plainest basis may have a fault of its own, which hides a cure.
    yield {"basis": AXES["basis"].plainest(can), "size": 6}


def _in_plain_units(sketch: Sketch) -> Iterator[Sketch]:
    """Everyday data come with many rows and with their units. These part the one from the other."""
    plain = replace(sketch, units=None, x_scale=1.0, many=0)
    yield plain
    sizes = (2.0**-10, 2.0**-30) if sketch.units == "concentration" else (2.0**10, 2.0**30)
    yield from (replace(plain, x_scale=size) for size in sizes)
    yield from (replace(sketch, x_scale=2.0**power) for power in (-10, -20, -30, 20))
    yield replace(sketch, units="percent", x_scale=1.0)


def simplifications(sketch: Sketch, can: Capabilities) -> list[Sketch]:
    """The sketch with one thing made plain. Those that make later trials cheaper come first."""
    terms, found = sketch.terms, list(_in_plain_units(sketch)) if sketch.units else []
    found.append(replace(sketch, many=0))
    for j in range(len(terms) if len(terms) > 1 else 0):
        found.append(replace(sketch, terms=terms[:j] + terms[j + 1 :]))
    if sketch.predict:
        found.append(replace(sketch, predict="inside"))
    found += [replace(sketch, **{name: axis.plainest(can)}) for name, axis in axes(Sketch).items()]
    if sketch.select:  # a criterion may not suit the plainest family
        family = AXES["family"].plainest(can)
        found += [replace(sketch, family=family, select=name) for name in can.select[:2]]
    for change in _term_changes(can):
        found.append(replace(sketch, terms=tuple(replace(term, **change) for term in terms)))
        for j, term in enumerate(terms):
            found.append(
                replace(sketch, terms=(*terms[:j], replace(term, **change), *terms[j + 1 :]))
            )
    found.append(replace(sketch, spare=AXES["spare"].values[-1]))
    return [one for one in dict.fromkeys(found) if one != sketch]


def _no_harder(can: Capabilities, name: str, present: Any) -> st.SearchStrategy[Any]:
    """The present value of an axis, or a plainer one.

    Nearly every draw gives the present value, so that Hypothesis starts from the known failure.
    """
    axis = AXES[name]
    before = takewhile(lambda value: value != present, axis.values)
    plainer = [value for value in before if axis.able(can, value)]
    values = [*plainer[: 3 if name == "seed" else _PLAINEST_TRIED], present]
    if len(values) == 1:
        return st.just(present)
    return st.sampled_from(values + [present] * _REPEATS)


def _plainer(sketch: Sketch, can: Capabilities) -> st.SearchStrategy[Sketch]:
    def choices(of: TermSketch | Sketch) -> dict[str, Any]:
        return {name: _no_harder(can, name, getattr(of, name)) for name in axes(type(of))}

    def assemble(kept: tuple[bool, ...], rest: Sketch, terms: tuple[TermSketch, ...]) -> Sketch:
        left = tuple(term for term, keep in zip(terms, kept, strict=True) if keep)
        return replace(rest, terms=left or terms[:1])

    keep = st.sampled_from([False] + [True] * _REPEATS)
    return st.builds(
        assemble,
        st.tuples(*[keep] * len(sketch.terms)),
        st.builds(Sketch, **choices(sketch)),
        st.tuples(*(st.builds(TermSketch, **choices(term)) for term in sketch.terms)),
    )


def shrink(sketch: Sketch, can: Capabilities, fails: Callable[[Sketch], bool]) -> None:
    """Offer `fails` ever plainer sketches, until none of them fails or it raises `Spent`."""
    known = {sketch: True}

    def test(candidate: Sketch) -> bool:
        if candidate not in known:
            known[candidate] = fails(candidate)
        return known[candidate]

    phases = [Phase.generate, Phase.shrink]
    quiet = settings(database=None, deadline=None, max_examples=60, phases=phases)
    # Hypothesis would otherwise leave a cache in the user's working directory.
    with TemporaryDirectory() as home, suppress(Spent, NoSuchExample):
        set_hypothesis_home_dir(home)
        try:
            find(_plainer(sketch, can), test, settings=quiet, random=Random(0))
        finally:
            set_hypothesis_home_dir(None)
