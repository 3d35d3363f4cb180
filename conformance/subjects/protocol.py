"""The messages of the protocol: what a subject says of itself, and what it answers to a fit."""

import json
import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    create_model,
    model_validator,
)

from exactgam.auditing.arrays import Matrix
from exactgam.auditing.fit_file import FitFile
from exactgam.conformance.subjects import own_matrices
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.result import KEYS, ON_REQUEST, Status, Values
from exactgam.terms import Term
from exactgam.values.numbers import exact
from exactgam.values.schema import Record

MAX_REPORTED_COEFFICIENTS = 500
"""How far reported `terms` may outgrow the problem's, beyond a knot at every row."""

_HEX = re.compile(r"[+-]?0x[0-9a-f]+\.?[0-9a-f]*(p[+-]?[0-9]+)?", re.IGNORECASE)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)


def _double(value: Any) -> float:
    """A JSON number, a C hex float, or the name of a value that is not finite (R's NA is NaN)."""
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number")
    try:
        if isinstance(value, str) and _HEX.fullmatch(value):
            return float.fromhex(value)
        if isinstance(value, float) or (isinstance(value, str) and _NOT_FINITE.fullmatch(value)):
            return float(value)
        return math.nan if value == "NA" else float(exact(value))
    except OverflowError:
        raise InputError("a number is too large for a double") from None


def _listed(value: Any) -> Any:
    """R has no scalars, so its JSON writers turn a list of one entry into that entry."""
    return [value] if isinstance(value, str | int | float) else value


def _hex_decoded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _hex_decoded(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_hex_decoded(entry) for entry in value]
    return _double(value) if isinstance(value, str) and _HEX.fullmatch(value) else value


Double = Annotated[float, PlainValidator(_double), WithJsonSchema({"type": ["number", "string"]})]
Doubles = Annotated[
    list[Double | None],
    BeforeValidator(_listed, json_schema_input_type=list[Double | None] | Double),
]
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]


