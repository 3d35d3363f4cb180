import gzip
import hashlib
import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from exactgam import InputError, Problem
from exactgam.cli import app
from exactgam.conformance import export, frozen
from exactgam.conformance.cases.regimes import REGIMES, regimes
from exactgam.conformance.frozen import freeze
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.truth import Truth
from exactgam.families import FAMILIES, LINKS
from exactgam.terms import BASES
from tests.conformance.dense import Dense

CASES = frozen.cases()
PUBLISHED = {1: (653, "2fb2b777df9bd9d9"), 2: (888, "1bbb9c9c57f4063b")}
"""For each version, the number of cases and their digest. Never edit a line: add one."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An export of every tenth case."""
    path = tmp_path_factory.mktemp("export")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frozen, "cases", lambda: CASES[::10])
        assert CliRunner().invoke(app, ["export", str(path)]).exit_code == 0
    return path


def read(folder, **options):
    index = json.loads((folder / "index.json").read_text())
    return [json.loads((folder / row["file"]).read_text(), **options) for row in index["cases"]]


def flat(value):
    return [x for item in value for x in flat(item)] if isinstance(value, list) else [value]


def faults(case, reply):
    """The keys in which a reply is wrong, by the guide's rule and with nothing of exactgam."""
    return [
        key
        for key, right in case["expected"].items()
        if reply.get(key) is not None
        and not all(
            value is None or abs(got - value) <= tolerance
            for got, value, tolerance in zip(
                flat(reply[key]), flat(right["value"]), flat(right["tolerance"]), strict=True
            )
        )
    ]


def answers(folder, implementation):
    fit = implementation.adapter()
    can = Capabilities.parse(implementation.capabilities | {"constraints": ["none"]})
    for case in read(folder):
        problem = export.problem_of(case)
        if can.lacks(problem, problem.options):
            continue
        options = case["problem"].pop("options", {})
        if options.get("select") not in (None, *can.select):
            continue
        reply = fit(case["problem"], options)
        if case["status"] == reply.get("status", "ok") == "ok":
            yield case, json.loads(json.dumps(reply, default=np.ndarray.tolist))


def test_published_cases_never_change():
    lines = gzip.decompress(frozen.STORE.read_bytes()).splitlines()
    for count, digest in PUBLISHED.values():
        assert hashlib.sha256(b"".join(lines[:count])).hexdigest()[:16] == digest
    assert PUBLISHED[frozen.VERSION][0] == len({case.id for case in CASES}) == len(CASES) >= 500


def test_every_basis_link_and_regime_is_covered():
    problems = [case.problem for case in CASES]
    assert {term["basis"] for p in problems for term in p["terms"]} == set(BASES)
    assert {p["family"] for p in problems} == set(FAMILIES)
    assert {p["link"] for p in problems} == set(LINKS)
    reached = (regimes(Problem.parse(c.problem), "singular" not in c.regimes) for c in CASES)
    assert set().union(*reached) == set(REGIMES) - freeze.NOT_FROZEN, (
        "run python -m exactgam.conformance.frozen.freeze"
    )


def test_a_reader_of_json_passes_a_correct_implementation(folder):
    graded = {case["id"]: faults(case, reply) for case, reply in answers(folder, Dense)}
    assert len(graded) > 0.9 * PUBLISHED[1][0] / 10
    assert {name: keys for name, keys in graded.items() if keys} == {}


def test_the_tolerances_catch_an_error_in_the_fifth_digit(folder):
    fits = [(case, reply) for case, reply in answers(folder, Dense) if "fitted" in case["expected"]]
    caught = 0
    for case, reply in fits:
        spread = np.ptp(case["problem"]["data"]["y"]) or 1
        caught += faults(case, {"fitted": [f + 1e-5 * spread for f in reply["fitted"]]}) != []
    assert caught > 0.9 * len(fits)


def test_inputs_are_doubles_to_an_exact_reader_too(folder):
    def double(text):
        assert Fraction(text) == Fraction(float(text))
        return float(text)

    for path in (folder / "cases").iterdir():
        line = next(line for line in path.read_text().split("\n") if line.startswith('  "problem"'))
        assert json.loads("{" + line.rstrip(",") + "}", parse_float=double)["problem"]["data"]


def test_each_value_is_its_exact_answer_correctly_rounded(folder):
    for right in (right for case in read(folder) for right in case["expected"].values()):
        for value, exact in zip(flat(right["value"]), flat(right["exact"]), strict=True):
            if isinstance(exact, dict):
                mid, rad = (Fraction(Decimal(exact[key])) for key in ("mid", "rad"))
                assert float(mid - rad) == value == float(mid + rad)
            else:
                assert value == (exact and float(Fraction(exact)))


def test_tolerances_are_those_of_the_harness_rounded_up():
    case = next(case for case in CASES if case.check == "solve.weights")
    truth, expected = Truth(Problem.parse(case.problem)), export.answered(case, 8)["expected"]
    for key in ("fitted", "edf", "objective"):
        assert flat(expected[key]["tolerance"]) == pytest.approx(truth.allowed(key, 8), rel=0.02)


def test_a_case_of_the_first_format_opens_and_is_written_with_the_same_answers():
    sample = json.loads((Path(__file__).with_name("samples") / "case-1.json").read_text())
    now = export.answered(next(case for case in CASES if case.id == sample["id"]), 6)
    for right in (*now["expected"].values(), *sample["expected"].values()):
        # An enclosure may be another one, and still hold the same number.
        right["exact"] = [exact for exact in flat(right["exact"]) if not isinstance(exact, dict)]
    assert export.problem_of(sample) == export.problem_of(now) == Problem.parse(now["problem"])
    assert now == sample | {"format": export.FORMAT, "problem": now["problem"]}


def test_freezing_adds_cases_for_a_new_check_and_keeps_the_old(tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "STORE", tmp_path / "cases.jsonl.gz")
    monkeypatch.setattr(freeze, "SHARE", 0.01)
    monkeypatch.setattr(freeze, "LEAST_IN_REGIME", 0)
    checks, stored = freeze.CHECKS, []
    for names in (["basis.degree"], ["basis.span", "basis.degree"]):
        monkeypatch.setattr(freeze, "CHECKS", {name: checks[name] for name in names})
        freeze.main()
        stored.append(frozen.cases())
    old, new = stored[1][: len(stored[0])], stored[1][len(stored[0]) :]
    assert (old, {case.check for case in new}) == (stored[0], {"basis.span"})


def test_cases_are_filtered_by_their_labels(tmp_path):
    words = ["export", str(tmp_path), "--with", "solve.ties,ties", "--without", "weights"]
    assert CliRunner().invoke(app, words).exit_code == 0
    listed = json.loads((tmp_path / "index.json").read_text())["cases"]
    assert len(listed) == len(list((tmp_path / "cases").iterdir())) > 0
    assert all(c["check"] == "solve.ties" and "weights" not in c["regimes"] for c in listed)
    with pytest.raises(InputError, match="did you mean 'poisson'"):
        export.export(tmp_path, without="poison")


def test_a_foreign_file_stops_the_export_before_it_begins(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="README"):
        export.export(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
