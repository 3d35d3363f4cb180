"""What a run found, as plain records that every other part may read.

`runs` has the outcomes and findings of one run, and `entries` a report of several. `text` writes
their numbers and a subject's words safely.
"""
