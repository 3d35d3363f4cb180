"""What claims are made about: a problem, or just its matrices, or smoother matrices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Literal, Protocol

from flint import fmpq, fmpq_mat
from pydantic import Field

from exactgam.errors import InputError, within
from exactgam.io import problem_files
from exactgam.io.problem_files import Source
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.linalg import block_diagonal, identity, is_zero, take
from exactgam.reference.theory import smoothers
from exactgam.reference.theory.inputs import listed, matrix, vector
from exactgam.reference.verify.claims import rules
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.claims.paths import Counted
from exactgam.reference.verify.truths import equations
from exactgam.reference.verify.truths.working import Effort, Givens, Working, changed
from exactgam.values.definite import is_semidefinite
from exactgam.values.numbers import shown
from exactgam.values.schema import Count, Record, suggestion


class Sheet(Protocol):
    def posed(self) -> Problem:
        """The problem, or one that has the given matrices."""

    def quantities(self, working: type[Working], effort: Effort, wanted: frozenset[str]) -> Any:
        """The tree of true values, or of those that a slip gives."""

    def changed(self, changes: dict[str, Any]) -> "Sheet":
        """The same with some keys replaced."""

    def givens(self) -> Givens:
        """The data, for follow-through marking."""

    def check_known(self, keys: list[str]) -> None:
        """Refuse a claim that the given matrices do not determine."""


@dataclass(frozen=True)
class ProblemSheet:
    problem: Problem

    def posed(self) -> Problem:
        return self.problem

    def quantities(self, working: type[Working], effort: Effort, wanted: frozenset[str]) -> Any:
        return working(self.problem, effort, wanted).quantities()

    def changed(self, changes: dict[str, Any]) -> Sheet:
        return ProblemSheet(changed(self.problem, changes))

    def givens(self) -> Givens:
        return Givens.of(self.problem)

    def check_known(self, keys: list[str]) -> None:
        """A problem determines everything."""


class _Matrices(Record):
    """A file's `matrices` table. `options` and the claims work as they do on a problem."""

    options: Options | None = None

    def posed(self) -> Problem:
        raise NotImplementedError

    def quantities(self, working: type[Working], effort: Effort, wanted: frozenset[str]) -> Any:
        return working(self.posed(), effort, wanted).quantities()

    def changed(self, changes: dict[str, Any]) -> Sheet:
        options = {key: changes[key] for key in changes if key in Options.model_fields}
        rest = {key: changes[key] for key in changes if key not in options}
        own = {type(self).model_fields[key].alias or key: value for key, value in self}
        options = dict(self.options or Options()) | options
        return self.parse(own | {"options": options} | rest)

    def givens(self) -> Givens:
        return Givens.of(self.posed())

    def check_known(self, keys: list[str]) -> None:
        """These matrices determine everything."""

    def _problem(
        self, design: fmpq_mat, edges: list[range], terms: Any, data: Any, intercept: bool
    ) -> Problem:
        """`matrix` terms with these penalties, beside the columns y and w of `data`."""
        names = [f"B{k}" for k in range(design.ncols())]
        data = dict(zip(names, design.transpose().tolist(), strict=True)) | data
        columns = [{"basis": "matrix", "columns": [names[k] for k in block]} for block in edges]
        terms = [own | penalty for own, penalty in zip(columns, terms, strict=True)]
        given = {"data": data, "response": "y", "weights": "w", "intercept": intercept}
        return Problem.parse(given | {"terms": terms, "options": self.options})


def _blocks(sizes: tuple[int, ...] | None, total: int) -> list[range]:
    """The columns of each term: one each, unless `sizes` are given."""
    sizes = sizes or (1,) * total
    if sum(sizes) != total or 0 in sizes:
        raise InputError(f"blocks must be positive sizes that add up to the {total} coefficients")
    return [range(a, b) for a, b in pairwise(accumulate(sizes, initial=0))]


