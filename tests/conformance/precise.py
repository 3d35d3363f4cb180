"""A correct GAM fitter in mpmath: the normal equations at 100 digits, with one rounding at the end.

It works in the declared bases, with polynomials written out span by span, and eliminates with
diagonal pivoting. `fit` is the adapter.
"""

from bisect import bisect_right
from functools import reduce
from itertools import pairwise

import mpmath
import numpy as np

from exactgam.values.expression import parse
from exactgam.values.numbers import exact, to_fmpq

mp = mpmath.mp.clone()
mp.dps = 100

NEGLIGIBLE = mp.mpf(10) ** -88
ZERO, ONE = mp.mpf(0), mp.mpf(1)


def numbers(values):
    return np.vectorize(mp.mpf, otypes=[object])(values)


def zeros(*shape):
    return np.full(shape, ZERO, dtype=object)


def product(a, b):
    """A·B, skipping the zeros of A."""
    entries = [[(k, v) for k, v in enumerate(row) if v] for row in a]
    return np.array([[mp.fdot((v, c[k]) for k, v in row) for c in b.T] for row in entries])


def inverse(matrix):
    """A generalised inverse of a positive semi-definite matrix, by Gauss–Jordan sweeps."""
    swept, sizes = matrix.copy(), matrix.diagonal().copy()
    waiting, done = [k for k, size in enumerate(sizes) if size], []
    while waiting:
        k = max(waiting, key=lambda k: swept[k, k] / sizes[k])
        if (pivot := swept[k, k]) < NEGLIGIBLE * sizes[k]:
            break
        column = swept[k].copy()
        for i in np.flatnonzero(column):
            swept[i, : i + 1] -= column[: i + 1] * (column[i] / pivot)
            swept[: i + 1, i] = swept[i, : i + 1]
        swept[k] = swept[:, k] = column / pivot
        swept[k, k] = -1 / pivot
        waiting.remove(k)
        done.append(k)
    result = zeros(*matrix.shape)
    result[np.ix_(done, done)] = -swept[np.ix_(done, done)]
    return result


class Pieces:
    """Functions with the coefficients `spans[s][i, k]` of (x − breaks[s])ᵏ on span s."""

    def __init__(self, breaks, spans, periodic=False):
        self.breaks, self.spans, self.periodic = breaks, spans, periodic

    def row(self, x):
        low, high = self.breaks[0], self.breaks[-1]
        if self.periodic:
            x -= mp.floor((x - low) / (high - low)) * (high - low)
        inside = min(max(x, low), high)
        s = min(bisect_right(self.breaks, inside), len(self.spans)) - 1
        t, powers = inside - self.breaks[s], range(self.spans[s].shape[1])
        tangent = [t**k + (k and k * t ** (k - 1) * (x - inside)) for k in powers]
        return [mp.fdot(coefficients, tangent) for coefficients in self.spans[s]]

    def integrals(self, order):
        size, terms = self.spans[0].shape
        omega = zeros(size, size)
        for a, b, span in zip(self.breaks, self.breaks[1:], self.spans, strict=False):
            slopes = span[:, order:] * [mp.ff(k, order) for k in range(order, terms)]
            live, powers = [i for i in range(size) if any(slopes[i])], range(terms - order)
            moments = np.array(
                [[(b - a) ** (j + k + 1) / (j + k + 1) for j in powers] for k in powers]
            )
            if live:
                omega[np.ix_(live, live)] += product(product(slopes[live], moments), slopes[live].T)
        return omega


def bspline(term):
    knots, degree = list(numbers(term["knots"])), term["degree"]
    size = len(knots) - degree - 1
    starts = [s for s in range(degree, size) if knots[s] < knots[s + 1]]
    spans = []
    for s in starts:
        span = zeros(size + 1, degree + 1)
        span[s, 0] = ONE
        for d in range(1, degree + 1):
            lower, span = span, zeros(size + 1, degree + 1)
            for i in range(s - d + 1, s + 1):
                rising = np.roll(lower[i], 1) + lower[i] * (knots[s] - knots[i])
                rising /= knots[i + d] - knots[i]
                span[i] += rising
                span[i - 1] += lower[i] - rising
        spans.append(span[:size])
    return Pieces([knots[s] for s in starts] + [knots[size]], spans)


