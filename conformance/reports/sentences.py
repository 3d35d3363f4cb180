"""A finding in one sentence, with its size in a user's terms."""

from exactgam.conformance.records import text
from exactgam.conformance.records.runs import Finding


def error(finding: Finding) -> str | None:
    """The size of the error on a finding's own problem."""
    if not (shown := next(iter(finding.comparisons), None)):
        return None
    sizes = []
    if shown.edf and abs(shown.edf[0] - shown.edf[1]) >= 0.15:
        sizes.append(f"the EDF is {shown.edf[0]:.1f} for {shown.edf[1]:.1f}")
    if shown.in_errors:
        size = text.rounded(shown.in_errors, 2)
        sizes.append(f"the fit is off by up to {size} standard error{'s' * (size != '1')}")
    if sizes or finding.topic in ("choice", "estimate"):
        return " and ".join(sizes) or finding.message
    got, exact = text.told_apart(shown.got[shown.worst], shown.exact[shown.worst])
    key = "fitted" if shown.quantity.startswith("way:") else shown.quantity
    return f"{'an entry of ' * (len(shown.exact) > 1)}`{key}` is {got} for {exact}"


def extent(finding: Finding) -> str:
    """On what data it was seen, how large it was there, and from what size it occurs."""
    example = finding.grown or finding
    count = len(example.problem["data"][example.problem["response"]])
    where = f"{example.level or 'the smallest'} data ({text.counted(count, 'row')})"
    size = f"on {where}, {off}" if (off := error(example)) else f"seen on {where}"
    threshold = finding.threshold and f"the minimal problem fails {finding.threshold}"
    return "; ".join(filter(None, [size, threshold]))


def sentence(finding: Finding) -> str:
    """A finding in one sentence."""
    return f"{finding.title.rstrip('.')}; {extent(finding)}."
