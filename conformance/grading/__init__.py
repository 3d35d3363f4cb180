"""How a reply is graded.

1. `batches` cuts a run into cases, and `apply_checks` poses one and asks each check for its grade.
2. `answered` tells which problem a reply answers, with `rounded_design` if it brings its own.
   `grade_reply` sets it beside `conformance.truth`, which stands on `exact` for the answer, and on
   `scales` and `sensitivity` for the allowed error. `grades` has the record of a verdict.
3. `rivals` looks for a better λ than the one that a subject chose.
4. `diagnosis` explains a wrong answer by `variants`, whose statistics `reread` works out. `fresh`
   tests a fitted constant on new problems, and `admissions` reads the library's own warnings.
"""
