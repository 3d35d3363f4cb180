"""The problem: minimise deviance + Σ λⱼ θⱼᵀΩⱼθⱼ, with every convention explicit."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator, model_validator

from exactgam.errors import InputError, within
from exactgam.families import FAMILIES, REALS, Family, FamilyName, LinkName
from exactgam.limits import MAX_SWEEPS
from exactgam.migration import FILE_KEYS, upgrade
from exactgam.result import ON_REQUEST
from exactgam.terms import Lambda, PlacedPenalty, Term, place_penalties
from exactgam.values.cells import library_of, raw_column
from exactgam.values.columns import (
    Column,
    is_array,
    level_column,
    levels_of,
    number_column,
    rationals,
)
from exactgam.values.levels import Level, places
from exactgam.values.numbers import shown
from exactgam.values.schema import NUMBER_SCHEMA, Count, Name, Number, Record, at_most, suggestion

Criterion = Literal["gcv", "gcv_per_term", "ubre", "reml", "ml", "loocv"]


def _frame_columns(given: Any) -> Any:
    """A data frame as a mapping of its columns."""
    if hasattr(given, "collect_schema"):  # Polars, perhaps lazy.
        given = given.lazy().collect()
    if hasattr(given, "columns"):
        names = given.column_names if library_of(given) == "pyarrow" else given.columns
        return {name: given[name] for name in names if isinstance(name, str)}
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

    >>> Options(select="reml", gamma="1.4").gamma
    Fraction(7, 5)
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
            raise InputError(
                "loocv takes no gamma: leave gamma out, or select by another criterion"
            )
        if any(k >= len(model.lambdas) for k in self.fixed or ()):
            raise InputError(f"fixed counts from 0, and the model has {len(model.lambdas)} λ")
        targets = [target.term for target in self.target_edf or ()]
        for j in targets:
            if j >= len(model.terms) or targets.count(j) > 1:
                last = len(model.terms) - 1
                raise InputError(f"target_edf may name each term once, from 0 to {last}")
            own = {p.lambda_index for p in model.penalties if p.term == j}
            if len(own) != 1 or any(p.lambda_index in own for p in model.penalties if p.term != j):
                label = model.terms[j].label
                raise InputError(f"{label} needs a single λ of its own to be given an EDF")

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

    @model_validator(mode="after")
    def _valid_terms(self) -> Self:
        terms = tuple(term.with_constraint(self.intercept) for term in self._terms_with_levels())
        for term in terms:
            if term.nodes:
                raise InputError(f"{term.label}: `nodes` are for a margin of a tensor")
        self.__dict__["terms"] = terms
        # A list of λ is matched to the `by` levels, which a model without data may not know yet.
        if isinstance(self, Problem) or all(term.by_levels or not term.by for term in terms):
            place_penalties(terms)
        return self

    def _terms_with_levels(self) -> Iterable[Term]:
        return self.terms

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
    def penalties(self) -> tuple[PlacedPenalty, ...]:
        """Every penalty, term by term and level by level, with the place of its λ in `lambdas`."""
        known: tuple[object, tuple[PlacedPenalty, ...]] | None = self.__dict__.get("_placed")
        if known is None or known[0] is not self.terms:  # A copy may have been given other terms.
            known = self.__dict__["_placed"] = self.terms, place_penalties(self.terms)
        return known[1]

    @property
    def lambdas(self) -> tuple[Lambda, ...]:
        """The distinct λ, in the order in which the penalties first name them."""
        return tuple({penalty.lambda_index: penalty.lam for penalty in self.penalties}.values())

    def with_lambdas(self, lambdas: Iterable[Lambda]) -> Self:
        """The same model with other λ, in the order of `lambdas`."""
        values, penalties = tuple(lambdas), self.penalties
        if len(values) != (count := len({penalty.lambda_index for penalty in penalties})):
            raise InputError(f"the model has {count} λ, not {len(values)}")
        each: list[list[Lambda]] = [[] for _ in self.terms]
        for penalty in penalties:
            each[penalty.term].append(values[penalty.lambda_index])
        pairs = zip(self.terms, each, strict=True)
        terms = tuple([term.with_lambdas(tuple(own)) for term, own in pairs])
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
    def numbers_read(self) -> set[str]:
        """`numeric_inputs`, and each `by` column that is no factor."""
        return {*self.numeric_inputs, *(t.by for t in self.terms if t.by and not t.by_levels)}

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that a fit reads."""
        names = (*self.predictors, self.response, *filter(None, [self.weights]))
        return tuple(dict.fromkeys(names))