def _penalties(penalty: fmpq_mat, blocks: list[range], lambdas: list[Any]) -> list[dict[str, Any]]:
    parts = [take(penalty, block, block) for block in blocks]
    if block_diagonal(parts) != penalty:
        raise InputError("the penalty must be zero outside the `blocks`")
    pairs = zip(parts, lambdas, strict=True)
    return [{"penalty": {"matrix": part.tolist()}, "lambda": lam} for part, lam in pairs]


class DesignSheet(_Matrices):
    """y on the columns of B as they stand, under λ times each block of `Omega`.

    With `differences`, each block's Ω is DᵀD for differences of that order. Without B as well, B is
    the identity, which makes this a Whittaker smoother.
    """

    B: Any = None
    y: Any
    differences: Count | None = None
    Omega: Any = None
    lam: Any = Field(default=1, alias="lambda")
    weights: Any = None
    blocks: tuple[Count, ...] | None = None
    intercept: bool = False

    def posed(self) -> Problem:
        whittaker = self.B is None and self.differences is not None
        design = identity(len(vector("y", self.y))) if whittaker else matrix("B", self.B)
        rows, size = design.nrows(), design.ncols()
        blocks = _blocks(self.blocks or (None if self.differences is None else (size,)), size)
        omega = fmpq_mat(size, size) if self.Omega is None else matrix("Omega", self.Omega, size)
        lambdas = self.lam if isinstance(self.lam, list) else [self.lam] * len(blocks)
        if len(lambdas) != len(blocks):
            raise InputError(f"lambda needs one value, or one for each of the {len(blocks)} blocks")
        weights = [1] * rows if self.weights is None else vector("weights", self.weights, rows)
        data = {"y": vector("y", self.y, rows), "w": weights}
        terms = _penalties(omega, blocks, lambdas)
        if self.differences is not None:
            if self.Omega is not None:
                raise InputError("give Omega or differences, not both")
            terms = [
                {"penalty": {"difference": self.differences}, "lambda": lam} for lam in lambdas
            ]
        return self._problem(design, blocks, terms, data, self.intercept)


_ON_H = {
    *set(equations.QUANTITIES) - {"G", "P", "G_eigenvalues", "square"},
    *equations.CERTIFICATE,
    *("coefficients", "unique", "status", "decreases", "at", "when"),
}
_ON_P = {"G", "P", "G_eigenvalues", "penalty", "edf", "term_edf", "variance_trace", "separate_edf"}
_ON_SQUARE = {"square", "objective", "objectives"}


class Normal(_Matrices):
    """Hθ = b, or G and P with H = G + P. `square` is the objective at θ = 0."""

    H: Any = None
    G: Any = None
    P: Any = None
    b: Any
    square: Any = None
    blocks: tuple[Count, ...] | None = None

    def check_known(self, keys: list[str]) -> None:
        split, square = self.H is None, self.square is not None
        known = _ON_H.union(_ON_P if split else (), _ON_SQUARE if square else ())
        for key in keys:
            if key not in known and not (key == "rss" and split and square):
                raise InputError(
                    f"these matrices give no {shown(key)} (an objective needs `square`, an EDF "
                    f"needs G and P, and a fit needs B and y): {suggestion(key, sorted(known))}"
                )

    def posed(self) -> Problem:
        """A weighted least-squares problem with the same G, b and `square`."""
        if (self.H is None, self.G is None, self.P is None) not in {(0, 1, 1), (1, 0, 0)}:
            raise InputError("give H, or else both G and P")
        size = len(b := vector("b", entries(self.b)))
        name = "G" if self.H is None else "H"
        gram = matrix(name, getattr(self, name), size)
        if gram != gram.transpose() or not is_semidefinite(gram):
            raise InputError(f"{name} must be symmetric and positive semi-definite")
        # [G b] = Σ w·x·[xᵀ y] over the rows x that elimination finds.
        rest = fmpq_mat([[*row, value] for row, value in zip(gram.tolist(), b, strict=True)])
        rows, weights = [], []
        for k in range(size):
            if pivot := rest[k, k]:
                rows.append((row := take(rest, [k]) / pivot).entries())
                weights.append(pivot)
                rest -= take(rest, None, [k]) * row
        if not is_zero(rest):
            raise InputError(f"b is not in the range of {name}, as it is in any least-squares fit")
        least = sum((w * row[-1] ** 2 for w, row in zip(weights, rows, strict=True)), fmpq(0))
        spare = 1 if self.square is None else vector("square", [self.square])[0] - least
        if spare < 0:
            raise InputError(f"square must be at least bᵀ{name}⁻¹b = {shown(least)}")
        both = fmpq_mat([*rows, [0] * size + [1]])
        blocks = _blocks(self.blocks, size)
        penalty = fmpq_mat(size, size) if self.P is None else matrix("P", self.P, size)
        return self._problem(
            take(both, None, range(size)),
            blocks,
            _penalties(penalty, blocks, [1] * len(blocks)),
            data={"y": take(both, None, [size]).entries(), "w": [*weights, spare]},
            intercept=False,
        )


