"""Exact and certified mathematics. Independent of `exactgam.engines` by design."""
