"""Adapters of Python libraries that smooth one variable. They share `one_variable`."""
