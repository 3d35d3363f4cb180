import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from exactgam.conformance.cases.generate import build, case_id, draw, plainest
from exactgam.conformance.cases.regimes import REGIMES, regimes
from exactgam.conformance.cases.shrink import shrink
from exactgam.conformance.cases.sketch import AXES, SMOOTHS, Sketch, TermSketch, listed, menu
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.named import NAMED
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.subjects import own_engines
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.wire import in_doubles
from exactgam.conformance.truth import Truth
from exactgam.families import FAMILIES
from exactgam.terms import BASES

EVERYTHING = Capabilities.parse(own_engines.capabilities())


def problems(recipe, can, count, key="test"):
    choices = menu(recipe, can)
    sketches = islice(draw(choices, key), count) if choices else ()
    return [problem for sketch in sketches if (problem := build(sketch, can))]


def of_every_check(can, count):
    recipes = [(c.name, recipe) for c in CHECKS.values() for recipe in c.recipes]
    return [p for name, r in recipes for p in problems(r, can, 1 if "many" in r else count, name)]


def test_a_key_fixes_the_cases():
    first, again, other = ([*map(case_id, problems({}, EVERYTHING, 8, key))] for key in "aab")
    assert first == again
    assert not set(first) & set(other)


def test_the_checks_reach_every_regime_with_doubles_only():
    generated = of_every_check(EVERYTHING, 4)
    reached = Counter(name for problem in generated for name in regimes(problem))
    assert set(REGIMES) - set(reached) == {"singular"}  # which only a solve can tell
    assert all(in_doubles(problem) == problem for problem in generated[::5])


def test_every_recipe_names_real_axes_and_values():
    for check in CHECKS.values():
        for recipe in check.recipes:
            for axis, values in recipe.items():
                known = set(listed(values)) <= set(AXES[axis].values) or axis == "report"
                assert known, (check.name, axis)


def test_a_narrow_library_gets_many_cases_and_only_what_it_can_take():
    can = Capabilities.parse(
        {"bases": ["natural"], "knots": "data", "max_terms": 1, "ties": False, "min_rows": 5}
        | {"zero_weights": False, "families": {"gaussian": ["identity"]}, "extrapolate": False}
    )
    generated = of_every_check(can, 2)
    assert len(generated) > 100
    for problem in generated:
        (term,) = problem.terms
        assert list(term.knots) == sorted(problem.data["x"])
        assert problem.rows >= 5
        assert not {"zero_weights", "extrapolation", "binomial"} & set(regimes(problem))


def test_the_plainest_problem_has_no_hard_feature():
    names = regimes(build(plainest(EVERYTHING), EVERYTHING))
    assert [name for name in names if not REGIMES[name].incidental] == ["bspline"]


@pytest.mark.parametrize("check", [c for c in CHECKS.values() if c.twist], ids=lambda c: c.name)
def test_an_invariance_leaves_the_exact_answer_as_it_is(check):
    exact_knots = {"spacing": ("whole",), "knots": ("uneven",), "basis": SMOOTHS}
    choices = menu({**check.recipes[0], **exact_knots}, EVERYTHING)
    for sketch in islice(draw(choices, "test"), 4):
        plain = replace(sketch, **{axis: AXES[axis].values[0] for axis in check.twist})
        before, after = (build(s, EVERYTHING) for s in (plain, sketch))
        assert before != after
        for quantity, unit in (("edf", 1), ("objective", sketch.y_scale**2 * sketch.w_scale)):
            expected = Truth(before).values(quantity) * unit
            np.testing.assert_allclose(Truth(after).values(quantity), expected, rtol=1e-12)


def test_shrinking_keeps_only_what_the_fault_needs():
    terms = (TermSketch(basis="cyclic", size=8), TermSketch(basis="natural", size=7, lam=1e20))
    start = Sketch(terms=terms, y_shift=1e9, ties="some", spare=12, seed=999, spacing="decimal")
    failing = [start]

    def fails(sketch):
        if failed := sketch.spare >= 3 and any(shape.lam >= 1e8 for shape in sketch.terms):
            failing.append(sketch)
        return failed

    shrink(start, EVERYTHING, fails)
    assert failing[-1] == Sketch(terms=(TermSketch(lam=1e8),), spare=3)


def test_the_manual_lists_every_check_regime_and_diagnosis():
    page = (Path(__file__).parents[3] / "docs" / "checks.md").read_text(encoding="utf-8")
    regular = {*BASES, *FAMILIES, *(n for n in REGIMES if re.fullmatch(r"select_.*|.*_link", n))}
    names = [name for name in (*CHECKS, *REGIMES, *VARIANTS) if name not in regular]
    assert [name for name in names if f"`{name}`" not in page] == []
    assert [name for name in NAMED if f"- {name}\n" not in page] == []
