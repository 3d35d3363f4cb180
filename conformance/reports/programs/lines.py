"""A step of a program, written in both Python and R."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Line:
    """One step, in both languages."""

    python: str
    r: str


def both(source: str) -> Line:
    """Arithmetic that reads alike in the two languages."""
    python = re.sub(r"\b(exp|log|sqrt|sum)\(|\bpi\b", r"np.\g<0>", source).replace("^", "**")
    return Line(python.replace("pnorm(", "ndtr("), source.replace(" = ", " <- "))


def listed(entries: Iterable[str]) -> Line:
    """A vector of some expressions."""
    joined = ", ".join(entries)
    return Line(f"[{joined}]", f"c({joined})")


def numbers(values: Iterable[Any]) -> Line:
    """A vector, with every digit."""
    return listed(repr(float(value)) for value in values)


def loop(head: Line, steps: Iterable[Line]) -> Iterator[Line]:
    """Some steps under `for`."""
    yield Line(f"for {head.python}:", f"for ({head.r}) {{")
    for step in steps:
        python, r = step.python.split("\n"), step.r.split("\n")
        yield Line("\n".join(f"    {s}" for s in python if s), "\n".join(f"  {s}" for s in r if s))
    yield Line("", "}")


def printing(value: Line) -> Line:
    """A step that prints the entries of a vector, or one number."""
    return Line(
        f"print(*np.ravel({value.python}))", f'cat(sprintf("%.17g", as.double({value.r})), "\\n")'
    )


def source(lines: Iterable[Line], language: str) -> str:
    """The steps in one language."""
    return "\n".join(filter(None, (getattr(line, language) for line in lines)))
