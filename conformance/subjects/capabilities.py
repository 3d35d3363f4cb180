"""What a subject can be asked. The generators pose nothing that it has not declared here.

Every default is that of the first version of the protocol. So an adapter is never sent a basis,
family, link or key that was added after it was written.
"""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from exactgam.errors import InputError
from exactgam.families import FamilyName, LinkName
from exactgam.problem import Criterion, Model, Options, Problem
from exactgam.result import ON_REQUEST
from exactgam.terms import BASES, BaseTerm, Constraint
from exactgam.values.schema import Record, suggestion

MAX_ROWS = 5000
"""The most rows in a generated problem."""

_FIRST_BASES = ("bspline", "natural", "cyclic", "functions", "linear", "factor", "matrix")
_FIRST_MARGINS = ("natural", "cyclic", "bspline")
_FIRST_FAMILIES: dict[str, tuple[str, ...]] = {
    "gaussian": ("identity",),
    "binomial": ("logit", "probit"),
    "poisson": ("log",),
    "gamma": ("inverse", "log"),
}
_FIRST_CRITERIA = (None, "gcv", "gcv_per_term", "ubre", "reml")

_WITH_OWN_BASIS = {
    "bases": ("natural", "linear", "factor"),
    "knots": "own",
    "min_rows": 40,
    "min_distinct": 20,
    "wide": False,
}

Feature = Literal[
    "penalties",
    "id",
    "shrink",
    "null_space",
    "trend",
    "by_reference",
    "by_random",
    "margin_constraint",
    "nodes",
    "shape",
]
PenaltyKind = Literal["derivative", "difference", "matrix", "root"]
OptionName = Literal[
    "method", "start", "order", "tolerance", "max_sweeps", "gamma", "fixed", "target_edf"
]
_Count = Annotated[int, Field(ge=0)]
_Orders = Annotated[tuple[_Count, ...], Field(min_length=1)]


def _one_of(known: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise InputError(f"unknown value {name!r:.60}: {suggestion(name, known)}")
        return name

    return AfterValidator(check)


BasisName = Annotated[str, _one_of(BASES)]


def constraint_matters(term: BaseTerm, intercept: bool) -> bool:
    """Whether making a term sum to zero could change the fit.

    It cannot if the intercept takes up the constant, and the term has that constant for free.
    """
    forms = (penalty.form for penalty in term.term_penalties)
    spared = all((form.derivative or form.difference) and not form.shrink for form in forms)
    return not (intercept and term.holds_constant and spared and not term.by)


class Capabilities(Record):
    """What a subject can be asked. It steers the generator; any case may still be `unsupported`."""

    bases: tuple[BasisName, ...] = Field(_FIRST_BASES, min_length=1)
    margins: tuple[BasisName, ...] = Field(_FIRST_MARGINS, description="A tensor's margins.")
    constraints: tuple[Constraint, ...] = Field(
        (),
        description="The values of a term's `constraint` that it can fit. With none, the key "
        "is not sent, and an answer under either constraint is right.",
    )
    features: tuple[Feature, ...] = Field((), description="The optional keys of a term it reads.")
    shape_programme: Literal["own", "stated"] = Field(
        "own",
        description="`stated`: a `shape` is imposed by the stated inequalities, so the values are "
        "graded. `own`: it is imposed in another way, and only the shape is checked.",
    )
    penalties: dict[PenaltyKind, _Orders | None] = Field(
        {"derivative": None, "difference": None, "matrix": None, "root": None},
        description="Each kind of penalty with its orders, or null for any. `derivative` and "
        "`difference` steer `bspline` terms; `matrix` and `root` steer `matrix` terms too.",
    )
    degrees: _Orders | None = Field(None, description="Degrees of `bspline` terms; null for any.")
    families: dict[FamilyName, tuple[LinkName, ...]] = Field(_FIRST_FAMILIES, min_length=1)
    estimates: tuple[FamilyName, ...] = Field(
        (), description="The families whose parameter it can estimate, where none is given."
    )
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
    min_rows: _Count = Field(1, description="The fewest rows.")
    max_rows: _Count = Field(MAX_ROWS, description="The most rows.")
    min_distinct: _Count = Field(1, description="The fewest distinct values of a smooth's x.")
    min_size: _Count = Field(1, description="The fewest functions in a smooth's basis.")
    wide: bool = Field(True, description="Whether coefficients may outnumber rows.")
    max_terms: Annotated[int, Field(ge=1)] | None = None
    same_terms: bool = Field(False, description="Whether all smooths share a basis and a size.")
    coefficients: bool = Field(
        False, description="Whether `coefficients` are in the declared basis and centring."
    )
    options: tuple[OptionName, ...] = Field(
        (), description="The options that are honoured. `method` means that it can backfit."
    )
    tightens: bool = Field(
        False,
        description="Whether it takes the option `tighten`, which asks for the tightest tolerances "
        "that the library has. An error that then goes is put down to the stopping rule.",
    )
    select: tuple[Criterion, ...] = Field((), description="The criteria that can choose λ.")
    reports: tuple[Annotated[str, _one_of(ON_REQUEST)], ...] = Field(
        (), description="The result keys that it gives when the option `report` names them."
    )

    matrices: bool = Field(
        False,
        description="Whether replies bring their own `matrices`, so that the library may use any "
        "smooth in place of the one asked for. This changes the defaults to suit a library's own.",
    )

    @model_validator(mode="before")
    @classmethod
    def _own_defaults(cls, given: object) -> object:
        if not (isinstance(given, Mapping) and given.get("matrices") is True):
            return given
        return {**_WITH_OWN_BASIS, "lambdas": "own" if given.get("select") else "given", **given}

    @property
    def every_feature(self) -> set[str]:
        """The entries of `BaseTerm.features` that the subject reads."""
        return {*self.features, *(f"margin:{basis}" for basis in self.margins)}

    def _drops(self, term: BaseTerm) -> bool:
        return term.sums_to_zero and set(self.constraints) == {"none"}

    def restated(self, problem: Problem) -> Problem:
        """A problem that the subject does not lack, with only constraints that it declares."""
        free = {"constraint": "none"}
        terms = tuple(t.model_copy(update=free) if self._drops(t) else t for t in problem.terms)
        return problem.model_copy(update={"terms": terms})

    def lacks(self, model: Model, options: Options | None) -> str | None:
        """Something in a model that is newer than the first protocol, and is not declared.

        >>> Capabilities().lacks(Model(response="y", family="beta", terms=()), None)
        'the beta family with the logit link'
        """
        links = (*self.families.get(model.family, ()), *_FIRST_FAMILIES.get(model.family, ()))
        if model.link not in links:
            return f"the {model.family} family with the {model.link} link"
        if model.estimates_parameter and model.family not in self.estimates:
            return f"an estimate of the {model.family} family's parameter"
        for term in model.terms:
            if term.basis not in (*self.bases, *_FIRST_BASES, "random", "tensor"):
                return f"the basis {term.basis}"
            if missing := term.features - self.every_feature:
                return f"the feature {min(missing)}"
            if self._drops(term) and constraint_matters(term, model.intercept):
                return "the constraint sum_to_zero"
        options = options or Options()
        if options.select not in (*_FIRST_CRITERIA, *self.select):
            return f"the criterion {options.select}"
        newer = (name for name in ("gamma", "fixed", "target_edf") if getattr(options, name))
        unknown = {*newer} - {*self.options} | {*(options.report or ())} - {*self.reports}
        return f"the option {min(unknown)}" if unknown else None
