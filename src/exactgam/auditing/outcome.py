"""What an audit found, as records and in words."""

import math
from dataclasses import dataclass, field, fields
from typing import Literal

from exactgam.display.document import Block, Document, Paragraph, Table
from exactgam.display.notebook import Displayed
from exactgam.values.json_text import jsonable

FORMAT = "exactgam-audit/1"

Quantity = Literal["fitted", "coefficients", "standard_errors", "edf", "scale", "criterion"]
_NAMES: dict[Quantity, str] = {
    "fitted": "Fitted values",
    "coefficients": "Coefficients",
    "standard_errors": "Standard errors",
    "edf": "EDF",
    "scale": "Scale",
    "criterion": "Criterion",
}
_HEADLINES = {
    "right": "This fit is right.",
    "wrong": "This fit is WRONG.",
    "no_minimiser": "This model has NO BEST FIT.",
    "undecided": "This audit is UNDECIDED.",
}


@dataclass(frozen=True)
class Grade:
    """One of the library's answers beside the right one.

    `error` is the largest error, in standard errors if `in_standard_errors` and otherwise relative.
    `found` and `right` are the values where it is largest. Under the verdict `convention`, all
    three refer to the library's own definition.
    """

    verdict: Literal["right", "convention", "wrong", "undecided"]
    digits: float
    error: float
    in_standard_errors: bool
    found: float
    right: float

    def cells(self) -> list[str]:
        size = f"{self.error:.2g} s.e." if self.in_standard_errors else percent(self.error)
        detail = f"off by at most {size}"
        if self.verdict in ("wrong", "undecided"):
            detail = f"off by {size}: {self.found:.6g} should be {self.right:.6g}"
        verdict = {"wrong": "WRONG", "convention": "right, by its convention"}.get(self.verdict)
        return [
            verdict or self.verdict,
            f"{math.floor(self.digits):2} digit" + "s" * (self.digits // 1 != 1),
            detail,
        ]


@dataclass(frozen=True)
class Finding:
    """A cause or a convention: its name for programs, and a sentence for people."""

    name: str
    text: str


@dataclass(frozen=True)
class Choice:
    """How good the library's λ are under its own criterion.

    `gap` is the criterion that they give away at least. `moves` is how far the fit at the better
    `lambdas` lies from the present one, in standard errors.
    """

    criterion: str
    value: float
    gap: float = 0.0
    lambdas: list[float] | None = None
    moves: float = 0.0
    edf: float | None = None

    def text(self) -> str:
        name = self.criterion.upper()
        if self.lambdas is None:
            return f"No better λ was found under {name}."
        return (
            f"Other λ lower {name} by {self.gap:.2g}, to {self.value - self.gap:.7g}. The fit "
            f"there has an EDF of {self.edf:.4g}, and moves by up to {self.moves:.2g} s.e. "
            "That is no error in the fit at the library's λ."
        )


@dataclass(frozen=True)
class Right:
    """The right values, under exactgam's definitions. Those of rows of zero weight are left out."""

    coefficients: list[float]
    fitted: list[float]
    standard_errors: list[float] | None
    edf: float
    scale: float | None


@dataclass(frozen=True)
class TermCurve:
    """A term's values at some rows, as the library fitted it and as it should be."""

    label: str
    variable: str | None
    x: list[float]
    found: list[float]
    right: list[float]
    standard_errors: list[float]


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    """The audit of one fit. `print` it, or read its fields.

    `confounded` has a list of terms for each set that the data cannot tell apart. `bases` gives,
    for each term whose definition is known, the digits to which the library's basis follows it.
    """

    subject: str
    verdict: Literal["right", "wrong", "no_minimiser", "undecided"]
    grades: dict[Quantity, Grade] = field(default_factory=dict)
    causes: list[Finding] = field(default_factory=list)
    conventions: list[Finding] = field(default_factory=list)
    confounded: list[list[str]] = field(default_factory=list)
    choice: Choice | None = None
    bases: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    right: Right | None = None
    curves: list[TermCurve] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether the verdict is `right`."""
        return self.verdict == "right"

    def document(self) -> Document:
        """The audit on one screen."""
        blocks: list[Block] = [Paragraph(f"{_HEADLINES[self.verdict]} {self.subject}")]
        if self.grades:
            rows = [[_NAMES[key], *grade.cells()] for key, grade in self.grades.items()]
            blocks.append(Table(["Answer", "Verdict", "Agrees to", "Largest error"], rows))
        lines = [f"Cause: {cause.text}" for cause in self.causes]
        lines += [f"Convention: {convention.text}" for convention in self.conventions]
        lines += [self.choice.text()] if self.choice else []
        return Document([*blocks, *map(Paragraph, [*lines, *self.notes])])

    def __repr__(self) -> str:
        return self.document().text()

    def to_json(self) -> dict[str, object]:
        """Every field as JSON data."""
        return {"format": FORMAT} | {f.name: jsonable(getattr(self, f.name)) for f in fields(self)}


def percent(share: float) -> str:
    """A share as a percentage.

    >>> percent(0.0123), percent(2.5), percent(3e-9)
    ('1.2%', '250%', '3e-07%')
    """
    return f"{float(f'{100 * share:.2g}'):g}%"


def listed(names: list[str]) -> str:
    """Names joined as in a sentence, and cut short if there are many."""
    names = [*names[:5], f"{len(names) - 5} more"] if len(names) > 6 else names
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
