"""The adapter of our own engines. They are asked through the protocol like any other subject."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, get_args

from exactgam.conformance.subjects.capabilities import Feature, OptionName
from exactgam.errors import InputError
from exactgam.families import FAMILIES
from exactgam.problem import Criterion, Options, Problem
from exactgam.result import ON_REQUEST
from exactgam.terms import BASES, Constraint

DEVICES = ("cpu", "cuda", "cuda-emulated")
DIGITS = 12


def capabilities() -> dict[str, object]:
    """Everything in the problem format, with every basis and family that is registered by now."""
    return {
        "bases": list(BASES),
        "margins": list(BASES),
        "constraints": get_args(Constraint),
        "features": get_args(Feature),
        "shape_programme": "stated",
        "families": {name: family.links for name, family in FAMILIES.items()},
        "estimates": [name for name, family in FAMILIES.items() if family.parameter],
        "by": True,
        "infinite_lambda": True,
        "coefficients": True,
        "options": get_args(OptionName),
        "select": get_args(Criterion),
        "reports": ON_REQUEST,
    }


def adapter(device: str) -> Callable[..., Any]:
    """The `fit` function of one device. Raises `SetupError` if this machine lacks the device."""
    from exactgam import engines

    def fit(problem: dict[str, Any], options: dict[str, Any] | None = None) -> Any:
        try:
            return engines.solve(
                Problem.parse(problem), Options.parse(options or {}), device=device
            )
        except InputError as error:
            return {"status": "refused", "message": str(error)}

    vars(fit)["description"] = {
        "name": device,
        "version": version("exactgam"),
        "hardware": engines.require(device),
        "digits": DIGITS,
        "strict": True,
        "conventions": ["local_optimum_among_several"],
        "capabilities": capabilities(),
    }
    return fit
