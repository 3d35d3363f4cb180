"""The CUDA device, and its emulation on the host.

`basis.cu` has the kernels, and `dense` the products that are made of them. `gpu` runs those through
CuPy, and `emulation` compiles the same kernels for the host, where there is no GPU.
"""
