"""Seeded Gaussian problems as plain mappings, and comparisons of exact and enclosed values."""

import random
from fractions import Fraction
from functools import cache

import sympy as sp

from exactgam.result import Enclosure
from tests.reference import naive

WORKED = {
    "data": {"x1": [0, 1, 2], "x2": [0, 2, 1], "y": [-1, -4, 5]},
    "response": "y",
    "terms": [
        {"basis": "functions", "x": x, "functions": [f], "domain": [0, 2], "lambda": "1/12"}
        for x, f in [("x1", "3(t-1)^2-2"), ("x2", "-3(t-1)^2+2")]
    ],
}


def _lambda(rng):
    return rng.choice([0, "inf", 1, 3, "1/7", "5/2", 10**12])


def _knots(rng, count):
    return [Fraction(k, 2) for k in sorted(rng.sample(range(13), count))]


def _bspline(rng, x, small=False):
    degree = rng.randint(1, 1) if small else rng.randint(0, 3)
    low, *inner, high = _knots(rng, rng.randint(2, 3))
    size = degree + 1 + len(inner)
    penalties = [
        {"derivative": rng.randint(0, degree)},
        {"difference": rng.randrange(size)},
        {"root": [[rng.randint(-2, 2) for _ in range(size)]]},
    ]
    spread = rng.choice([0, 1])
    before = [low - spread * k for k in range(degree, -1, -1)]
    knots = before + inner + [high + spread * k for k in range(degree + 1)]
    if not small and rng.random() < 0.2:
        knots, penalties = [*before, low, *knots[degree + 1 :]], penalties[:2]
    term = {"basis": "bspline", "x": x, "degree": degree, "knots": knots}
    return term | {"penalty": rng.choice(penalties), "lambda": _lambda(rng)}


def _natural(rng, x, small=False):
    knots = {"knots": _knots(rng, rng.randint(2, 4 - small))} if small or rng.random() < 0.7 else {}
    return {"basis": "natural", "x": x, "lambda": _lambda(rng)} | knots


def _cyclic(rng, x, small=False):
    knots = _knots(rng, rng.randint(3, 5 - 2 * small))
    return {"basis": "cyclic", "x": x, "knots": knots, "lambda": _lambda(rng)}


def _functions(rng, x):
    texts = rng.sample(["1", "t", "t**2", "(t-1)**2", "t**3-t", "2*t+1", "0"], rng.randint(1, 4))
    term = {"basis": "functions", "x": x, "functions": texts, "domain": [1, 5]}
    return term | {"lambda": _lambda(rng)}


def _tensor(rng, _):
    margins = [rng.choice([_bspline, _natural, _cyclic])(rng, x, small=True) for x in "ab"]
    return {"basis": "tensor", "margins": margins}


def _matrix(rng, x):
    penalty = rng.choice([{"matrix": [[2, 1], [1, 1]]}, {"root": [[1, -1]]}])
    return {"basis": "matrix", "columns": [x, "u"], "penalty": penalty, "lambda": _lambda(rng)}


MAKERS = [
    _bspline,
    _natural,
    _cyclic,
    _functions,
    _tensor,
    _matrix,
    lambda rng, x: {"basis": "linear", "x": x},
    lambda rng, x: {"basis": "factor", "x": "g"},
    lambda rng, x: {"basis": "random", "x": "g", "lambda": _lambda(rng)},
]


def _term(rng, maker):
    term = maker(rng, rng.choice("ab"))
    by = rng.choice([None, None, None, "u", "h"])
    if by == "h" and "lambda" in term and rng.random() < 0.5:
        term["lambda"] = [_lambda(rng), _lambda(rng)]
    return term | ({"by": by} if by else {})


def _table(rng, rows, reach):
    def numbers(low, high):
        return [Fraction(rng.randint(2 * low, 2 * high), 2) for _ in range(rows)]

    table = {name: numbers(-reach, 6 + reach) for name in "ab"}
    table |= {"u": numbers(-2, 2), "o": numbers(-1, 1)}
    return table | {"g": rng.choices("pq", k=rows), "h": rng.choices("rs", k=rows)}


