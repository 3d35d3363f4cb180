"""The versions of the problem format, and how an older problem is stated in the present one.

Format 1 had no `constraint`: a term was only recentred after the fit. It also took the entries of
a penalty's `matrix` or `root` as exact. Both are still keys of format 2.
"""

from collections.abc import Mapping
from typing import Any

from exactgam.errors import InputError
from exactgam.values.numbers import shown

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
    if "margins" in term:
        keys["margins"] = terms_from_format_1(term["margins"])
    return keys
