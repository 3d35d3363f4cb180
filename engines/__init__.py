"""Float64 fits. Independent of `exactgam.reference` by design."""

from exactgam.engines import devices
from exactgam.problem import Options, Problem
from exactgam.result import Result


def solve(problem: Problem, options: Options | None = None, *, device: str = "cpu") -> Result:
    """Solve a problem in floating point. `options` defaults to the problem's own."""
    from exactgam.engines.smoothing_spline import routing  # Numba loads only once it is needed.

    return routing.solve(problem, options, device)


def require(device: str) -> str:
    """The hardware behind a device's name; a `SetupError` says what is missing if there is none."""
    return devices.get(device).description
