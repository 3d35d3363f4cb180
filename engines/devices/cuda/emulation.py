"""The CUDA engine without a GPU: its kernels compiled for the host, and NumPy in place of CuPy.

This checks the kernels' logic and all the code around them. It says nothing about a real device.
"""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.devices.cuda.dense import THREADS_PER_BLOCK, Dense
from exactgam.errors import SetupError


class Emulation(Dense):
    """See `devices.Device`."""

    xp = np
    special = special
    description = "emulation: the CUDA kernels compiled for the host, with no GPU"
    memory = 1 << 24

    def __init__(self) -> None:
        if (compiler := shutil.which("c++")) is None:
            raise SetupError("emulating the CUDA kernels needs a C++ compiler, `c++`, on the PATH")
        options = ["-O2", "-std=c++17", "-ffp-contract=off", "-shared", "-fPIC"]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            library, shim = Path(folder, "kernels.so"), Path(__file__).with_name("shim.cpp")
            subprocess.run([compiler, *options, shim, "-o", library], check=True)
            self._library = ctypes.CDLL(str(library))

    def launch(self, kernel: str, threads: int, *arguments: Any) -> None:
        # A kernel sees only an address, so a strided view would be misread on a GPU as well.
        assert all(isinstance(a, int) or a.flags.c_contiguous for a in arguments)
        words = [a if isinstance(a, int) else a.ctypes.data for a in arguments]
        packed = (ctypes.c_longlong * len(words))(*words)
        blocks = -(-threads // THREADS_PER_BLOCK)
        if self._library[f"launch_{kernel}"](blocks, THREADS_PER_BLOCK, packed, len(words)):
            raise TypeError(f"{kernel} does not take {len(words)} arguments")

    def host(self, array: Floats) -> Floats:
        return array
