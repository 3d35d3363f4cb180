"""How a reply is graded.

1. `answered` tells which problem a reply answers, with `rounded_design` if it brings its own.
   `grade_reply` sets it beside `conformance.truth`, which stands on `exact` for the answer, and on
   `scales` and `sensitivity` for the allowed error. `grades` has the record of a verdict.
2. `rivals` looks for a better λ than the one that a subject chose.
3. `diagnosis` explains a wrong answer by `variants`, whose statistics `reread` works out. `fresh`
   tests a fitted constant on new problems, and `admissions` reads the library's own warnings.
"""
