"""How a reply is graded.

1. `batches` cuts a run into cases, and `apply_checks` poses one and asks each check for its grade.
2. `grade_reply` sets a reply beside `conformance.truth`, which stands on `exact` for the answer,
   and on `scales` and `sensitivity` for the allowed error. `grades` has the record of a verdict.
   `rounded_design` restores the rank of a design that a reply brings.
3. `rivals` looks for a better λ than the one that a subject chose.
4. `diagnosis` explains a wrong answer by `variants`, whose statistics `reread` works out. `fresh`
   tests a fitted constant on new problems, and `admissions` reads the library's own warnings.
"""
