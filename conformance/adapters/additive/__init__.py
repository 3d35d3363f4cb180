"""Adapters of Python libraries that fit several terms. `ports` is shared by the ports of mgcv."""
