"""A weighted sample that stands in for the rows of a large fit, between passes over them all.

A quadratic expansion is poorest for the rows whose η is least certain. So a row of starting weight
w, whose η has the variance v, is drawn with a chance in proportion to w·v^1.5, which is the size of
its cubic term. The sample then holds every row of a thin tail or a rare level, and more than its
share of rare events. The draw goes by row number, and so ignores how a table is partitioned.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.inputs import Encoded, Key
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers.factorisations import Cholesky, Failure, Quadratic, System
from exactgam.engines.solvers.family_passes import COPIES, SAMPLE_WEIGHTS, Points, Start
from exactgam.engines.solvers.objective import USABLE, Objective

ROWS_TO_A_COEFFICIENT = 30

_EVEN_SHARE = 0.1
"""This part of the sample is drawn with equal chances, so that no row stands for very many."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio. Its multiples spread evenly, along any arithmetic progression too."""


def _drawn(response: Response, chances: OnDevice | float, chunk: Chunk) -> tuple[list[Encoded]]:
    """The rows that are drawn, with their prior weights and the number that each stands for."""
    xp, host, w = chunk.xp, chunk.device.host, response.read(chunk)[2]
    chances = xp.fmin(chances, 1.0) * (w > 0)  # A row that overflows is drawn, and so is noticed.
    numbers = xp.arange(chunk.first + 1, chunk.first + 1 + chunk.size, dtype=np.uint64)
    (rows,) = ((numbers * _GOLDEN).astype(np.float64) < chances * 2.0**64).nonzero()
    added = {COPIES: 1 / host(chances[rows]), Key(SAMPLE_WEIGHTS): host(w[rows])}
    return ([chunk.picked(rows) | added],)


def _evenly(response: Response, _: Reader, chance: float, chunk: Chunk) -> tuple[list[Encoded]]:
    return _drawn(response, chance, chunk)


def _importance(
    response: Response, reader: Reader, start: Start, m: Floats, chunk: Chunk
) -> OnDevice:
    """w·v^1.5, for v = bᵀMb."""
    likelihood, y, w = response.read(chunk)
    weights = response.weighted(chunk, w, next(likelihood.fisher(start.eta(likelihood, y))))
    variances = abs(chunk.quadratic(reader, m))
    importance: OnDevice = weights * variances * chunk.xp.sqrt(variances)
    return importance


def _by_importance(
    response: Response, reader: Reader, start: Start, m: Floats, least: float, chunk: Chunk
) -> tuple[list[Encoded]]:
    return _drawn(response, _importance(response, reader, start, m, chunk) + least, chunk)


def _table(parts: list[Encoded], n: int) -> TableRows:
    """The parts as one table, which stands for just n rows."""
    keys = dict.fromkeys(key for part in parts for key in part)
    zeros = [np.zeros(len(part[COPIES])) for part in parts]  # A part may lack some low parts.
    columns = {k: np.concatenate([*map(dict.get, parts, [k] * len(parts), zeros)]) for k in keys}
    if not len(copies := columns[COPIES]) or not (others := copies - 1).any():
        raise Failure("rank_failed", "the sample stands for no other rows")
    columns[COPIES] = copies = 1 + others * ((n - len(copies)) / others.sum())
    columns[Key(SAMPLE_WEIGHTS)] *= copies
    return TableRows(columns, threads=1)


def _curvature(quadratic: Quadratic) -> Floats:
    gram, excess = to_double(quadratic.gram), quadratic.excess
    return gram if excess is None else gram - to_double(excess)


