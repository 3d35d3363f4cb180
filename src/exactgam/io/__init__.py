"""Reading and writing files. What a cell or a number means is left to `exactgam.values`.

Read in this order:

- `table_formats`: the cells of a text file, a workbook or a Parquet file
- `tables`: a table file as named columns, without its empty rows
- `parquet_parts`: Parquet data that is read a piece at a time
- `problem_files`: problems, in JSON or TOML
- `safe_write`: writing a file whole, and never over an input or a person's text
"""
