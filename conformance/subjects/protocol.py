"""The messages of the protocol: what a subject says of itself, and what it answers to a fit."""

import json
import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    WithJsonSchema,
    model_validator,
)

from exactgam.errors import InputError
from exactgam.families import FamilyName, LinkName
from exactgam.problem import Criterion, Problem
from exactgam.result import Status
from exactgam.terms import Term
from exactgam.values.numbers import exact
from exactgam.values.schema import Record

MAX_REPORTED_COEFFICIENTS = 500
"""How far reported `terms` may outgrow the problem's, since the reference must then solve them."""

LINKS: dict[FamilyName, tuple[LinkName, ...]] = {
    "gaussian": ("identity",),
    "binomial": ("logit", "probit"),
    "poisson": ("log",),
    "gamma": ("inverse", "log"),
}
"""The families and links of a subject that declares none. Any other must be declared."""

_HEX = re.compile(r"[+-]?0x[0-9a-f]+\.?[0-9a-f]*(p[+-]?[0-9]+)?", re.IGNORECASE)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)

Basis = Literal[
    "bspline", "natural", "cyclic", "functions", "linear", "factor", "matrix", "random", "tensor"
]
PenaltyKind = Literal["derivative", "difference", "matrix", "root"]
Count = Annotated[int, Field(ge=0)]
Orders = Annotated[tuple[Count, ...], Field(min_length=1)]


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


