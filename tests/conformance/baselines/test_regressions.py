import math
from pathlib import Path
from random import Random

import pytest

from exactgam import InputError
from exactgam.conformance.baselines import baseline_files
from exactgam.conformance.baselines.baseline import Baseline
from exactgam.conformance.baselines.regressions import compared
from exactgam.conformance.records.entries import Report
from exactgam.conformance.reports import saved
from tests.conformance.made_up import entry, outcome, wrong

SAMPLES = Path(__file__).parents[1] / "samples"
GOOD = (outcome("a"), outcome("a", "edf.total"), outcome("b"))
BEFORE = entry(*GOOD, wrong("c"))


def listing(**line):
    return Baseline.parse({"known": [{"reason": "later", **line}]})


def kinds(run):
    return [(regression.kind, regression.check) for regression in run.regressions]


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ({"finding": "wrong:fitted:wide"}, True),
        ({"finding": "wrong:*", "subject": "mine"}, True),
        ({"check": "solve.*"}, True),
        ({"finding": "wrong:*", "subject": "another"}, False),
        ({"finding": "wrong:*", "check": "edf.total"}, False),
    ],
)
def test_a_line_excuses_only_what_it_names(line, passed):
    assert listing(**line).judged(BEFORE, None).passed == passed


def test_a_new_failure_fails_beside_a_known_one():
    run = listing(finding="wrong:fitted:wide").judged(
        entry(*BEFORE.outcomes, wrong("d", finding="wrong:ridge")), None
    )
    assert not run.passed
    assert [bool(run.excuse(o)) for o in run.outcomes if o.failed] == [True, False]


def test_a_line_is_stale_only_if_the_run_looked_for_it():
    known, fixed = listing(check="solve.wide"), entry(*GOOD)
    assert kinds(known.judged(fixed, None)) == [("stale", None)]
    assert not known.judged(fixed, {"solve.wide"}).passed
    assert known.judged(fixed, {"edf.total"}).passed
    assert not known.judged(fixed.replace(interrupted=True), None).regressions


def against_baseline(run):
    return Baseline().updated(BEFORE).judged(run, None)


def against_report(run):
    return compared(listing(finding="wrong:*").judged(run, None), Report((BEFORE,)), None)


@pytest.mark.parametrize("held", [against_baseline, against_report])
@pytest.mark.parametrize(
    ("case_a", "expected"),
    [
        (GOOD[:2], []),
        ([outcome("a", verdict="undecided")], []),
        ([outcome("a", verdict="refused")], [("no longer answered", "solve.wide")]),
        ([outcome("a", verdict="unsupported")], [("no longer answered", "solve.wide")]),
        (GOOD[:1], [("no longer answered", "edf.total")]),
        ([wrong("a")], [("new failure", "solve.wide")]),
    ],
)
def test_a_case_that_passed_must_still_be_answered(held, case_a, expected):
    run = held(entry(*case_a, GOOD[2], wrong("c")))
    assert [kind for kind in kinds(run) if kind[0] != "digits lost"] == expected
    assert run.passed == (not expected)


def test_declaring_less_does_not_hide_a_check_that_passed():
    run = compared(entry(GOOD[2]), Report((entry(*GOOD),)), None)
    assert kinds(run) == [("no longer answered", "edf.total")]


def with_digits(digits, **fields):
    return entry(*(outcome(str(k), digits=d) for k, d in enumerate(digits)), **fields)


@pytest.mark.parametrize(
    ("before", "now", "lost"),
    [
        ([16] * 40, [13.2] * 40, False),
        ([13] * 40, [11.5] * 40, True),
        ([13], [11.5], True),
        ([13] * 40, [13] * 39 + [11.5], False),
        ([13] * 40, [13] * 39 + [9], True),
        ([13] * 40, [13] * 34 + [11] * 6, True),
        ([9] * 40, [13] * 40, False),
    ],
)
def test_digits_lost(before, now, lost):
    run = compared(with_digits(now), Report((with_digits(before),)), None)
    assert kinds(run) == [("digits lost", "solve.wide")] * lost


