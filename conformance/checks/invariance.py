"""Changes that must not change the fit.

Both problems of a pair are graded against their exact answers, which the invariance makes equal.
A library that places its own knots is thereby held to the same standard as any other.
"""

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import Check


def _invariance(name: str, summary: str, twist: Recipe, **recipe: tuple[object, ...]) -> Check:
    recipes = ({**recipe, **twist},)
    return Check(
        f"invariance.{name}", "solve", "invariance", summary, recipes, 12, twist=tuple(twist)
    )


CHECKS = (
    _invariance(
        "x_units",
        "Scaling x by up to 2^±30, and λ to match, changes nothing.",
        {"x_scale": (2.0**30, 2.0**-30, 2.0**30, 2.0**-30, 2.0**10, 2.0**-10)},
    ),
    _invariance("x_shift", "Adding up to 10⁹ to x changes nothing.", {"x_shift": (1e6, 1e9, 1e9)}),
    _invariance("y_units", "Scaling y by 2^±30 scales the fit.", {"y_scale": (2.0**30, 2.0**-30)}),
    _invariance("y_shift", "Adding up to 10⁹ to y shifts the fit.", {"y_shift": (1e6, 1e9, 1e9)}),
    _invariance(
        "weight_units",
        "Scaling the weights and λ together changes nothing.",
        {"w_scale": (2.0**-30, 2.0**30)},
    ),
    _invariance("row_order", "The order of the rows changes nothing.", {"rearranged": ("rows",)}),
    _invariance(
        "term_order",
        "The order of the terms changes nothing.",
        {"rearranged": ("terms",)},
        terms=(2, 3),
    ),
    _invariance(
        "repeated_rows",
        "A row of whole weight w acts as w copies of the row.",
        {"rearranged": ("repeats",)},
        weights=("whole",),
        terms=(1, 1, 2),
    ),
    _invariance(
        "zero_weight_rows", "Rows of zero weight change nothing.", {"rearranged": ("padding",)}
    ),
)
