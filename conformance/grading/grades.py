"""A grade: the verdict on one topic of one reply, with its evidence."""

from dataclasses import dataclass

from exactgam.conformance.records.runs import Comparison, Diagnosis, Verdict


@dataclass(frozen=True)
class Grade:
    """A verdict on one `topic`, such as a result key.

    A refusal is `unwarranted` if the case is well posed. An `undecided` has its reason as the
    `message`: a fixed phrase, with any particulars after a colon.
    """

    verdict: Verdict
    topic: str
    comparison: Comparison | None = None
    diagnosis: Diagnosis | None = None
    message: str | None = None
    unwarranted: bool = False

    @property
    def understood(self) -> bool:
        """Whether the answer is right, if only for a named other problem."""
        named = self.verdict in ("wrong", "convention") and self.diagnosis is not None
        return self.verdict == "pass" or named


def holds(topic: str, fault: str | None) -> Grade:
    """A pass, or the verdict `wrong` if there is a fault to report."""
    return Grade("wrong" if fault else "pass", topic, message=fault)


def at_most(topic: str, value: float, limit: float, fault: str) -> Grade:
    """A pass if value ≤ limit, which NaN is not. `fault` may name {value} and {limit}."""
    if value <= limit:
        return Grade("pass", topic)
    shown = Comparison(quantity=topic, exact=(0.0,), got=(value,), allowed=(limit,))
    return Grade("wrong", topic, shown, message=fault.format(value=value, limit=limit))


def worst(grades: "list[Grade | None]") -> Grade | None:
    """The worst of some grades, the first among equals."""
    order = ("wrong", "refused", "undecided", "convention", "pass")
    return min(filter(None, grades), key=lambda grade: order.index(grade.verdict), default=None)