class Message(Record):
    """A record from another program. Keys that this version does not know are ignored."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        return given


class Capabilities(Record):
    """What a subject can be asked. It steers the generator; any case may still be `unsupported`.

    The defaults ask for everything in the problem format but `random`, `tensor`, `by`, λ = ∞ and
    options.
    """

    bases: tuple[Basis, ...] = Field(
        ("bspline", "natural", "cyclic", "functions", "linear", "factor", "matrix"), min_length=1
    )
    penalties: dict[PenaltyKind, Orders | None] = Field(
        {"derivative": None, "difference": None, "matrix": None, "root": None},
        description="Each kind of penalty with its orders, or null for any. `derivative` and "
        "`difference` steer `bspline` terms; `matrix` and `root` steer `matrix` terms too.",
    )
    degrees: Orders | None = Field(None, description="Degrees of `bspline` terms; null for any.")
    families: dict[FamilyName, tuple[LinkName, ...]] = Field(LINKS, min_length=1)
    knots: Literal["any", "clamped", "uniform", "data", "own"] = Field(
        "any",
        description="`clamped`: end knots repeated, at the least and greatest x. `uniform`: "
        "equally spaced and unclamped, the domain being the range of x. `data`: a knot at each "
        "distinct x. `own`: only their number is taken, and `terms` reports the knots used.",
    )
    lambdas: Literal["given", "shared", "own"] = Field(
        "given",
        description="`shared`: one λ for all terms. `own`: λ is always chosen by the first "
        "criterion in `select`, and `terms` reports it.",
    )
    zero_lambda: bool = True
    infinite_lambda: bool = False
    weights: bool = True
    zero_weights: bool = True
    offset: bool = True
    by: bool = False
    ties: bool = Field(True, description="Whether x may repeat a value.")
    intercept: tuple[bool, ...] = Field(
        (True, False), min_length=1, description="The values that `intercept` may take."
    )
    predict: bool = True
    extrapolate: bool = Field(True, description="Whether `predict` may leave a term's domain.")
    min_rows: Count = Field(1, description="The fewest rows.")
    min_distinct: Count = Field(1, description="The fewest distinct values of a smooth's x.")
    min_size: Count = Field(1, description="The fewest functions in a smooth's basis.")
    wide: bool = Field(True, description="Whether coefficients may outnumber rows.")
    max_terms: Annotated[int, Field(ge=1)] | None = None
    same_terms: bool = Field(False, description="Whether all smooths share a basis and a size.")
    coefficients: bool = Field(
        False, description="Whether `coefficients` are in the declared basis and centring."
    )
    options: tuple[Literal["method", "start", "order", "tolerance", "max_sweeps"], ...] = Field(
        (), description="The options that are honoured. `method` means that it can backfit."
    )
    select: tuple[Criterion, ...] = Field((), description="The criteria that can choose λ.")


class Description(Message):
    """The answer to `describe`."""

    name: str = Field(min_length=1, max_length=200)
    version: str = Field(max_length=200)
    hardware: str | None = Field(None, description="What it runs on, where that matters.")
    digits: Annotated[int, Field(ge=1, le=15)] | None = Field(
        None, description="The digits to grade at, where the subject claims more than the default."
    )
    strict: bool = Field(False, description="Whether refusing a well-posed case is a failure.")
    capabilities: Capabilities = Capabilities()
    conventions: Texts = Field(
        (), description="The named other problems that the library documents that it solves."
    )


class Bounds(Message):
    """Claimed bounds on max |fitted − exact fitted| and on |objective − minimum|."""

    fitted_error: Double | None = None
    objective_gap: Double | None = None


class Snippet(Message):
    """The library calls that gave a reply: `setup`, then one expression for each result key."""

    language: Literal["python", "r"]
    setup: str
    values: dict[str, str]


class Reply(Message):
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
    snippet: Snippet | None = None
    unique: StrictBool | None = None
    witness: list[Doubles] | None = None
    intercept: Double | None = None
    coefficients: list[Doubles] | None = None
    components: list[Doubles] | None = None
    fitted: Doubles | None = None
    predicted: Doubles | None = None
    rss: Double | None = None
    penalty: Double | None = None
    objective: Double | None = None
    edf: Double | None = None
    variance_trace: Double | None = None
    gcv: Double | None = None
    certificate: Bounds | None = None
    term_edf: Doubles | None = None
    ubre: Double | None = None
    reml: Double | None = None
    scale: Double | None = None
    standard_errors: Doubles | None = None
    log_likelihood: Double | None = None
    aic: Double | None = None
    concurvity: Doubles | None = Field(
        None, description="For each term, the greatest R² of a function of its own on the others."
    )
    lambdas: Doubles | None = None
    objectives: Doubles | None = None

    def solved(self, problem: Problem) -> Problem:
        """The problem that this reply answers: `problem` with the reported terms, if any."""
        return problem if self.terms is None else problem.replace(terms=self.terms, options=None)

    def fitting(self, problem: Problem) -> Self:
        """This reply, once its terms and the lengths of its lists are seen to fit the problem."""
        asked = problem.explicit().terms
        if self.terms is not None and [t.inputs for t in self.terms] != [t.inputs for t in asked]:
            raise InputError("`terms` must read the problem's columns, term by term")
        solved = self.solved(problem).explicit()
        sizes = [term.size for term in solved.terms]
        if sum(sizes) > sum(term.size for term in asked) + MAX_REPORTED_COEFFICIENTS:
            raise InputError(f"`terms` has {sum(sizes)} coefficients, far more than were asked for")
        lengths = {
            "fitted": problem.rows,
            "standard_errors": problem.rows,
            "term_edf": len(sizes),
            "concurvity": len(sizes),
            "lambdas": len(solved.lambdas),
        }
        if problem.predict:
            lengths["predicted"] = len(next(iter(problem.predict.values())))
        for key, length in lengths.items():
            if (given := getattr(self, key)) is not None and len(given) != length:
                raise InputError(f"`{key}` has {len(given)} entries, not {length}")
        by_row = [problem.rows] * len(sizes)
        for key, shape in {"components": by_row, "witness": by_row, "coefficients": sizes}.items():
            if (given := getattr(self, key)) is not None and list(map(len, given)) != shape:
                raise InputError(f"`{key}` needs one list for each term, of lengths {shape}")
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


def read_reply(line: str | bytes, problem: Problem) -> Reply:
    """The reply on a line, whatever the line holds: a malformed one has crashed, and says why."""
    try:
        return Reply.parse(decode(line)).fitting(problem)
    except (InputError, RecursionError) as error:
        return Reply(status="crashed", message=f"malformed reply: {error}")
