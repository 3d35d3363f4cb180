"""How far a term's computed columns and penalties are from exact ones that span the same model.

Read the modules in this order:

- `eigenspace`: the distance of computed eigenvectors from a matrix's dominant subspace
- `thin_plate`: from that, the distance of a thin plate basis from an exact one
- `values`: bounds on any margin's functions over some rows, and on their errors
- `margins`: a margin's exact means, norm and penalties
- `enclosure`: exact coefficients next to a term's working coordinates, and the penalty on them
"""
