"""Hold the engines' certificates against the reference's exact errors, at extreme scales.

    python benchmarks/certificate_fuzz.py [--cases 20000] [--seconds 300] [--first 0]

Case k is drawn from seed k. The run ends after the cases or the CPU seconds, and exits with status
1 if a bound is false or a case crashes.
"""

import argparse
import math
import signal
import sys
import time
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from random import Random
from unittest.mock import patch

from flint import arb

from exactgam import Options, Problem, engines, reference
from exactgam.engines.design import grouping
from exactgam.engines.smoothing_spline import answer, routing
from exactgam.errors import InputError
from exactgam.families import FAMILIES
from exactgam.reference.fits.interval_newton import Objective
from exactgam.result import Enclosure, Result

BOUNDED = {
    "fitted_error": "fitted",
    "objective_gap": "objective",
    "edf_error": "edf",
    "se_error": "standard_errors",
    "predicted_error": "predicted",
}
LINKS = [(name, link) for name, own in FAMILIES.items() for link in own.links]


def _distance(found, right):
    """The least distance from a double to an exact value or to its enclosure."""
    if found is None or right is None:  # A value that is withheld claims nothing.
        return 0 if found is None else math.inf
    if not isinstance(right, Enclosure):
        right = Fraction(int(right.p), int(right.q))
        return abs(Fraction(found) - right)
    return max(right.low - Fraction(found), Fraction(found) - right.high, 0)


def errors_and_bounds(result, exact):
    """For each bound that a result's certificate gives, the true error and that bound."""
    pairs = {}
    for name, key in BOUNDED.items():
        if (bound := getattr(result.certificate, name)) is not None:
            found, right = getattr(result, key), getattr(exact, key)
            both = zip(found, right, strict=True) if isinstance(found, list) else [(found, right)]
            pairs[name] = max(_distance(*pair) for pair in both), bound
    return pairs


def _unit(random):
    """A scale, most often 1."""
    power = random.choice([0, 0, 0, 0, 0, 0, 1, -1]) * random.choice([3, 9, 17, 35, 45, 150, 315])
    return Fraction(10) ** min(power, 300)


def _writer(random):
    """How a column's numbers are given: as doubles, decimals, thirds or integers."""
    return random.choice([float, float, Fraction, lambda v: v * Fraction(4, 3), math.floor])


def _axis(random, n):
    """A column with ties and near ties, new values beyond it, and a map of 0 to 1 onto it."""
    unit, write = _unit(random), _writer(random)
    unit *= 1000 if write is math.floor else 1
    shift = random.choice([0, 0, 0, -1, 10**9, 10**17])

    def place(t):
        return write((Fraction(t) + shift) * unit)

    values = [Fraction(random.randint(0, 1000), 1000) for _ in range(n)]
    values[0] = values[1] + random.choice([0, Fraction(1, 10**9), Fraction(1, 10), 30])
    column = [place(t) for t in values]
    if random.random() < 0.1:
        column[2] = 5e-324 * random.randint(1, 1000)
    return column, [place(t) for t in (-2, Fraction(1, 3), 1, 7)], place, unit


def _lambda(random, unit=1):
    lam = Fraction(10) ** random.choice([-12, -3, -1, 0, 0, 2, 9, 30]) / random.choice([1, 3])
    return random.choice([lam * unit] * 8 + [0, "inf"])


def _term(random, name, place, unit):
    """A basis, and its penalty as an entry of `penalties`."""
    knots = [place(t) for t in (0, Fraction(3, 10), Fraction(7, 10), 1)]
    degree, order = random.randint(0, 3), random.choice([1, 2, 2, 2, 3])
    bent = {"derivative": 2, "lambda": _lambda(random, unit**3)}
    steps = {"difference": random.choice([0, 1, 1 + (degree > 0)]), "lambda": _lambda(random)}
    padded = knots[:1] * degree + knots + knots[-1:] * degree
    plate = {"basis": "thin_plate", "m": order, "k": order + random.randint(1, 2)}
    sites = {"knots": [*knots, *(place(Fraction(t, 11)) for t in (1, 5, 10))]}
    energy = {"derivative": order, "lambda": _lambda(random, unit ** (2 * order - 1))}
    basis, penalty = random.choice([
        ({"basis": "linear"}, None),
        ({"basis": "natural", "knots": knots}, bent),
        ({"basis": "cyclic", "knots": knots}, bent),
        ({"basis": "bspline", "degree": degree, "knots": padded}, steps),
        ({"basis": "cyclic_bspline", "degree": degree, "knots": knots}, steps),
        (plate | random.choice([{}, sites]), energy),
    ])  # fmt: skip
    return {"x": name} | basis | ({"penalties": [penalty]} if penalty else {})


def _with(term, *penalties):
    return term | {"penalties": [*term.get("penalties", ()), *penalties]}


