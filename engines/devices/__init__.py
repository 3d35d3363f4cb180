"""Where the arithmetic on rows happens. A device supplies three products with the raw design B.

`Device` below is the interface. `cpu` implements it with the Numba kernels of `cpu_columns`,
`cpu_design`, `cpu_kernels`, `cpu_sums` and `cpu_roots`, and `cuda` for a GPU and for its emulation.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.errors import InputError, SetupError
from exactgam.values.schema import suggestion

if TYPE_CHECKING:
    from exactgam.engines.arithmetic.double_double import DoubleDouble
    from exactgam.engines.design.kernel_plan import Plan


class Device(Protocol):
    """`x` holds a chunk's columns as rows, and `x_lo` their low parts or no rows at all.

    A product works in double-double throughout if it is `precise` or is given `DoubleDouble`s.
    """

    xp: Any
    """The array namespace of the device."""
    special: Any
    """Its `scipy.special`."""
    description: str
    threads: int
    memory: int
    """The bytes of its own memory that one chunk may take, and 0 if it works in the host's."""

    def chunks(self, rows: int, plan: Plan | None) -> int:
        """Into how many chunks to cut so many rows. It must not depend on the `threads`."""

    def stacked(self, columns: Sequence[Any], size: int) -> OnDevice:
        """Columns of `size` numbers, from the host or the device, as the rows of an array."""

    def host(self, array: OnDevice) -> Floats:
        """The array in host memory."""

    def dot(self, plan: Plan, x: OnDevice, x_lo: OnDevice, c: Numbers) -> OnDevice:
        """Bc. For a matrix c, a row for each of its columns."""

    def products(
        self,
        plan: Plan,
        x: OnDevice,
        x_lo: OnDevice,
        u: OnDevice,
        w: OnDevice | None,
        precise: bool,
        rough: bool = False,
    ) -> DoubleDouble:
        """On the host: the row uᵀB and below it, if `w` ≥ 0 is given, M with M + Mᵀ = BᵀWB.

        Unless `precise`, the rows of √W·B are rounded to doubles. Their sums must still be as
        accurate as `solvers.error_bound` takes them to be, unless a `rough` M will do, as it does
        to steer an iteration. If the plan has `places`, a device may give in place of M the rows of
        BᵀWB at those places: first the border's, and then for each column those of its own level.
        Rows of zeros may follow.
        """

    def quadratic(self, plan: Plan, x: OnDevice, x_lo: OnDevice, m: Floats) -> OnDevice:
        """diag(B M Bᵀ) for a symmetric M."""


_DEVICES = {
    "cpu": ("cpu", "Cpu"),
    "cuda": ("cuda.gpu", "Gpu"),
    "cuda-emulated": ("cuda.emulation", "Emulation"),
}


@cache
def get(name: str) -> Device:
    """The device of this name; a `SetupError` says what is missing if it cannot run here."""
    if name not in _DEVICES:
        raise InputError(f"unknown device {name!r}: {suggestion(name, list(_DEVICES))}")
    module, kind = _DEVICES[name]
    device: Device = getattr(import_module(f"{__name__}.{module}"), kind)()
    return device


_WORTH_A_GPU = 10**9
"""Rows times coefficients from which the GPU gains even with its start-up and the transfers."""


def choose(name: str, rows: int, size: int, resident: bool = False) -> str:
    """The device for a fit of `size` coefficients, whose data may be `resident` on a GPU already.

    Only `auto` ever settles for the CPU.
    """
    if name != "auto":
        get(name)
        return name
    if resident:
        return choose("cuda", rows, size)
    if rows * size >= _WORTH_A_GPU:
        with suppress(SetupError):
            return choose("cuda", rows, size)
    return "cpu"
