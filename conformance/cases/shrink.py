"""Shrinking: Hypothesis looks for the plainest sketch that still shows a fault."""

from collections.abc import Callable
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
