"""The answer to a problem, from the reference or from a float engine."""

import numbers
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from exactgam.display.notebook import Displayed
from exactgam.values.numbers import rational_text

if TYPE_CHECKING:
    from exactgam.display.document import Document

Status = Literal[
    "ok",
    "budget_exhausted",
    "non_finite",
    "cache_drift",
    "rank_failed",
    "no_minimiser",
    "undecided",
]

Value = Any
"""A SymPy number or an `Enclosure` from the reference, a float from an engine, or None where the
problem does not determine the value."""


@dataclass(frozen=True)
class Enclosure:
    """A real number that is proven to lie in [mid − rad, mid + rad]."""

    mid: Decimal
    rad: Decimal

    @property
    def low(self) -> Fraction:
        return Fraction(self.mid) - Fraction(self.rad)

    @property
    def high(self) -> Fraction:
        return Fraction(self.mid) + Fraction(self.rad)

    def __float__(self) -> float:
        return float(self.mid)

    def __str__(self) -> str:
        return f"{self.mid} ± {self.rad}"


@dataclass(frozen=True)
class Certificate:
    """Proven bounds on max |fitted − exact fitted| and on |objective − minimum|."""

    fitted_error: Value
    objective_gap: Value


@dataclass(frozen=True)
class Result(Displayed):
    """A solved problem. A field that was not computed, or is not determined, is None.

    With G = BᵀWB at the Fisher weights, H = G + P, and n the rows of positive weight:

    - `witness`: where H is singular, a null direction as each term's values at the training rows
    - `coefficients`: for each term, in its declared basis (centred where the term is), of least
      penalty and then least norm
    - `components`: each term's values at the training rows; `fitted` and `predicted` are means
    - `rss`: the deviance; `penalty`: Σ λθᵀΩθ; `objective`: their sum
    - `edf`: tr(H⁻¹G); `term_edf`: its share for each term; `variance_trace`: tr((H⁻¹G)²)
    - `gcv`: n·rss/(n − edf)²; `ubre`: rss/n + 2·edf/n − 1, for a known scale of 1
    - `scale`: 1 for binomial and Poisson, and otherwise Pearson's statistic over n − edf
    - `standard_errors`: of the linear predictor at the training rows, from scale·H⁻¹
    - `lambdas`: the λ chosen by `select`, in the order of `Model.lambdas`
    - `objectives`: the objective after each sweep of backfitting
    """

    status: Status
    message: str | None = None
    unique: bool | None = None
    witness: list[list[Value]] | None = None
    intercept: Value = None
    coefficients: list[list[Value]] | None = None
    components: list[list[Value]] | None = None
    fitted: list[Value] | None = None
    predicted: list[Value] | None = None
    rss: Value = None
    penalty: Value = None
    objective: Value = None
    edf: Value = None
    variance_trace: Value = None
    gcv: Value = None
    certificate: Certificate | None = None
    term_edf: list[Value] | None = None
    ubre: Value = None
    scale: Value = None
    standard_errors: list[Value] | None = None
    log_likelihood: Value = None
    aic: Value = None
    lambdas: list[Value] | None = None
    objectives: list[Value] | None = None

    def document(self) -> "Document":
        """The table that a notebook shows."""
        from exactgam.display.result_text import result_document

        return result_document(self)

    def to_json(self) -> dict[str, Any]:
        """Every field as JSON data."""
        return {field.name: jsonable(getattr(self, field.name)) for field in fields(self)}


def jsonable(value: Any) -> Any:
    """JSON data: a rational as "29/15", an enclosure as decimal `mid` and `rad`, a float as is."""
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, list | tuple):
        return [jsonable(entry) for entry in value]
    if isinstance(value, dict):
        return {key: jsonable(entry) for key, entry in value.items()}
    if is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name)) for field in fields(value)}
    return rational_text(value) if isinstance(value, numbers.Rational) else str(value)
