"""A run beside the past.

`baseline` holds it to a list of known failures, which `baseline_files` reads and writes.
`regressions` finds the cases and digits that it has lost since a saved report.
"""