def _else(default: object) -> WrapValidator:
    """For a key that an older adapter may use for something else: another type means `default`."""

    def validate(given: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(given)
        except ValidationError:
            return default

    return WrapValidator(validate)


Note = Annotated[str | None, _else(None)]
Notes = Annotated[dict[str, str], _else({})]


class Message(Record):
    """A record from another program. Keys that this version does not know are ignored."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        return given


class Description(Message):
    """The answer to `describe`."""

    name: str = Field(min_length=1, max_length=200)
    version: str = Field(max_length=200)
    library: Note = Field(None, description="The library, if this is one of its variants.")
    environment: Note = Field(None, description="The language and its version.")
    newest: Note = Field(None, description="The library's newest release, if that is known.")
    hardware: str | None = Field(None, description="What it runs on, where that matters.")
    digits: Annotated[int, Field(ge=1, le=15)] | None = Field(
        None, description="The digits to grade at, where the subject claims more than the default."
    )
    strict: bool = Field(False, description="Whether refusing a well-posed case is a failure.")
    capabilities: Capabilities = Capabilities()
    conventions: Texts = Field(
        (), description="The named other problems that the library documents that it solves."
    )
    sources: Notes = Field({}, description="Where the library documents each convention.")

    @property
    def runtime(self) -> str | None:
        """The environment, and any release that is newer than the one in it."""
        newer = f"the newest release is {self.newest}" * (self.newest not in (None, self.version))
        return ", ".join(filter(None, [self.environment, newer])) or None


class Bounds(Message):
    """Claimed bounds on the greatest error of `fitted`, `objective`, `edf` and so on."""

    fitted_error: Double | None = None
    objective_gap: Double | None = None
    edf_error: Double | None = None
    se_error: Double | None = Field(None, description="The bound for `standard_errors`.")
    predicted_error: Double | None = None


class Snippet(Message):
    """The library calls that gave a reply: `setup`, then one expression for each result key."""

    language: Literal["python", "r"]
    setup: str
    values: dict[str, str]


if TYPE_CHECKING:

    class _Numbers(Message, Values[float]):
        """A field of doubles for each key of a result."""

else:
    _BY_DEPTH = (Double, Doubles, list[Doubles])
    _Numbers = create_model(
        "_Numbers",
        __base__=Message,
        **{name: (_BY_DEPTH[len(key.shape)] | None, None) for name, key in KEYS.items()},
    )


class Without(_Numbers):
    """Keys of a result again, once a suspected cause has been taken out of the library."""

    summary: str = Field(description="What the library does, as a clause.")
    concurvity: Doubles | None = None


_BY_TERM = [name for name, key in KEYS.items() if {"terms", "lambdas"} & set(key.shape)]
_BY_TERM += ["intercept", "concurvity", "terms"]


def _new_rows(problem: Problem) -> int:
    return len(next(iter(problem.predict.values()))) if problem.predict else 0


class Reply(_Numbers):
    """The answer to `fit`: any key of a result, in doubles. Null means that none is offered.

    NaN is kept, so that it can fail. A subject that broke or hung is given the status `crashed` or
    `timeout`.
    """

    status: Status | Literal["unsupported", "refused", "crashed", "timeout"]
    message: str | None = None
    warnings: Texts = ()
    terms: Annotated[tuple[Term, ...], BeforeValidator(_hex_decoded)] | None = Field(
        None, description="The terms really used, where the library chose its knots or λ."
    )
    matrices: Annotated[FitFile, BeforeValidator(_hex_decoded)] | None = Field(
        None, description="The library's own design and penalties, in place of `terms`."
    )
    predicted_design: Annotated[Matrix, BeforeValidator(_hex_decoded)] | None = Field(
        None, description="That design at `predict`."
    )
    snippet: Snippet | None = None
    unique: StrictBool | None = None
    certificate: Bounds | None = None
    concurvity: Doubles | None = Field(
        None, description="For each term, the greatest R² of a function of its own on the others."
    )
    errors: Notes = Field(
        {}, description="For each key that is missing because its own call raised, the message."
    )
    other_ways: Annotated[dict[str, Doubles], BeforeValidator(lambda given: given or {})] = Field(
        {}, description="`fitted` again by other routes, such as another solver or a second fit."
    )
    without: Annotated[dict[str, Without], _else({})] = Field(
        {}, description="By the name of each suspected cause, the answer without it."
    )
    outside_contract: Note = Field(
        None, description="Where the library documents that it is unreliable for such input."
    )

    def solved(self, problem: Problem) -> Problem:
        """The problem that this reply answers: `problem` with the reported terms, if any.

        A reported term that states no constraint has the one that was asked for.
        """
        if self.matrices is not None:
            return own_matrices.as_problem(self.matrices, self.predicted_design, problem)
        if self.terms is None:
            return problem
        terms = [
            term if term.constraint else term.model_copy(update={"constraint": asked.constraint})
            for term, asked in zip(self.terms, problem.terms, strict=True)
        ]
        return problem.replace(
            terms=terms, options=problem.options and problem.options.replace(start=None)
        )

    def _with_answers(self, fit: FitFile, problem: Problem) -> Self:
        """The reply with the answers in its matrices, and with no key that is given by term."""
        own_matrices.check_answers(fit, problem)
        columns, new = fit.design.shape[1], self.predicted_design
        if columns > len(problem.terms) * problem.rows + MAX_REPORTED_COEFFICIENTS:
            raise InputError(f"`matrices` has {columns} columns, far more than were asked for")
        if new is not None and new.shape != (shape := (_new_rows(problem), columns)):
            raise InputError(f"`predicted_design` has the shape {new.shape}, not {shape}")
        dropped = dict.fromkeys(_BY_TERM)
        given = own_matrices.answers(fit, problem).items()
        return self.model_copy(
            update=dropped | {k: v for k, v in given if getattr(self, k) is None}
        )

    def fitting(self, problem: Problem) -> Self:
        """This reply, once its terms and the lengths of its lists are seen to fit the problem."""
        if self.matrices is not None:
            self.model_copy(update={"matrices": None, **dict.fromkeys(_BY_TERM)}).fitting(problem)
            return self._with_answers(self.matrices, problem)
        asked = problem.explicit().terms
        if self.terms is not None and [t.inputs for t in self.terms] != [t.inputs for t in asked]:
            raise InputError("`terms` must read the problem's columns, term by term")
        solved = self.solved(problem).explicit()
        sizes = [term.size for term in solved.terms]
        if sum(sizes) > sum(term.size + problem.rows for term in asked) + MAX_REPORTED_COEFFICIENTS:
            raise InputError(f"`terms` has {sum(sizes)} coefficients, far more than were asked for")
        lengths = {"terms": len(sizes), "rows": problem.rows, "lambdas": len(solved.lambdas)}
        if problem.predict:
            lengths["new_rows"] = _new_rows(problem)
        lists = [(name, getattr(self, name), key.shape) for name, key in KEYS.items() if key.shape]
        lists.append(("concurvity", self.concurvity, ("terms",)))
        lists += [(f"other_ways.{name}", got, ("rows",)) for name, got in self.other_ways.items()]
        for name, given, (*outer, axis) in lists:
            if given is None or axis not in (*lengths, "coefficients"):
                continue
            if not outer and len(given) != lengths[axis]:
                raise InputError(f"`{name}` has {len(given)} entries, not {lengths[axis]}")
            shape = sizes if axis == "coefficients" else [lengths[axis]] * len(sizes)
            if outer and list(map(len, given)) != shape:
                raise InputError(f"`{name}` needs one list for each term, of lengths {shape}")
        return self


def decode(line: str | bytes) -> dict[str, Any]:
    """The JSON object on a line. NaN and Infinity are read, since Python's writer emits them."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON: {error}") from None
    if not isinstance(message, dict):
        raise InputError("not a JSON object")
    return message


def read_reply(line: str | bytes, problem: Problem, can: Capabilities | None = None) -> Reply:
    """The reply on a line, whatever the line holds: a malformed one has crashed, and says why.

    `matrices` and the keys on request are read only if the subject declares them, since an older
    adapter may use their names for something else. `reml` has always been a key.
    """
    unread = set(ON_REQUEST) - {"reml", *(can.reports if can else ON_REQUEST)}
    unread |= {"matrices", "predicted_design"} if can and not can.matrices else set()
    try:
        keys = {key: value for key, value in decode(line).items() if key not in unread}
        return Reply.parse(keys).fitting(problem)
    except (InputError, RecursionError) as error:
        return Reply(status="crashed", message=f"malformed reply: {error}")
