"""A few lines of linear algebra that give a finding's right value, so that nobody need trust us.

They build the design B and a root E of the penalty with SciPy or base R, and solve by a QR
factorisation of E stacked on B. They read the data that one of our adapters' snippets defines. The
Python form is run here first, and the lines are offered only if it gives the right value.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgam.conformance.records.runs import Comparison, Finding
from exactgam.problem import Problem
from exactgam.terms import BaseTerm

HEADING = "# The right value, without the library."

_CLOSER = 30
"""How many times closer to the right value than the library these lines must come."""


@dataclass(frozen=True)
class _Line:
    """One step, in both languages."""

    python: str
    r: str


_SPLINE_TOOLS = _Line(
    """\
from scipy.interpolate import BSpline, CubicSpline
def root(f, t, m):  # E such that |E b|^2 integrates the squared m-th derivative of f b
    (u, q), h = np.polynomial.legendre.leggauss(8), np.diff(t)[:, None] / 2
    return np.sqrt(h * q).reshape(-1, 1) * f((np.array(t)[:-1, None] + h * (u + 1)).ravel(), m)""",
    """\
root <- function(f, t, m) { # E such that |E b|^2 integrates the squared m-th derivative of f b
  h <- rep(diff(t), each = 3) / 2
  sqrt(h * c(5, 8, 5) / 9) * f(rep(head(t, -1), each = 3) + h * (1 + c(-1, 0, 1) * sqrt(0.6)), m)
}""",
)

_FAMILIES = {
    ("gaussian", "identity"): ("eta", "1", "1", "y"),
    ("poisson", "log"): ("exp(eta)", "mu", "mu", "log(y + 0.5)"),
    ("gamma", "log"): ("exp(eta)", "mu", "mu * mu", "log(y)"),
    ("binomial", "logit"): ("1 / (1 + exp(-eta))", "mu * (1 - mu)", "mu * (1 - mu)", "0 * y"),
}
"""The mean, its slope in η, the variance and a first η."""

_LEAST_SQUARES = {
    "rss": "rss",
    "scale": "rss / (n - edf)",
    "gcv": "n * rss / (n - edf) / (n - edf)",
    "standard_errors": "sqrt(rss / (n - edf) * spread)",
    "log_likelihood": "(sum(log(w[w > 0])) - n * log(2 * pi * rss / n) - n) / 2",
}
_KNOWN_SCALE = {"standard_errors": "sqrt(spread)"}


def _both(source: str) -> _Line:
    """Arithmetic that reads alike in the two languages."""
    python = source
    for name in ("exp(", "log(", "sqrt(", "sum(", "pi "):
        python = python.replace(name, f"np.{name}")
    return _Line(python, source.replace(" = ", " <- "))


def _numbers(values: Any) -> _Line:
    listed = ", ".join(repr(float(value)) for value in values)
    return _Line(f"[{listed}]", f"c({listed})")


def _basis(j: int, term: Any) -> _Line:
    """Source that defines fj(x, m), the m-th derivatives of a term's functions."""
    t, k = _numbers(term.knots), term.basis_size
    if term.basis == "bspline":
        return _Line(
            f"f{j} = BSpline({t.python}, np.eye({k}), {term.degree})",
            f"f{j} <- function(x, m = 0) "
            f"splines::splineDesign({t.r}, x, {term.degree + 1}, m, outer.ok = TRUE)",
        )
    kind, wrap = ("periodic", f"[[*range({k}), 0]]") if term.basis == "cyclic" else ("natural", "")
    return _Line(
        f"f{j} = CubicSpline({t.python}, np.eye({k}){wrap}, bc_type={kind!r})",
        f"f{j} <- function(x, m = 0) rbind(apply(diag({k}), 2, function(v)\n"
        f'  splinefun({t.r}, {"c(v, v[1])" if wrap else "v"}, "{kind}")(x, m)))',
    )


