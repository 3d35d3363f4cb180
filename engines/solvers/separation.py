"""Separation: a direction along which the deviance falls for ever.

Such a direction moves only rows whose y is at an end of the range of means, such as counts of 0,
and moves each towards its own end. We say that those rows *recede*.
"""

from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers import elimination
from exactgam.engines.solvers.factorisations import Failure, Quadratic, Revealing
from exactgam.engines.solvers.objective import Objective

_RECEDING = 1e-4
"""Newton's method moves a row that recedes by about 1 in each step, and the others ever less."""


class Separated(Failure):
    """The data are separated along a direction in the `terms`, which are counted from 0."""

    def __init__(self, terms: tuple[int, ...], labels: list[str]) -> None:
        by = f" by {' and '.join(labels)}" if labels else ""
        super().__init__("no_minimiser", f"the data are separated{by}: no finite fit is best")
        self.terms = terms


def _moves(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> tuple[OnDevice, ...]:
    """How far each row moves along c, and how far that is towards its own end of the range."""
    likelihood, y, w = response.read(chunk)
    move = chunk.xp.where(w > 0, chunk.dot(reader, c), 0.0)
    return abs(move), move * likelihood.pull(y)


def extremes(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> Floats:
    """Along c: the largest move of η, and the largest that is not towards a row's own end."""
    size, towards = _moves(response, reader, c, chunk)
    return np.array([float(size.max()), float((size * (towards <= 0)).max())])


def _others(response: Response, reader: Reader, step: Numbers, chunk: Chunk) -> tuple[Numbers]:
    """The Gram matrix of the rows that do not recede in a step."""
    counted = response.read(chunk)[2] > 0
    stay = (counted & (_moves(response, reader, step, chunk)[1] < _RECEDING)).astype(np.float64)
    return (chunk.products(reader, stay, stay, True),)


def _turned_back(
    response: Response, reader: Reader, step: Numbers, c: Numbers, chunk: Chunk
) -> tuple[float]:
    """How many rows recede in a step, and do not recede along c."""
    before, after = (_moves(response, reader, way, chunk)[1] for way in (step, c))
    return (float(((before >= _RECEDING) & (after < before / 2)).sum()),)


def _projected(objective: Objective, others: Quadratic, step: Floats, free: Flags) -> DoubleDouble:
    """The part of a step, on the `free` coordinates, that leaves the rows of `others` still."""
    if objective.layout.groups:
        return elimination.onto_null_space(others, step, free)
    part = replace(others, gram=others.gram[free][:, free], magnitudes=others.magnitudes[free])
    direction = to_double_double(np.zeros(len(free)))
    if (null := Revealing(part, np.zeros(free.sum())).null) is not None:
        sizes = np.sqrt(objective.first.magnitudes[free])
        scaled = sizes[:, None] * null.hi
        lengths = np.linalg.norm(scaled, axis=0) + 1e-300
        mix = np.linalg.lstsq(scaled / lengths, sizes * step[free], rcond=None)[0] / lengths
        direction[free] = null @ mix
    return direction


def check(objective: Objective, step: Numbers, penalty: Floats) -> None:
    """Raise `Separated` if an unpenalised Newton step is, but for rounding, such a direction.

    That the other rows barely move proves nothing: one x of 10¹⁴ has the same effect. So the step
    is projected onto the directions that leave them still, as the rank of their design decides.
    """
    raw = objective.raw(step)
    move, harm = objective.sum(extremes, raw, merge=passes.larger)
    if move < 10 * _RECEDING or harm > _RECEDING / 100:
        return
    (products,) = objective.sum(_others, raw)
    direction = _projected(
        objective, objective.quadratic_of(products), to_double(step), penalty == 0
    )
    if not direction.hi.any():
        return
    shapes = objective.coordinates.inequalities
    if ((shapes @ direction).hi < -1e-12 * (abs(shapes.hi) @ abs(direction.hi))).any():
        return
    if objective.sum(_turned_back, raw, objective.coordinates.to_raw(direction))[0]:
        return
    effect = np.sqrt(objective.first.magnitudes) * abs(direction.hi)
    columns = enumerate(objective.coordinates.columns)
    terms = tuple(j for j, own in columns if (effect[own] > 1e-6 * effect.max()).any())
    raise Separated(terms, [objective.model.terms[j].label for j in terms])


def _balance(
    response: Response, reader: Reader, c: Numbers, way: Numbers, chunk: Chunk
) -> tuple[Floats]:
    """At the Fisher weights: Σ weight·|move|, Σ weight·move², and its part that does not recede."""
    likelihood, _, w = response.read(chunk)
    size, towards = _moves(response, reader, way, chunk)
    first = response.weighted(chunk, w, next(likelihood.fisher(response.linear(reader, c, chunk))))
    first = first * size
    return (
        np.array([float(v.sum()) for v in (first, first * size, first * size * (towards <= 0))]),
    )


def recedes(objective: Objective, theta: Numbers, way: Numbers) -> bool:
    """Whether a fit has run to separation, if `way` is how θ moves as log λ falls by 1.

    It has if all that still moves is rows that recede, and at about the pace of log λ.
    """
    ((first, second, harm),) = objective.sum(_balance, objective.raw(theta), objective.raw(way))
    return bool(second > 0.03 * first and harm < 1e-3 * second)
