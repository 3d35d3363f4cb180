"""Whether a problem is small enough for rationals. The estimate reads sizes, never a clock."""

import math
from typing import Literal

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_RATIONAL_WORK
from exactgam.reference.arithmetic.linalg import determinant_bits
from exactgam.reference.model.normal_equations import System

Arithmetic = Literal["auto", "rational", "balls"]

_SMALL_WORK = 2


def rational_work(system: System) -> float:
    """The work of a full solve in rationals, in units of roughly one CPU second.

    Each entry of H⁻¹ and each value at a row is a long fraction to reduce. Memory grows more
    slowly than the work, so a bound on this bounds both.
    """
    data, size = system.data, system.design.size
    if not data.exact:
        return math.inf
    bits = determinant_bits(data.gram) + determinant_bits(system.penalty)
    bits += max(entry.height_bits() for entry in data.moment.entries())
    rows = data.design.rows + (data.new.rows if data.new else 0)
    fractions = size**2 * (4 + size / 4) + rows * (2 * len(data.spaces) + size)
    return float(fractions * (1 + (bits / 1000) ** 1.5) * 4e-7)


def _require(work: float, job: str) -> None:
    if work == math.inf:
        raise InputError(f"{job} needs rationals, and a basis here has irrational values")
    if work > MAX_RATIONAL_WORK:
        raise LimitError(
            f"{job} is past the limit on work in rationals ({work:.3g} against "
            f"{MAX_RATIONAL_WORK}); a direct solve in balls takes larger problems"
        )


def require_rational(system: System, job: str) -> None:
    """Refuse a job that needs rationals and cannot afford them."""
    _require(rational_work(system), job)


def stays_rational(system: System, arithmetic: Arithmetic, solves: float = 1) -> bool:
    """Whether a job that costs so many `solves` is rational: as asked, or for `auto` if quick."""
    if arithmetic == "auto":
        return solves * rational_work(system) <= _SMALL_WORK
    if arithmetic == "rational":
        _require(solves * rational_work(system), "this problem")
    elif arithmetic != "balls":
        raise InputError(f"arithmetic must be auto, rational or balls, not {arithmetic!r:.40}")
    return arithmetic == "rational"


def _spectrum_work(system: System) -> float:
    """A characteristic polynomial is found modulo many primes, and then factored."""
    return rational_work(system) * system.design.size**2 / 20


def affords_spectrum(system: System) -> bool:
    """Whether exact eigenvalues are quick."""
    return _spectrum_work(system) <= _SMALL_WORK


def require_spectrum(system: System, job: str) -> None:
    """Refuse a job that needs exact eigenvalues and cannot afford them."""
    _require(_spectrum_work(system), job)
