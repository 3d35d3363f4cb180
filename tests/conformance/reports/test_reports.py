import json
import math
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import exactgam
from exactgam import InputError
from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Known, Regression, Report
from exactgam.conformance.reports import folder, saved
from exactgam.conformance.reports.formats import plots, terminal
from exactgam.conformance.reports.layout import Layout
from exactgam.conformance.reports.summary import Summary
from tests.conformance.made_up import FITTED, PROBLEM, entry, outcome, wrong

SAMPLES = Path(__file__).parents[1] / "samples"
NASTY = "<img src=x onerror=alert(1)> ]]> --> | [a](http://a.b) ``` $(x) '\" \x1b[2J\x00\ufffe\n# h"

FAILING = entry(
    outcome("a", "basis.span", digits=5.97),
    outcome("b"),
    outcome("b", "edf.total"),
    wrong("c"),
    wrong("c", "edf.total"),
    outcome("d", verdict="refused", message="no"),
)


def written(tmp_path, *entries, **not_run):
    folder.write(Report(entries, not_run), tmp_path)
    return {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}


def page(tmp_path, *entries):
    return BeautifulSoup(written(tmp_path, *entries)["report.html"], "html.parser")


def nasty():
    said = {
        "title": NASTY,
        "message": NASTY,
        "warnings": [NASTY],
        "snippet": {"language": "python", "setup": NASTY, "values": {"fitted": NASTY}},
        "diagnosis": {"name": NASTY, "summary": NASTY, "digits": 9},
    }
    words = dict.fromkeys(("subject", "name", "version", "hardware", "broken"), NASTY)
    return entry(
        wrong("a", finding=NASTY),
        wrong("b", "edf.total", NASTY),
        finding=said,
        arguments=("--command", NASTY),
        conventions=(NASTY,),
        known=(Known(check="edf.total", reason=NASTY),),
        regressions=(Regression(kind="stale", message=NASTY),),
        **words,
    )


def test_cells_keep_verdicts_apart_and_ungraded_is_not_a_pass():
    summary = Summary(FAILING)
    assert {name: (cell.state, cell.brief) for name, cell in summary.checks.items()} == {
        "basis.span": ("pass", "5.9"),
        "solve.wide": ("fail", "1/3"),
        "edf.total": ("fail", "1/2"),
        "uniqueness.verdict": ("ungraded", "ungraded"),
    }
    assert summary.caveat.startswith("1 of the passes had under 6 digits")
    assert summary.groups["uniqueness"].state == "ungraded"
    assert summary.headline == (
        "failed: 3 of 4 cases graded (75%) at 6 digits; the first failing stage is solve"
    )


@pytest.mark.parametrize("verdict", ["refused", "undecided"])
def test_a_run_that_grades_under_half_of_its_cases_does_not_pass(tmp_path, verdict):
    rest = [outcome(name, verdict=verdict, message=f"too wide: {name}") for name in "bc"]
    unsupported = [outcome(name, verdict="unsupported") for name in "defg"]
    assert entry(outcome("a"), rest[0], *unsupported).passed
    run = entry(outcome("a"), *rest)
    assert not run.passed
    assert Summary(run).headline.startswith("inconclusive: 1 of 3 cases graded (33%)")
    texts = written(tmp_path, run)
    assert ElementTree.fromstring(texts["junit.xml"]).get("failures") == "1"
    for name in ("report.html", "report.md", "junit.xml"):
        assert ("Undecided in 2 cases: too wide." in texts[name]) == (verdict == "undecided")


def test_a_statistic_that_is_always_undecided_does_not_pass():
    assert not entry(outcome("a"), outcome("a", "edf.total", "undecided")).passed


def test_a_failed_write_leaves_the_old_report_whole(tmp_path, monkeypatch):
    def interrupt(layout):
        raise KeyboardInterrupt

    before = written(tmp_path, FAILING)
    monkeypatch.setitem(folder._FORMATS, "junit.xml", (text.MARKER, interrupt))
    with pytest.raises(KeyboardInterrupt):
        written(tmp_path, entry(outcome("a")))
    assert {path.name: path.read_text() for path in tmp_path.glob("*.*")} == before
    assert list((tmp_path / "problems").iterdir())


