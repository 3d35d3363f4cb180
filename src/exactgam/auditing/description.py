"""What an audit says of the model itself: its uniqueness, its bases and its curves."""

import numpy as np

from exactgam.auditing import basis
from exactgam.auditing.arrays import Floats, take_rows
from exactgam.auditing.outcome import TermCurve, listed
from exactgam.auditing.solution import Solution
from exactgam.auditing.solving.newton import Point

_PLOTTED_ROWS = 300
_SAME_BASIS = 4
"""Digits of agreement from which two bases count as one. Penalties in doubles can lose the rest."""


def confounded_terms(solution: Solution) -> list[list[str]]:
    """The sets of terms that the data cannot tell apart.

    Terms that share only a constant are left out: many libraries leave it in every basis.
    """
    fit, rows, sets = solution.fit, solution.rows, []
    x = take_rows(fit.design, rows.rows[rows.spread(2000)])
    labels = np.array([fit.label_of(column) for column in range(x.shape[1])])
    for direction in solution.confounded.directions.T:
        names = solution.labels(direction)
        parts = [x[:, labels == name] @ direction[labels == name] for name in names]
        constant = all(np.ptp(part) <= 1e-6 * abs(part).max() for part in parts)
        if len(names) == 1 or not constant:
            sets.append(
                [
                    n
                    for n, part in zip(names, parts, strict=True)
                    if np.ptp(part) > 1e-6 * abs(part).max()
                ]
                or names
            )
    return [list(names) for names in dict.fromkeys(map(tuple, sets))]


def uniqueness(solution: Solution, confounded: list[list[str]]) -> str:
    """Whether the minimiser is the only one, in words."""
    fit = solution.fit
    kind = "finite best fit" if fit.link_name in fit.distribution.convex else "local best fit"
    if not confounded:
        shared = ", but for a constant that terms share" * bool(len(solution.confounded.fixed))
        return f"A {kind} is proven to exist, and it is unique{shared}."
    sets = "; ".join(
        f"{listed(names)} are confounded"
        if names[1:]
        else f"the data leave part of {names[0]} open"
        for names in confounded[:4]
    )
    return (
        f"A {kind} is proven to exist, but it is NOT UNIQUE: {sets}. "
        "The fitted values are determined, and the split between terms is not."
    )


def bases(solution: Solution, point: Point) -> dict[str, float]:
    """For each term with a definition, the digits to which its basis follows it."""
    stated = [term for term in solution.fit.terms if term.definition]
    found = {t.label: basis.agreement(solution.fit, t, point.objective) for t in stated}
    return {label: digits for label, digits in found.items() if digits is not None}


def trust(solution: Solution, point: Point, checked: dict[str, float]) -> str:
    """What was taken on trust, and what was changed, in words."""
    fit = solution.fit
    penalised = dict.fromkeys(fit.label_of(penalty.first) for penalty in fit.penalties if fit.terms)
    groups = {
        "follows its definition": [k for k, digits in checked.items() if digits >= _SAME_BASIS],
        "DIFFERS from its definition": [k for k, digits in checked.items() if digits < _SAME_BASIS],
        "was taken on trust": [label for label in penalised if label not in checked],
    }
    said = [f"The basis of {listed(names)} {what}." for what, names in groups.items() if names]
    said = said or ["The design was taken on trust."]
    if point.objective.roots.rounded:
        said.append("Each rounded penalty was taken as the nearest matrix of its rank.")
    return " ".join(said)


def curves(solution: Solution, point: Point, scale: float) -> list[TermCurve]:
    """Each term that is not constant, at a sample of the rows."""
    fit, theta = solution.fit, solution.fit.answers.coefficients
    if theta is None:
        return []
    rows = solution.rows.rows[solution.rows.spread(_PLOTTED_ROWS)]
    design, found = take_rows(fit.design, rows), []
    # Confounded effects are split between terms as the library split them, so that curves compare.
    right = point.theta + theta - solution.confounded.canonical(theta)
    for term in fit.terms:
        used = design[:, term.columns].any(1)
        block = design[used, term.columns]
        if not np.ptp(design[:, term.columns], axis=0).any():
            continue
        values: list[Floats] = [block @ each[term.columns] for each in (theta, right)]
        variable = term.variables[0] if len(term.variables) == 1 else None
        x = values[1] if variable is None else fit.data[variable][rows[used]]
        spread = (block - block.mean(0) * used.all()) @ point.objective.basis[term.columns]
        errors = np.sqrt(scale * np.sum(spread**2, 1))
        order = np.argsort(x)
        found.append(
            TermCurve(term.label, variable, *(v[order].tolist() for v in (x, *values, errors)))
        )
    return found