class Problem(Model):
    """A model with its data. It asks for the coefficients that minimise deviance + Σ λⱼ θⱼᵀΩⱼθⱼ.

    Build one with `Problem.parse(mapping)`, from the keys of a problem file. Validation converts
    the columns that the model reads (see `values.columns.Column`), drops the others, and fills in
    `levels` and `by_levels`.

    >>> data = {"g": ["b", "a", "b"], "y": [1, 2, 4]}
    >>> terms = [{"basis": "factor", "x": "g"}]
    >>> problem = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> problem.rows, problem.terms[0].levels
    (3, ('a', 'b'))
    """

    data: Table
    predict: Table | None = None
    options: Options | None = None
    claims: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, given: Any) -> Any:
        marked = isinstance(given, Mapping) and any(key in given for key in FILE_KEYS)
        return upgrade(given) if marked else given

    def _terms_with_levels(self) -> Iterable[Term]:
        _require(self.data, self.inputs, "data")
        terms = [term.with_levels(self.data) for term in self.terms]
        # A column that is read both as numbers and as a factor has numbers for its levels.
        numeric = self.model_copy(update={"terms": terms}).numbers_read
        both = {column.name for term in terms for column in term.level_columns} & numeric
        values = {name: levels_of(name, number_column(name, self.data[name])) for name in both}
        return [_by_value(term, values) for term in terms] if both else terms

    @model_validator(mode="after")
    def _valid_data(self) -> Self:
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
            term.check_data(self.data)
        if self.options:
            self.with_options(self.options)
        return self

    def with_options(self, options: Options) -> Self:
        """The same problem with other options, which must fit its terms."""
        options.check_fits((self if options.start is None else self.explicit()).terms)
        options.check_selection(self)
        return self.model_copy(update={"options": options})

    def _read(self, table: Table, names: tuple[str, ...], where: str) -> Table:
        numeric = self.numbers_read
        with within(where):
            read = {name: number_column(name, table[name]) for name in names if name in numeric}
            for name, levels, is_open in (c for term in self.terms for c in term.level_columns):
                column, others = read.get(name, table[name]), is_open and where == "predict"
                matched = level_column(name, column, levels, others)
                if name in read and matched != rationals(read[name]):
                    raise InputError(f"write the levels of {name!r} as its other terms read it")
                read[name] = matched
            # A model with no predictor reads one column of `predict`, only to count its rows.
            for name in set(names) - set(read):
                read[name] = (Fraction(0),) * len(raw_column(name, table[name]))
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
        return self.model_copy(update={"terms": tuple(t.explicit(self.data) for t in self.terms)})


def _by_value(term: Term, values: Mapping[str, tuple[Level, ...]]) -> Term:
    """The term with each level that spells a number replaced by the equal one of `values`.

    `values` has the distinct numbers of each column that is read both as numbers and as a factor.
    """
    keys, changes = dict(term), dict[str, object]()
    for column, lists in (("x", ("levels", "reference")), ("by", ("by_levels", "by_reference"))):
        for key in lists:
            if keys.get(key) and (known := values.get(keys[column])):
                pairs = zip(keys[key], places(keys[key], known), strict=True)
                changes[key] = tuple(dict.fromkeys(a if k is None else known[k] for a, k in pairs))
    if keys.get("margins"):
        changes["margins"] = tuple(_by_value(margin, values) for margin in keys["margins"])
    return term.model_copy(update=changes)


def _require(table: Mapping[str, Any], names: tuple[str, ...], where: str) -> None:
    for name in names:
        if name not in table:
            raise InputError(f"{where} has no column {name!r}: {suggestion(name, table)}")


def _range(column: Column) -> tuple[Fraction | float, Fraction | float]:
    return (column.min(), column.max()) if is_array(column) else (min(column), max(column))
