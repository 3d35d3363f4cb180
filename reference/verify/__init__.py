"""Checking worked examples: the function behind `exactgam verify`.

Read in this order:

- `sheets`: what claims are made about, which is a problem or just its matrices
- `claims/`: what a claim says, and whether a true value bears it out
- `truths/`: the true value of everything that may be claimed
- `mistakes/`: why a claim is wrong
- `marking`: the mark of each claim, from those three, and `report`: the marks as a document
- `derivation/`: the worked solution that `exactgam solve --steps` prints
"""

from pathlib import Path

from exactgam.io.problem_files import Source, naming
from exactgam.reference.verify.derivation import Derivation, steps
from exactgam.reference.verify.marking import Marker
from exactgam.reference.verify.report import Example, Mark, Verification
from exactgam.reference.verify.sheets import read_sheet

__all__ = ["EXAMPLES", "Derivation", "Example", "Mark", "Verification", "steps", "verify"]

EXAMPLES = Path(__file__).parent / "examples"
"""The built-in worked examples. The first line of each is its title."""


def _example(source: Source, title: str | None = None) -> Example:
    sheet, claims = read_sheet(source)
    with naming(source):
        marker = Marker(sheet, claims)
        marks = tuple(map(marker.mark, marker.claims))
    return Example(title or (str(source) if isinstance(source, str | Path) else "claims"), marks)


def verify(*sources: Source) -> Verification:
    """Check the `claims` of files, mappings or problems; with none, the built-in examples.

    An integer, a fraction or a formula must equal the true value, and a decimal must be the true
    value rounded to the digits shown. Bad input, an unknown key included, raises `InputError`.

    >>> matrices = {"H": [[2, 1], [1, 1]], "b": [1, 0]}
    >>> verify({"matrices": matrices, "claims": {"theta": [1, -1], "rate": "1/3"}}).summary
    '1 of 2 claims hold, 1 wrong'
    """
    if sources:
        return Verification(tuple(map(_example, sources)))
    titles = {path: path.read_text("utf-8").partition("\n")[0] for path in EXAMPLES.glob("*.toml")}
    named = (_example(path, titles[path].removeprefix("# ")) for path in sorted(titles))
    return Verification(tuple(named))
