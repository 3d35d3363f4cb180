"""Generators, checks, adapters and reports that grade any GAM implementation."""
