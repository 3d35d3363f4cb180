"""Problems whose criteria have several minima, and descents to hold the search against."""

import math
from itertools import product

import numpy as np

from exactgam import Problem
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.objective import Objective
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.selection.scale import FINE
from exactgam.engines.solvers.selection.scan import optimise
from exactgam.engines.solvers.selection.search import MARGIN, Search
from tests.engines.awkward import natural


def rows_of(given):
    return TableRows(encode(given, given.data, given.inputs))


def search_on(given, criterion, gamma=1.0):
    objective = Objective(given.model, rows_of(given))
    penalties = objective.coordinates.penalties
    score = Choice(criterion, gamma=gamma).score(objective)
    return Search(objective, score, np.zeros(penalties.shape[1]), penalties, FINE)


def random_problem(seed, family):
    """Two or three correlated terms on few rows, where a criterion often has several minima."""
    random = np.random.default_rng(seed)
    n, count = int(random.choice([20, 30, 50, 100, 200, 400])), int(random.integers(2, 4))
    shared, k = random.choice([0, 0.5, 0.9]), int(random.choice([5, 7, 10]))
    z = shared * random.normal(size=(n, 1)) + (1 - shared**2) ** 0.5 * random.normal(
        size=(n, count)
    )
    x = (
        z.argsort(0).argsort(0) / (n - 1)
        if random.random() < 0.5
        else (z - z.min(0)) / np.ptp(z, 0)
    )
    f = sum(
        random.choice([0, 0.3, 1]) * np.sin(random.choice([2, 6, 14]) * own + random.random() * 6)
        for own in x.T
    )
    if family == "poisson":
        y = 1.0 * random.poisson(np.exp(f + 1))
    else:
        y = f + random.normal(size=n) * random.choice([0.3, 1])
    data = {f"x{j}": own.copy() for j, own in enumerate(x.T)}
    terms = [natural(name, knots=[f"{i}/{k - 1}" for i in range(k)]) for name in data]
    return Problem.parse(
        {"data": data | {"y": y}, "response": "y", "family": family, "terms": terms}
    )


@np.errstate(all="ignore")
def searched(given, criterion):
    """The criterion where the engine's search ends, and whether it failed or ran to separation."""
    try:
        found, separated = optimise(search_on(given, criterion))
    except Failure:
        return math.inf, True
    return found.jet.value, separated


@np.errstate(all="ignore")
def descent(given, criterion, x, search=None):
    """As `searched`, for one descent from x = log λ."""
    search = search or search_on(given, criterion)
    try:
        if not search.objective.gaussian:
            search.objective.restart()
        found = search.descend(search.first(search.inside(x)))
        return found.jet.value, search.separates(found)
    except Failure:
        return math.inf, True


def grid_descents(given, criterion):
    """From 16 starts for two λ, and 27 for three, which reach from rough fits to straight lines."""
    search = search_on(given, criterion)
    low, high, count = search.low + MARGIN - 4, search.high - MARGIN + 3, len(search.start)
    places = product(np.linspace(0, 1, 6 - count), repeat=count)
    return [descent(given, criterion, low + (high - low) * place, search) for place in places]


def shortfall(seed, family, criterion):
    """How far the search ends above the best of the descents, on the scale of a log-likelihood."""
    given = random_problem(seed, family)
    value, separated = searched(given, criterion)
    least = min(own for own, ran in grid_descents(given, criterion) if not ran)
    return math.inf if separated else value - least
