"""A run: from a subject to its outcomes and findings.

Start with `campaign`. It runs the `smoke` test, cuts the cases into `batches`, and gives those as
`work_units` to `workers`. `apply_checks` poses one case and asks each check for its grade. Failures
are sorted by `symptoms`, told apart into `causes` by `experiments`, and recorded by `findings`.
"""