def _models(random, terms, nodes, unit):
    """Each kind of model, from the terms of x and of z."""
    first, factor = terms[0], {"basis": "factor", "x": "g"}
    curve = first if "penalties" in first else {"basis": "natural", "x": "x", "knots": nodes}
    own = curve.get("penalties", [{"derivative": 2, "lambda": 1}])[0]
    curve, null = curve | {"penalties": [own]}, {"null_space": True, "lambda": _lambda(random)}
    trends = [{"trend": j, "lambda": _lambda(random)} for j in range(random.randint(1, 2))]
    margins = [curve | random.choice([{}, {}, {"nodes": nodes}]), terms[1]]
    centred = [m | {"constraint": "sum_to_zero"} if "penalties" in m else m for m in margins]
    tensor, interaction = ({"basis": "tensor", "margins": own} for own in (margins, centred))
    shrink = Fraction(1, 10) / unit ** (2 * own["derivative"] - 1) if "derivative" in own else "0.1"
    shape = random.choice(["increasing", "decreasing", "convex", ["increasing", "concave"]])
    shaped = (
        curve if curve["basis"] == "bspline" else {"basis": "natural", "x": "x", "knots": nodes}
    )
    shaped = {"penalties": [{"derivative": 2, "lambda": _lambda(random, unit**3)}]} | shaped
    surface = {"basis": "thin_plate", "x": ["x", "u"], "k": random.randint(4, 5)}
    surface["penalties"] = [{"derivative": 2, "lambda": _lambda(random, unit**2)}]
    solid = {"basis": "thin_plate", "x": ["x", "u", "v"], "m": 2, "k": 5}
    by_level = first | {"by": "g"}
    return {
        "one term": [first],
        "two terms": terms,
        "a factor": [first, factor],
        "a shared line": [first, {"basis": "linear", "x": "x"}],
        "a random effect": [first, {"basis": "random", "x": "g", "lambda": "0.3"}],
        "by": random.choice([[first | {"by": "z"}], [by_level], [by_level, factor]]),
        "te": [tensor, first][: random.randint(1, 2)],
        "ti": [interaction, first][: random.randint(1, 2)],
        "fs": [_with(curve, *trends) | {"by": "g", "by_random": True}],
        "select": [_with(random.choice([curve, curve, tensor, interaction, surface]), null)],
        "shrink": [curve | {"penalties": [own | {"shrink": shrink}]}],
        "shape": [shaped | {"shape": shape} | random.choice([{}, {}, {"by": "g"}])],
        "surface": [random.choice([surface, surface, solid | {"lambda": _lambda(random, unit)}])],
    }  # fmt: skip


def _response(random, n, family):
    own, unit = FAMILIES[family], _unit(random)
    if family == "beta":
        shares = [0.5, 0.2, 0.9, Fraction(1, 3), Fraction(7, 10), 1 - Fraction(1, 10**12), 1e-30]
        return [random.choice(shares) for _ in range(n)]
    if own.trials:
        shares = [0, 1, 0, 1, 0.5, Fraction(1, 3), 1 - Fraction(1, 10**20), 5e-324]
        return [random.choice(shares) for _ in range(n)]
    shift, write = random.choice([0, 0, 0, 10**9]), _writer(random)
    least = 0 if own.response.closed else 1
    return [write((Fraction(random.randint(least, 9) * 11, 10) + shift) * unit) for _ in range(n)]


def case(seed):
    """The kind of a small problem, and the problem as data."""
    random = Random(seed)
    n = random.randint(5, 14)
    family, link = random.choice(LINKS) if seed % 2 else ("gaussian", "identity")
    data = {
        "y": _response(random, n, family),
        "g": [random.choice("abc" if seed % 3 else "abcdefg") for _ in range(n)],
    }
    new, terms = {"g": data["g"][:4]}, []
    for name in "zx":
        data[name], new[name], place, unit = _axis(random, n)
        terms.insert(0, _term(random, name, place, unit))
    for name in "uv":  # A surface's other variables are in the units of x.
        data[name] = [place(Fraction(random.randint(0, 1000), 1000)) for _ in range(n)]
        new[name] = [place(Fraction(random.randint(-10, 20), 10)) for _ in range(4)]
    nodes = [place(Fraction(t, 5)) for t in range(6)]
    kind, terms = random.choice(list(_models(random, terms, nodes, unit).items()))
    if seed % 10 == 8:
        span = Fraction(max(data["x"])) - Fraction(min(data["x"]))
        lam = span**3 * Fraction(10) ** random.choice([-15, -9, -5, -3, -1, 2, 20])
        kind, terms = "O(n)", [{"basis": "natural", "x": "x", "lambda": lam}]
    given = {"data": data, "response": "y", "terms": terms, "family": family, "link": link}
    given |= {"predict": new, "intercept": random.random() < 0.85}
    if parameter := FAMILIES[family].parameter:
        given["family_parameter"] = random.choice(["1.1", 1.5] + [10**6] * (parameter.name != "p"))
    if random.random() < 0.4:
        unit, write = _unit(random), random.choice([float, Fraction])
        sizes = [1, 1, Fraction(1, 10), 3, 0, 10**8, Fraction(1, 10**12)]
        data["w"], given["weights"] = [write(random.choice(sizes) * unit) for _ in range(n)], "w"
    if random.random() < 0.25:
        shift = random.choice([0, 0, 10**9]) * (not seed % 2)
        data["o"] = [shift + Fraction(random.randint(0, 9), 100) for _ in range(n)]
        new["o"], given["offset"] = data["o"][:4], "o"
    if not seed % 2 and random.random() < 0.15:
        given["options"] = {"method": "backfit", "max_sweeps": random.choice([1, 3, 50])}
    return kind, given