class _Local(Record):
    x: Any
    bandwidth: Any = None
    neighbours: Any = None
    degree: Any = 0
    kernel: str = "epanechnikov"


class Smoothers(_Matrices):
    """Backfitting with given smoothers: each a matrix, or the arguments of `local_smoother`."""

    smoothers: Any
    y: Any
    centre: bool = True

    def posed(self) -> Problem:
        raise InputError("smoother matrices pose no problem to solve: check claims with verify")

    def givens(self) -> Givens:
        means = {"data": {"y": self.y}, "response": "y", "terms": []}
        order = (self.options and self.options.order) or range(len(self.smoothers))
        return replace(
            Givens.of(Problem.parse(means)), intercept=int(self.centre), order=list(order)
        )

    def quantities(self, working: type[Working], effort: Effort, wanted: frozenset[str]) -> Any:
        if working is not Working:
            raise InputError("slips are known only for a problem")
        matrices = [
            smoothers.local_smoother(**dict(_Local.parse(s))) if isinstance(s, Mapping) else s
            for s in listed("smoothers", self.smoothers)
        ]
        options = self.options or Options()
        run = smoothers.SmootherSweeps(matrices, self.y, self.centre, options.order, options.start)
        return vars(run.verdict(0, effort.digits)) | {
            "smoothers": run.smoothers,
            "iterates": rules.first_few(run.iterate, run.start.nrows()),
            "sweep": Counted(lambda k: {"components": run.iterate(k)}, first=1),
        }


_FORMS: dict[str, type[_Matrices]] = {
    "smoothers": Smoothers,
    "B": DesignSheet,
    "differences": DesignSheet,
    "b": Normal,
}
"""Each form of a `matrices` table, by the key that marks it."""


class _MatrixFile(Record):
    """A file that gives matrices in place of data and terms."""

    format: Literal["exactgam-problem/1", "exactgam-problem/2"] = "exactgam-problem/2"
    matrices: dict[str, Any]
    options: Options | None = None
    claims: dict[str, Any] | None = None

    def sheet(self) -> Sheet:
        form = next((form for key, form in _FORMS.items() if key in self.matrices), None)
        if form is None:
            raise InputError(
                "matrices: give B and y, H and b, smoothers and y, or differences and y"
            )
        with within("matrices"):
            sheet = form.parse({"options": self.options} | self.matrices)
            sheet.quantities(Working, Effort(1), frozenset())
        return sheet


def read_sheet(source: Source) -> tuple[Sheet, Mapping[str, Any]]:
    """The sheet and the claims of a problem, a file, or a mapping with a file's keys."""
    content, folder = problem_files.content_of(source)
    with problem_files.naming(source):
        if isinstance(content, Mapping) and "matrices" in content:
            file = _MatrixFile.parse(content)
            return file.sheet(), file.claims or {}
        problem = (
            content if isinstance(content, Problem) else problem_files.problem_in(content, folder)
        )
    return ProblemSheet(problem), problem.claims or {}
