"""Lines that define the design B, a root E of the penalty, and the design N at the new rows.

Common terms are built from SciPy's or R's own splines. For any other, the numbers are written out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from exactgam.conformance.grading.exact import floats
from exactgam.conformance.reports.programs.lines import Line, numbers
from exactgam.conformance.truth import Truth
from exactgam.problem import Problem
from exactgam.terms import BaseTerm

MOST_NUMBERS = 400
"""A design with more entries is not written out."""

_SPLINES = Line("from scipy.interpolate import BSpline, CubicSpline", "")
_ROOT = Line(
    """\
def root(f, t, m):  # E such that |E b|^2 integrates the squared m-th derivative of f b
    (u, q), h = np.polynomial.legendre.leggauss(8), np.diff(t)[:, None] / 2
    return np.sqrt(h * q).reshape(-1, 1) * f((np.array(t)[:-1, None] + h * (u + 1)).ravel(), m)""",
    """\
root <- function(f, t, m) { # E such that |E b|^2 integrates the squared m-th derivative of f b
  g <- eigen(outer(1:8, 1:8, function(i, j) (abs(i - j) == 1) / sqrt(4 - 1 / pmin(i, j)^2)))
  h <- rep(diff(t), each = 8) / 2 # Gauss's rule on each span
  sqrt(2 * h) * g$vectors[1, ] * f(rep(head(t, -1), each = 8) + h * (1 + g$values), m)
}""",
)
_TANGENT = Line(
    """\
def tangent(f, x, a, b):  # beyond [a, b] a spline goes on as a straight line
    return f(np.clip(x, a, b)) + (x - np.clip(x, a, b))[:, None] * f(np.clip(x, a, b), 1)""",
    """\
tangent <- function(f, x, a, b) { # beyond [a, b] a spline goes on as a straight line
  at <- pmin(pmax(x, a), b); f(at) + (x - at) * f(at, 1)
}""",
)
OF_MGCV = Line(
    "",
    """\
B <- model.matrix(model); E <- matrix(0, 0, ncol(B)); sp <- model$sp
for (term in model$smooth) for (k in seq_along(term$S)) {
  e <- eigen(term$S[[k]], symmetric = TRUE); kept <- seq_len(term$rank[k])
  rows <- matrix(0, length(kept), ncol(B))
  rows[, term$first.para:term$last.para] <- sqrt(sp[1] * e$values[kept]) * t(e$vectors[, kept])
  E <- rbind(E, rows); sp <- sp[-1]
}""",
)
"""B and E as a fitted model of mgcv's holds them, for a basis that is the library's own."""

_PLAIN = ("linear", "factor", "random", "bspline", "natural", "cyclic", "cyclic_bspline")


def is_plain(term: BaseTerm) -> bool:
    """Whether the term can be built from a language's own splines."""
    forms = {penalty.form.kind for penalty in term.term_penalties} - {"derivative", "difference"}
    return term.basis in _PLAIN and not (term.by or term.features or forms)


def _domain(term: Any) -> tuple[float, float]:
    low, high = getattr(term, "domain", None) or (term.knots[0], term.knots[-1])
    return float(low), float(high)


