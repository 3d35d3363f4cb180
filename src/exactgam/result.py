"""The answer to a problem, from the reference or from a float engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from exactgam.display.document import Document
from exactgam.display.notebook import Displayed
from exactgam.display.result_text import Shown, result_document
from exactgam.values.json_text import Json, jsonable
from exactgam.values.numbers import Enclosure as Enclosure

if TYPE_CHECKING:
    from flint import arb, fmpq
    from sympy import Expr

Status = Literal[
    "ok",
    "budget_exhausted",
    "non_finite",
    "cache_drift",
    "rank_failed",
    "no_minimiser",
    "undecided",
]

if TYPE_CHECKING:
    Value: TypeAlias = "float | Fraction | Enclosure | Expr | fmpq | arb | None"
    """A SymPy number or an `Enclosure` from the reference (FLINT's numbers inside it), a float from
    an engine, or None where the problem does not determine the value."""
else:
    Value = Any  # Naming the others would load SymPy, which a float fit never needs.


@dataclass(frozen=True)
class Certificate:
    """Proven bounds on max |fitted − exact fitted| and on |objective − minimum|."""

    fitted_error: Value
    objective_gap: Value


Axis = Literal["terms", "rows", "new_rows", "coefficients", "lambdas", "sweeps"]
"""What a list runs over. `new_rows` are those of `predict`, and `coefficients` those of a term."""


@dataclass(frozen=True)
class Key:
    """A numeric key of a result: its name in a table, and the axes of its nested lists."""

    label: str
    shape: tuple[Axis, ...]
    on_request: bool


def _key(label: str, *shape: Axis, on_request: bool = False) -> dict[str, Key]:
    return {"key": Key(label, shape, on_request)}


def _extra(label: str, *shape: Axis) -> dict[str, Key]:
    return _key(label, *shape, on_request=True)


N = TypeVar("N", covariant=True)


@dataclass(frozen=True, kw_only=True)
class BasicValues(Generic[N]):
    """The keys of `Values` that are rational functions of λ in a least squares fit."""

    intercept: N | None = field(default=None, metadata=_key("intercept"))
    coefficients: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_key("coefficients", "terms", "coefficients")
    )
    components: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_key("components", "terms", "rows")
    )
    fitted: Sequence[N | None] | None = field(default=None, metadata=_key("fitted", "rows"))
    predicted: Sequence[N | None] | None = field(
        default=None, metadata=_key("predicted", "new_rows")
    )
    rss: N | None = field(default=None, metadata=_key("deviance (RSS)"))
    penalty: N | None = field(default=None, metadata=_key("penalty"))
    objective: N | None = field(default=None, metadata=_key("objective"))
    edf: N | None = field(default=None, metadata=_key("EDF"))
    variance_trace: N | None = field(default=None, metadata=_key("variance trace"))
    gcv: N | None = field(default=None, metadata=_key("GCV"))


@dataclass(frozen=True, kw_only=True)
class Values(BasicValues[N]):
    """The numbers that are read off a fit. One that was not computed, or is undetermined, is None.

    With G = BᵀWB at the Fisher weights, H = G + P, F = H⁻¹G, and n the rows of positive weight:

    - `witness`: where H is singular, a null direction as each term's values at the training rows
    - `coefficients`: for each term, in its declared basis (centred where the term is), of least
      penalty and then least norm
    - `components`: each term's values at the training rows; `fitted` and `predicted` are means,
      and None where η gives no mean in the family's range
    - `rss`: the deviance; `penalty`: Σ λθᵀΩθ; `objective`: their sum
    - `edf`: tr F; `term_edf`: its share for each term; `variance_trace`: tr F²
    - `gcv`: n·rss/(n − edf)²; `ubre`: rss/n + 2·edf/n − 1, for a known scale of 1
    - `scale`: 1 where the family's scale is known, and otherwise Pearson's statistic over n − edf
    - `standard_errors`: of the linear predictor at the training rows, from V = scale·H⁻¹
    - `log_likelihood`: at the scale rss/n where the scale is unknown; None for a quasi-family
    - `aic`: −2·log_likelihood + 2·edf, and 2 more for an unknown scale or an estimated parameter
    - `lambdas`: the λ that were chosen, in the order of `Model.lambdas`
    - `family_parameter`: the family's θ, p or φ, where it was estimated
    - `objectives`: the objective after each sweep of backfitting

    These are worked out only if `Options.report` names them:

    - `reml`, `ml`, `loocv`: the criteria at this fit. Like `gcv` and `ubre`, they take γ = 1.
    - `predicted_errors`: standard errors of the linear predictor at the rows of `predict`
    - `component_errors`: those of `components`
    - `predicted_components`, `predicted_component_errors`: the same at the rows of `predict`
    - `derivatives`, `derivative_errors`: at the rows of `predict`, the slope of each term that is a
      function of one numeric column; every entry is None for another term
    - `corrected_errors`: `standard_errors` from Vc = V + J·Vρ·Jᵀ, where J = ∂θ/∂ρ for ρ = log λ,
      and Vρ is the inverse Hessian in ρ of the REML or ML that chose λ
    - `corrected_edf`: tr(Vc·G)/scale, but at most tr(2F − F²); `corrected_aic`: `aic` with that EDF
    - `term_statistics`, `term_test_df`, `term_p_values`: the test that each term is zero
    - `variance_components`: scale/λ for each λ
    """

    witness: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_key("null direction", "terms", "rows")
    )
    term_edf: Sequence[N | None] | None = field(default=None, metadata=_key("term EDF", "terms"))
    ubre: N | None = field(default=None, metadata=_key("UBRE"))
    scale: N | None = field(default=None, metadata=_key("scale"))
    standard_errors: Sequence[N | None] | None = field(
        default=None, metadata=_key("standard errors", "rows")
    )
    log_likelihood: N | None = field(default=None, metadata=_key("log-likelihood"))
    aic: N | None = field(default=None, metadata=_key("AIC"))
    lambdas: Sequence[N | None] | None = field(default=None, metadata=_key("chosen λ", "lambdas"))
    family_parameter: N | None = field(default=None, metadata=_key("family parameter"))
    objectives: Sequence[N | None] | None = field(
        default=None, metadata=_key("objective by sweep", "sweeps")
    )
    reml: N | None = field(default=None, metadata=_extra("REML"))
    ml: N | None = field(default=None, metadata=_extra("ML"))
    loocv: N | None = field(default=None, metadata=_extra("leave-one-out CV"))
    predicted_errors: Sequence[N | None] | None = field(
        default=None, metadata=_extra("errors of predictions", "new_rows")
    )
    component_errors: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_extra("errors of components", "terms", "rows")
    )
    predicted_components: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_extra("predicted components", "terms", "new_rows")
    )
    predicted_component_errors: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_extra("errors of predicted components", "terms", "new_rows")
    )
    derivatives: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_extra("derivatives", "terms", "new_rows")
    )
    derivative_errors: Sequence[Sequence[N | None]] | None = field(
        default=None, metadata=_extra("errors of derivatives", "terms", "new_rows")
    )
    corrected_errors: Sequence[N | None] | None = field(
        default=None, metadata=_extra("corrected errors", "rows")
    )
    corrected_edf: N | None = field(default=None, metadata=_extra("corrected EDF"))
    corrected_aic: N | None = field(default=None, metadata=_extra("corrected AIC"))
    term_statistics: Sequence[N | None] | None = field(
        default=None, metadata=_extra("test statistic", "terms")
    )
    term_test_df: Sequence[N | None] | None = field(
        default=None, metadata=_extra("test df", "terms")
    )
    term_p_values: Sequence[N | None] | None = field(
        default=None, metadata=_extra("p-value", "terms")
    )
    variance_components: Sequence[N | None] | None = field(
        default=None, metadata=_extra("variance components", "lambdas")
    )


KEYS: dict[str, Key] = {
    key.name: key.metadata["key"]
    for key in sorted(fields(Values), key=lambda key: key.name != "witness")
}
"""Every numeric key, for code that treats them all alike. In JSON `witness` follows `unique`."""

ON_REQUEST = tuple(name for name, key in KEYS.items() if key.on_request)


@dataclass(frozen=True)
class Result(Values[Value], Displayed):
    """A solved problem: its status, and the numbers that `Values` defines.

    >>> from exactgam import solve
    >>> result = solve({"data": {"y": [1, 2, 4]}, "response": "y", "terms": []})
    >>> result.status, result.intercept, result.to_json()["rss"]
    ('ok', 7/3, '14/3')
    """

    status: Status
    message: str | None = None
    unique: bool | None = None
    certificate: Certificate | None = None

    def document(self) -> Document:
        """The table that a notebook shows."""
        return result_document(self.shown())

    def shown(self) -> Shown:
        """The values that were computed, under their labels, for a terminal or a notebook."""
        known = {name: value for name in KEYS if (value := getattr(self, name)) not in (None, [])}
        witness, intercept = known.pop("witness", None), known.pop("intercept", None)
        short = {"term_edf": "EDF", "coefficients": "coefficients", "components": "component"}
        numbers, by_term, lists = {}, {}, {}
        for name in sorted(known, key=lambda name: name != "term_edf"):
            key, value = KEYS[name], known[name]
            if key.shape[:1] == ("terms",):
                each = value if len(key.shape) > 1 else [[entry] for entry in value]
                by_term[short.get(name, key.label)] = each
            elif key.shape:
                lists[key.label] = value
            else:
                numbers[key.label] = value
        proof = self.certificate
        bounds = proof and {name.replace("_", " "): bound for name, bound in vars(proof).items()}
        verdict = self.status, self.message, self.unique
        return Shown(*verdict, witness, intercept, numbers, by_term, lists, bounds or None)

    def to_json(self) -> dict[str, Json]:
        """The fields as JSON data. A key that is given only on request is left out if None."""
        names = ["status", "message", "unique", *KEYS, "certificate"]
        values = {name: jsonable(getattr(self, name)) for name in names}
        return {k: v for k, v in values.items() if v is not None or k not in ON_REQUEST}
