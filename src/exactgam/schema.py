"""The base of every record that is read from a file, and its one-line error messages."""

from collections.abc import Mapping
from difflib import get_close_matches
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from exactgam.errors import InputError, LimitError
from exactgam.numbers import exact

NUMBER_SCHEMA = {"type": ["number", "string"]}


def unchanged(value: Any) -> Any:
    """A serializer that keeps exact values exact; `files` turns them into text."""
    return value


Number = Annotated[
    Fraction, PlainValidator(exact), PlainSerializer(unchanged), WithJsonSchema(NUMBER_SCHEMA)
]


def suggestion(word: object, known: list[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them."""
    if close := get_close_matches(str(word), known, n=1):
        return f"did you mean {close[0]!r}?"
    return "expected one of " + ", ".join(known[:20])


class Record(BaseModel):
    """A frozen record that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known and key not in cls.model_fields:
                    raise InputError(f"unknown key {key!r:.40}: {suggestion(key, known)}")
        return given

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Validate a mapping; a fault is an `InputError` that says where it is."""
        try:
            return cls.model_validate(given)
        except ValidationError as failure:
            error = failure.errors()[0]
            cause = error.get("ctx", {}).get("error")
            place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error["loc"])
            message = f"{place.lstrip('.')}: {cause or error['msg']}".removeprefix(": ")
            raise (LimitError if isinstance(cause, LimitError) else InputError)(message) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.parse({**dict(self), **changes})
