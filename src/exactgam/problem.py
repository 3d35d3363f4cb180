"""The problem: minimise deviance + Σ λⱼ θⱼᵀΩⱼθⱼ, with every convention explicit."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator, model_validator

from exactgam.errors import InputError, LimitError
from exactgam.families import FAMILIES, REALS, Family, FamilyName, LinkName
from exactgam.limits import MAX_COEFFICIENTS, MAX_SWEEPS
from exactgam.result import ON_REQUEST
from exactgam.terms import BaseTerm, Indicators, Lambda, Natural, Tensor, Term
from exactgam.values.columns import (
    Column,
    fault,
    holds_text,
    is_array,
    level_column,
    number_column,
    sorted_levels,
)
from exactgam.values.numbers import shown
from exactgam.values.schema import NUMBER_SCHEMA, Count, Name, Number, Record, at_most, suggestion

Criterion = Literal["gcv", "gcv_per_term", "ubre", "reml", "ml", "loocv"]

FORMAT = "exactgam-problem/1"
"""The value of a problem file's optional `format` key."""


def _frame_columns(given: Any) -> Any:
    """A data frame as a mapping of its columns."""
    if hasattr(given, "columns"):
        return {name: given[name] for name in given.columns if isinstance(name, str)}
    return given


Table = Annotated[
    dict[str, Annotated[Column, WithJsonSchema({"type": "array", "items": NUMBER_SCHEMA})]],
    BeforeValidator(_frame_columns),
]


def check_weights(low: Fraction | float, high: Fraction | float) -> None:
    """Refuse weights that are negative or all zero."""
    if low < 0:
        raise InputError(f"weights must not be negative; the least is {shown(low)}")
    if high == 0:
        raise InputError("every weight is zero")


class TargetEdf(Record):
    """The EDF that one term, counted from 0, is to have in the fit: its entry of `term_edf`."""

    term: Count
    edf: Annotated[Number, Field(gt=0)]


class Options(Record):
    """How to solve a problem.

    Backfitting starts from `start` (coefficients for each term, zero by default), visits the terms
    in `order` (counted from 0), and is `ok` once ‖Hθ − b‖₂ ≤ `tolerance` in the declared bases.

    `select` replaces the problem's λ: `gcv` gives all penalties one value, and the other criteria
    choose each λ. It keeps those in `fixed`, which counts from 0 in `Model.lambdas`. `gamma` above
    1 asks for a smoother fit: it multiplies the EDF in GCV and UBRE, and divides the log-likelihood
    in REML and ML. Each entry of `target_edf` sets the λ of one term instead.

    `report` names the result keys that are worked out only on request.
    """

    method: Literal["direct", "backfit"] = "direct"
    start: tuple[tuple[Number, ...], ...] | None = None
    order: tuple[Count, ...] | None = None
    tolerance: Annotated[Number, Field(ge=0)] | None = None
    max_sweeps: Annotated[Count, at_most(MAX_SWEEPS)] | None = None
    select: Criterion | None = None
    gamma: Annotated[Number, Field(gt=0)] | None = None
    fixed: tuple[Count, ...] | None = None
    target_edf: tuple[TargetEdf, ...] | None = None
    report: tuple[str, ...] | None = None

    @field_validator("report")
    @classmethod
    def _known_report(cls, keys: tuple[str, ...] | None) -> tuple[str, ...] | None:
        for key in keys or ():
            if key not in ON_REQUEST:
                raise InputError(f"unknown key {shown(key)}: {suggestion(key, ON_REQUEST)}")
        return keys

    def check_selection(self, model: "Model") -> None:
        """Refuse a way of choosing λ that has no meaning for this model."""
        if model.estimates_parameter and self.select not in (None, "reml", "ml"):
            raise InputError(
                f"{self.select} cannot estimate the parameter of the {model.family} family: "
                "give its value, or select by reml or ml"
            )
        if self.select == "loocv" and self.gamma not in (None, 1):
            raise InputError("gamma has no part in loocv")
        if any(k >= len(model.lambdas) for k in self.fixed or ()):
            raise InputError(f"fixed counts from 0, and the model has {len(model.lambdas)} λ")
        targets = [target.term for target in self.target_edf or ()]
        for j in targets:
            if j >= len(model.terms) or targets.count(j) > 1:
                last = len(model.terms) - 1
                raise InputError(f"target_edf may name each term once, from 0 to {last}")
            if len(model.terms[j].lambdas) != 1:
                raise InputError(f"{model.terms[j].label} needs a single λ to be given an EDF")

    def check_fits(self, terms: tuple[Term, ...]) -> None:
        """Refuse a start or an order that does not match the terms."""
        if self.order is not None and sorted(self.order) != list(range(len(terms))):
            raise InputError(f"order must name each term once, from 0 to {len(terms) - 1}")
        if self.start is not None:
            sizes = [term.size for term in terms]
            if [len(block) for block in self.start] != sizes:
                raise InputError(f"start needs one list for each term, of lengths {sizes}")


