"""What a claim says, and whether a true value bears it out. Nothing here solves a problem.

Read in this order:

- `paths`: a file's `claims` as a flat list, and the way from each claim to its true value
- `judging`: the verdict on a claimed number, list or matrix
- `formulas`: claims such as `(3 - sqrt(5))/2`
- `rules`: quantities that have more than one right answer
- `text`: claimed and true values, as text and as TeX
"""
