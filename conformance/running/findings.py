"""A cause as the record that reports keep: its title, and its problems with their numbers."""

import json
from collections import Counter
from collections.abc import Sequence, Set
from decimal import Decimal

from exactgam.conformance.checks import CHECKS
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.records.runs import STAGES, Finding, rank
from exactgam.conformance.records.text import capitalised
from exactgam.conformance.running.apply_checks import Evidence
from exactgam.conformance.running.causes import Cause
from exactgam.conformance.running.features import in_words, present
from exactgam.conformance.running.merging import OF_THE_ADAPTER
from exactgam.conformance.running.symptoms import error_line
from exactgam.io import problem_files
from exactgam.result import KEYS
from exactgam.values import json_text

_TITLES = {
    "crashed": "Crashes",
    "timeout": "Hangs",
    "refused": "Refuses a well-posed problem",
    "edf": "The EDF is wrong",
    "term_edf": "A term's EDF is wrong",
    "rss": "The deviance is wrong",
    "scale": "The scale is wrong",
    "standard_errors": "Standard errors are wrong",
    "log_likelihood": "The log-likelihood is wrong",
    "concurvity": "The concurvity index is wrong",
    "fitted": "The fitted values are wrong",
    "predicted": "Predictions are wrong",
    "choice": "The chosen λ is not the optimum",
    "estimate": "The estimate of the family's parameter is not the optimum",
    "minimiser": "A fit with no minimiser is reported as converged",
    "unique": "The verdict on uniqueness is wrong",
    "nulls": "Nulls are not where the problem leaves values open",
    "descent": "The objective does not descend to the minimum",
    "status": "Convergence is claimed before the tolerance is met",
    "budget": "The budget of sweeps is not kept",
    "shape": "The fit does not have its shape",
    "fitted_error": "The bound on the fitted values is false",
    "objective_gap": "The bound on the objective is false",
    "edf_error": "The bound on the EDF is false",
    "se_error": "The bound on the standard errors is false",
    "predicted_error": "The bound on the predictions is false",
    "wide_fitted_error": "The bound on the fitted values is too wide",
    "wide_objective_gap": "The bound on the objective is too wide",
}


def _title(cause: Cause, told: Set[str]) -> str:
    grade = cause.smallest.grade
    topic, way = grade.topic, grade.topic.partition("way:")[2].replace("_", " ")
    condition = f" with {in_words(cause.blamed)}" if cause.blamed else ""
    if grade.verdict == "crashed" and (grade.message or "").startswith(OF_THE_ADAPTER):
        return f"The adapter is at fault{condition}: {error_line(grade.message)[:120]}"
    if named := grade.diagnosis:
        parts = named.name.split("+")
        new = [VARIANTS[name].summary for name in parts if name in VARIANTS.keys() - told]
        # A fault that has a finding of its own is not named again beside another.
        summary = ", and ".join(new) if new and set(parts) <= VARIANTS.keys() else named.summary
        lead = {"wrong": "Undeclared", "crashed": "Crashes"}.get(grade.verdict)
        lead = "As declared" if named.declared else lead
        return f"{lead}: {summary}" if lead else capitalised(summary)
    if grade.verdict != "wrong":
        call = f"The {way} route" if way else f"The call for `{topic}`"
        what = f"{call} fails" if way or topic in (*KEYS, "concurvity") else _TITLES[grade.verdict]
        what += condition
        return ": ".join(filter(None, [what, error_line(grade.message)[:120]]))
    title = f"The {way} route gives another fit" if way else f"`{topic}` is wrong"
    return _TITLES.get(topic, title) + condition


def _kept_exact(decimal: str) -> float | str:
    """A float if JSON writes it back as the same decimal, and otherwise the text."""
    return float(decimal) if Decimal(repr(float(decimal))) == Decimal(decimal) else decimal


def _shown_on(evidence: Evidence) -> dict[str, object]:
    """The fields of a finding that belong to one of its problems."""
    grade, reply, problem = evidence.grade, evidence.reply, evidence.problem
    terms = reply.terms
    valid = all(lam is not None and lam >= 0 for lam in reply.lambdas or ())
    if reply.lambdas and valid and reply.matrices is None:
        terms = reply.solved(problem).with_lambdas(lam or 0.0 for lam in reply.lambdas).terms
    compared = [grade.comparison, evidence.fitted] if grade.comparison else []
    used = [term.model_dump(by_alias=True, exclude_none=True) for term in terms or ()]
    return {
        "verdict": grade.verdict,
        "topic": grade.topic,
        "level": evidence.outcome.level,
        "problem": json.loads(problem_files.dumps(problem), parse_float=_kept_exact),
        "regimes": sorted(present(problem, evidence.outcome.regimes)),
        "comparisons": list(dict.fromkeys(filter(None, compared))),
        "diagnosis": grade.diagnosis,
        "message": grade.message,
        "terms": json_text.jsonable(used) or None,
        "warnings": reply.warnings,
        "snippet": reply.snippet,
        "outside_contract": reply.outside_contract,
    }


def _tells_more(example: Evidence, smallest: Evidence) -> bool:
    """Whether an example is more ordinary than the smallest, or as ordinary and ten times worse."""
    if rank(example.outcome.level) != rank(smallest.outcome.level):
        return True
    one, other = example.grade.comparison, smallest.grade.comparison
    if one and other and one.in_errors and other.in_errors:
        return one.in_errors > 10 * other.in_errors
    return bool(one and other and (one.digits or 0) + 1 < (other.digits or 0))


def findings(causes: Sequence[Cause]) -> list[Finding]:
    """The record of each cause."""
    diagnoses = filter(None, (cause.smallest.grade.diagnosis for cause in causes))
    told = {diagnosis.name for diagnosis in diagnoses}
    return [_finding(cause, told) for cause in causes]


def _finding(cause: Cause, told: Set[str]) -> Finding:
    counts = Counter(item.outcome.check for item in cause.cases)
    check = CHECKS[min(counts, key=lambda name: (STAGES.index(CHECKS[name].stage), -counts[name]))]
    grade, blamed = cause.smallest.grade, sorted(cause.blamed)
    traced = grade.verdict == "wrong" and not grade.diagnosis
    shared = {
        "id": ":".join(filter(None, [cause.symptom, "+".join(blamed) * traced])),
        "blamed": blamed,
        "settled": cause.settled,
        "title": _title(cause, told),
        "failed": any(item.outcome.failed for item in cause.cases),
        "check": check.name,
        "stage": check.stage,
        "group": check.group,
    }
    ordinary, grown = cause.example or cause.smallest, None
    if _tells_more(ordinary, cause.smallest):
        grown = Finding.parse(shared | _shown_on(ordinary) | {"cases": ()})
    cases = tuple(dict.fromkeys(item.outcome.case for item in cause.cases))
    whole = {"cases": cases, "threshold": cause.threshold, "grown": grown, "follows": cause.follows}
    return Finding.parse(shared | _shown_on(cause.smallest) | whole)
