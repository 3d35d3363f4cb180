"""The outcome of `verify`: a mark for each claim, file by file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from exactgam.display.document import Block, Document, Heading, Paragraph, Table
from exactgam.display.notebook import Displayed
from exactgam.values.json_text import Json, jsonable

FORMAT = "exactgam-verification/2"

_LONGEST_CLAIM = 70
MarkVerdict = Literal["holds", "follows", "wrong", "undecided"]

_WORDS = {"holds": "ok", "follows": "follows", "wrong": "WRONG", "undecided": "UNDECIDED"}


@dataclass(frozen=True)
class Mark:
    """One claim's verdict. Unless it holds, `right` is the true value.

    A claim that `follows` is not the true value, and yet no new mistake: it is rightly worked from
    an earlier figure that is wrong or rounded. `slips` are the mistakes
    that would give exactly the claimed value.
    """

    key: str
    verdict: MarkVerdict
    claimed: str
    right: str | None = None
    note: str | None = None
    slips: tuple[str, ...] = ()

    def rows(self) -> Iterator[tuple[str, str, str]]:
        claimed = self.claimed
        if self.verdict == "holds" and len(claimed) > _LONGEST_CLAIM:
            claimed = claimed[: _LONGEST_CLAIM - 1] + "…"
        yield _WORDS[self.verdict], self.key, claimed
        remarks = [self.right and f"right: {self.right}", self.note]
        remarks += [f"{'or' if k else 'likely slip'}: {s}" for k, s in enumerate(self.slips)]
        yield from (("", "", remark) for remark in remarks if remark)


@dataclass(frozen=True)
class Example:
    """The marks of one file."""

    name: str
    marks: tuple[Mark, ...]


@dataclass(frozen=True, repr=False)
class Verification(Displayed):
    """The marks of every file. It is true, and `ok`, if each has claims and no mistake."""

    examples: tuple[Example, ...]

    @property
    def marks(self) -> list[Mark]:
        return [mark for example in self.examples for mark in example.marks]

    @property
    def ok(self) -> bool:
        claimed = all(example.marks for example in self.examples)
        return claimed and all(mark.verdict in ("holds", "follows") for mark in self.marks)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def summary(self) -> str:
        counts: Counter[str] = Counter(mark.verdict for mark in self.marks)
        parts = [f"{counts['holds']} of {len(self.marks)} claims hold"]
        words = {"wrong": "wrong", "undecided": "undecided", "follows": "from earlier figures"}
        parts += [f"{counts[kind]} {word}" for kind, word in words.items() if counts[kind]]
        if empty := sum(not example.marks for example in self.examples):
            parts.append(f"{empty} file{'s' * (empty > 1)} with no claims")
        return ", ".join(parts)

    def document(self) -> Document:
        blocks: list[Block] = []
        for example in self.examples:
            rows = [row for mark in example.marks for row in mark.rows()]
            table = Table(("mark", "claim", "value"), rows)
            empty = Paragraph("There are no claims, so nothing was checked.")
            blocks += [Heading(example.name), table if rows else empty]
        return Document([*blocks, Paragraph(""), Paragraph(self.summary)])

    def to_json(self) -> dict[str, Json]:
        """The marks as JSON data."""
        return {"format": FORMAT, "ok": self.ok, "examples": jsonable(self.examples)}

    def __repr__(self) -> str:
        return self.document().text()