def _block(j: int, term: Any, intercept: bool) -> tuple[_Line, _Line]:
    """A term's columns, at the rows of {X} or {d}, and the root of its penalty.

    The intercept takes the place of the first function wherever the penalty spares a constant.
    """
    x, k = _Line(f"{{X}}[:, {j - 1}]", f"{{d}}$x{j}"), term.basis_size
    form = term.term_penalties[0].form if term.term_penalties else None
    root = _Line(f"np.zeros((0, {k}))", f"matrix(0, 0, {k})")
    if term.basis == "linear":
        mean = _Line(f" - X[:, {j - 1}].mean()", f" - mean(d$x{j})") if intercept else _Line("", "")
        return _Line(f"({x.python}{mean.python})[:, None]", x.r + mean.r), root
    if term.basis in ("factor", "random"):
        levels = f"np.unique(X[:, {j - 1}])"
        columns = _Line(
            f"({x.python}[:, None] == {levels})", f"outer(c(unclass({x.r})), 1:{k}, `==`)"
        )
    else:
        columns = _Line(f"f{j}({x.python})", f"f{j}({x.r})")
    if form and form.difference is not None:
        m = form.difference
        r = f"diff(diag({k}), differences = {m})" if m else f"diag({k})"
        root = _Line(f"np.diff(np.eye({k}), {m}, axis=0)", r)
    elif form:
        low, high = getattr(term, "domain", None) or (term.knots[0], term.knots[-1])
        t = _numbers(sorted({knot for knot in term.knots if low <= knot <= high}))
        root = _Line(*(f"root(f{j}, {each}, {form.derivative})" for each in (t.python, t.r)))
    if form:
        lam = float(term.lambdas[0])
        root = _Line(f"np.sqrt({lam!r}) * {root.python}", f"sqrt({lam!r}) * {root.r}")
    if not intercept or (form and 0 in (form.difference, form.derivative)):
        return columns, root
    columns, root = (
        _Line(f"{v.python}[:, 1:]", f"{v.r}[, -1, drop = FALSE]") for v in (columns, root)
    )
    return columns, root


def _is_plain(term: BaseTerm) -> bool:
    bases = ("linear", "factor", "random", "bspline", "natural", "cyclic")
    forms = {penalty.form.kind for penalty in term.term_penalties} - {"derivative", "difference"}
    # R's three Gauss points integrate the square of at most a quadratic.
    orders = [p.form.derivative for p in term.term_penalties if p.form.derivative is not None]
    low_degree = all(getattr(term, "degree", 3) - order <= 2 for order in orders)
    return term.basis in bases and low_degree and not (term.by or term.features or forms)


def _design(problem: Problem, predicting: bool) -> Iterator[_Line]:
    terms = list(enumerate(problem.terms, 1))
    if splines := [_basis(j, term) for j, term in terms if hasattr(term, "knots")]:
        yield from (_SPLINE_TOOLS, *splines)
    blocks = [_block(j, term, problem.intercept) for j, term in terms]
    if problem.intercept:
        one = _Line("np.ones((len({X}), 1))", "1"), _Line("np.zeros((0, 1))", "matrix(0, 0, 1)")
        blocks.insert(0, one)
    columns, roots = zip(*blocks, strict=True)
    for name, table, frame in [("B", "X", "d"), ("N", "X_new", "new")][: 1 + predicting]:
        yield _Line(
            f"{name} = np.hstack([{', '.join(c.python for c in columns)}])".format(X=table),
            f"{name} <- cbind({', '.join(c.r for c in columns)})".format(d=frame),
        )
    python, r = ", ".join(e.python for e in roots), ", ".join(e.r for e in roots)
    yield _Line(
        f"from scipy.linalg import block_diag\nE = block_diag({python})",
        f"E <- as.matrix(Matrix::bdiag({r}))",
    )


def _solution(problem: Problem) -> Iterator[_Line]:
    """Penalised least squares, repeated with new weights in another family."""
    mean, slope, variance, start = _FAMILIES[problem.family, problem.link]
    yield _Line(
        f"w = {'w' if problem.weights else 'np.ones(len(y))'}; "
        f"o = {'offset' if problem.offset else 0}",
        f"y <- d$y; w <- {'d$w' if problem.weights else 'rep(1, length(y))'}; "
        f"o <- {'d$o' if problem.offset else 0}",
    )
    working = "s = sqrt(w); z = y - o"
    if not problem.least_squares:
        working = (
            f"mu = {mean}; v = {slope}; s = v * sqrt(w / ({variance})); z = eta - o + (y - mu) / v"
        )
    steps = [
        _both(working),
        _Line(
            "Q, R = np.linalg.qr(np.vstack([E, s[:, None] * B])); Q = Q[len(E):]",
            "f <- qr(rbind(E, s * B), tol = 0); Q <- tail(qr.Q(f), length(y)); R <- qr.R(f)",
        ),
        _Line(
            "b = np.linalg.solve(R, Q.T @ (s * z)); eta = B @ b + o",
            "b <- backsolve(R, crossprod(Q, s * z)); eta <- c(B %*% b) + o",
        ),
    ]
    if problem.least_squares:
        yield from steps
        return
    yield _both(f"eta = {start}")
    yield _Line("for step in range(50):", "for (step in 1:50) {")
    yield from (_Line(f"    {step.python}", f"  {step.r}") for step in steps)
    yield _Line("", "}")


