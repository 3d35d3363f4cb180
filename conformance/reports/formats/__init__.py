"""One layout, written for each kind of reader: `terminal`, `markdown`, `page` (HTML) and `junit`.

`plots` and `templates/` serve the page. None of them decides a verdict.
"""