def cardinal(term):
    """Natural or cyclic cubics by their values at the knots, through their second derivatives."""
    knots, periodic = list(numbers(term["knots"])), term["basis"] == "cyclic"
    widths = np.diff(knots)
    size = len(widths) + (not periodic)
    mass, stiffness = zeros(size, size), zeros(size, size)
    for s, h in enumerate(widths):
        for i, j in ((s, (s + 1) % size), ((s + 1) % size, s)):
            mass[i, i] += h / 3
            mass[i, j] += h / 6
            stiffness[i, i] -= 1 / h
            stiffness[i, j] += 1 / h
    if not periodic:
        mass[[0, -1]] = mass[:, [0, -1]] = ZERO
    curvatures, values = product(stiffness, inverse(mass)).T, numbers(np.eye(size))
    spans = []
    for s, h in enumerate(widths):
        f0, f1, c0, c1 = (
            values[s],
            values[(s + 1) % size],
            curvatures[s],
            curvatures[(s + 1) % size],
        )
        spans.append(
            np.array([f0, (f1 - f0) / h - (2 * c0 + c1) * h / 6, c0 / 2, (c1 - c0) / (6 * h)]).T
        )
    pieces = Pieces(knots, spans, periodic)
    pieces.integrals = lambda order: product(stiffness, curvatures)
    return pieces


def functions(term):
    parsed, (low, high) = (
        list(map(parse, term["functions"])),
        (to_fmpq(exact(t)) for t in term["domain"]),
    )
    breaks = sorted({low, high, *(t for f in parsed for t in f.breaks if low < t < high)})
    terms = 1 + max(2, *(piece.degree() for f in parsed for piece in f.pieces))

    def number(value):
        return mp.mpf(int(value.p)) / int(value.q)

    def shifted(piece, start):
        return [number(piece(type(piece)([start, 1]))[k]) for k in range(terms)]

    spans = [np.array([shifted(f.right_of(t), t) for f in parsed]) for t in breaks[:-1]]
    return Pieces(list(map(number, breaks)), spans)


CURVES = {"bspline": bspline, "natural": cardinal, "cyclic": cardinal, "functions": functions}


def part(term, data):
    """A function from a table to the rows of a basis, and its Ω if it has one."""
    basis, penalty = term["basis"], term.get("penalty", {})
    if basis in CURVES:
        pieces = CURVES[basis](term)
        rows = lambda table: np.array([pieces.row(mp.mpf(x)) for x in table[term["x"]]])  # noqa: E731
        penalty = penalty if basis == "bspline" else {"derivative": 2}
    elif basis in ("factor", "random"):
        rows = indicators(term["x"], term.get("levels") or sorted(set(data[term["x"]])))
        penalty = {"difference": 0} if basis == "random" else {}
    else:
        rows = lambda table: numbers([table[c] for c in term.get("columns", [term.get("x")])]).T  # noqa: E731
    if "derivative" in penalty:
        return rows, pieces.integrals(penalty["derivative"])
    if "difference" in penalty:
        size = rows({name: column[:1] for name, column in data.items()}).shape[1]
        penalty = {"root": np.diff(np.eye(size), penalty["difference"], axis=0)}
    if "root" in penalty:
        return rows, product(numbers(penalty["root"]).T, numbers(penalty["root"]))
    return rows, numbers(penalty["matrix"]) if penalty else None


def indicators(name, levels):
    return lambda table: numbers([[int(cell == level) for level in levels] for cell in table[name]])


def block(term, data):
    """A function from a table to a term's rows, the term's penalty, and whether it is centred."""
    margins, by = term.get("margins", [term]), term.get("by")
    builders, omegas = map(list, zip(*(part(margin, data) for margin in margins), strict=True))
    levels = sorted(set(data[by])) if by and isinstance(data[by][0], str) else None
    first = {name: column[:1] for name, column in data.items()}
    eyes = [np.eye(build(first).shape[1], dtype=int) for build in builders]
    copies = np.eye(len(levels) if levels else 1, dtype=int)
    penalty = zeros(*[len(copies) * len(reduce(np.kron, eyes))] * 2)
    for m, (margin, omega) in enumerate(zip(margins, omegas, strict=True)):
        for k, copy in enumerate(copies if omega is not None else ()):
            lam = margin["lambda"][k] if isinstance(margin["lambda"], list) else margin["lambda"]
            # A λ of 10³⁵ times the natural one differs from the limit far below a rounding.
            lam = mp.mpf(10) ** 35 / (omega.trace() or 1) if lam == "inf" else mp.mpf(lam)
            penalty += reduce(np.kron, [np.diag(copy), *eyes[:m], omega * lam, *eyes[m + 1 :]])
    if by:
        builders.insert(0, indicators(by, levels) if levels else lambda t: numbers([t[by]]).T)

    def rows(table):
        factors = zip(*(build(table) for build in builders), strict=True)
        return np.array([reduce(np.kron, row) for row in factors])

    return rows, penalty, term["basis"] not in ("matrix", "random") and (not by or bool(levels))


