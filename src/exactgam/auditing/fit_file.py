"""The fit file: what any GAM with one linear predictor comes to, and a library's answers to it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from exactgam.auditing.arrays import Floats, Matrix, Vector
from exactgam.errors import InputError
from exactgam.families import Family, FamilyName, LinkName, family_named
from exactgam.problem import check_weights
from exactgam.values.schema import Count, Record

Positive = Annotated[FiniteFloat, Field(gt=0)]
AuditedCriterion = Literal["gcv", "ubre", "reml", "ml"]
Convention = Literal[
    "observed_information",
    "observed_hessian",
    "observed_edf",
    "frequentist_covariance",
    "fletcher_scale",
    "deviance_scale",
    "reml_scale",
    "ml_scale",
    "working_scale",
    "count_zero_weights",
    "frequency_weights",
]


class FitTerm(Record):
    """`size` neighbouring columns of the design, from the column `first`, counted from 0.

    `variables` name the columns of `data` that it is a function of. `definition` is the same term
    as a problem file states it, at the library's λ, if that is known.
    """

    label: str
    first: Count
    size: Annotated[Count, Field(ge=1)]
    variables: tuple[str, ...] = ()
    definition: dict[str, Any] | None = None

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + self.size)


class Penalty(Record):
    """λ·θᵀSθ on neighbouring coefficients from `first`, with S a `matrix` or EᵀE for a `root` E.

    `chosen` names the free smoothing parameter that this λ is a multiple of. It is None if the user
    fixed λ. Penalties with the same name move together.
    """

    first: Count
    lam: Annotated[FiniteFloat, Field(ge=0, alias="lambda")]
    matrix: Matrix | None = None
    root: Matrix | None = None
    rank: Count | None = None
    chosen: str | None = None

    @property
    def size(self) -> int:
        given = self.matrix if self.root is None else self.root
        assert given is not None
        return int(given.shape[1])

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if (self.matrix is None) == (self.root is None):
            raise InputError("give exactly one of `matrix` and `root`")
        if self.matrix is not None and self.matrix.shape[0] != self.size:
            raise InputError(f"the matrix must be square, not {self.matrix.shape}")
        return self


class Answers(Record):
    """What the library found. Each is optional but for one of `coefficients` and `fitted`.

    `fitted` are means. `standard_errors` are those of the linear predictor at the rows, and are
    worked out from `covariance` if they are not given. `score` is the value of the criterion.
    """

    coefficients: Vector | None = None
    fitted: Vector | None = None
    covariance: Matrix | None = None
    standard_errors: Vector | None = None
    edf: float | None = None
    scale: float | None = None
    score: float | None = None
    converged: bool | None = None


class FitFile(Record):
    """The problem of minimising deviance + Σ λθᵀSθ for η = design·θ + offset, with its `answers`.

    `scale` is a known scale, or "estimated"; the default is the family's rule. `unbinned_design` is
    the design at the true covariates, where the library fitted rounded ones. `conventions` are the
    departures from exactgam's definitions that the library documents.
    """

    format: Literal["exactgam-fit/1"] = "exactgam-fit/1"
    library: str = ""
    description: str = ""
    family: FamilyName = "gaussian"
    link: LinkName | None = None
    family_parameter: FiniteFloat | None = None
    scale: Positive | Literal["estimated"] | None = None
    response: Vector
    weights: Vector | None = None
    offset: Vector | None = None
    design: Matrix
    unbinned_design: Matrix | None = None
    terms: tuple[FitTerm, ...] = ()
    data: dict[str, Vector] = Field(default_factory=dict)
    penalties: tuple[Penalty, ...] = ()
    criterion: AuditedCriterion | None = None
    gamma: Positive = 1.0
    conventions: tuple[Convention, ...] = ()
    answers: Answers

    @property
    def distribution(self) -> Family:
        return family_named(self.family)

    @property
    def link_name(self) -> str:
        return self.link or self.distribution.links[0]

    @property
    def known_scale(self) -> float | None:
        """The scale, or None if it is estimated."""
        if self.scale is None:
            return 1.0 if self.distribution.known_scale else None
        return None if self.scale == "estimated" else self.scale

    def label_of(self, column: int) -> str:
        """The label of the term that a column of the design belongs to."""
        holders = (t.label for t in self.terms if t.first <= column < t.first + t.size)
        return next(holders, f"column {column}")

    @model_validator(mode="after")
    def _valid_family(self) -> Self:
        family = self.distribution
        if self.link_name not in family.links:
            raise InputError(f"the {family.name} family takes the link {' or '.join(family.links)}")
        if self.family_parameter is not None:
            family.check_parameter(self.family_parameter)
        elif family.parameter:
            raise InputError(f"give the fit's {family.parameter.name} as `family_parameter`")
        return self

    @model_validator(mode="after")
    def _valid_shapes(self) -> Self:
        n, p = self.design.shape
        answers = self.answers
        inputs = {"response": self.response, "weights": self.weights, "offset": self.offset}
        by_row: dict[str, Floats | None] = inputs | {f"data.{k}": v for k, v in self.data.items()}
        by_row |= {"fitted": answers.fitted, "standard_errors": answers.standard_errors}
        for name, array, shape in [
            *((name, array, (n,)) for name, array in by_row.items()),
            ("unbinned_design", self.unbinned_design, (n, p)),
            ("coefficients", answers.coefficients, (p,)),
            ("covariance", answers.covariance, (p, p)),
        ]:
            if array is not None and array.shape != shape:
                raise InputError(f"{name} has the shape {array.shape}, but the design is {n} × {p}")
        parts: list[FitTerm | Penalty] = [*self.terms, *self.penalties]
        if any(part.first + part.size > p for part in parts):
            raise InputError(f"a term or penalty runs past the design's {p} columns, 0 to {p - 1}")
        for term in self.terms:
            if missing := set(term.variables) - set(self.data):
                raise InputError(f"`data` has no column {min(missing)!r} for {term.label}")
        if answers.coefficients is None and answers.fitted is None:
            raise InputError("answers: give `coefficients` or `fitted`, or nothing can be audited")
        for name, array in inputs.items():
            if array is not None and not np.isfinite(array).all():
                row = np.flatnonzero(~np.isfinite(array))[0] + 1
                raise InputError(f"{name}, row {row}: the value is missing or infinite")
        self.distribution.check_response(self.response.min(), self.response.max())
        if self.weights is not None:
            check_weights(self.weights.min(), self.weights.max())
        return self


def read(path: Path) -> FitFile:
    """The fit file at this path. The arrays that it names are looked for beside it."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(error.strerror) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is cut short, or is not JSON: {error}") from None
    if not isinstance(content, dict) or "design" not in content:
        raise InputError("it is not a fit file, since it has no `design`")
    return FitFile.parse(content, context={"folder": path.parent})
