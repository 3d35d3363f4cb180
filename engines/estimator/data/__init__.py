"""From what a user passes to `fit` or `predict` to the rows that the engines read.

Read in this order:

- `sources`: the named columns of an array, a frame, a mapping or a file
- `table`: those columns as a `Table` in memory, which a formula surveys and a fit reads
- `survey`: the range and the distinct values of a column, found in passes over the rows
- `partitioned`: the same `Table` for data in Dask's partitions
- `merging`: what is known of a whole column, from what each partition shows
- `missing`: leaving out the rows that have a missing value
- `reading`: the table for one fit or prediction, with its response, weights and offset
- `notes`: what a summary says of dropped rows and of dates
"""
