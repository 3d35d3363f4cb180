"""The harness, which grades any GAM implementation against exact answers.

`api` is `exactgam.check`. `specs` names a subject, and `subjects/` talks to it, through `adapters/`
for a real library. `cases/` builds the problems, or `own_data` takes the user's. `checks/` says
what must hold, and `grading/` compares a reply with the `truth`. `running/` gathers a run and its
findings into `records/`, `baselines/` compares them with the past, and `reports/` writes them.
`testing` is the pytest helper, `confirm` runs a report's programs, `export` writes the `frozen/`
cases, and `schemas` the protocol's JSON schemas.
"""
