import json
import re

import pytest

import exactgam
from exactgam import LimitError, steps, verify
from tests.reference.problems import WORKED, generate
from tests.reference.verify.test_verify import GOLDEN, LOGIT, run

NAME = "\\input{x} $a_b$ <b>|[c](d)%\x1b[2J"
NAMED = {
    "data": {NAME: [0, 1, 2], "y": [1, 0, 4]},
    "response": "y",
    "terms": [{"basis": "natural", "x": NAME, "lambda": 1}],
}


def test_the_steps_hold_the_worked_numbers():
    text = steps(WORKED).text()
    for line in [
        "Ω₁ = [ 72 ]",
        "H = G + P = [ 12   3 ]",
        "b = Bᵀy = (12, 15)",
        "θ₂ = (16/15)",
        "θ⁽²⁾ = (3/4, 17/16)",
        "J(θ⁽²⁾) = 1101/64",
        "EDF = trace(S) = 29/15",
        "rate = 1/16",
        "γ = 9",
    ]:
        assert line in text


def test_the_steps_follow_the_options():
    derivation = steps(WORKED, method="backfit", order=[1, 0], max_sweeps=1)
    assert "θ⁽¹⁾ = (11/16, 5/4)" in derivation.text()
    assert derivation.status == "budget_exhausted"
    assert "global minimum of gcv" in steps(NAMED, select="gcv").text()


def test_steps_of_other_families_and_of_bare_matrices():
    assert "Local scoring" in steps(LOGIT).text()
    separated = steps(LOGIT | {"data": {"x": [0, 1, 2, 3], "y": [0, 0, 1, 1]}})
    assert separated.status == "no_minimiser"
    assert "θ̂ = (1, -1)" in steps(GOLDEN).text()
    assert "J(θ⁽" not in steps(GOLDEN).text()


@pytest.mark.parametrize("seed", range(18))
def test_the_latex_of_any_problem_is_plain_and_balanced(seed):
    latex = steps(generate(seed)).latex_file()
    assert latex.isascii()
    assert latex.count("{") == latex.count("}")
    assert latex.count(r"\left") == latex.count(r"\right")


def test_names_stay_text():
    wrong = verify(NAMED | {"claims": {"status": NAME}}).document()
    for document in (steps(NAMED), wrong):
        assert "\x1b" not in document.text()
        assert r"\textbackslash{}input\{x\} \$a\_b\$" in document.latex()
        assert r"\%" in document.latex()
        assert r"\\input{x} \$a\_b\$ \<b\>\|\[c\](d)" in document.markdown()
        assert "<b>" not in document.html()


def test_results_and_marks_render_in_a_notebook():
    for shown in (exactgam.solve(WORKED), verify(WORKED | {"claims": {"edf": 2}})):
        assert re.search("<td[^>]*>[^<]*29/15", shown._repr_html_())
        assert re.search(r"\| [^|]*29/15", shown._repr_markdown_())
        assert "29/15" in shown._repr_latex_()
        assert shown._repr_latex_().isascii()
    assert r"\frac{29}{15}" in steps(WORKED)._repr_markdown_()


def test_steps_too_long_to_read_are_refused():
    with pytest.raises(LimitError):
        steps(NAMED | {"data": {NAME: range(200), "y": range(200)}})


def test_the_command_prints_each_format(tmp_path):
    (path := tmp_path / "worked.json").write_text(json.dumps(WORKED))
    assert "rate = 1/16" in run("solve", path, "--steps").stdout
    assert run("solve", path, "--steps", "--format", "latex").stdout.startswith("\\documentclass")
    assert "## Backfitting" in run("solve", path, "--steps", "--format", "markdown").stdout
    assert run("solve", path, "--steps", "--format", "word").returncode == 2


def test_a_constraint_is_explained_only_where_it_changes_the_penalty():
    term = {"basis": "bspline", "x": NAME, "degree": 1, "knots": [0, 0, 2, 2], "lambda": 1}
    for order in (0, 1):
        text = steps(NAMED | {"terms": [term | {"penalty": {"difference": order}}]}).text()
        assert ("functions of mean zero" in text) == (order == 0) and "infinite" not in text
