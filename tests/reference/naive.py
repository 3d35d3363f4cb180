"""A second derivation of the Gaussian fit, from the definitions, in SymPy.

It imports nothing from exactgam and reads a problem as a plain mapping. Its bases come from
truncated powers and the Cox–de Boor recursion, its redundancies from values on a grid, and its
solution from the Moore–Penrose inverse of the whole centred system.
"""

import operator
from functools import cached_property, reduce
from itertools import pairwise, product

import sympy as sp
from sympy import Matrix, Rational

t = sp.Symbol("t")
ZERO = "sum_to_zero"


def poly(expression):
    return sp.Poly(expression, t, domain="QQ")


def null(matrix):
    vectors = matrix.to_DM().convert_to(sp.QQ).nullspace().to_Matrix().T
    return vectors if vectors.cols else sp.zeros(matrix.cols, 0)


def inverse(matrix):
    return matrix.to_DM().convert_to(sp.QQ).inv().to_Matrix()


def projection(basis):
    return basis * inverse(basis.T * basis) * basis.T if basis.cols else sp.zeros(basis.rows)


def pseudo_inverse(matrix):
    flat = projection(null(matrix))
    return inverse(matrix + flat) - flat


def kron(*matrices):
    return reduce(sp.kronecker_product, matrices)


class Curve:
    """Functions given by `on(a)`, their polynomials on the span that starts at a."""

    def __init__(self, breaks, on, periodic=False):
        self.breaks, self.periodic = breaks, periodic
        self.spans = [(a, b, on(a)) for a, b in pairwise(breaks)]
        self.size = len(self.spans[0][2])
        self.grid = [a + (b - a) * k / 6 for a, b, _ in self.spans for k in range(6)]

    def row(self, x):
        low, high = self.breaks[0], self.breaks[-1]
        x = low + (x - low) % (high - low) if self.periodic else x
        near = min(max(x, low), high)
        polys = [polys for a, _, polys in self.spans if a <= near][-1]
        return Matrix([[f.eval(near) + f.diff(t).eval(near) * (x - near) for f in polys]])

    def integrals(self, order):
        omega = sp.zeros(self.size)
        for a, b, polys in self.spans:
            slopes = [f.diff((t, order)) if order else f for f in polys]
            for i, j in product(range(self.size), repeat=2):
                primitive = (slopes[i] * slopes[j]).integrate()
                omega[i, j] += primitive.eval(b) - primitive.eval(a)
        return omega

    def mixed(self, weights):
        spans = {a: polys for a, _, polys in self.spans}

        def on(a):
            columns = (zip(weights[:, j], spans[a], strict=True) for j in range(weights.cols))
            return [sum((f * w for w, f in pairs), poly(0)) for pairs in columns]

        return Curve(self.breaks, on, self.periodic)

    def cardinal(self, nodes):
        return self.mixed(inverse(Matrix([self.row(x) for x in nodes])))


def power(knot, degree, a):
    return poly((t - knot) ** degree if knot <= a else 0)


def bspline(term, _):
    knots, degree = [Rational(k) for k in term["knots"]], term["degree"]

    def b(i, d, a):
        if d == 0:
            return poly(1 if knots[i] <= a < knots[i + 1] else 0)
        value = poly(0)
        if knots[i + d] > knots[i]:
            value += b(i, d - 1, a) * poly((t - knots[i]) / (knots[i + d] - knots[i]))
        if (end := knots[i + d + 1]) > knots[i + 1]:
            value += b(i + 1, d - 1, a) * poly((end - t) / (end - knots[i + 1]))
        return value

    size = len(knots) - degree - 1
    breaks = sorted(set(knots[degree : size + 1]))
    return Curve(breaks, lambda a: [b(i, degree, a) for i in range(size)])


def natural(term, data):
    knots = sorted({Rational(k) for k in term.get("knots", data[term["x"]])})

    def on(a):
        d = [power(k, 3, a) * (1 / (knots[-1] - k)) for k in knots[:-1]]
        return [poly(1), poly(t), *(dk - d[-1] for dk in d[:-1])]

    return Curve(knots, on).cardinal(knots)


