"""One small problem for every family under each of its links."""

import numpy as np

from exactgam.families import FAMILIES
from tests.engines.awkward import CYCLIC, X, natural, problem

_random = np.random.default_rng(3)
_MEAN = 6 + 2 * np.sin(X)
RESPONSES = {
    "counts": _random.negative_binomial(4, 4 / (4 + _MEAN)) * (np.arange(24) != 3) * 1.0,
    "positive": np.round(_random.gamma(8, _MEAN / 8), 2),
    "shares": _random.binomial(8, _MEAN / 14) / 8 * (np.arange(24) != 3),
    "proportions": np.round(_random.beta(_MEAN, 12 - _MEAN), 3),
}
_PARAMETERS = {"negative_binomial": 2.5, "tweedie": 1.25, "beta": 9}


def _response(family):
    if family.parameter and not family.known_scale:  # Whole numbers would look like counts.
        return RESPONSES["positive"] ** 3 / 50 * (np.arange(24) % 8 != 3)
    if family.means.high == 1:
        return RESPONSES["shares" if family.response.closed else "proportions"]
    return RESPONSES["counts" if family.response.closed else "positive"]


def posed(name, link, **more):
    data = {"y": _response(FAMILIES[name])}
    return problem(natural(), CYCLIC, data=data, family=name, link=link, weights="w", **more)


EVERY_PAIR = {
    f"{name}-{link}": posed(name, link, family_parameter=_PARAMETERS.get(name))
    for name, family in list(FAMILIES.items())
    for link in family.links
}
ESTIMATED = {
    f"{name}-{link}": posed(name, link) for name in _PARAMETERS for link in FAMILIES[name].links[:2]
}
