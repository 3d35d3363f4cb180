"""The bases that a problem may name. A basis from another package registers its record here."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    SerializeAsAny,
    TypeAdapter,
)

from exactgam.errors import InputError
from exactgam.terms.base import BaseTerm
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

BASES: dict[str, type[BaseTerm]] = {}
"""The record of each basis, by the value of its `basis` key."""

_Record = TypeVar("_Record", bound=type[BaseTerm])


def register_basis(record: _Record) -> _Record:
    """Let problems name a basis. Use it as a decorator on a subclass of `BaseTerm`.

    The record's field `basis` has the name as its default. Each solver then needs the functions:
    the reference through `reference.model.marginals.marginal_of`, and the engines likewise.
    """
    name = record.__pydantic_fields__["basis"].default
    if BASES.setdefault(name, record) is not record:
        raise InputError(f"there is already a basis named {name!r}")
    return record


def _read_term(given: Any) -> Any:
    if isinstance(given, BaseTerm):
        return given
    if not isinstance(given, Mapping):
        raise InputError(f"expected keys with their values but found {shown(given)}")
    if "basis" not in given:
        raise InputError("the key 'basis' is required, and missing")
    name = given["basis"]
    if not isinstance(name, str) or name not in BASES:
        raise InputError(f"unknown basis {shown(name)}: {suggestion(name, BASES)}")
    return BASES[name].model_validate(given)


@dataclass(frozen=True)
class _AnyBasis:
    """Makes the JSON schema of a term the union of the bases that are registered by then."""

    but: str | None = None

    def __get_pydantic_json_schema__(self, _: object, handler: GetJsonSchemaHandler) -> Any:
        union: Any = reduce(operator.or_, (BASES[name] for name in BASES if name != self.but))
        return handler(TypeAdapter(Annotated[union, Field(discriminator="basis")]).core_schema)


Term = Annotated[SerializeAsAny[BaseTerm], BeforeValidator(_read_term), _AnyBasis()]
"""A field that holds a term of any registered basis."""

Margin = Annotated[SerializeAsAny[BaseTerm], BeforeValidator(_read_term), _AnyBasis(but="tensor")]