def generate(seed):
    """A small problem. Ties, zero weights, extrapolation and singular systems are all common."""
    rng = random.Random(seed)
    rows = rng.randint(3, 10)
    data = _table(rng, rows, 0) | {"y": [rng.randint(-9, 9) for _ in range(rows)]}
    data["w"] = [1, *rng.choices([0, 1, 2, "1/3"], k=rows - 1)]
    for name, start in {"a": [1, 4], "b": [5, 2], "g": "pq", "h": "sr"}.items():
        data[name][:2] = start
    makers = [MAKERS[seed % len(MAKERS)], *rng.sample(MAKERS, rng.randint(0, 1))]
    problem = {"data": data, "response": "y", "terms": [_term(rng, make) for make in makers]}
    if seed >= FIRST_RICHER:
        problem["terms"] = _richer(rng, seed)
    extras = {"weights": "w", "offset": "o", "intercept": False, "predict": _table(rng, 3, 3)}
    return problem | {key: value for key, value in extras.items() if rng.random() < 0.4}


def _listed(rng, term):
    """A curve with a list of penalties in place of its one."""
    usual = term.pop("penalty", {"derivative": 2}) | {"lambda": term.pop("lambda")}
    others = rng.choice(
        [
            [usual, {"null_space": True, "lambda": _lambda(rng)}],
            [usual, *({"trend": j, "lambda": _lambda(rng)} for j in (0, 1))],
            [usual, {"difference": 1, "lambda": _lambda(rng)}],
            [usual | {"shrink": "1/5"}],
        ]
    )
    return term | {"penalties": others}


def _cyclic_bspline(rng, x, small=False):
    knots, degree = _knots(rng, rng.randint(4, 5 - small)), rng.randint(1, 3)
    penalty = rng.choice([{"difference": 2}, {"derivative": 1}])
    term = {"basis": "cyclic_bspline", "x": x, "degree": degree, "knots": knots}
    return term | {"penalty": penalty, "lambda": _lambda(rng)}


def _interaction(rng, _):
    margins = [rng.choice([_natural, _cyclic_bspline])(rng, x, small=True) for x in "ab"]
    margins[0] = _natural(rng, "a", small=True)
    if rng.random() < 0.5:
        low, *_, high = margins[0]["knots"]
        margins[0]["nodes"] = [low, (3 * low + high) / 4, high]
    if rng.random() < 0.4:
        margins[1] = {"basis": "random", "x": "g", "lambda": _lambda(rng)}
    for margin in rng.sample(margins, rng.randint(0, 2)):
        margin["constraint"] = "sum_to_zero"
    shrunk = {"penalties": [{"null_space": True, "lambda": _lambda(rng)}]}
    return {"basis": "tensor", "margins": margins} | rng.choice([{}, shrunk])


def _shared(rng, x):
    return _natural(rng, x) | {"id": "one", "lambda": "2/3"}


RICHER = [
    lambda rng, x: _listed(rng, _natural(rng, x, small=True)),
    lambda rng, x: _listed(rng, _cyclic_bspline(rng, x)),
    _cyclic_bspline,
    _interaction,
    _interaction,
    _shared,
    lambda rng, x: _functions(rng, x) | {"constraint": "sum_to_zero", "functions": ["t", "t**3"]},
    lambda rng, x: rng.choice(MAKERS[:3])(rng, x) | {"constraint": "none"},
    lambda rng, x: {"basis": "factor", "x": "g", "reference": ["p"]},
]
FIRST_RICHER = 1000
"""From this seed on, `generate` gives terms with the keys that format 2 added."""


def _richer(rng, seed):
    bys = [{}, {}, {"by": "u"}, {"by": "h"}, {"by": "h", "by_reference": ["r"]}]
    bys.append({"by": "h", "by_random": True})
    makers = [RICHER[seed % len(RICHER)], *rng.sample([_shared], rng.randint(0, 1))]
    return [make(rng, rng.choice("ab")) | rng.choice(bys) for make in makers]


@cache
def solved(seed):
    """The naive fit of `generate(seed)`."""
    return naive.Fit(generate(seed))


def assert_agrees(value, truth, digits=30):
    """A rational equals the truth. An enclosure holds it, and is as narrow as was asked."""
    if isinstance(truth, list):
        assert len(value) == len(truth)
        for entry, true_entry in zip(value, truth, strict=True):
            assert_agrees(entry, true_entry, digits)
    elif isinstance(value, Enclosure):
        truth = sp.sympify(truth)
        near = truth if truth.is_Rational else sp.Rational(truth.evalf(digits + 40))
        assert value.low <= near <= value.high
        allowed = abs(near) or sp.Rational(1, 2**1073)
        assert Fraction(value.rad) <= allowed / 10**digits
    else:
        assert value == truth
