"""A run: from a subject to its outcomes and findings.

Start with `campaign`. It runs the `smoke` test, cuts the cases into `batches`, and gives those as
`work_units` to `workers`. `apply_checks` poses one case and asks each check for its grade. Failures
are sorted by `symptoms`, and told apart into `causes` by `experiments` on their `features`. Each is
recorded by `findings`, and `merging` makes one finding of the symptoms of one cause.
"""
