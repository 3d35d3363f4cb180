"""Single values and columns of them, as users write them. Nothing here knows of models or files.

Read in this order:

- `numbers`: exact numbers, to and from text
- `schema`: the base of every record that is read from a file
- `json_text`: the one writer of JSON
- `dates`: dates and times as numbers of days
- `levels`: the levels of a factor, their order, and how a cell is matched to one
- `cells`: a column from any source (a file, pandas, Polars, Arrow, NumPy, a list) in one form
- `meaning`: the one place that decides whether those cells are numbers, dates or labels
- `columns` and `doubles`: the result as exact numbers for a problem, and as doubles for a fit
- `totals`: a last row that only sums up the others
- `arithmetic` and `expression`: arithmetic as text, and piecewise polynomials written in it
- `definite`: whether a rational matrix is positive semi-definite
"""