def cyclic(term, _):
    knots = [Rational(k) for k in term["knots"]]

    def on(a):
        return [poly(t**k) for k in range(4)] + [power(k, 3, a) for k in knots[1:-1]]

    def ends(first, last):
        jumps = []
        for _ in range(3):
            jumps.append(first.eval(knots[0]) - last.eval(knots[-1]))
            first, last = first.diff(t), last.diff(t)
        return jumps

    joins = Matrix(list(map(ends, on(knots[0]), on(knots[-2])))).T
    return Curve(knots, on, periodic=True).mixed(null(joins)).cardinal(knots[:-1])


def functions(term, _):
    polys = [poly(sp.sympify(text)) for text in term["functions"]]
    return Curve([Rational(end) for end in term["domain"]], lambda _: polys)


def cyclic_bspline(term, _):
    knots, degree = [Rational(k) for k in term["knots"]], term["degree"]
    size, period = len(knots) - 1, knots[-1] - knots[0]
    line = [k + turn * period for turn in range(-3, 4) for k in knots[:-1]]
    around = line[3 * size - degree : 4 * size + degree + 1]
    plain = bspline({"knots": around, "degree": degree}, None)
    plain.periodic = True
    return plain.mixed(Matrix(plain.size, size, lambda i, j: int(i % size == j)))


CURVES = {f.__name__: f for f in (bspline, natural, cyclic, cyclic_bspline, functions)}


