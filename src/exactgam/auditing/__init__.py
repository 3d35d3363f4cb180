"""The audit of a fit that a user already has, from that fit's own matrices.

Start with `api`, which runs these steps in order. `libraries` turns a fitted model into a
`fit_file`, whose large arrays `arrays` reads. `solution` finds the right answer with the tools in
`solving`. `grading` compares the library's answers with it, `conventions` recognises other
definitions, and `diagnosis` names the cause of an error. `description` and `basis` speak of the
model itself. `outcome` is the result, and `page` draws it.
"""
