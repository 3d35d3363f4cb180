"""The CUDA device, and its emulation on the host."""
