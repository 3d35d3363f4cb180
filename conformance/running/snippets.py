"""A finding as a program that needs only its library."""

from exactgam.conformance.running.records import Comparison, Finding

_PRINT = {
    "python": lambda value, index: f"print(np.ravel({value})[{index}])",
    "r": lambda value, index: f'cat(sprintf("%.17g\\n", as.double({value})[{index + 1}]))',
}


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def shown_by(finding: Finding) -> Comparison | None:
    """The first of the finding's quantities that its snippet has an expression for."""
    values = finding.snippet.values if finding.snippet else {}
    return next((c for c in finding.comparisons if c.quantity in values), None)


def reproducer(finding: Finding) -> str | None:
    """The program, or None if the subject gave no snippet.

    It prints the library's value, with the right one in a comment, or ends in the library's error.
    """
    if not (snippet := finding.snippet):
        return None
    if not (shown := shown_by(finding)):
        return f"{snippet.setup}\n{_comment(finding.message or finding.title)}\n"
    at = shown.worst
    comment = f"# prints {shown.got[at]!r}; the right value is {shown.exact[at]!r}"
    if shown is not finding.comparisons[0]:  # the fit is right, but for a λ that is not the best
        comment = _comment(f"prints {shown.got[at]!r}, a fit for which {finding.message}")
    printing = _PRINT[snippet.language](snippet.values[shown.quantity], at)
    return f"{snippet.setup}\n{comment}\n{printing}\n"
