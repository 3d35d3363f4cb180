"""Problem files and answers that version 0.1.0 wrote."""

import json
from pathlib import Path

import pytest

import exactgam
from exactgam.reference import evaluate

SAMPLES = Path(__file__).with_name("problem-1")
ANSWERS = json.loads(SAMPLES.with_name("problem-1-answers.json").read_text())


def answers(problem, keys):
    result = evaluate(problem).to_json()
    return {key: result[key] for key in keys}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_file_of_format_1_keeps_its_answers_even_when_saved_again(name, tmp_path):
    problem = exactgam.load(SAMPLES / f"{name}.json")
    exactgam.save(problem, tmp_path / "again.json")
    assert exactgam.load(tmp_path / "again.json") == problem
    assert answers(problem, ANSWERS[name]) == ANSWERS[name]


def test_without_its_mark_a_file_takes_the_default_constraint():
    changed = 0
    for name, old in ANSWERS.items():
        keys = exactgam.io.problem_files.read(SAMPLES / f"{name}.json")
        del keys["format"]
        changed += answers(exactgam.load(keys), old) != old
    assert 8 <= changed < len(ANSWERS)
