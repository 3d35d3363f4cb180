"""Covariates as an analyst has them: skewed, correlated, rounded, and in their natural units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

normal_quantile = NormalDist().inv_cdf

CORRELATION = 0.6
"""Between the normal scores of the first covariate and of each other one."""

CLOSE_CORRELATION = 0.998
"""The same for two measures of nearly one thing, such as age and years in work."""


@dataclass(frozen=True)
class Variable:
    """A kind of covariate: its quantile function, and the decimals to which people round it."""

    quantile: Callable[[float], float]
    decimals: int

    def values(self, ranks: list[float], rounded: bool) -> list[float]:
        """The values at these ranks. Unless they are `rounded`, no two are tied."""
        decimals = self.decimals + (0 if rounded else 4)
        return [float(round(self.quantile(rank), decimals)) for rank in ranks]


def _lognormal(median: float, spread: float) -> Callable[[float], float]:
    return lambda rank: median * math.exp(spread * normal_quantile(rank))


VARIABLES = {
    "percent": Variable(lambda rank: 100 * rank, 0),
    "age": Variable(lambda rank: 18 + 70 * rank**1.5, 0),
    "year": Variable(lambda rank: 1990 + 32 * rank, 0),
    "income": Variable(_lognormal(40_000, 0.7), -2),
    "concentration": Variable(_lognormal(2e-6, 0.9), 8),
    "timestamp": Variable(lambda rank: 1.7e9 + 3e7 * rank, -4),
    "population": Variable(_lognormal(1e7, 1.6), -3),
}
"""From the plainest to the most awkward."""


def variable(first: str, index: int) -> Variable:
    """The kind of covariate number `index`. Those after the first are of the four plainest."""
    names = list(VARIABLES)
    return VARIABLES[names[(names.index(first) + index) % 4] if index else first]


def standardised(values: list[float]) -> list[float]:
    """The values as z-scores, which is how closely correlated measures often enter a model."""
    mean, spread = fmean(values), stdev(values)
    return [round((value - mean) / spread, 6) for value in values]


def ranks(scores: list[float], jitter: list[float]) -> list[float]:
    """Numbers in (0, 1) in the order of the scores, one in each of n equal intervals.

    Each keeps clear of its interval's ends, so that no two values nearly coincide by chance.
    """
    places = [0.0] * len(scores)
    for place, row in enumerate(sorted(range(len(scores)), key=scores.__getitem__)):
        places[row] = (place + 0.2 + 0.6 * jitter[row]) / len(scores)
    return places


def levels(count: int, rows: int) -> list[int]:
    """A level for each row. Each is half as common as the one before, and the last is rare."""
    rare = max(4, rows // 50)
    shares = [max(rare, rows >> level + 1) for level in range(1, count - 1)] + [rare]
    others = [level for level, share in enumerate(shares, 1) for _ in range(share)]
    return ([0] * (rows - len(others)) + others)[:rows]
