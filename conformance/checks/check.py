"""What a check is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, worst
from exactgam.conformance.records.runs import CheckInfo, Group, Stage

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
    - `also` names costly checks that judge this one's cases too.
    - A check that `covers_pairs` has its recipes made for each subject, by `cases.pairs`.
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
    also: tuple[str, ...] = ()
    covers_pairs: bool = False

    @property
    def info(self) -> CheckInfo:
        """The check as a report describes it."""
        return CheckInfo(name=self.name, stage=self.stage, group=self.group, summary=self.summary)


def agrees(*quantities: str) -> Judge:
    """A judge of result keys, which gives the worst of their grades."""
    return lambda trial: worst([trial.grade(quantity) for quantity in quantities])