def eliminating():
    """A context in which the engine eliminates the factor g, however few its levels are."""

    def chosen(terms, size):
        found = grouping._by(("g",), terms, size) if any("g" in t.axes for t in terms) else None
        return found if found and found.reach + 3 < size else None  # The kernels pad by three.

    return patch.multiple(grouping, LARGE=0, cheapest=chosen)


def outcome(seed, device="cpu"):
    """What became of a case, and for each bound its true error and itself."""
    try:
        problem = Problem.parse(case(seed)[1])
        if seed % 10 == 8:  # The O(n) path, which is usually taken only past 300 knots.
            splines = routing.splines_of(problem, cross_over=2)
            result = answer.solve(problem, Options(), splines) if splines else Result("undecided")
        else:
            with eliminating() if seed % 3 == 0 else nullcontext():
                result = engines.solve(problem, device=device)
    except (InputError, OverflowError):
        return "refused", {}
    if result.certificate is None:
        return "no fit" if result.fitted is None else "no certificate", {}
    found = _judged(result, reference.solve(problem := problem.replace(options=None)))
    if found[0] == "false" and not problem.convex:  # It may have met another local minimiser.
        with patch.object(Objective, "first_guess", _start_at(problem, result.fitted)):
            return _judged(result, reference.solve(problem))
    return found


def _judged(result, exact):
    if exact.status != "ok":
        return "the reference is undecided" if exact.status == "undecided" else "false", {}
    pairs = errors_and_bounds(result, exact)
    return "certified" if all(error <= bound for error, bound in pairs.values()) else "false", pairs


def _start_at(problem, means):
    """A first guess for the reference: one Newton step from these means."""
    weights = problem.data[problem.weights] if problem.weights else [1] * len(means)
    means = [mean for mean, w in zip(means, weights, strict=True) if w]

    def guess(self):
        rows, eta = self.deviance, [self.family.link.predictor(arb(mean)) for mean in means]
        scores, weights = self._newton(eta)
        each = zip(scores, weights, eta, rows.offset, strict=True)
        return self._hessian(weights).solve(rows.pull([s + w * (e - o) for s, w, e, o in each]))

    return guess


def _kinds(seed):
    """A case's kind of model, and which of some bases and families it has."""
    kind, given = case(seed)
    text = str([given["terms"], given["family"]])
    return [kind, *(word for word in ("thin_plate", "cyclic_bspline", "beta") if word in text)]


def _give_up(*_):
    raise TimeoutError


def _within_a_second(seed):
    """The reference can take minutes over an extreme case, so each gets one CPU second."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    try:
        return outcome(seed)
    except TimeoutError:
        return "too slow", {}
    except Exception as error:  # The other cases are still worth running.
        print("crash", seed, repr(error), flush=True)
        return "crash", {}
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("cases", 20_000), ("seconds", 300), ("first", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given, counts, closest, kinds = parser.parse_args(), Counter(), Counter(), Counter()
    for seed in range(100, 120):  # Compiles the kernels.
        outcome(seed)
    for seed in range(given.first, given.first + given.cases):
        if time.process_time() > given.seconds:
            break
        found, pairs = _within_a_second(seed)
        counts[found] += 1
        if seed % 500 == 499:
            print(f"{time.process_time():.0f} s: {dict(counts)}", flush=True)
        if found == "false":
            print(found, seed, {k: (float(e), b) for k, (e, b) in pairs.items()}, flush=True)
        elif found == "certified":
            counts["bounds"] += len(pairs)
            kinds.update(_kinds(seed))
            closest |= Counter({k: float(e) / b for k, (e, b) in pairs.items() if b})
    print(f"{counts.total() - counts['bounds']} cases: {dict(counts)}")
    print(f"Certified, by kind: {dict(kinds.most_common())}")
    print(f"The greatest share of each bound that an error took: {dict(closest)}")
    return bool(counts["false"] or counts["crash"])


if __name__ == "__main__":
    sys.exit(main())
