"""Lines that solve for the fit from B and E, by a QR factorisation, and read its values off it."""

import re
from collections.abc import Iterator

from exactgam.conformance.reports.programs.lines import Line, both, listed, loop
from exactgam.problem import Problem

_LINKS = {
    "identity": ("eta", "1", "mu"),
    "log": ("exp(eta)", "mu", "log(mu)"),
    "sqrt": ("eta^2", "2 * eta", "sqrt(mu)"),
    "inverse": ("1 / eta", "-mu^2", "1 / mu"),
    "inverse_square": ("1 / sqrt(eta)", "-mu^3 / 2", "1 / mu^2"),
    "logit": ("1 / (1 + exp(-eta))", "mu * (1 - mu)", "log(mu / (1 - mu))"),
    "probit": ("pnorm(eta)", "exp(-eta^2 / 2) / sqrt(2 * pi)", "0 * mu"),
    "cloglog": ("1 - exp(-exp(eta))", "exp(eta - exp(eta))", "log(-log(1 - mu))"),
}
"""The mean, its slope in η, and η for a mean."""

_POISSON = ("mu", "2 * (y * log((y + (y == 0)) / mu) - y + mu)", "y + 0.5")
_BINOMIAL = (
    "mu * (1 - mu)",
    "2 * (y * log((y + (y == 0)) / mu) + (1 - y) * log((1 - y + (y == 1)) / (1 - mu)))",
    "(y + 0.5) / 2",
)
_FAMILIES = {
    "gaussian": ("1", "(y - mu)^2", "y"),
    "poisson": _POISSON,
    "quasipoisson": _POISSON,
    "binomial": _BINOMIAL,
    "quasibinomial": _BINOMIAL,
    "gamma": ("mu^2", "2 * (y / mu - 1 - log(y / mu))", "y"),
    "inverse_gaussian": ("mu^3", "(y - mu)^2 / (y * mu^2)", "y"),
}
"""The variance, the unit deviance and a first mean."""


def is_known(problem: Problem) -> bool:
    """Whether there are lines for the problem's family and link."""
    return problem.family in _FAMILIES and problem.link in _LINKS


def response(problem: Problem) -> Line:
    """The response y, the weights w and the offset o."""
    return Line(
        f"w = {'w' if problem.weights else 'np.ones(len(y))'}; "
        f"o = {'offset' if problem.offset else 0}"
        + "\nfrom scipy.special import ndtr"
        * (problem.link == "probit"),
        f"y <- d$y; w <- {'d$w' if problem.weights else 'rep(1, length(y))'}; "
        f"o <- {'d$o' if problem.offset else 0}",
    )


def solution(problem: Problem, near: Line | None = None) -> Iterator[Line]:
    """Penalised least squares. In another family it is repeated, from any means that are `near`."""
    (mean, slope, link), (variance, _, start) = _LINKS[problem.link], _FAMILIES[problem.family]
    steps = [
        Line(
            "Q, R = np.linalg.qr(np.vstack([E, s[:, None] * B])); Q = Q[len(E):]",
            "f <- qr(rbind(E, s * B), tol = 0); Q <- tail(qr.Q(f), length(y)); R <- qr.R(f)",
        ),
        Line(
            "b = np.linalg.solve(R, Q.T @ (s * z)); eta = B @ b + o",
            "b <- backsolve(R, crossprod(Q, s * z)); eta <- c(B %*% b) + o",
        ),
        both(f"mu = {mean}"),
    ]
    if problem.least_squares:
        yield from (both("s = sqrt(w); z = y - o"), *steps)
        return
    yield (
        Line(f"mu = np.array({near.python})", f"mu <- {near.r}") if near else both(f"mu = {start}")
    )
    yield both(f"eta = {link}; mu = {mean}")
    working = both(f"v = {slope}; s = sqrt(w * v^2 / ({variance})); z = eta - o + (y - mu) / v")
    yield from loop(Line("step in range(80)", "step in 1:80"), [working, *steps])


