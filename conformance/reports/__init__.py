"""Runs as they are shown and saved.

Read `summary` (a run's tallies), `sentences` and `findings` (one finding laid out) and `layout`
(the whole, in reading order). `programs` writes a finding's program, and `changes` compares
releases. `saved` is report.json, `formats` the other files, and `folder` writes them all.
"""
