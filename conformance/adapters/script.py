"""An adapter writes its library calls as source and runs that source.

So the snippet in a reply is not a copy of what was done: it is what was done. Only numbers and the
adapter's own words go into the source, never a name or a level from the problem.
"""

from __future__ import annotations

import contextlib
import io
import traceback
import warnings
from collections.abc import Callable
from fractions import Fraction
from importlib.metadata import version
from typing import Any

Json = dict[str, Any]


class Unsupported(Exception):
    """The library has no way to pose the problem."""


def require(condition: object, what: str) -> None:
    """Answer `unsupported` unless the condition holds."""
    if not condition:
        raise Unsupported(what)


class Script:
    """The library calls for one case, with a fresh namespace."""

    def __init__(self, problem: Json, options: Json) -> None:
        self.problem = problem
        self.options = options
        self.terms: list[Json] = problem["terms"]
        self.reply: Json = {"status": "ok"}
        self.lines = ["import numpy as np"]
        self.values: dict[str, str] = {}
        self.printed = io.StringIO()
        self._names: Json = {}
        exec(self.lines[0], self._names)

    def run(self, *lines: str) -> None:
        """Add lines to the snippet and run them."""
        for line in lines:
            self.lines.append(line)
            exec(line, self._names)

    def peek(self, expression: str) -> Any:
        """The value of an expression that the snippet has no need of."""
        return eval(expression, self._names)

    def report(self, **expressions: str) -> None:
        """Evaluate an expression for each result key."""
        for key, expression in expressions.items():
            self.lines.append(expression)  # if it raises, the snippet must end with it
            self.reply[key] = self.peek(expression)
            self.values[key] = self.lines.pop()

    def column(self, term: Json, table: str = "data") -> list[Any]:
        """A term's x. Levels are replaced by their ranks."""
        values: list[Any] = self.problem[table][term["x"]]
        if term["basis"] not in ("factor", "random"):
            return values
        levels = sorted(set(self.problem["data"][term["x"]]), key=lambda v: (type(v) is str, v))
        require(set(values) <= set(levels), "a level that the data lack")
        return [levels.index(value) for value in values]

    def load(self) -> None:
        """Define y, X with a column for each term, and w, offset, X_new and offset_new if given."""
        problem = self.problem
        require(self.terms, "a model with no term")
        require(all("x" in t and "by" not in t for t in self.terms), "this kind of term")
        require(all(t.get("lambda") != "inf" for t in self.terms), "an infinite λ")
        for table, suffix in (("data", ""), ("predict", "_new")):
            if table in problem:
                columns = [self.column(term, table) for term in self.terms]
                self.run(f"X{suffix} = np.column_stack({columns!r})")
                if "offset" in problem:
                    self.run(f"offset{suffix} = np.array({problem[table][problem['offset']]!r})")
        for name, key in (("y", "response"), ("w", "weights")):
            if key in problem:
                self.run(f"{name} = np.array({problem['data'][problem[key]]!r})")

    def weights(self, argument: str) -> str:
        """The text that passes the weights as a further argument, if there are any."""
        return f", {argument}=w" if "weights" in self.problem else ""

    def predictions(self, template: str) -> None:
        """Report `fitted` and `predicted`. In the template, {} stands for nothing or `_new`."""
        self.report(fitted=template.replace("{}", ""))
        if "predict" in self.problem:
            self.report(predicted=template.replace("{}", "_new"))

    def not_converged(self) -> None:
        """Record that the library said that it stopped short."""
        self.reply.update(status="budget_exhausted", message="the library did not converge")


def size(term: Json) -> int:
    """The number of B-splines in a `bspline` term."""
    return len(term["knots"]) - int(term["degree"]) - 1


def uniform_knots(low: float, high: float, count: int, degree: int) -> list[str]:
    """The exact knots of `count` B-splines on equal spans of [low, high], not clamped."""
    require(low < high, "a constant x")
    step = (Fraction(high) - Fraction(low)) / (count - degree)
    return [str(Fraction(low) + i * step) for i in range(-degree, count + 1)]


def _is_refusal(error: Exception, package: str) -> bool:
    """Whether the library raised on purpose, or passed on the news of a singular matrix."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    own = frame.f_globals.get("__name__", "").partition(".")[0] == package
    # Compiled code leaves no frame of its own, so the line that calls it stands for its `raise`.
    deliberate = line.startswith(("raise", "assert")) or "_native" in line
    return (own and deliberate) or isinstance(error, ArithmeticError) or "LinAlg" in repr(error)


def adapter(
    name: str, package: str, capabilities: Json, conventions: tuple[str, ...] = ()
) -> Callable[[Callable[[Script], None]], Callable[..., Json]]:
    """Turn a function that fills in a `Script` into the `fit` of the distribution `name`."""

    def decorate(write: Callable[[Script], None]) -> Callable[..., Json]:
        def fit(problem: Json, options: Json | None = None) -> Json:
            script = Script(problem, options or {})
            with (
                warnings.catch_warnings(record=True) as caught,
                contextlib.redirect_stdout(script.printed),
            ):
                warnings.simplefilter("always")
                try:
                    _require_capable(script, capabilities)
                    write(script)
                except Unsupported as error:
                    return {"status": "unsupported", "message": str(error)}
                except Exception as error:
                    status = "refused" if _is_refusal(error, package) else "crashed"
                    script.reply = {"status": status, "message": f"{type(error).__name__}: {error}"}
            if script.reply["status"] == "ok" and any(map(_says_not_converged, caught)):
                script.not_converged()
            setup = "\n".join(script.lines)
            return script.reply | {
                "warnings": list(dict.fromkeys(str(warning.message) for warning in caught)),
                "snippet": {"language": "python", "setup": setup, "values": script.values},
            }

        __import__(package)
        vars(fit)["description"] = {
            "name": name,
            "version": version(name),
            "capabilities": capabilities,
            "conventions": conventions,
        }
        return fit

    return decorate


def _says_not_converged(warning: warnings.WarningMessage) -> bool:
    return warning.category.__name__ == "ConvergenceWarning"


def _require_capable(script: Script, can: Json) -> None:
    """A replayed file need not keep to the capabilities, and no key may be silently ignored."""
    problem = script.problem
    require(problem["link"] in can["families"].get(problem["family"], ()), "this family and link")
    require(problem["intercept"] in can.get("intercept", (True, False)), "this intercept")
    require(len(script.terms) <= can.get("max_terms", len(script.terms)), "so many terms")
    for key in ("weights", "offset"):
        require(key not in problem or can.get(key, True), key)
    for term in script.terms:
        require(term["basis"] in can["bases"], f"the {term['basis']} basis")
        for kind, order in term.get("penalty", {}).items():
            require(order in can["penalties"].get(kind, ()), "this penalty")
    require(script.options.get("select") in (None, *can.get("select", ())), "this criterion")
    require(script.options.get("method", "direct") == "direct", "backfitting")