# For each family under its canonical link: the link, the mean, its slope and the unit deviance.
FAMILIES = {
    "gaussian": (lambda m: m, lambda e: e, lambda m: ONE, lambda y, m: (y - m) ** 2),
    "binomial": (
        lambda m: mp.log(m / (1 - m)),
        lambda e: 1 / (1 + mp.exp(-e)),
        lambda m: m * (1 - m),
        lambda y, m: (
            2 * ((y and y * mp.log(y / m)) + (1 - y and (1 - y) * mp.log((1 - y) / (1 - m))))
        ),
    ),
    "poisson": (mp.log, mp.exp, lambda m: m, lambda y, m: 2 * ((y and y * mp.log(y / m)) - y + m)),
}


def fit(problem):
    data, first = problem["data"], int(problem["intercept"])
    link, mean, slope, deviance = (
        np.vectorize(f, otypes=[object]) for f in FAMILIES[problem["family"]]
    )
    builders, penalties, centred = zip(*(block(t, data) for t in problem["terms"]), strict=True)
    edges = np.cumsum([first, *map(len, penalties)])
    blocks = [slice(a, b) for a, b in pairwise(edges)]
    penalty = zeros(edges[-1], edges[-1])
    for where, own in zip(blocks, penalties, strict=True):
        penalty[where, where] = own

    def design(table):
        parts = [build(table) for build in builders]
        offset = numbers(table.get(problem.get("offset"), 0))
        return np.hstack([zeros(len(parts[0]), first) + 1, *parts]), offset

    (x, offset), y = design(data), numbers(data[problem["response"]])
    w = numbers(data.get(problem.get("weights"), [1] * len(y)))
    eta = link((y + mp.mpf(0.5)) / 2)
    for _ in range(30):
        working = slope(mu := mean(eta))
        weighted = (x * (w * working)[:, None]).T
        gram = product(weighted, x)
        covariance = inverse(gram + penalty)
        theta = covariance @ (weighted @ (eta - offset + (y - mu) / working))
        eta, before = x @ theta + offset, eta
        if problem["family"] == "gaussian" or max(abs(eta - before) * (w != 0)) < 1e-20:
            break
        if max(abs(eta) * (w != 0)) > 100:
            return {"status": "budget_exhausted"}
    else:
        return {"status": "budget_exhausted"}
    parts = [x[:, where] @ theta[where] for where in blocks]
    rss, edf, n = w @ deviance(y, mean(eta)), mp.fdot(covariance.flat, gram.flat), sum(w != 0)
    reply = {
        "fitted": mean(eta),
        "components": [p - p.mean() * first * c for p, c in zip(parts, centred, strict=True)],
        "rss": rss,
        "objective": rss + theta @ (penalty @ theta),
        "edf": edf,
        "gcv": n * rss / ((n - edf) ** 2 or 1),
        "ubre": (rss + 2 * edf) / n - 1,
    }
    if "predict" in problem:
        new, offset = design(problem["predict"])
        reply["predicted"] = mean(new @ theta + offset)
    return {key: np.array(value, dtype=object).astype(float) for key, value in reply.items()}


fit.description = {
    "name": "precise",
    "version": "1",
    "digits": 12,
    "capabilities": {
        "bases": [*CURVES, "linear", "factor", "matrix", "random", "tensor"],
        "families": {"gaussian": ["identity"], "binomial": ["logit"], "poisson": ["log"]},
        "by": True,
        "max_rows": 200,
        "infinite_lambda": True,
    },
}
