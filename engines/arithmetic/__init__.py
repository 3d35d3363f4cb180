"""The number systems of the engines, with no knowledge of models.

Read `arrays` for the names of the array types, and `double_double` for arrays of about 32 digits.
Their loops are in `double_double_kernels`, which `simd` compiles. `sparse` holds matrices that are
mostly zero, and `rational` the exact matrices with which a basis is set up.
"""
