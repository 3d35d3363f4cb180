"""Is this GAM fit right, and to how many digits?"""

from importlib import import_module
from typing import Any

# Names load on first use, so that importing the package costs nothing.
_HOMES = {
    "GAM": "engines.estimator.gam",
    "SmoothingSpline": "engines.smoothing_spline.estimator",
    "ExactgamError": "errors",
    "InputError": "errors",
    "LimitError": "errors",
    "SetupError": "errors",
    "Options": "problem",
    "Problem": "problem",
    "Result": "result",
    "check": "conformance.api",
    "export": "conformance.export",
    "conformance_tests": "conformance.testing",
    "FitError": "engines.estimator.outcomes",
    "NotUniqueWarning": "engines.estimator.outcomes",
    "fit": "engines.estimator.gam",
    "load": "io.problem_files",
    "save": "io.problem_files",
    "solve": "solving",
    "steps": "reference.verify",
    "verify": "reference.verify",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exactgam' has no attribute {name!r}")
    return getattr(import_module(f"exactgam.{_HOMES[name]}"), name)
