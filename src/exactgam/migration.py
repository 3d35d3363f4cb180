"""The versions of the problem format, and how an older problem is stated in the present one.

Format 1 had no `constraint`: a term was only recentred after the fit. It also took the entries of
a penalty's `matrix` or `root` as exact. Both are still keys of format 2. It read a label that
spelt a number as that number, and sorted the levels, so its levels are written out here.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from exactgam.errors import InputError
from exactgam.values import meaning
from exactgam.values.cells import Text, as_cells, raw_column
from exactgam.values.columns import number_column
from exactgam.values.dates import kind_of_time
from exactgam.values.levels import Level, sorted_levels
from exactgam.values.numbers import NUMBER, exact, is_number, shown

FORMAT = "exactgam-problem/2"
"""The value of a problem file's optional `format` key. A file without it is in this format."""

FORMAT_1 = "exactgam-problem/1"

FILE_KEYS = ("format", "checksum")
"""Keys that describe a file, and are no part of its problem."""


def upgrade(given: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of the problem in a file of any format, as the present format has them.

    >>> upgrade({"format": FORMAT_1, "terms": [{"basis": "natural", "x": "x", "lambda": 1}]})
    {'terms': [{'constraint': 'none', 'basis': 'natural', 'x': 'x', 'lambda': 1}]}
    """
    version = given.get("format", FORMAT)
    if not isinstance(version, str) or version not in (FORMAT, FORMAT_1):
        raise InputError(f"the format is {shown(version)}, and this exactgam reads {FORMAT!r}")
    keys = {key: value for key, value in given.items() if key not in FILE_KEYS}
    if version == FORMAT_1 and "terms" in keys:
        keys["terms"] = terms_from_format_1(keys["terms"])
        # Whatever is malformed is left for validation to name.
        with suppress(InputError, LookupError, TypeError, AttributeError):
            _write_out_levels(keys)
    return keys


def terms_from_format_1(terms: Any) -> Any:
    """A list of terms, not yet validated, with the keys that give them format 1's answers."""
    if not isinstance(terms, list | tuple):
        return terms
    return [_term_from_format_1(term) if isinstance(term, Mapping) else term for term in terms]


def _term_from_format_1(term: Mapping[str, Any]) -> dict[str, Any]:
    keys = {"constraint": "none", **term}
    if isinstance(penalty := term.get("penalty"), Mapping) and (
        penalty.get("matrix") is not None or penalty.get("root") is not None
    ):
        keys["penalty"] = {"rounded": False, **penalty}
    for key in ("levels", "by_levels"):
        if isinstance(term.get(key), list | tuple):
            keys[key] = list(map(_by_value, term[key]))
    if "margins" in term:
        keys["margins"] = terms_from_format_1(term["margins"])
    return keys


def _by_value(label: object) -> Any:
    return exact(label) if isinstance(label, str) and is_number(label) else label


_NUMERAL = re.compile(f"{NUMBER.pattern}|[+−-]?[0-9][0-9.,' \u00a0\u202f]*")
"""In format 1, a `by` column was numeric if any cell was of this form."""


def _write_out_levels(keys: dict[str, Any]) -> None:
    """Give each factor in the migrated `keys` the levels that format 1 took from its data."""

    def labels(name: str) -> list[Level]:
        for table in (keys[key] for key in ("data", "predict") if key in keys):
            # In a table file, 1,5 and true were numbers, even as levels. Dates were labels.
            if isinstance(table[name], Text) and not kind_of_time(table[name].cells.values[0]):
                with suppress(InputError):
                    table[name] = number_column(name, table[name])
        return meaning.labels_in(name, as_cells(raw_column(name, keys["data"][name])))

    for key in ("data", "predict"):
        if isinstance(keys.get(key), Mapping):
            keys[key] = dict(keys[key])
    for term in keys["terms"]:
        if term["basis"] in ("factor", "random"):
            found = sorted_levels(map(_by_value, labels(term["x"])))
            term["levels"] = term.get("levels") or found
        if term.get("by"):
            cells = labels(term["by"])
            if all(isinstance(cell, str) and not _NUMERAL.fullmatch(cell) for cell in cells):
                term["by_levels"] = term.get("by_levels") or sorted_levels(cells)
            elif not term.get("by_levels"):
                keys["data"][term["by"]] = number_column(term["by"], keys["data"][term["by"]])
