"""A short mathematical document, written out for a terminal, as Markdown, LaTeX or HTML.

Prose and table cells are escaped in every form, so they may hold users' names. The name of an
`Equation` is mathematics in Unicode, and never holds a user's text.
"""

import html
import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from exactgam.errors import InputError, printable
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

_WIDTH = 88
_TEX = {
    "θ̂": r"\hat\theta",
    "ȳ": r"\bar y",
    "θ": r"\theta",
    "λ": r"\lambda",
    "γ": r"\gamma",
    "β": r"\beta",
    "δ": r"\delta",
    "η": r"\eta",
    "μ": r"\mu",
    "σ": r"\sigma",
    "Ω": r"\Omega",
    "Δ": r"\Delta",
    "Σ": r"\sum",
    "∫": r"\int",
    "∞": r"\infty",
    "≈": r"\approx",
    "≤": r"\le",
    "±": r"\pm",
    "≻": r"\succ",
    "∩": r"\cap",
    "←": r"\leftarrow",
    "·": r"\cdot",
    "×": r"\times",
    "‖": r"\|",
    "−": "-",
    "″": "''{}",
    "…": r"\ldots",
    "√": r"\surd",
}
_SCRIPTS = {"^": "[⁰¹²³⁴-⁹⁻⁺⁽⁾ᵀᵏ]+", "_": "[₀-₉ⱼₖᵢ]+"}
_SIGNS = re.compile("|".join([*_SCRIPTS.values(), *_TEX]))
_TEX_TEXT = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*`"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def _sign(match: re.Match[str]) -> str:
    for script, pattern in _SCRIPTS.items():
        if re.fullmatch(pattern, match[0]):
            plain = unicodedata.normalize("NFKC", match[0]).replace("−", "-")
            return script + "{" + plain.replace("T", r"\mathsf T") + "}"
    return _TEX[match[0]] + " "


def _math(name: str) -> str:
    upright = re.sub("[A-Za-z]{3,}", lambda word: rf"\mathrm{{{word[0]}}}", name)
    return _SIGNS.sub(_sign, upright)


def _latex(text: str) -> str:
    escaped = printable(text).translate(str.maketrans(_TEX_TEXT))
    # Each sign stands alone, since a user's name may hold scripts that TeX would not take together.
    return _SIGNS.sub(lambda match: rf"\ensuremath{{{_sign(match).strip()}}}", escaped)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|$&~]|:(?=//)", r"\\\g<0>", printable(text))


@dataclass(frozen=True)
class NumberText:
    """A value as plain text and as TeX, and whether that is a rounding of it."""

    text: str
    tex: str
    rounded: bool = False


def _is_rounded(value: Any) -> bool:
    return value.rounded if isinstance(value, NumberText) else any(map(_is_rounded, value))


@dataclass(frozen=True)
class Heading:
    """The title of the blocks that follow."""

    title: str

    def text(self) -> str:
        title = printable(self.title)
        return f"\n{title}\n{'-' * min(len(title), _WIDTH)}"

    def markdown(self) -> str:
        return f"## {_markdown(self.title)}"

    def latex(self) -> str:
        return rf"\subsection*{{{_latex(self.title)}}}"

    def html(self) -> str:
        return f"<h4>{html.escape(printable(self.title))}</h4>"


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    prose: str

    def text(self) -> str:
        return textwrap.fill(printable(self.prose), _WIDTH)

    def markdown(self) -> str:
        return _markdown(self.prose)

    def latex(self) -> str:
        return _latex(self.prose)

    def html(self) -> str:
        return f"<p>{html.escape(printable(self.prose))}</p>"


def _aligned(rows: Sequence[Sequence[str]], pad: Callable[[str, int], str]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(pad, row, widths)).rstrip() for row in rows]


@dataclass(frozen=True)
class Equation:
    """name = value, where the value is a number, a list of numbers, or a list of rows."""

    name: str
    value: Any

    @property
    def _left(self) -> str:
        return f"{self.name} {'≈' if _is_rounded(self.value) else '='}"

    def text(self) -> str:
        left = f"  {self._left} "
        if isinstance(self.value, NumberText):
            return left + self.value.text
        if not self.value or isinstance(self.value[0], NumberText):
            return f"{left}({', '.join(entry.text for entry in self.value)})"
        rows = _aligned([[entry.text for entry in row] for row in self.value], str.rjust)
        return left + f"\n{' ' * len(left)}".join(f"[ {row} ]" for row in rows)

    def _tex(self) -> str:
        if isinstance(self.value, NumberText):
            right = self.value.tex
        elif not self.value or isinstance(self.value[0], NumberText):
            right = r"\left(" + r",\ ".join(entry.tex for entry in self.value) + r"\right)"
        else:
            rows = r" \\ ".join(" & ".join(entry.tex for entry in row) for row in self.value)
            columns = "r" * len(self.value[0])
            right = rf"\left(\begin{{array}}{{{columns}}} {rows} \end{{array}}\right)"
        return f"{_math(self._left).strip()} {right}"

    def markdown(self) -> str:
        return f"$$\n{self._tex()}\n$$"

    def latex(self) -> str:
        if isinstance(self.value, NumberText) or not self.value or isinstance(self.value[0], list):
            return rf"\[ {self._tex()} \]"
        # A display cannot break, and a long list would run off the page.
        entries = r",\allowbreak\ ".join(entry.tex for entry in self.value)
        return rf"\begin{{center}} ${_math(self._left).strip()} ({entries})$ \end{{center}}"

    def html(self) -> str:
        return f"<pre>{html.escape(self.text())}</pre>"


@dataclass(frozen=True)
class Table:
    """Rows of text under a header. A terminal gets the rows alone."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [list(map(escape, row)) for row in [self.header, *self.rows]]

    def text(self) -> str:
        return "\n".join(f"  {line}" for line in _aligned(self._cells(printable)[1:], str.ljust))

    def markdown(self) -> str:
        header, *rows = self._cells(_markdown)
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])

    def latex(self) -> str:
        header, *rows = (" & ".join(row) + r" \\" for row in self._cells(_latex))
        # The last two columns wrap, and the table may run over pages.
        wrapped = [r"p{0.24\linewidth}", r"p{0.52\linewidth}"]
        columns = "".join(["l"] * (len(self.header) - 2) + wrapped[-len(self.header) :])
        start = rf"\begin{{longtable}}{{{columns}}}"
        return "\n".join([start, header, r"\hline", *rows, r"\end{longtable}"])

    def html(self) -> str:
        cells = self._cells(lambda cell: html.escape(printable(cell)))
        rows = (
            "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in row)
            for tag, row in zip(["th", *["td"] * len(self.rows)], cells, strict=True)
        )
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


Block = Heading | Paragraph | Equation | Table


@dataclass(frozen=True, repr=False)
class Document:
    """Blocks in order. A notebook shows it typeset, and `print` as plain text."""

    blocks: Sequence[Block]

    def text(self) -> str:
        return "\n".join(block.text() for block in self.blocks).strip("\n")

    def markdown(self) -> str:
        return "\n\n".join(block.markdown() for block in self.blocks)

    def latex(self) -> str:
        """The body alone, to go inside another document. A table needs the package longtable."""
        return "\n\n".join(block.latex() for block in self.blocks)

    def latex_file(self) -> str:
        """A whole LaTeX file."""
        packages = "\\usepackage[T1]{fontenc}\n\\usepackage{longtable}"
        start = f"\\documentclass{{article}}\n{packages}\n\\begin{{document}}"
        return f"{start}\n\n{self.latex()}\n\n\\end{{document}}"

    def html(self) -> str:
        # The classes keep MathJax from reading a user's dollar signs as mathematics.
        body = "\n".join(block.html() for block in self.blocks)
        return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'

    __str__ = __repr__ = text
    _repr_markdown_, _repr_latex_ = markdown, latex


FORMATS: dict[str, Callable[[Document], str]] = {
    "text": Document.text,
    "markdown": Document.markdown,
    "latex": Document.latex_file,
}


def writer(name: str) -> Callable[[Document], str]:
    """The function that writes a document in the named format.

    >>> print(writer("markdown")(Document([Heading("The fit"), Paragraph("a_b is a name")])))
    ## The fit
    <BLANKLINE>
    a\\_b is a name
    """
    if name not in FORMATS:
        raise InputError(f"unknown format {shown(name)}: {suggestion(name, FORMATS)}")
    return FORMATS[name]