def test_another_machines_rounding_is_not_a_regression():
    def rounded_by(random):
        return with_digits([10 - math.log10(abs(random.gauss(0, 1)) + 0.01) for _ in range(60)])

    runs = [rounded_by(Random(seed)) for seed in range(21)]
    assert sum(not compared(run, Report((runs[0],)), None).passed for run in runs[1:]) == 0


def test_runs_are_paired_across_versions_and_never_compared_vacuously():
    old = with_digits([13], subject="pygam==0.9.0")
    others = Report((with_digits([7], subject="scipy"), old))
    assert kinds(compared(with_digits([8], subject="pygam"), others, None))[0][0] == "digits lost"
    assert kinds(compared(with_digits([8]), others, None)) == [("not comparable", None)]
    assert kinds(compared(entry(*GOOD), Report((old,)), None)) == [("not comparable", None)]


@pytest.mark.parametrize("name", ["known.toml", "known.json"])
def test_rewriting_keeps_reasons_and_other_subjects_and_retires_stale_lines(tmp_path, name):
    lines = [
        {"subject": "mine", "finding": "wrong:fitted:wide", "reason": 'a "λ" \\ \t\x1b\x7f\nc"'},
        {"subject": "another", "check": "edf.total", "reason": "theirs"},
        {"subject": "mine", "finding": "gone", "reason": "fixed"},
    ]
    run = entry(*BEFORE.outcomes, wrong("d", finding="wrong:[odd]"))
    baseline_files.save(Baseline.parse({"known": lines}).updated(run), tmp_path / name)
    loaded = baseline_files.load(tmp_path / name)
    reasons = [lines[0]["reason"], "theirs", "The fitted values are wrong"]
    assert [known.reason for known in loaded.known] == reasons
    assert loaded.judged(run, None).passed
    assert loaded.updated(run) == loaded
    assert [line.reason for line in loaded.fixed] == ["fixed"]
    again = loaded.updated(entry(*run.outcomes, wrong("e", finding="gone")))
    assert (again.known[-1].reason, again.fixed) == ("fixed", ())


def test_rewriting_keeps_every_comment(tmp_path):
    path = tmp_path / "known.toml"
    baseline_files.save(Baseline().updated(BEFORE), path)
    notes = ["# first", "# beside", "# above mine", "# last"]
    edited = path.read_text().replace('are wrong"', 'are wrong"  # beside')
    mine = '# above mine\n[[known]]\nsubject = "mine"\ncheck = "edf.*"\nreason = "why"\n# last'
    path.write_text(f"# first\n{edited}{mine}")
    for _ in range(2):
        baseline_files.save(baseline_files.load(path).updated(BEFORE), path)
        assert [path.read_text().count(note) for note in notes] == [1] * 4
    assert baseline_files.load(path).fixed[0].reason == "why"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[[known]]\nfinding = "a"', "reason"),
        ('[[known]]\nfinding = "a"\nreason = " "', "reason"),
        ('[[known]]\nreason = "all"', "name a `finding`"),
        ('[[known]]\nchek = "a"\nreason = "b"', "did you mean 'check'"),
        ('format = "exactgam-baseline/3"', "format"),
        ("[[known", "not valid TOML"),
    ],
)
def test_a_bad_baseline_gets_one_message(tmp_path, content, message):
    (tmp_path / "known.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        baseline_files.load(tmp_path / "known.toml")


def test_a_baseline_of_the_first_format_is_still_read():
    known, (run,) = (
        baseline_files.load(SAMPLES / "baseline-1.toml"),
        saved.load(SAMPLES / "report-1.json").runs,
    )
    assert known.passed
    assert known.judged(run, None).passed
    assert not run.passed
