"""A finding as a program that needs only its library."""

from functools import partial

from exactgam.conformance.records.runs import Comparison, Finding
from exactgam.conformance.reports import independent


def _printing(language: str, value: str, index: int) -> str:
    if language == "python":
        return f"print(np.ravel({value})[{index}])"
    return f'cat(sprintf("%.17g\\n", as.double({value})[{index + 1}]))'


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def shown_by(finding: Finding) -> Comparison | None:
    """The first of the finding's quantities that its snippet has an expression for."""
    values = finding.snippet.values if finding.snippet else {}
    return next((c for c in finding.comparisons if c.quantity in values), None)


def reproducer(finding: Finding) -> str | None:
    """The program, or None if the subject gave no snippet.

    It ends in the library's error, or prints the library's value. Then, where a few lines of linear
    algebra can, it works out the right value without the library and prints that too.
    """
    if not (snippet := finding.snippet):
        return None
    if not (shown := shown_by(finding)):
        call = [snippet.values[finding.topic]] if finding.topic in snippet.values else []
        return "\n".join([snippet.setup, *call, _comment(finding.message or finding.title), ""])
    at, printing = shown.worst, partial(_printing, snippet.language)
    comment = f"# prints {shown.got[at]!r}; the right value is {shown.exact[at]!r}"
    if shown is not finding.comparisons[0]:  # the fit is right, but for a λ that is not the best
        comment = _comment(f"prints {shown.got[at]!r}, a fit for which {finding.message}")
    lines = [snippet.setup, comment, printing(snippet.values[shown.quantity], at)]
    if check := independent.program(finding):
        lines += ["", independent.HEADING, check, printing("right", at)]
    return "\n".join([*lines, ""])
