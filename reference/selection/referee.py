"""The referee for λ: the criteria at any λ, the optimum, and the gap between the two."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from functools import partial
from typing import get_args

from exactgam.errors import InputError
from exactgam.problem import Criterion, Options, Problem
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.arithmetic.linalg import nonzeros
from exactgam.reference.model.normal_equations import Data
from exactgam.reference.selection.choosing import Chooser, Optimum, as_ball
from exactgam.reference.selection.criteria import Criteria
from exactgam.reference.selection.landscape import Lambdas, Landscape
from exactgam.result import Enclosure, Value
from exactgam.values.schema import suggestion

_EFFORTS = {True: 1, False: 1 / 500}
"""Without `prove`, a proof for several λ gets about as much work as the search had."""


@dataclass(frozen=True)
class Score:
    """A criterion's value, and its derivative by each log λ. Both are None if it has no value."""

    value: Value
    gradient: list[Value] | None


@dataclass(frozen=True)
class Scores:
    """The criteria at a problem's λ, with the scale φ at which REML is least."""

    gcv: Score
    ubre: Score
    reml: Score
    reml_scale: Value
    ml: Score
    loocv: Score | None


@dataclass(frozen=True)
class Gap:
    """The criterion at a problem's λ, less that at `optimum`.

    `gap.low` is a proven lower bound on the true gap, since `optimum.lambdas` does that much
    better. The true gap is at most `value` less `optimum.lower_bound`, where there is one.
    """

    value: Value
    optimum: Optimum
    gap: Value


def _selecting(problem: Problem, criterion: Criterion) -> Options:
    """The problem's own `gamma`, `fixed` and `target_edf`, with this criterion."""
    if criterion not in (known := get_args(Criterion)):
        raise InputError(f"no criterion {criterion!r:.40}: {suggestion(criterion, known)}")
    return (problem.options or Options()).replace(select=criterion)


def criteria(problem: Problem, *, loocv: bool = False, digits: int = 30) -> Scores:
    """GCV, UBRE, REML and ML at the problem's λ, with their gradients in log λ, as enclosures.

    `loocv` asks for leave-one-out CV too, which costs a pass over the rows. `gamma` is taken from
    the problem's options. ML estimates a family's parameter for itself, and REML for the others.

    >>> data = {"x": [0, 1, 2, 3], "y": [1, 3, 2, 6]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1}
    >>> problem = Problem.parse({"data": data, "response": "y", "terms": [term]})
    >>> round(float(criteria(problem).gcv.value), 4)
    4.9469
    """
    data = Data(problem)
    usual, by_ml = (Landscape(data, _selecting(problem, name)) for name in ("reml", "ml"))

    def score(at: Criteria, name: str) -> Score:
        return Score(as_ball(at.value(name)), at.gradient(name))

    def scores() -> Scores:
        at = usual.at(problem.lambdas)
        return Scores(
            gcv=score(at, "gcv"),
            ubre=score(at, "ubre"),
            reml=score(at, "reml"),
            reml_scale=as_ball(at.scale("reml")),
            ml=score(by_ml.at(problem.lambdas) if by_ml.axis else at, "ml"),
            loocv=score(at, "loocv") if loocv else None,
        )

    answer: Scores = certified(scores, digits, data.design.size)
    return answer


def optimum(
    problem: Problem, criterion: Criterion, *, prove: bool = True, digits: int = 30
) -> Optimum:
    """The λ that minimise a criterion: proven global for up to three λ under least squares.

    For three λ the proof may take minutes. With `prove=False` it is given up unless it is quick.

    >>> data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 3, 5, 5, 4, 0]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1}
    >>> optimum(Problem.parse({"data": data, "response": "y", "terms": [term]}), "reml").scope
    'global'
    """
    data = Data(problem)
    chooser = Chooser(data, _selecting(problem, criterion))
    answer: Optimum = certified(
        partial(chooser.optimum, effort=_EFFORTS[prove]), digits, data.design.size
    )
    return answer


def gap(
    problem: Problem,
    criterion: Criterion,
    *,
    rivals: Iterable[Iterable[Fraction | float]] = (),
    nearby: bool = False,
    prove: bool = False,
    digits: int = 30,
) -> Gap:
    """How far the criterion at the problem's λ is above its optimum.

    `rivals` are other λ to search from. With `nearby` the search only goes downhill from the
    problem's λ and from those, so it finds no gap at a local minimum. `prove` is as for `optimum`.

    >>> data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 3, 5, 5, 4, 0]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1000}
    >>> gap(Problem.parse({"data": data, "response": "y", "terms": [term]}), "reml").gap.low > 1
    True
    """
    data = Data(problem)
    chooser = Chooser(data, _selecting(problem, criterion))
    starts: list[Lambdas] = [problem.lambdas]
    starts += [problem.with_lambdas(rival).lambdas for rival in rivals]
    if chooser.shared:
        starts = [_shared(chooser, lambdas) for lambdas in starts]

    def both() -> tuple[Value, Optimum]:
        return chooser.value(starts[0]), chooser.optimum(starts, nearby, _EFFORTS[prove])

    value, best = certified(both, digits, data.design.size)
    return Gap(value, best, _difference(value, best.value))


def _shared(chooser: Chooser, lambdas: Lambdas) -> Lambdas:
    """The one value of the λ that gcv chooses. That of a penalty which is zero does not count."""
    values = {lambdas[k] for k in chooser.free if nonzeros(chooser.landscape.omegas[k])}
    if len(values) > 1:
        raise InputError("gcv shares one λ between all penalties: for several, use gcv_per_term")
    value = values.pop() if values else 1
    return [value if k in chooser.free else lam for k, lam in enumerate(lambdas)]


def _difference(a: Value, b: Value) -> Value:
    if a is None or b is None:
        return None
    if not (isinstance(a, Enclosure) and isinstance(b, Enclosure)):
        return Enclosure(Decimal(0), Decimal(0)) if a == b else float(a) - float(b)
    with localcontext(prec=MAX_PREC):
        return Enclosure(a.mid - b.mid, a.rad + b.rad)