def _value(problem: Problem, quantity: str) -> list[_Line] | None:
    """The lines that define `right`."""
    mean = _FAMILIES[problem.family, problem.link][0]
    if quantity == "fitted" or quantity.startswith("way:"):
        return [_both(f"right = {mean}")]
    if quantity == "predicted":
        offset = _Line(" + offset_new", " + new$o") if problem.offset else _Line("", "")
        new = _Line(f"eta = N @ b{offset.python}", f"eta <- c(N %*% b){offset.r}")
        return [new, _both(f"right = {mean}")]
    formula = ({"edf": "edf"} | (_LEAST_SQUARES if problem.least_squares else _KNOWN_SCALE)).get(
        quantity
    )
    if not formula:
        return None
    parts = {
        "edf": _both("edf = sum(Q * Q)"),
        "rss": _both("n = sum(w > 0); rss = sum(w * (y - eta) * (y - eta))"),
        "spread": _Line(
            "spread = (np.linalg.solve(R.T, B.T) ** 2).sum(axis=0)",
            "spread <- colSums(backsolve(R, t(B), transpose = TRUE)^2)",
        ),
    }
    return [*(line for name, line in parts.items() if name in formula), _both(f"right = {formula}")]


def _data(problem: Problem) -> dict[str, Any]:
    """The names that a snippet in Python defines. Levels become their ranks."""

    def column(term: Any, table: Any) -> Any:
        if not term.level_columns:
            return table[term.x]
        return [list(term.levels).index(level) for level in table[term.x]]

    names: dict[str, Any] = {"y": problem.data[problem.response]}
    for table, suffix in ((problem.data, ""), (problem.predict, "_new")):
        if table:
            names["X" + suffix] = np.column_stack([column(t, table) for t in problem.terms])
            names["offset" + suffix] = table[problem.offset] if problem.offset else 0
    names["w"] = problem.data[problem.weights] if problem.weights else 1
    return {"np": np} | {name: np.array(value, dtype=float) for name, value in names.items()}


def _gives_the_right_value(source: str, problem: Problem, shown: Comparison) -> bool:
    exact, got = shown.exact[shown.worst], shown.got[shown.worst]
    if exact is None or got is None:
        return False
    try:
        names = _data(problem)
        with warnings.catch_warnings(action="ignore"):
            exec(source, names)  # the source holds our own words and numbers alone
    except ValueError:  # a singular matrix, or a level that is new
        return False
    error = abs(float(np.ravel(names["right"])[shown.worst]) - exact)
    return error <= shown.allowed[shown.worst] or _CLOSER * error <= abs(got - exact) < np.inf


def program(finding: Finding) -> str | None:
    """Lines in the snippet's language that define `right`, if they can be written and do."""
    snippet, shown = finding.snippet, next(iter(finding.comparisons), None)
    ours = snippet and ("X = np.column_stack(" in snippet.setup or "d <- data.f" in snippet.setup)
    if not (snippet and ours and shown):
        return None
    problem = finding.graded().explicit()
    known = (problem.family, problem.link) in _FAMILIES and all(map(_is_plain, problem.terms))
    if not known or np.inf in problem.lambdas or not (value := _value(problem, shown.quantity)):
        return None
    lines = [*_design(problem, shown.quantity == "predicted"), *_solution(problem), *value]
    python = "\n".join(filter(None, (line.python for line in lines)))
    if not _gives_the_right_value(python, problem, shown):
        return None
    return python if snippet.language == "python" else "\n".join(line.r for line in lines)