def test_a_page_with_a_persons_notes_is_not_replaced(tmp_path):
    notes = written(tmp_path, FAILING)["report.md"] + "Filed upstream."
    (tmp_path / "report.md").write_text(notes)
    with pytest.raises(InputError, match="edited"):
        written(tmp_path, FAILING)


@pytest.mark.parametrize("verdict", ["unsupported", "refused", "undecided"])
def test_a_run_that_grades_nothing_does_not_pass(verdict):
    summary = Summary(entry(outcome("a", verdict=verdict)))
    assert (summary.result, summary.total.state) == ("nothing graded", "ungraded")
    assert not Report((summary.entry,))


def test_a_saved_report_reads_back_the_same_with_nan_and_infinity(tmp_path):
    odd = FITTED.replace(got=(math.inf, None, 5e-324))
    run = entry(*FAILING.outcomes, finding={"comparisons": [odd]})
    nan = entry(wrong("a"), finding={"comparisons": [FITTED.replace(got=(1, math.nan, 2))]})
    content = written(tmp_path, run, nan, other="no R")["report.json"]
    assert json.loads(content, parse_constant=pytest.fail)["runs"][0]["verdicts"]["wrong"] == 2
    loaded = saved.load(tmp_path)
    assert (loaded.runs[0], loaded.not_run) == (run, {"other": "no R"})
    assert math.isnan(loaded.runs[1].findings[0].comparisons[0].got[1])


def test_a_report_of_the_first_format_is_still_read(tmp_path):
    (run,) = saved.load(SAMPLES / "report-1.json").runs
    assert (run.key, run.first_failing_stage, run.passed) == ("line", "edf", False)
    assert run.counts("edf.total")["wrong"] == len(run.findings[0].cases) > 0
    assert "edf" in page(tmp_path, run).select_one(".finding").text


def test_the_terms_in_a_report_of_the_first_format_give_the_same_right_values(tmp_path):
    (run,) = saved.load(SAMPLES / "report-1-terms.json").runs
    written(tmp_path, run)
    (finding,) = saved.load(tmp_path).runs[0].findings
    assert finding.terms and finding.terms[0]["penalty"] == {"difference": 0}
    assert (
        tuple(map(float, exactgam.solve(finding.graded()).fitted)) == finding.comparisons[0].exact
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": "exactgam-report/1", "not_run": {}, "runs": [3]}', "damaged"),
        ('{"format": "exactgam-report/1", "not_run": {}, "runs": [{}]}', "subject"),
        ('{"format": "exactgam-report/3"}', "this exactgam reads"),
    ],
)
def test_a_bad_report_gets_one_message(tmp_path, content, message):
    (tmp_path / "report.json").write_text(content)
    with pytest.raises(InputError, match=message):
        saved.load(tmp_path)


def test_merging_keeps_the_later_run_and_other_versions():
    newer, other = entry(outcome("a")), entry(outcome("a"), version="2")
    merged = saved.merge(
        [Report((FAILING,)), Report((), {"mine:fit": "no"}), Report((newer, other))]
    )
    assert (merged.runs, merged.not_run) == ((newer, other), {})


def test_the_page_shows_a_finding_whole_and_needs_no_other_file(tmp_path):
    soup = page(tmp_path, FAILING, entry(outcome("a"), name="gpu", hardware="CPU emulation"))
    finding = soup.select_one(".finding")
    assert [cell.text for cell in finding.select("mark")] == ["25"]
    assert len(finding.select("figure > svg")) == 2
    assert "exactgam check mine:fit --replay problems/mine-wrong-fitted-wide-" in finding.text
    assert "gpu 1.2 (emulation)" in soup.select_one(".overview").text
    assert not soup.select("script, link, img, [src]")
    for link in (a["href"] for a in soup.select("a")):
        assert soup.find(id=link[1:]) if link.startswith("#") else (tmp_path / link).is_file()


def test_each_finding_has_a_problem_file_that_solves_to_the_right_value(tmp_path):
    terms = [{"basis": "natural", "x": "x", "lambda": 1}]
    posed = PROBLEM | {"terms": [terms[0] | {"lambda": 7}]}
    soup = page(tmp_path, entry(wrong("a"), finding={"problem": posed, "terms": terms}))
    replay, solve = (shlex.split(pre.text) for pre in soup.select(".finding pre.copy")[:2])
    assert exactgam.load(tmp_path / replay[4]).lambdas == (7,)
    assert tuple(map(float, exactgam.solve(tmp_path / solve[2]).fitted)) == FITTED.exact


