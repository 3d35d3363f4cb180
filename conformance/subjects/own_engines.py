"""The adapter of our own engines. They are asked through the protocol like any other subject."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.terms import BASES

DEVICES = ("cpu", "cuda", "cuda-emulated")
DIGITS = 12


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
        "capabilities": {
            "bases": [name for name in BASES if name not in ("thin_plate", "cyclic_bspline")],
            "constraints": ["none"],
            "by": True,
            "infinite_lambda": True,
            "coefficients": True,
            "options": ["method", "start", "order", "tolerance", "max_sweeps"],
            "select": ("gcv", "gcv_per_term", "ubre", "reml"),
        },
    }
    return fit