class Model(Record):
    """A problem without its data. `link` is filled in with the family's default.

    `family_parameter` is the θ, p or φ of a family that has one. If it is left out it is estimated:
    with λ by `select`, or else by REML at the given λ.
    """

    response: str
    weights: Name | None = None
    offset: Name | None = None
    family: FamilyName = "gaussian"
    link: LinkName = "identity"
    family_parameter: Number | None = None
    intercept: bool = True
    terms: tuple[Term, ...]

    @model_validator(mode="after")
    def _valid_link(self) -> Self:
        links = self.distribution.links
        if "link" not in self.model_fields_set:
            self.__dict__["link"] = links[0]
        if self.link not in links:
            raise InputError(f"the {self.family} family takes the link {' or '.join(links)}")
        if self.family_parameter is not None:
            self.distribution.check_parameter(self.family_parameter)
        if not (self.terms or self.intercept):
            raise InputError("a model needs an intercept or a term")
        return self

    @property
    def distribution(self) -> Family:
        """The record of the family that `family` names."""
        return FAMILIES[self.family]

    @property
    def least_squares(self) -> bool:
        """Whether the deviance is Σw(y − η)², so that the fit is linear in y."""
        return self.link == "identity" and self.distribution.quadratic

    @property
    def convex(self) -> bool:
        """Whether the objective is convex in the coefficients, whatever the data."""
        return self.link in self.distribution.convex

    @property
    def estimates_parameter(self) -> bool:
        """Whether the family has a parameter that is not given."""
        return self.family_parameter is None and self.distribution.parameter is not None

    @property
    def lambdas(self) -> tuple[Lambda, ...]:
        """One λ for each penalty, term by term."""
        return tuple(lam for term in self.terms for lam in term.lambdas)

    def with_lambdas(self, lambdas: Iterable[Lambda]) -> Self:
        """The same model with other λ, in the order of `lambdas`."""
        values = tuple(lambdas)
        if len(values) != len(self.lambdas):
            raise InputError(f"the model has {len(self.lambdas)} λ, not {len(values)}")
        rest = iter(values)
        terms = tuple(t.with_lambdas(tuple(islice(rest, len(t.lambdas)))) for t in self.terms)
        return self.model_copy(update={"terms": terms})

    @property
    def predictors(self) -> tuple[str, ...]:
        """The columns that a prediction reads, the offset included."""
        names = [name for term in self.terms for name in term.inputs]
        return tuple(dict.fromkeys([*names, *filter(None, [self.offset])]))

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        """The columns that are read as numbers, `by` columns aside."""
        names = [name for term in self.terms for name in term.numeric_inputs]
        return (*names, self.response, *filter(None, [self.weights, self.offset]))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that a fit reads."""
        names = (*self.predictors, self.response, *filter(None, [self.weights]))
        return tuple(dict.fromkeys(names))


class Problem(Model):
    """A model with its data.

    Validation converts the columns that the model reads (see `columns.Column`), drops the others,
    and fills in `levels` and `by_levels`. Build one with `Problem.parse(mapping)`.
    """

    data: Table
    predict: Table | None = None
    options: Options | None = None
    claims: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "format" not in given:
            return given
        if not isinstance(given["format"], str) or given["format"] != FORMAT:
            found = shown(given["format"])
            raise InputError(f"the format is {found}, and this exactgam reads {FORMAT!r}")
        return {key: value for key, value in given.items() if key != "format"}

    @model_validator(mode="after")
    def _valid_data(self) -> Self:
        _require(self.data, self.inputs, "data")
        self.__dict__["terms"] = tuple(_with_levels(term, self.data) for term in self.terms)
        self.__dict__["data"] = self._read(self.data, self.inputs, "data")
        if self.predict is not None:
            _require(self.predict, self.predictors, "predict")
            names = self.predictors or tuple(self.predict)[:1]
            self.__dict__["predict"] = self._read(self.predict, names, "predict")
        if self.distribution.response != REALS:
            self.distribution.check_response(*_range(self.data[self.response]))
        if self.weights:
            check_weights(*_range(self.data[self.weights]))
        for term in self.terms:
            for part in term.penalised:
                if isinstance(part.lam, tuple) and len(part.lam) != term.copies:
                    raise InputError(f"{term.label} needs one λ, or one for each `by` level")
                if isinstance(part, Natural) and part.knots is None:
                    low, high = _range(self.data[part.x])
                    if low == high:
                        raise InputError(f"column {part.x!r} is constant, so it gives no knots")
            size = self._with_knots(term).size if isinstance(term, Tensor) else 0
            if size > MAX_COEFFICIENTS:
                raise LimitError(
                    f"{term.label} has {size:,} coefficients, past the limit of "
                    f"{MAX_COEFFICIENTS:,}: give its margins fewer `knots`"
                )
        if self.options:
            self.with_options(self.options)
        return self

    def with_options(self, options: Options) -> Self:
        """The same problem with other options, which must fit its terms."""
        options.check_fits((self if options.start is None else self.explicit()).terms)
        options.check_selection(self)
        return self.model_copy(update={"options": options})

    def _read(self, table: Table, names: tuple[str, ...], where: str) -> Table:
        factors = [(t.x, t.levels) for t in self.terms if isinstance(t, Indicators)]
        factors += [(t.by or "", t.by_levels) for t in self.terms if t.by_levels]
        numeric = {*self.numeric_inputs, *(t.by for t in self.terms if not t.by_levels)}
        try:
            read = {n: number_column(n, table[n]) for n in names if n in numeric}
            levelled = (n for n in names if n not in numeric or n in dict(factors))
            read |= {n: level_column(n, table[n]) for n in levelled}
            for name, levels in factors:
                if unseen := set(sorted_levels(read[name])) - set(levels or ()):
                    row, cell = next(pair for pair in enumerate(read[name]) if pair[1] in unseen)
                    known = suggestion(
                        cell, (n if isinstance(n, str) else shown(n) for n in levels or ())
                    )
                    raise fault(name, row, InputError(f"unseen level {shown(cell)}: {known}"))
        except InputError as error:
            raise type(error)(f"{where}: {error}") from None
        lengths = {name: len(column) for name, column in read.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(f"{where}: the columns differ in length: {lengths}")
        if not any(lengths.values()):
            raise InputError(f"{where}: there are no rows")
        return {name: read[name] for name in names}

    @property
    def rows(self) -> int:
        """The number of training rows, those of zero weight included."""
        return len(self.data[self.response])

    @property
    def model(self) -> Model:
        """The problem without its data."""
        return Model.model_construct(**{name: getattr(self, name) for name in Model.model_fields})

    def explicit(self) -> Self:
        """The same problem with default knots written out."""
        return self.model_copy(update={"terms": tuple(map(self._with_knots, self.terms))})

    def _with_knots(self, term: BaseTerm) -> BaseTerm:
        if isinstance(term, Tensor):
            return term.model_copy(update={"margins": tuple(map(self._with_knots, term.margins))})
        if isinstance(term, Natural) and term.knots is None:
            column = self.data[term.x]
            distinct = sorted(set(column.tolist() if is_array(column) else column))
            knots = tuple(map(Fraction, distinct))
            return term.model_copy(update={"knots": knots})
        return term


def _require(table: Mapping[str, Any], names: tuple[str, ...], where: str) -> None:
    for name in names:
        if name not in table:
            raise InputError(f"{where} has no column {name!r}: {suggestion(name, table)}")


def _range(column: Column) -> tuple[Fraction | float, Fraction | float]:
    return (column.min(), column.max()) if is_array(column) else (min(column), max(column))


def _with_levels(term: BaseTerm, data: Table) -> BaseTerm:
    update = {}
    if isinstance(term, Indicators) and term.levels is None:
        update["levels"] = sorted_levels(level_column(term.x, data[term.x]))
    if term.by_levels and not term.by:
        raise InputError("`by_levels` needs a `by` column")
    if term.by and term.by_levels is None and holds_text(term.by, data[term.by]):
        update["by_levels"] = sorted_levels(level_column(term.by, data[term.by]))
    return term.model_copy(update=update) if update else term
