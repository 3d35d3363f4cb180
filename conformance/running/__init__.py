"""A run: from a subject to its outcomes and findings.

Start with `records`, then `campaign`. It runs the `smoke` test, and gives `work_units` to
`workers`. Failures are sorted by `symptoms`, told apart into `causes` by `experiments`, and
recorded by `findings`. `baseline`, `baseline_files` and `regressions` compare a run with the past.
"""
