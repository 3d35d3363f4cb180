"""Every example in a docstring runs, and prints what it shows."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import exactgam

PACKAGE = Path(exactgam.__file__).parent
# Python's glob does not descend into the links to reference/, engines/ and conformance/.
FILES = {*PACKAGE.glob("*.py"), *(f for part in PACKAGE.glob("*/") for f in part.rglob("*.py"))}
MODULES = sorted(
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in FILES
    if ">>>" in file.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of_a_module(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(name), optionflags=flags)
    assert attempted
    assert not failed
