"""The rows, as a fit sees them: only through sums over chunks.

`inputs` turns a table's columns into float arrays. `rows` visits them a chunk at a time, on
threads, and `dask_rows` does the same for partitions. `passes` has the basic tasks that run on a
chunk, and `moments` those that a design needs before it can be fitted.
"""
