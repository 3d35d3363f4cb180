import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from typer.testing import CliRunner

import exactgam
from exactgam.cli import app

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WORKED = EXAMPLES / "two-curves.toml"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def python(*words):
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)


def test_the_worked_example_in_text_json_and_python():
    assert "29/15 ≈ 1.93333333333\n" in run("solve", WORKED).stdout
    assert "86/5 = 17.2\n" in run("solve", WORKED).stdout
    assert "29/15 ≈ 1.93\n" in run("solve", WORKED, "--digits", 3).stdout
    assert json.loads(run("solve", WORKED, "--json").stdout)["predicted"] == ["5/12"]
    for source in (
        WORKED,
        str(WORKED),
        exactgam.load(WORKED),
        exactgam.io.problem_files.read(WORKED),
    ):
        assert exactgam.solve(source).objective == sympy.Rational(86, 5)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.[jt]*")), ids=lambda path: path.name)
def test_every_example_solves(example):
    assert run("solve", example).exit_code == 0


def test_a_spent_budget_exits_with_1():
    done = run("solve", WORKED, "--max-sweeps", 2, "--tolerance", "1e-9", "--json")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["objectives"] == ["18", "1101/64"]


def test_a_singular_problem_shows_its_witness_and_names_stay_text(tmp_path):
    name = "[red]\x1b[2Jx"
    terms = [{"basis": "linear", "x": name}] * 2
    given = {"data": {name: list(range(20)), "y": [1] * 20}, "response": "y", "terms": terms}
    (tmp_path / "p.json").write_text(json.dumps(given))
    text = run("solve", tmp_path / "p.json").stdout
    for part in ("H is singular", "witness", "undetermined", "(20 values)", r"[red]\x1b[2Jx"):
        assert part in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.toml"], "absent.toml: No such file"),
        ([WORKED, "--engine", "gpu"], "did you mean 'cpu'? Or: reference, cuda"),
        ([WORKED, "--select", "remel"], "did you mean 'reml'?"),
        ([WORKED, "--order", "0,0"], "each term once"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(words, message):
    done = python("-m", "exactgam", "solve", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["solve", str(WORKED)]])
def test_small_jobs_import_nothing_heavy(words):
    done = python(
        "-c",
        f"import sys; from exactgam.cli import app; app({words!r}, standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)",
    )
    assert done.returncode == 0
    assert done.stdout
    heavy = {"numba", "matplotlib", "sympy", "scipy", "pandas", "pyarrow", "hypothesis"}
    assert heavy.isdisjoint(done.stderr.split())


def test_a_table_read_as_doubles_says_so(tmp_path):
    (tmp_path / "t.csv").write_text("y\n" + "0.1\n0.3\n" * 50_001)
    given = {"data": tmp_path / "t.csv", "response": "y", "terms": []}
    result = exactgam.solve(given, "cpu")
    assert "read as doubles" in result.message
    assert result.intercept == pytest.approx(0.2, rel=1e-15)


def number(value):
    return Fraction(value["mid"] if isinstance(value, dict) else value)


def test_the_cpu_engine_matches_the_reference_on_wages_to_12_digits(shared, tmp_path):
    terms = [
        {"basis": "natural", "x": "age", "knots": [18, 30, 38, 46, 55, 80], "lambda": 1000},
        {"basis": "natural", "x": "year", "lambda": 100},
        {"basis": "factor", "x": "education"},
    ]
    given = {"data": str(shared("data/Wage.csv")), "response": "wage", "terms": terms}
    (tmp_path / "wage.json").write_text(json.dumps(given))
    exact, cpu = (
        json.loads(run("solve", tmp_path / "wage.json", "--engine", engine, "--json").stdout)
        for engine in ("reference", "cpu")
    )
    assert len(cpu["fitted"]) == 3000
    pairs = [(exact[key], cpu[key]) for key in ("intercept", "rss", "objective", "edf", "gcv")]
    for a, b in [*pairs, *zip(exact["fitted"], cpu["fitted"], strict=True)]:
        assert abs(number(a) - number(b)) <= abs(number(a)) / 10**12