def test_what_a_subject_says_stays_text(tmp_path, capsys):
    texts = written(tmp_path, nasty(), **{NASTY: NASTY})
    terminal.summarise(Layout(Report((nasty(),)), Path()), saved=True)
    assert json.loads(texts.pop("report.json"))["not_run"] == {NASTY: NASTY}
    for content in (*texts.values(), capsys.readouterr().out):
        assert not set(content) & set("\x00\x1b\ufffe")
    markdown = MarkdownIt().enable("table").render(texts["report.md"])
    for html in (texts["report.html"], markdown):
        soup = BeautifulSoup(html, "html.parser")
        assert "<img src=x onerror=alert(1)>" in soup.text
        assert not soup.select("img, [href^=http]")
        assert len(soup.select("h1")) == 1
    assert "onerror" in ElementTree.fromstring(texts["junit.xml"]).find(".//failure").text
    assert len(shlex.split(Summary(nasty()).command)) == 6
    assert all(re.fullmatch(r"[\w-]+\.json", p.name) for p in (tmp_path / "problems").iterdir())


@pytest.mark.parametrize(
    ("run", "failures", "skipped"),
    [
        (FAILING, ["solve.wide", "edf.total"], 1),
        (FAILING.replace(known=[{"finding": "wrong:*", "reason": "later"}]), [], 3),
        (entry(outcome("a", verdict="unsupported")), ["run"], 4),
        (entry(outcome("a"), interrupted=True), ["run"], 3),
    ],
)
def test_junit_fails_just_when_the_run_does(tmp_path, run, failures, skipped):
    root = ElementTree.fromstring(written(tmp_path, run)["junit.xml"])
    assert [case.get("name") for case in root.findall(".//testcase[failure]")] == failures
    assert (root.get("tests"), root[0].get("skipped")) == ("5", str(skipped))
    assert set(root.attrib) <= {"name", "time", "tests", "failures", "errors"}  # xUnit's schema
    assert root.get("failures") == str(len(failures))
    assert run.passed == (not failures)


@pytest.mark.parametrize(
    "name", ["report.html", "report.md", "junit.xml", "report.json", "problems"]
)
def test_a_foreign_file_stops_the_whole_report(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        folder.write(Report((FAILING,)), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_old_problem_files_go_unless_they_were_edited(tmp_path):
    written(tmp_path, entry(wrong("a", finding="one"), wrong("b", finding="two")))
    edited, _ = sorted((tmp_path / "problems").iterdir())
    edited.write_text(edited.read_text() + " ")
    (notes := tmp_path / "problems" / "notes.json").write_text("{}")
    written(tmp_path, entry(outcome("a")))
    assert sorted((tmp_path / "problems").iterdir()) == [edited, notes]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ('File "/home/a b/lib/site-packages/gam/fit.py", line 3', 'File "gam/fit.py", line 3'),
        (r'File "C:\Users\a\adapter.py"', 'File "adapter.py"'),
        ("cannot open /tmp/x/y.csv: gone", "cannot open y.csv: gone"),
        (
            "a / b/c, (n)/m/k, </b></i> https://a.b/c/d",
            "a / b/c, (n)/m/k, </b></i> https://a.b/c/d",
        ),
    ],
)
def test_paths_are_cut_from_messages(said, kept):
    assert text.without_paths(said) == kept


@given(st.lists(st.floats(-1e299, 1e299), min_size=1, max_size=3))
def test_an_axis_holds_any_values_with_distinct_labels(values):
    axis = plots.Axis.around("x", values)
    assert all(0 < axis.share(value) < 1 for value in values)
    assert 2 <= len(axis.ticks) == len({label for _, label in axis.ticks}) <= 8


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
def test_the_page_fits_a_phone_in_chromium(tmp_path):
    written(tmp_path, FAILING, nasty(), FAILING, FAILING)
    # The report allows no script, so a page around it does the measuring.
    (tmp_path / "phone.html").write_text("""<body><iframe src="report.html" width="360" onload="
        const page = this.contentDocument, root = page.documentElement;
        page.querySelectorAll('details').forEach(details => details.open = true);
        const plots = [...page.querySelectorAll('figure > svg > .cross')];
        document.body.textContent = JSON.stringify({
            spill: root.scrollWidth - root.clientWidth,
            drawn: plots.filter(path => path.getBoundingClientRect().width > 0).length,
            images: page.images.length,
            title: page.title})"></iframe>""")
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"),
        *["--no-sandbox"] * (os.name == "posix" and os.geteuid() == 0),
    ]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "phone.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    seen = json.loads(BeautifulSoup(dom, "html.parser").text)
    assert seen == {"spill": 0, "drawn": 16, "images": 0, "title": "GAM conformance report"}


