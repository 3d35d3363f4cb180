"""The number systems of the engines, with no knowledge of models.

Read `arrays` for the names of the array types, and `double_double` for arrays of about 32 digits.
Their loops are in `elementwise` and `double_double_kernels`, which `simd` compiles. `sparse` holds
matrices that are mostly zero, `blocked/` those that a large factor gives, and `rational` the
exact ones with which a basis is set up. `dense` has the factorisations in doubles that a search
repeats. `memory` says how much room there is for any of them, and `threads` shares out the work.
"""
