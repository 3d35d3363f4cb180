"""Showing results to people: in a terminal or a notebook, or as Markdown, LaTeX or HTML.

Read in this order:

- `document`: a short mathematical document, and its four forms
- `notebook`: the hooks by which a notebook shows an object that has a document
- `result_text`: a solved problem as a table of exact values beside decimals
- `progress`: messages on standard error during long work
"""
