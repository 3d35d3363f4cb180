"""What changed between two runs of one library, such as two of its releases."""

from collections.abc import Iterator
from statistics import median_low

from exactgam.conformance.baselines.regressions import FULL_DIGITS, SLIP
from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Entry


def _changes(old: Entry, new: Entry) -> Iterator[str]:
    before, after = ({f.id: f for f in run.findings} for run in (old, new))
    yield from (f"Gone: {f.title} [{f.id}]" for f in old.findings if f.id not in after)
    yield from (f"New: {f.title} [{f.id}]" for f in new.findings if f.id not in before)
    earlier = {(o.case, o.check): o for o in old.outcomes}
    pairs = [(earlier[o.case, o.check], o) for o in new.outcomes if (o.case, o.check) in earlier]
    turned: dict[tuple[str, str], set[str]] = {}
    moves: dict[str, list[float]] = {}
    for a, b in pairs:
        if a.verdict != b.verdict:
            turned.setdefault((a.verdict, b.verdict), set()).add(a.case)
        elif a.digits is not None and b.digits is not None:
            gain = min(b.digits, FULL_DIGITS) - min(a.digits, FULL_DIGITS)
            if abs(gain) > SLIP:
                moves.setdefault("gained" if gain > 0 else "lost", []).append(abs(gain))
    for (was, now), cases in sorted(turned.items()):
        yield f"{text.counted(len(cases), 'case')} went from {was} to {now}."
    for way, sizes in sorted(moves.items()):
        usual = text.digits(median_low(sizes))
        yield f"{text.counted(len(sizes), 'answer')} {way} over a digit, {usual} at the median."


def described(old: Entry, new: Entry) -> list[str]:
    """A sentence for each change, or one that says that there is none."""
    if not (shared := {o.case for o in old.outcomes} & {o.case for o in new.outcomes}):
        return ["The runs have no case in common, and cannot be compared."]
    same = f"Nothing changed in the {text.counted(len(shared), 'case')} that they share."
    return list(_changes(old, new)) or [same]