def points(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def projection_form(basis, metric):
    """θ ↦ the squared length of θ's projection on a span, both in the given metric."""
    if not basis.cols:
        return sp.zeros(metric.rows)
    return metric * basis * inverse(basis.T * metric * basis) * basis.T * metric


def centring(own, grid, data):
    """The row m of means, and K = I − cm for a c that gives the function 1, if there is one."""
    means = Matrix([own(p) for p in points(data)])
    means = sp.ones(1, means.rows) * means / means.rows
    if grid is None:
        return means, None
    values = Matrix([own(p) for p in grid])
    ones = sp.ones(values.rows, 1)
    for c in (sp.ones(values.cols, 1), pseudo_inverse(values.T * values) * values.T * ones):
        if values * c == ones:
            return means, sp.eye(values.cols) - c * means
    return means, None


class Margin:
    """One basis: `own(point)`, its penalties, and a grid on which only 0 is the zero function."""

    def __init__(self, term, data):
        self.term, self.data, self.curve, self.grid = term, data, None, None
        kind, usual = term["basis"], term.get("penalty")
        if kind in ("factor", "random"):
            seen = sorted(set(data[term["x"]]))
            levels = [level for level in seen if level not in term.get("reference", ())]
            self.own = lambda p: Matrix([[int(p[term["x"]] == level) for level in levels]])
            self.grid, usual = [{term["x"]: level} for level in seen], {"difference": 0}
        elif kind in ("linear", "matrix"):
            names = term.get("columns") or [term["x"]]
            self.own = lambda p: Matrix([[Rational(p[name]) for name in names]])
        else:
            self.curve = CURVES[kind](term, data)
            self.own = lambda p: self.curve.row(Rational(p[term["x"]]))
            self.grid, usual = [{term["x"]: x} for x in self.curve.grid], usual or {"derivative": 2}
        self.size = self.own(points(data)[0]).cols
        short = [usual | {"lambda": term["lambda"]}] if "lambda" in term else []
        self.penalties = term.get("penalties", short)
        values = Matrix([self.own({term["x"]: x}) for x in term.get("nodes", ())])
        self.metric = values.T * values if "nodes" in term else sp.eye(self.size)

    def omega(self, penalty):
        if "trend" in penalty:
            x = self.data[self.term["x"]]
            powers = [Matrix([Rational(v) ** k for v in x]) for k in range(penalty["trend"] + 1)]
            q = sp.GramSchmidt(powers)[-1]
            row = q.T * Matrix([self.own(p) for p in points(self.data)])
            return row.T * row / (q.dot(q) * len(x))
        if "derivative" in penalty:
            omega = self.curve.integrals(penalty["derivative"])
        elif "matrix" in penalty:
            omega = Matrix(penalty["matrix"])
        else:
            root = Matrix(penalty["root"]) if "root" in penalty else sp.eye(self.size)
            for _ in range(penalty.get("difference", 0)):
                root = root.col_join(root[0, :]) if self.curve and self.curve.periodic else root
                root = root[1:, :] - root[:-1, :]
            omega = root.T * root
        return omega + Rational(penalty.get("shrink", 0)) * projection(null(omega))


class Term:
    """`row(point)` and the (λ, Ω) of each penalty.

    A constraint replaces each function by its centred self, in the design and in the penalty.
    """

    def __init__(self, term, data, intercept):
        self.term, by = term, term.get("by")
        margins = [Margin(margin, data) for margin in term.get("margins", [term])]
        labelled = by and isinstance(data[by][0], str)
        self.seen = sorted(set(data[by])) if labelled else None
        self.levels = self.seen and [v for v in self.seen if v not in term.get("by_reference", ())]
        grids = product(*(m.grid or [None] for m in margins))
        self.grid = (
            [reduce(operator.or_, g) for g in grids] if all(m.grid for m in margins) else None
        )

        def raw(point):
            return kron(*(m.own(point) for m in margins))

        inner = ["margins" in term and m.term.get("constraint") == ZERO for m in margins]
        keeps = any(inner) or any(m.term["basis"] in ("matrix", "random") for m in margins)
        means, centre = centring(raw, self.grid, data)
        free = keeps or term.get("by_random") or (by and not labelled) or not intercept
        zero = term.get("constraint", "none" if free or centre is None else ZERO) == ZERO
        self.forbidden = means if zero and centre is None else 0 * means
        if not zero or centre is None:
            pairs = zip(margins, inner, strict=True)
            centre = kron(
                *(centring(m.own, m.grid, data)[1] if i else sp.eye(m.size) for m, i in pairs)
            )
        self.own = lambda point: raw(point) * centre
        whole = labelled and not (zero or "by_random" in term or "by_reference" in term)
        self.centred = not keeps and bool(not by or whole)

        forms = [
            (p["lambda"], kron(*(m.omega(p) if o is m else o.metric for o in margins)))
            for m in margins
            for p in m.penalties
            if "null_space" not in p
        ]
        for p in term.get("penalties", ()):
            if "null_space" in p:
                seen = sum((omega for _, omega in forms), sp.zeros(centre.rows))
                spared = null(Matrix.vstack(seen, sp.eye(centre.rows) - centre, self.forbidden))
                metric = kron(*(m.metric for m in margins))
                forms.append((p["lambda"], projection_form(spared, metric)))
        self.penalties = [(lam, centre.T * omega * centre) for lam, omega in forms]

    def row(self, point):
        if self.levels:
            flags = Matrix([[int(point[self.term["by"]] == level) for level in self.levels]])
            return kron(flags, self.own(point))
        return self.own(point) * Rational(point[self.term["by"]] if "by" in self.term else 1)

    def rows(self, table):
        return Matrix([self.row(point) for point in points(table)])

    def weighted(self, size, weight):
        """Σ weight(λ)·Ω over the penalties and the levels of `by`."""
        copies, total = len(self.levels or [1]), sp.zeros(size)
        for (lam, omega), copy in product(self.penalties, range(copies)):
            flag = sp.diag(*(int(k == copy) for k in range(copies)))
            total += weight(lam[copy] if isinstance(lam, list) else lam) * kron(flag, omega)
        return total

    def idle(self, means):
        """The directions that are the zero function after centring, and that no λ > 0 acts on."""
        if self.grid is None:
            return sp.zeros(means.cols, 0)
        bys = [{self.term["by"]: v} for v in self.seen or [1]] if "by" in self.term else [{}]
        values = Matrix([self.row(point | by) - means for point in self.grid for by in bys])
        return null(values.col_join(self.weighted(means.cols, lambda lam: int(lam != 0))))


class Fit:
    """The whole solution of a problem; the attributes follow the result's keys."""

    def __init__(self, problem):
        data, self.has_intercept = problem["data"], problem.get("intercept", True)
        self.problem, self.terms = (
            problem,
            [Term(term, data, self.has_intercept) for term in problem["terms"]],
        )
        count, first = len(data[problem["response"]]), int(self.has_intercept)
        self.means = [
            sp.ones(1, count) * term.rows(data) / count * first * int(term.centred)
            for term in self.terms
        ]
        edges = [first + sum(m.cols for m in self.means[:j]) for j in range(len(self.terms) + 1)]
        self.blocks = [slice(a, b) for a, b in pairwise(edges)]
        self.X, self.w = self.design(data), self.column(data, "weights", 1)
        self.z = self.column(data, "response", 0) - self.column(data, "offset", 0)
        self.W, self.n = sp.diag(*self.w), sum(1 for w in self.w if w)
        self.G, self.b = self.X.T * self.W * self.X, self.X.T * self.W * self.z
        self.P = self.penalty_sum(lambda lam: 0 if lam == "inf" else Rational(lam))
        rows = (kron(sp.eye(len(t.levels or [1])), t.forbidden) for t in self.terms)
        forbidden = sp.diag(sp.zeros(first), *rows)
        infinite = self.penalty_sum(lambda lam: int(lam == "inf"))
        self.allowed = projection(null(infinite.col_join(forbidden)))
        self.H = self.allowed * (self.G + self.P) * self.allowed
        self.V = pseudo_inverse(self.H)
        self.theta, self.F = self.V * self.b, self.V * self.G
        spans = [term.idle(m) for term, m in zip(self.terms, self.means, strict=True)]
        self.idle = sp.diag(sp.zeros(first), *map(projection, spans))
        self.kernel = self.allowed - self.V * self.H - self.idle

    def column(self, table, role, default):
        count = len(next(iter(table.values())))
        values = table[self.problem[role]] if role in self.problem else [default] * count
        return Matrix([Rational(value) for value in values])

    def design(self, table):
        ones = sp.ones(len(next(iter(table.values()))), 1)
        parts = [t.rows(table) - ones * m for t, m in zip(self.terms, self.means, strict=True)]
        return Matrix.hstack(*[ones] * self.has_intercept, *parts)

    def penalty_sum(self, weight):
        parts = (t.weighted(m.cols, weight) for t, m in zip(self.terms, self.means, strict=True))
        return sp.diag(sp.zeros(int(self.has_intercept)), *parts)

    def part(self, block):
        rows = sp.zeros(*self.X.shape)
        rows[:, block] = self.X[:, block]
        return rows

    def masked(self, rows, values):
        moved = rows * self.kernel
        return [None if any(moved[i, :]) else value for i, value in enumerate(values)]

    def read(self, rows, shift=None):
        return self.masked(rows, rows * self.theta + (shift or sp.zeros(rows.rows, 1)))

    def variances(self, rows, covariance):
        return self.masked(rows, (rows * covariance * rows.T).diagonal())

    @cached_property
    def result(self):
        problem, theta, residual = self.problem, self.theta, self.z - self.X * self.theta
        rss, penalty = (residual.T * self.W * residual)[0], (theta.T * self.P * theta)[0]
        edf, every = self.F.trace(), self.read(sp.eye(self.X.cols))
        new = problem.get("predict")
        return {
            "unique": self.kernel.is_zero_matrix,
            "intercept": every[0] if self.has_intercept else None,
            "coefficients": [every[block] for block in self.blocks],
            "components": [self.read(self.part(block)) for block in self.blocks],
            "fitted": self.read(self.X, self.column(problem["data"], "offset", 0)),
            "predicted": new and self.read(self.design(new), self.column(new, "offset", 0)),
            "rss": rss,
            "penalty": penalty,
            "objective": rss + penalty,
            "edf": edf,
            "term_edf": [
                None if any(self.kernel[b, :]) else self.F[b, b].trace() for b in self.blocks
            ],
            "variance_trace": (self.F * self.F).trace(),
            "gcv": None if edf == self.n else self.n * rss / (self.n - edf) ** 2,
            "ubre": (rss + 2 * edf) / self.n - 1,
            "scale": None if edf == self.n else rss / (self.n - edf),
        }
