"""A finding as a program that needs only its library, and that bears itself out.

The library's calls come from its adapter. `independent` adds a check that uses no library, from
the `lines` that `design` and `formulas` write.
"""

import re
from dataclasses import dataclass

from exactgam.conformance.records.runs import Comparison, Finding
from exactgam.conformance.reports.programs import independent

_DATA = re.compile(
    r"^(?:(?:X|y|w|offset)(?:_new)? = np\..*|(?:d|new) <- data\.frame\((?s:.*?)\n\))\n", re.M
)
"""A snippet's definition of a part of the data."""


@dataclass(frozen=True)
class Program:
    """Source that ends in the library's error, or prints its value of the quantity `shown`.

    What the `check` prints comes last on the standard output.
    """

    source: str
    shown: Comparison | None
    check: independent.Check | None


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def _shown_by(finding: Finding) -> Comparison | None:
    """The first of the finding's quantities that its snippet has an expression for.

    A choice of λ is best shown by the EDF that it gives.
    """
    values = finding.snippet.values if finding.snippet else {}
    first = next(iter(finding.comparisons), None)
    if first and first.edf and "edf" in values and abs(first.edf[0] - first.edf[1]) > 0.01:
        given, right = first.edf
        allowed = abs(given - right) / 2
        return Comparison(quantity="edf", exact=(right,), got=(given,), allowed=(allowed,))
    return next((c for c in finding.comparisons if c.quantity in values), None)


def program(finding: Finding, own_basis: bool = False) -> Program | None:
    """The program, or None if the subject gave no snippet."""
    if not (snippet := finding.snippet):
        return None
    shown, setup = _shown_by(finding), snippet.setup + "\n"
    check = independent.check(finding, own_basis)
    checking = f"\n{check.source(snippet.language)}\n" if check else ""
    if not shown:
        call = [snippet.values[finding.topic]] if finding.topic in snippet.values else []
        end = "\n".join([*call, _comment(finding.message or finding.title), ""])
        if finding.verdict == "wrong" or not check:
            return Program(setup + end + checking, None, check)
        at = max((data.end() for data in _DATA.finditer(setup)), default=0)  # before the error
        return Program(f"{setup[:at]}{checking}\n# The library.\n{setup[at:]}{end}", None, check)
    at, value = shown.worst, snippet.values[shown.quantity]
    comment = f"prints {shown.got[at]!r}; the right value is {shown.exact[at]!r}"
    if shown.quantity != finding.comparisons[0].quantity:
        comment = f"prints {shown.got[at]:.6g}, in a fit for which {finding.message}"
    printed = f'cat(sprintf("%.17g\\n", as.double({value})[{at + 1}]))'
    printed = f"print(np.ravel({value})[{at}])" if snippet.language == "python" else printed
    return Program(f"{setup}{_comment(comment)}\n{printed}\n{checking}", shown, check)
