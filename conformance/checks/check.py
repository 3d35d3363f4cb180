"""What a check is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.grading.grade_reply import Grade, Trial
from exactgam.conformance.running.records import CheckInfo, Comparison, Group, Stage

Judge = Callable[[Trial], Grade | None]

FIT = "fit"
"""In `needs`, stands for whichever check grades the case's fitted values."""


@dataclass(frozen=True)
class Check:
    """A property, and the problems that put it to the test. Its name starts with its topic.

    - `recipes` take turns at making its `cases`, which is their number in the default profile.
    - Without a `judge`, it grades the fitted values of its own cases.
    - A `judge` sees every check's cases, unless it is `costly`. It returns None where it has
      nothing to say, and is asked only if the checks that it `needs` have not failed.
    - `twist` names the axes of an invariance. A case is first posed with those axes plain, and
      only if that fit is right is the twisted one graded.
    """

    name: str
    stage: Stage
    group: Group
    summary: str
    recipes: tuple[Recipe, ...] = field(default=({},), hash=False)
    cases: int = 24
    judge: Judge | None = None
    needs: tuple[str, ...] = (FIT,)
    costly: bool = False
    twist: tuple[str, ...] = ()

    @property
    def info(self) -> CheckInfo:
        """The check as a report describes it."""
        return CheckInfo(name=self.name, stage=self.stage, group=self.group, summary=self.summary)


def agrees(*quantities: str) -> Judge:
    """A judge of result keys, which gives the worst of their grades."""
    order = ("wrong", "undecided", "convention", "pass")

    def judge(trial: Trial) -> Grade | None:
        grades = filter(None, map(trial.grade, quantities))
        return min(grades, key=lambda grade: order.index(grade.verdict), default=None)

    return judge


def holds(topic: str, fault: str | None) -> Grade:
    """A pass, or the verdict `wrong` if there is a fault to report."""
    return Grade("wrong" if fault else "pass", topic, message=fault)


def at_most(topic: str, value: float, limit: float, fault: str) -> Grade:
    """A pass if value ≤ limit, which NaN is not. `fault` may name {value} and {limit}."""
    if value <= limit:
        return Grade("pass", topic)
    shown = Comparison(quantity=topic, exact=(0.0,), got=(value,), allowed=(limit,))
    return Grade("wrong", topic, shown, message=fault.format(value=value, limit=limit))