def _parts(problem: Problem) -> dict[str, Line]:
    """What the statistics are made of, each after what it needs."""
    variance, deviance, _ = _FAMILIES[problem.family]
    pearson = f"sum(w * (y - mu)^2 / ({variance})) / (n - edf)"
    return {
        "n": both("n = sum(w > 0)"),
        "edf": both("edf = sum(Q^2)"),
        "deviance": both(f"deviance = sum(w * {deviance})"),
        "scale": both(f"scale = {1 if problem.distribution.known_scale else pearson}"),
        "spread": Line(
            "spread = (np.linalg.solve(R.T, B.T) ** 2).sum(axis=0)",
            "spread <- colSums(backsolve(R, t(B), transpose = TRUE)^2)",
        ),
        "shares": Line(
            "shares = np.diag(np.linalg.solve(R, Q.T @ Q @ R))",
            "shares <- diag(backsolve(R, crossprod(Q) %*% R))",
        ),
        "objective": Line(
            "objective = deviance + np.sum((E @ b) ** 2)",
            "objective <- deviance + sum((E %*% b)^2)",
        ),
        "rank": Line(
            "rank = np.linalg.matrix_rank(E / (1e-300 + abs(E).max(axis=1, keepdims=True)), 1e-9)",
            "rank <- qr(t(E / (1e-300 + apply(abs(E), 1, max))), tol = 1e-9)$rank",
        ),
        "volume": Line(
            "volume = np.log(abs(np.diag(R)).prod() / np.linalg.svd(E)[1][:rank].prod())",
            "volume <- log(prod(abs(diag(R))) / prod(svd(E)$d[1:rank]))",
        ),
        "free": Line("free = n - B.shape[1] + rank", "free <- n - ncol(B) + rank"),
    }


def defining(problem: Problem, last: Line) -> list[Line]:
    """A step, after those that define the names which it uses."""
    lines = [last]
    for name, line in reversed(_parts(problem).items()):
        if any(re.search(rf"\b{name}\b", later.python) for later in lines):
            lines.insert(0, line)
    return lines


def expressions(problem: Problem, key: str) -> list[str]:
    """A result key as it is stated, and then under common conventions. REML lacks its constant."""
    known, edfs = problem.distribution.known_scale, ("edf", "1.4 * edf")
    normal = "(sum(log(w[w > 0])) - n * log(2 * pi * {0}) - deviance / {0}) / 2"
    likelihoods = [normal.format("(deviance / n)"), normal.format("scale")] * problem.least_squares
    found = {
        "fitted": ["mu"],
        "rss": ["deviance"],
        "gcv": [f"n * deviance / (n - {edf})^2" for edf in edfs],
        "ubre": [f"(deviance + 2 * {edf}) / n{less}" for less in (" - 1", "") for edf in edfs],
        "standard_errors": ["sqrt(scale * spread)", "sqrt(deviance / (sum(w) - edf) * spread)"],
        "reml": ["objective / 2 + volume" if known else "free * log(objective) / 2 + volume"],
        "log_likelihood": likelihoods,
        "aic": [f"2 * (edf + 1) - 2 * {likelihood}" for likelihood in likelihoods],
        **{name: [name] for name in ("edf", "scale", "objective")},
    }
    return found.get("fitted" if key.startswith("way:") else key, [])


def prediction(problem: Problem) -> list[Line]:
    """Steps that define `right` as the means at the new rows."""
    offset = Line(" + offset_new", " + new$o") if problem.offset else Line("", "")
    new = Line(f"eta = N @ b{offset.python}", f"eta <- c(N %*% b){offset.r}")
    return [new, both(f"right = {_LINKS[problem.link][0]}")]


def term_edf(problem: Problem, block: range) -> list[Line]:
    """Steps that define `right` as the EDF of the term with these columns."""
    python, r = f"{block.start}:{block.stop}", f"{block.start + 1}:{block.stop}"
    return defining(problem, Line(f"right = shares[{python}].sum()", f"right <- sum(shares[{r}])"))


def concurvity(block: range) -> list[Line]:
    """Steps that define `right` as the greatest R² of a term's function on the other terms."""
    own = listed(str(k + 1) for k in block).r
    return [
        Line(
            f"from scipy.linalg import orth\nown = B[:, {list(block)}]",
            f"span <- function(A) with(svd(A), u[, d > 1e-9 * d[1], drop = FALSE])\n"
            f"own <- B[, {own}, drop = FALSE]",
        ),
        Line(
            f"cosines = orth(own - own.mean(axis=0)).T @ orth(np.delete(B, {list(block)}, 1))",
            f"cosines <- crossprod(span(scale(own, scale = FALSE)), span(B[, -{own}]))",
        ),
        Line("right = np.linalg.norm(cosines, 2) ** 2", 'right <- norm(cosines, "2")^2'),
    ]