def test_the_command_of_a_run_pins_the_version_that_uv_installed():
    def command(*words):
        return Summary(entry(subject=words[0], arguments=words, settings=())).command

    assert command("pygam") == "exactgam check pygam==1.2"
    assert command("pygam", "--python", "a b") == "exactgam check pygam --python 'a b'"
    assert command("mgcv") == "exactgam check mgcv"


def test_findings_are_ranked_by_level_and_size(tmp_path):
    def finding(name, level, digits):
        shown = FITTED.replace(digits=digits, standard_errors=58.3 / 10**digits)
        keys = {"id": name, "title": name, "level": level, "comparisons": [shown]}
        return FAILING.findings[0].replace(**keys)

    found = [finding("far", "extreme", 0), finding("slight", "everyday", 5)]
    found += [finding("odd", "hard", 0), finding("grown", "extreme", 5)]
    found[-1] = found[-1].replace(grown=finding("grown", "everyday", 1), threshold="from λ ≈ 1e11")
    outcomes = [wrong(f.id, finding=f.id).replace(level=f.level) for f in found]
    run = entry(*outcomes, outcome("a", level="everyday")).replace(findings=found)
    (section,) = Layout(Report((run,)), Path()).sections
    assert [item.finding.id for item in section.most_harmful] == ["grown", "odd", "slight"]
    sentence = (
        "grown; on everyday data (3 rows), the fit is off by up to 5.8 standard errors; "
        "the minimal problem fails from λ ≈ 1e11."
    )
    assert section.levels["everyday"].result == "fails in 1 of 2 cases, median 1.6 digits"
    assert sentence in written(tmp_path, run)["report.md"]
    assert sentence in page(tmp_path, run).select_one(".overview").text
    assert saved.load(tmp_path).runs == (run,)
    only_grown = entry(outcomes[-1], outcome("a", level="everyday")).replace(findings=found[-1:])
    assert "but in 1 grown finding" in Summary(only_grown).levels["everyday"].result


def test_variants_of_a_library_show_a_shared_finding_once(tmp_path):
    runs = [FAILING.replace(name=name, library="mine") for name in ("mine", "mine-fast")]
    (finding,) = page(tmp_path, *runs).select(".finding")
    assert "Seen with mine 1.2, mine-fast 1.2" in finding.text
    assert len(page(tmp_path, runs[0], runs[1].replace(library="other")).select(".finding")) == 2


def test_two_releases_are_compared_even_if_nothing_changed():
    def changes(new):
        (found,) = Layout(Report((FAILING, new.replace(version="2"))), Path()).changes.items()
        assert found[0] == "From mine 1.2 to mine 2"
        return found[1]

    assert changes(FAILING) == ["Nothing changed in the 4 cases that they share."]
    assert changes(entry(outcome("b", digits=9), outcome("c"))) == [
        "Gone: The fitted values are wrong [wrong:fitted:wide]",
        "1 case went from wrong to pass.",
        "1 answer lost over a digit, 4.0 at the median.",
    ]


def test_warnings_are_in_every_format(tmp_path, capsys):
    run = entry(wrong("a"), finding={"warnings": ["step failure"]})
    terminal.summarise(Layout(Report((run,)), Path()), saved=False)
    assert all(
        "step failure" in t for t in (*written(tmp_path, run).values(), capsys.readouterr().out)
    )


def test_a_wrong_choice_of_lambda_is_replayed_as_a_choice(tmp_path):
    used = [{"basis": "natural", "x": "x", "lambda": "1/8"}]
    posed = {"problem": PROBLEM | {"options": {"select": "gcv"}}, "terms": used}
    soup = page(tmp_path, entry(wrong("a"), finding=posed | {"stage": "selection"}))
    assert "λ = 0.125" in soup.select_one(".model").text
    assert {exactgam.load(p).options.select for p in (tmp_path / "problems").iterdir()} == {"gcv"}
