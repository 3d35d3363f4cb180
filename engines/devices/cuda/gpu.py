"""The CUDA device, on CuPy."""

from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.devices.cuda.dense import SOURCE, THREADS_PER_BLOCK, Dense
from exactgam.errors import SetupError

OPTIONS = ("--fmad=false", "--std=c++17")


class Gpu(Dense):
    """The current CUDA device. Its arrays come from CuPy's pool of plain device allocations."""

    def __init__(self) -> None:
        try:
            import cupy
            import cupyx.scipy.special
        except ImportError as error:
            raise SetupError(
                f"the CUDA engine needs CuPy ({error}): install exactgam with its `cuda` extra"
            ) from None
        try:
            name = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
            self._module = cupy.RawModule(code=SOURCE, options=OPTIONS)
            self._module.compile()
            free, _ = cupy.cuda.runtime.memGetInfo()
        except Exception as error:  # CuPy's runtime, driver and compiler errors share no base.
            raise SetupError(f"the CUDA engine found no working GPU: {error}") from None
        self.xp, self.special, self.description = cupy, cupyx.scipy.special, name
        # The size of a chunk fixes the order of the sums, so it follows the card and not what
        # happens to be free, unless little is.
        self.memory = 1 << min(32, (free // 8).bit_length() - 1)

    def launch(self, kernel: str, threads: int, *arguments: Any) -> None:
        typed = tuple(np.int64(a) if isinstance(a, int) else a for a in arguments)
        blocks = -(-threads // THREADS_PER_BLOCK)
        self._module.get_function(kernel)((blocks,), (THREADS_PER_BLOCK,), typed)

    def host(self, array: OnDevice) -> Floats:
        on_host: Floats = self.xp.asnumpy(array)
        return on_host

    def gram(self, left: Any, right: Any) -> Any:
        """As in `Dense`, without the transposed copy that `cupy.matmul` makes of a batch."""
        from cupy_backends.cuda.libs import cublas

        count, run, width = left.shape
        out, (one, zero) = self.xp.empty((count, width, width)), np.array([[1.0], [0.0]])
        # To cuBLAS, which reads by columns, a run is the width × run matrix Sᵀ.
        a, b = ((runs.data.ptr, width, run * width) for runs in (left, right))
        cublas.dgemmStridedBatched(
            self.xp.cuda.device.get_cublas_handle(), cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_T,
            width, width, run, one.ctypes.data, *a, *b,
            zero.ctypes.data, out.data.ptr, width, width * width, count,
        )  # fmt: skip
        return out
