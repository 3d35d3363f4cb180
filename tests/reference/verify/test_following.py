"""One slip costs one mark, and is located."""

import shutil
import subprocess

import pytest

from exactgam import InputError, solve, steps, verify
from exactgam.display.document import Document
from tests.reference.problems import WORKED
from tests.reference.verify.exercises import EXERCISES, line


def verdicts(problem, **claims):
    return [mark.verdict for mark in verify(problem | {"claims": claims}).marks]


def test_there_are_twenty_exercises_and_most_slips_have_a_name():
    assert len(EXERCISES) == 20 and sum(e.words is not None for e in EXERCISES.values()) >= 15


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_passes_and_its_slip_costs_one_mark(name):
    work, at, words = EXERCISES[name]
    assert (right := verify(work(False))).ok, right
    marked = verify(work(True))
    wrong = [mark for mark in marked.marks if mark.verdict not in ("holds", "follows")]
    assert [mark.key for mark in wrong] == [at] and not marked.ok, marked
    assert words in wrong[0].slips[0] if words else not wrong[0].slips, marked


def test_a_second_mistake_is_not_excused_by_the_first():
    H = [[13, 3], [3, 12]]
    assert verdicts(WORKED, H=H, theta=["33/49", "53/49"]) == ["wrong", "follows"]
    assert verdicts(WORKED, theta=["33/49", "53/49"], H=H) == ["follows", "wrong"]
    assert verdicts(WORKED, H=H, theta=["33/49", "54/49"]) == ["wrong", "wrong"]
    assert verdicts(WORKED, theta=["33/49", "53/49"]) == ["wrong"]
    other = {"given": {"order": [1, 0]}, "theta": ["33/49", "53/49"]}
    assert verdicts(WORKED, H=H, when=other) == ["wrong", "wrong"]


def test_one_entry_is_followed():
    claims = {"b": {1: 16}, "theta": {0: "32/45"}}
    assert verdicts(WORKED, **claims) == ["wrong", "follows"]


def test_rounding_between_steps_costs_no_mark():
    marked = verify(
        WORKED | {"claims": {"theta": ["0.7", "1.1"], "fitted": ["-0.40", "-2.50", "2.90"]}}
    )
    assert marked.ok and marked.marks[1].note == "it follows from your theta, as rounded"
    assert verdicts(WORKED, theta=["0.7", "1.1"], fitted=["-0.41", "-2.50", "2.90"])[1] == "wrong"
    table = {"matrices": {"H": [[3, 2], [2, 3]], "b": [1, 0]}}
    # From (0.33, −0.22) the next sweep is (0.480, −0.320), and not (0.481, −0.321).
    assert verdicts(table, iterates=[["0.33", "-0.22"], ["0.480", "-0.320"]]) == ["follows"]


def test_a_wrong_sweep_is_located_in_a_list_of_iterates():
    (mark,) = verify(WORKED | {"claims": {"iterates": [[1, 2], ["1/2", "9/8"]]}}).marks
    assert mark.note == "it goes wrong in sweep 1, and the rest follows"


@pytest.mark.parametrize(
    ("keys", "table"),
    [
        ({"options": {"start": [[0]]}}, {}),
        ({}, {"given": {"beta": [0, 0]}}),
        ({}, {"given": {"mu": "1/2"}}),
    ],
)
def test_irls_starts_where_it_is_told(keys, table):
    first = {"response": [-2, 2, -2, 2], "weights": ["1/4"] * 4, "coefficients": "4/5"}
    claims = {"scoring": table | {"iterations": {0: first}}, "irls": table | {1: first}}
    assert verify(line("binomial", [0, 1, 0, 1], claims) | keys).ok


@pytest.mark.parametrize(
    ("family", "link"),
    [("binomial", "probit"), ("poisson", "log"), ("gamma", "inverse"), ("gamma", "log")],
)
def test_irls_ends_at_the_minimiser(family, link):
    y = [0, 1, 0, 1, 1] if family == "binomial" else [1, 3, 2, 6, 5]
    problem = line(family, y, {}) | {"link": link}
    problem["terms"] = [{"basis": "natural", "x": "x", "lambda": 2}]
    best = solve(problem)
    last = {
        "fitted": [f"{v.mid:.8f}" for v in best.fitted],
        "objective": f"{best.objective.mid:.8f}",
    }
    assert verdicts(problem, irls={25: last}) == ["holds", "holds"]


def test_a_start_outside_the_familys_range_is_refused():
    with pytest.raises(InputError, match="0 is no mean"):
        verify(line("poisson", [0, 1, 2], {"irls": {"given": {"mu": [0, 1, 2]}, 1: {"w": 1}}}))


def test_the_steps_show_the_textbooks_objects():
    text = steps(EXERCISES["reinsch_algorithm"].work(False)).text()
    for shown in ["h = (1, 2, 1)", "R = [   1  1/3 ]", "γ = M⁻¹Qᵀy", "r/(1 − h)"]:
        assert shown in text
    assert "That H is singular does not contradict this" in " ".join(text.split())
    assert (
        "D₁ = [ 1  -2   1   0  0 ]" in steps(EXERCISES["a_whittaker_smoother"].work(False)).text()
    )
    text = steps(line("binomial", [0, 1, 0, 1], {}), start=[[0]]).text()
    assert "z = (-2, 2, -2, 2)" in text and "β⁽¹⁾ = (-6/5, 4/5)" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    files = [e.work(True) for e in EXERCISES.values()]
    solvable = [file for file in files[::3] if "smoothers" not in file.get("matrices", ())]
    documents = [verify(*files).document(), steps(WORKED), *map(steps, solvable)]
    documents.append(steps(line("binomial", [0, 1, 0, 1], {}), start=[[0]]))
    whole = Document([block for document in documents for block in document.blocks])
    (tmp_path / "all.tex").write_text(whole.latex_file(), "utf-8")
    command = [
        "pdflatex",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        "all.tex",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and (tmp_path / "all.pdf").exists(), done.stdout[-1500:]


def test_a_wrong_claim_is_still_marked_where_the_work_cannot_be_followed():
    term = {"basis": "natural", "x": "x", "lambda": 1, "shape": "increasing"}
    assert verdicts(line("gaussian", [1, 3, 2, 5], {}) | {"terms": [term]}, rss="9.87") == ["wrong"]