class Sample(Objective):
    """The objective of `size` weighted rows, whose sums estimate those of the `whole`.

    Once it is anchored, it adds the quadratic expansion of the whole less its own. It then agrees
    with the whole to second order, and only the terms beyond are estimates. It works in doubles,
    and raises a `Failure` where they will not do.
    """

    rough = True

    def __init__(self, whole: Objective, parts: list[Encoded]) -> None:
        self.table = _table(parts, whole.n)
        vars(self).update(vars(whole), rows=self.table, progress=None, _balanced=True)
        self.whole, self.size = whole, self.table.size
        self.response = replace(whole.response, weights=SAMPLE_WEIGHTS)
        self._rest: Quadratic | None = None
        self.first = self.quadratic = self._first()

    def anchor(self) -> None:
        """Agree with the whole's latest expansion."""
        whole, every = self.whole, self.whole.quadratic
        self.response, self.start = replace(self.response, parameter=whole.parameter), whole.start
        own, origin = super().expand(every.origin), to_double(every.origin)
        self.quadratic = every = replace(every, origin=origin, gram=_curvature(every), excess=None)
        deviance, score = every.deviance - own.deviance, every.score - own.score
        gram = every.gram - _curvature(own)
        self._rest = replace(every, deviance=deviance, score=score, gram=gram)

    def expand(self, theta: Numbers, fisher: bool = False) -> Quadratic:
        own, rest = super().expand(theta, fisher), self._rest
        if rest is None:
            return own
        score = own.score + rest.score - rest.gram @ (theta - rest.origin)
        deviance, gram = own.deviance + rest.at(theta), _curvature(own) + rest.gram
        return replace(own, deviance=deviance, score=score, gram=gram, excess=None)

    def log_likelihoods(self, theta: Numbers | None, points: Points) -> Floats:
        found = super().log_likelihoods(theta, points)
        if theta is None or self._rest is None:
            return found
        return np.asarray(found - self._rest.at(theta) / 2 / np.array([s for _, s in points]))

    def factorise(self, penalty: Floats, limit: float = USABLE, fisher: bool = False) -> System:
        quadratic = self.expand(self.quadratic.origin, fisher=True) if fisher else self.quadratic
        with suppress(np.linalg.LinAlgError):
            if (system := Cholesky(quadratic, penalty)).error <= 1e-4:
                return system
        raise Failure("rank_failed", "the sample's Hessian is too near singular")

    def use_double_double(self) -> None:
        raise Failure("rank_failed", "a sample has only doubles")

    def restart(self) -> None:
        raise Failure("non_finite", "a sample has no second start")


def _variances(even: Sample, chance: float) -> Floats:
    """M for `_importance`, from an even sample, scaled to draw about this share of all rows."""
    first, whole = even.first, even.whole
    seen, penalties = to_double(first.gram).diagonal(), whole.coordinates.penalties
    # A direction that this sample misses gets a huge variance, so that all its rows are drawn.
    penalty = 1e-10 * first.magnitudes + 1e-100
    for row in penalties[penalties.any(axis=1)]:
        penalty += row * np.median(seen[row > 0] / row[row > 0])
    root = to_double(whole.coordinates.to_raw(Cholesky(first, penalty).root))
    m, reader = root @ root.T, whole.layout.reader
    own = even.table.collect(lambda c: _importance(even.response, reader, whole.start, m, c))
    own /= even.table.columns[COPIES]
    factor = chance / own.mean()
    for _ in range(5):  # No chance exceeds 1, so the others must make up for that.
        factor *= chance / np.minimum(own * factor, 1).mean()
    return np.asarray(m * factor ** (2 / 3))


def draw(whole: Objective) -> Sample | None:
    """A sample, if the fit is large enough to gain by one. It then supplies the whole's `first`.

    That takes two passes: one for an even sample, which gives the variances for the other.
    """
    size = whole.coordinates.size
    chance = max(ROWS_TO_A_COEFFICIENT * size, 1500, min(whole.n / 100, 30_000)) / whole.n
    if whole.gaussian or chance > 1 / 8 or whole.n < 2 * size**2 or whole.layout.groups:
        return None
    with suppress(Failure, np.linalg.LinAlgError):
        m = _variances(Sample(whole, *whole.sum(_evenly, chance)), chance * (1 - _EVEN_SHARE))
        sample = Sample(whole, *whole.sum(_by_importance, whole.start, m, chance * _EVEN_SHARE))
        whole.first = sample.first
        return sample
    return None