def _basis(j: int, term: Any) -> Line:
    """Source that defines fj(x, m), the m-th derivatives of a term's functions."""
    knots, k = term.knots, term.basis_size
    if term.basis == "cyclic_bspline":
        period, spans = knots[-1] - knots[0], range(-term.degree, k + term.degree + 1)
        t = numbers(knots[i % k] + i // k * period for i in spans)
        return Line(
            f"f{j} = BSpline({t.python}, np.eye({k})[np.arange({k + term.degree}) % {k}], "
            f"{term.degree}, 'periodic')",
            f"f{j} <- function(x, m = 0) splines::splineDesign({t.r}, x, {term.degree + 1}, m) "
            f"%*% diag({k})[0:{k + term.degree - 1} %% {k} + 1, ]",
        )
    t = numbers(knots)
    if term.basis == "bspline":
        return Line(
            f"f{j} = BSpline({t.python}, np.eye({k}), {term.degree})",
            f"f{j} <- function(x, m = 0) "
            f"splines::splineDesign({t.r}, x, {term.degree + 1}, m, outer.ok = TRUE)",
        )
    kind, wrap = ("periodic", f"[[*range({k}), 0]]") if term.basis == "cyclic" else ("natural", "")
    return Line(
        f"f{j} = CubicSpline({t.python}, np.eye({k}){wrap}, bc_type={kind!r})",
        f"f{j} <- function(x, m = 0) rbind(apply(diag({k}), 2, function(v)\n"
        f'  splinefun({t.r}, {"c(v, v[1])" if wrap else "v"}, "{kind}")(x, m)))',
    )


def _columns(j: int, term: Any, problem: Problem) -> Line:
    """A term's columns, at the rows of {X} or {d}."""
    x = Line(f"{{X}}[:, {j - 1}]", f"{{d}}$x{j}")
    if term.basis == "linear":
        mean = Line(f" - X[:, {j - 1}].mean()", f" - mean(d$x{j})")
        mean = mean if problem.intercept else Line("", "")
        return Line(f"({x.python}{mean.python})[:, None]", x.r + mean.r)
    if term.level_columns:
        return Line(
            f"({x.python}[:, None] == np.unique(X[:, {j - 1}]))",
            f"outer(c(unclass({x.r})), 1:{term.basis_size}, `==`)",
        )
    if _leaves_domain(term, problem):
        ends = ", ".join(map(repr, _domain(term)))
        return Line(f"tangent(f{j}, {x.python}, {ends})", f"tangent(f{j}, {x.r}, {ends})")
    return Line(f"f{j}({x.python})", f"f{j}({x.r})")


def _leaves_domain(term: Any, problem: Problem) -> bool:
    if term.basis not in ("bspline", "natural"):
        return False
    (low, high), tables = _domain(term), filter(None, [problem.data, problem.predict])
    return any(not low <= float(x) <= high for table in tables for x in table[term.x])


def _root(j: int, term: Any) -> Line:
    """The root of a term's penalty, without its λ."""
    k, form = term.basis_size, term.term_penalties[0].form
    if form.difference is None:
        low, high = _domain(term)
        t = numbers(sorted({knot for knot in term.knots if low <= float(knot) <= high}))
        return Line(*(f"root(f{j}, {each}, {form.derivative})" for each in (t.python, t.r)))
    m, rows = form.difference, Line(f"np.eye({k})", f"diag({k})")
    if term.basis == "cyclic_bspline":  # the differences wrap around
        wrapped = Line(f"[np.arange({k + m}) % {k}]", f"[0:{k + m - 1} %% {k} + 1, ]")
        rows = Line(rows.python + wrapped.python, rows.r + wrapped.r)
    return Line(f"np.diff({rows.python}, {m}, axis=0)", f"diff({rows.r}, 1, {m})") if m else rows


def _gives_way(term: BaseTerm, problem: Problem) -> bool:
    """Whether the intercept takes the place of the term's first function."""
    orders = [(p.form.difference, p.form.derivative) for p in term.term_penalties]
    return problem.intercept and term.basis != "linear" and not any(0 in pair for pair in orders)


def _rest(matrix: Line, cut: bool) -> Line:
    return Line(f"{matrix.python}[:, 1:]", f"{matrix.r}[, -1, drop = FALSE]") if cut else matrix


def blocks(problem: Problem) -> list[range]:
    """The columns of B that each term has, counted from 0."""
    edges = np.cumsum(
        [problem.intercept, *(t.size - _gives_way(t, problem) for t in problem.terms)]
    )
    return list(map(range, edges[:-1], edges[1:]))


def design(problem: Problem) -> Iterator[Line]:
    """B, and N if the problem has new rows."""
    terms = list(enumerate(problem.terms, 1))
    if splines := [_basis(j, term) for j, term in terms if hasattr(term, "knots")]:
        yield from (_SPLINES, *splines)
    if any(p.form.derivative is not None for _, t in terms for p in t.term_penalties):
        yield _ROOT
    if any(_leaves_domain(term, problem) for _, term in terms):
        yield _TANGENT
    columns = [Line("np.ones((len({X}), 1))", "1")] * problem.intercept
    columns += [_rest(_columns(j, t, problem), _gives_way(t, problem)) for j, t in terms]
    for name, table, frame in [("B", "X", "d"), ("N", "X_new", "new")][: 1 + bool(problem.predict)]:
        yield Line(
            f"{name} = np.hstack([{', '.join(c.python for c in columns)}])".format(X=table),
            f"{name} <- cbind({', '.join(c.r for c in columns)})".format(d=frame),
        )


def penalty(problem: Problem, varying: bool = False) -> Line:
    """E, at the problem's λ or else at those in the vector `lam`."""
    roots, place = [Line("np.zeros((0, 1))", "matrix(0, 0, 1)")] * problem.intercept, 0
    for j, (term, block) in enumerate(zip(problem.terms, blocks(problem), strict=True), 1):
        if not term.term_penalties:
            roots.append(Line(f"np.zeros((0, {len(block)}))", f"matrix(0, 0, {len(block)})"))
            continue
        root, given = _rest(_root(j, term), _gives_way(term, problem)), repr(float(term.lambdas[0]))
        lam = Line(f"lam[{place}]", f"lam[{place + 1}]") if varying else Line(given, given)
        roots.append(Line(f"np.sqrt({lam.python}) * {root.python}", f"sqrt({lam.r}) * {root.r}"))
        place += 1
    python, r = ", ".join(e.python for e in roots), ", ".join(e.r for e in roots)
    return Line(
        f"from scipy.linalg import block_diag\nE = block_diag({python})",
        f"E <- as.matrix(Matrix::bdiag({r}))",
    )


def written_out(problem: Problem) -> Iterator[Line]:
    """B, N and E as numbers, in coordinates in which the minimiser is unique."""
    system = Truth(problem).system
    reduce, data = system.solvable.reduce, system.data
    designs = {"B": data.design, "N": data.new}
    matrices = {k: floats(reduce(d.matrix.transpose())).T for k, d in designs.items() if d}
    values, vectors = np.linalg.eigh(floats(reduce(reduce(system.penalty).transpose())))
    kept = values > 1e-14 * values.max(initial=0)
    matrices["E"] = (vectors[:, kept] * np.sqrt(values[kept])).T
    yield Line(
        *["# The basis at the rows, and a root of the penalty, rounded from exact values"] * 2
    )
    for name, matrix in matrices.items():
        entries, (rows, columns) = numbers(matrix.ravel()), matrix.shape
        yield Line(
            f"{name} = np.reshape({entries.python}, ({rows}, {columns}))",
            f"{name} <- matrix(as.double({entries.r}), {rows}, {columns}, byrow = TRUE)",
        )


def keeping(columns: list[int], names: str) -> Line:
    """A step that leaves only some columns in each of the named matrices."""
    why, r = "  # the others depend on these", ", ".join(str(k + 1) for k in columns)
    return Line(
        "; ".join(f"{name} = {name}[:, {columns}]" for name in names) + why,
        "; ".join(f"{name} <- {name}[, c({r}), drop = FALSE]" for name in names) + why,
    )
