"""Adapters of real libraries. They run in the library's environment and never import exactgam."""
