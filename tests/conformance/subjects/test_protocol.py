import dataclasses
import json
import math
import os
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgam import InputError, Options, Problem, Result
from exactgam.conformance.schemas import schemas
from exactgam.conformance.subjects.protocol import Description, Reply, read_reply
from exactgam.conformance.subjects.wire import fit_request, in_doubles, wire_problem

PUBLISHED = Path(__file__).parents[3] / "docs" / "schemas"
SPLINE = {"basis": "natural", "x": "x", "lambda": 1e30}
PROBLEM = Problem.parse(
    {
        "data": {"x": [0, 1, 2.5], "g": ["b", "a", "b"], "y": [1, 2, "0.1"]},
        "response": "y",
        "terms": [SPLINE, {"basis": "factor", "x": "g"}],
        "predict": {"x": [5e-324], "g": ["a"]},
        "claims": {"edf": 3},
    }
)
VALID = {
    "status": "ok",
    "fitted": [1, "0x1.8p+1", None],
    "predicted": 2,
    "components": [[1, 2, 3], [4, 5, 6]],
    "certificate": {"fitted_error": 1e-9},
    "terms": [SPLINE | {"knots": [0, "1/3", "0x1p+2"]}, {"basis": "factor", "x": "g"}],
}
FUZZ = settings(max_examples=int(os.environ.get("EXACTGAM_FUZZ", "200")))


def reply(**keys):
    return read_reply(json.dumps({"status": "ok", **keys}), PROBLEM)


def test_exact_and_float_readers_see_the_same_request():
    line = fit_request(PROBLEM, Options(select="gcv"))
    integers = []
    exactly = json.loads(line, parse_float=Fraction, parse_int=integers.append)
    assert exactly == json.loads(line)
    assert integers == []
    assert Problem.parse(exactly["problem"]) == in_doubles(PROBLEM)
    assert in_doubles(PROBLEM).data["y"][2] == Fraction(0.1)


def test_a_request_has_explicit_knots_and_no_claims_or_default_levels():
    assert wire_problem(PROBLEM)["terms"][0]["constraint"] == "sum_to_zero"
    sent = wire_problem(PROBLEM, constraints=False)
    assert sent["terms"] == [SPLINE | {"knots": [0, 1, 2.5]}, {"basis": "factor", "x": "g"}]
    assert "claims" not in sent
    assert "options" not in json.loads(fit_request(PROBLEM, Options()))
    more = PROBLEM.replace(terms=[{"basis": "factor", "x": "g", "levels": ["b", "a", "c"]}])
    assert wire_problem(more)["terms"][0]["levels"] == ["b", "a", "c"]


def test_a_name_and_a_version_are_a_description():
    description = Description.parse({"name": "mygam", "version": "1.2", "homepage": "…"})
    assert "bspline" in description.capabilities.bases
    assert description.capabilities.options == description.conventions == ()


def test_a_misspelt_capability_is_refused():
    with pytest.raises(InputError, match="did you mean 'weights'"):
        Description.parse({"name": "a", "version": "1", "capabilities": {"wieghts": False}})


def test_a_reply_can_carry_every_key_of_a_result():
    assert {field.name for field in dataclasses.fields(Result)} <= set(Reply.model_fields)


def test_a_replys_numbers_are_doubles():
    got = reply(**VALID, edf=0.1, gcv=math.nan, rss="NA", ubre="-Inf", penalty=2**53 + 1)
    assert (got.fitted, got.predicted, got.edf) == ([1.0, 3.0, None], [2.0], 0.1)
    assert math.isnan(got.gcv) and math.isnan(got.rss)
    assert (got.ubre, got.penalty) == (-math.inf, 2.0**53)
    assert got.solved(PROBLEM).terms[0].knots == (0, Fraction(1, 3), 4)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"status": "fine"}, "status"),
        ({"fitted": [1, 2]}, "`fitted` has 2 entries, not 3"),
        ({"predicted": [1, 2]}, "`predicted` has 2 entries, not 1"),
        ({"components": [[1, 2, 3]]}, "one list for each term"),
        ({"coefficients": [[1, 2, 3], [1]]}, "lengths [3, 2]"),
        ({"edf": True}, "not a number"),
        ({"edf": [1]}, "not a number"),
        ({"edf": 10**400}, "too large"),
        ({"unique": "yes"}, "unique"),
        ({"terms": []}, "the problem's columns"),
        ({"terms": [SPLINE]}, "the problem's columns"),
        ({"terms": [SPLINE | {"knots": [1, 0]}, VALID["terms"][1]]}, "sorted"),
        ({"terms": [SPLINE | {"knots": list(range(600))}, VALID["terms"][1]]}, "far more"),
    ],
)
def test_a_malformed_reply_says_what_is_wrong(keys, said):
    got = reply(**keys)
    assert got.status == "crashed"
    assert said in got.message


def test_a_deeply_nested_reply_is_malformed():
    for depth in (600, 100_000):
        line = '{"status": "ok", "terms": ' + "[" * depth + "]" * depth + "}"
        assert read_reply(line, PROBLEM).status == "crashed"


WORDS = st.sampled_from(
    [*Reply.model_fields, *SPLINE, "knots", "degree", "bspline", "functions", "tensor", "by", "g"]
)
ODD = st.sampled_from(["0x1p99999", "1e9999", "1/0", "inf", "NA", "0x", "\ud800", 10**400])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS | ODD,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@st.composite
def damaged(draw, value):
    """The value with one part, at any depth, replaced or added."""
    if isinstance(value, dict) and draw(st.integers(0, 9)):
        key = draw(st.sampled_from(list(value)) | WORDS)
        return value | {key: draw(damaged(value.get(key)))}
    if isinstance(value, list) and draw(st.integers(0, 9)):
        at = draw(st.integers(0, len(value) - 1))
        return [*value[:at], draw(damaged(value[at])), *value[at + 1 :]]
    return draw(JSON)


@FUZZ
@given(damaged(VALID).map(json.dumps) | st.binary(max_size=30))
def test_fuzz_any_line_gives_a_reply_that_fits_the_problem_and_can_be_saved(line):
    got = read_reply(line, PROBLEM)
    assert got.fitted is None or len(got.fitted) == 3
    assert got.solved(PROBLEM).rows == 3
    assert (got.message or "").encode() is not None


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text(encoding="utf-8") for path in PUBLISHED.iterdir()}
    assert published == schemas(), "run: python -m exactgam.conformance.schemas docs/schemas"


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("request", json.loads(fit_request(PROBLEM, Options(select="reml"))), {"op": "fit"}),
        ("request", {"op": "describe"}, {"op": "stop"}),
        ("description", {"name": "mygam", "version": "1.2"}, {"name": "mygam"}),
        ("reply", VALID, {"fitted": [1]}),
    ],
)
def test_the_published_schemas_tell_good_messages_from_bad(name, good, bad):
    schema = json.loads((PUBLISHED / f"{name}.schema.json").read_text(encoding="utf-8"))
    jsonschema.validate(good, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(bad, schema)
