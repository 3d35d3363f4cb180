"""A check for each registered family. What it poses is read off the family's record."""

from exactgam.conformance.cases.sketch import TINY, Recipe, is_least_squares
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.fits import OTHER_FAMILY, ZEROS
from exactgam.families import FAMILIES, Family

_CASES_PER_RECIPE = 5


def _changes(family: Family) -> list[Recipe]:
    changes: list[Recipe] = [
        {},
        {"lam": (1e6, 1e12, 1e30)},
        {"zeros": ZEROS[:3]},
        {"offset": (True,)},
    ]
    if family.parameter:
        return [*changes, {"parameter": ("low", "high")}]
    if family.known_scale and not family.trials:
        changes.append({"y_scale": (2.0**30,)})
    # With no y at an end of its range, no row can draw η to infinity.
    if not (family.response.closed or family.quadratic):
        convex = [(family.name, link) for link in family.convex]
        changes += [{"lam": TINY}, {"intercept": (False,), "family": convex}]
    return changes


def _check(family: Family) -> Check:
    pairs = [(family.name, link) for link in family.links]
    usual = {**OTHER_FAMILY, "family": [pair for pair in pairs if not is_least_squares(pair)]}
    recipes = (usual, *({**usual, **change} for change in _changes(family)))
    name = family.name.replace("_", " ")
    return Check(
        f"families.{family.name}",
        "families",
        "agreement",
        f"A fit of the {name} family minimises the deviance plus the penalty, under each link.",
        recipes,
        cases=_CASES_PER_RECIPE * len(recipes),
    )


def checks() -> list[Check]:
    """One check for each family that is registered by now."""
    return [_check(family) for family in FAMILIES.values()]
