"""The base of every record that is read from a file, and its one-line error messages."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from exactgam.errors import InputError, LimitError
from exactgam.values.numbers import exact, shown

NUMBER_SCHEMA = {"type": ["number", "string"]}


def unchanged(value: Any) -> Any:
    """A serializer that keeps exact values exact. `io.json_text` turns them into text."""
    return value


Number = Annotated[
    Fraction, PlainValidator(exact), PlainSerializer(unchanged), WithJsonSchema(NUMBER_SCHEMA)
]


def _whole(value: Any) -> int:
    if (number := exact(value)).denominator != 1:
        raise InputError(f"{shown(number)} is not a whole number")
    return number.numerator


Count = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Name = Annotated[str, Field(min_length=1)]


def at_most(limit: int) -> AfterValidator:
    """A limit on a `Count`."""

    def check(count: int) -> int:
        if count > limit:
            raise LimitError(f"{shown(count)} is past the limit of {limit:,}")
        return count

    return AfterValidator(check)


def suggestion(word: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them.

    >>> suggestion("lamda", ["lambda"]), suggestion("z", ["a", "b"])
    ("did you mean 'lambda'?", 'expected one of a, b')
    """
    names = list(map(str, known))
    folded = {name.casefold(): name for name in names}
    if isinstance(word, str) and (close := get_close_matches(word[:99].casefold(), folded, n=1)):
        nearest = folded[close[0]]
        # The nearest spelling may mean the opposite, as cpu does to gpu, so a short list is given.
        others = ", ".join(name[:40] for name in names if name != nearest)
        return f"did you mean {nearest!r}?" + (f" Or: {others}" if 1 < len(names) < 5 else "")
    listed = ", ".join(name[:40] for name in names[:20]) + ", …" * (len(names) > 20)
    return f"expected one of {listed}" if names else "there are none"


_EXPECTED = {
    "tuple_type": "a list",
    "list_type": "a list",
    "string_type": "text",
    "string_too_short": "a name",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "dict_type": "keys with their values",
    "model_type": "keys with their values",
    "model_attributes_type": "keys with their values",
}


def _reason(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors in the words of a file's author."""
    kind, context, given = error["type"], error.get("ctx", {}), error["input"]
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind]} but found {shown(given)}"
    if kind == "missing":
        return "this is required, and missing"
    if kind == "union_tag_not_found":
        return f"the key {context['discriminator']} is required, and missing"
    if kind in ("literal_error", "union_tag_invalid"):
        word = context.get("tag", given)
        known = re.findall("'(.*?)'", context.get("expected_tags") or context["expected"])
        what = context.get("discriminator", "value").strip("'")
        if known:
            return f"unknown {what} {shown(word)}: {suggestion(word, known)}"
    return str(context.get("error") or error["msg"].replace("Tuple", "the list"))


def _place(path: tuple[int | str, ...], given: Any) -> str:
    """`terms[0].knots`: pydantic's path to a fault, without the tags that it adds for unions."""
    place = ""
    for step in path:
        if isinstance(given, Mapping):
            if step not in given and any(isinstance(v, str) and v == step for v in given.values()):
                continue
            given = given.get(step)
        elif isinstance(given, list | tuple) and isinstance(step, int) and step < len(given):
            given = given[step]
        place += f"[{step}]" if isinstance(step, int) else f".{step}"
    return place.lstrip(".")


class Record(BaseModel):
    """A frozen record that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            cls.check_keys(given)
        return given

    @classmethod
    def check_keys(cls, keys: Iterable[object]) -> None:
        """Refuse a key that is not a field, and suggest one that is."""
        fields = cls.__pydantic_fields__
        known = [field.alias or name for name, field in fields.items()]
        for key in keys:
            if key not in fields and key not in known:
                raise InputError(f"unknown key {shown(key)}: {suggestion(key, known)}")

    @classmethod
    def parse(cls, given: Any, context: object = None) -> Self:
        """Validate a mapping; a fault is an `InputError` that says where it is."""
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as failure:
            error = failure.errors()[0]
            cause = error.get("ctx", {}).get("error")
            message = f"{_place(error['loc'], given)}: {_reason(error)}".removeprefix(": ")
            raise (LimitError if isinstance(cause, LimitError) else InputError)(message) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.parse({**dict(self), **changes})
