"""An adapter writes its library calls as source and runs that source.

So the snippet in a reply is not a copy of what was done: it is what was done. Only numbers and the
adapter's own words go into the source, never a name or a label from the problem.
"""

from __future__ import annotations

import contextlib
import io
import platform
from collections.abc import Callable, Mapping
from fractions import Fraction
from importlib import metadata
from typing import Any

from .serving import collected_warnings, is_refusal

Fields = dict[str, Any]
"""A JSON object: a problem, a term, a reply or capabilities."""


class Unsupported(Exception):
    """The library has no way to pose the problem."""


def require(condition: object, what: str) -> None:
    """Answer `unsupported` unless the condition holds."""
    if not condition:
        raise Unsupported(what)


def _message(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


class Script:
    """The library calls for one case, with a fresh namespace."""

    def __init__(self, problem: Fields, options: Fields) -> None:
        self.problem = problem
        self.options = options
        self.terms: list[Fields] = problem["terms"]
        self.reply: Fields = {"status": "ok"}
        self.lines = ["import numpy as np"]
        self.values: dict[str, str] = {}
        self.library_raised = False
        self._names: Fields = {}
        exec(self.lines[0], self._names)

    def run(self, *lines: str) -> None:
        """Add lines to the snippet and run them."""
        for line in lines:
            self.lines.append(line)
            self.library_raised = True
            exec(line, self._names)
            self.library_raised = False

    def peek(self, expression: str) -> Any:
        """The value of an expression that the snippet has no need of."""
        return eval(expression, self._names)

    def report(self, **expressions: str) -> None:
        """Evaluate an expression for each result key. One that raises loses only its own key."""
        for key, expression in expressions.items():
            self.values[key] = expression
            try:
                self.reply[key] = self.peek(expression)
            except Exception as error:
                if key == "fitted":
                    self.lines.append(self.values.pop(key))
                    self.library_raised = True
                    raise
                self.reply.setdefault("errors", {})[key] = _message(error)

    def another_way(self, name: str, expression: str) -> None:
        """Report the fitted values by another route, unless the library warns against that one."""
        key = f"way:{name}"
        self.values[key] = expression
        try:
            with collected_warnings() as warned, contextlib.redirect_stdout(io.StringIO()) as said:
                fitted = self.peek(expression)
        except Exception as error:
            self.reply.setdefault("errors", {})[key] = _message(error)
        else:
            if not (warned or said.getvalue()):
                self.reply.setdefault("other_ways", {})[name] = fitted

    def without(self, name: str, summary: str, source: str, **expressions: str) -> None:
        """Report some keys, or all so far, after some source has taken a suspected cause away.

        The patched library may fail in any way, and then nothing is claimed of that cause.
        """
        names = dict(self._names)
        keys = expressions or {key: v for key, v in self.values.items() if key in self.reply}
        with contextlib.suppress(Exception), collected_warnings():
            exec(source, names)
            again = {key: eval(expression, names) for key, expression in keys.items()}
            self.reply.setdefault("without", {})[name] = again | {"summary": summary}

    def tolerance(self, usual: float) -> float:
        """A stopping rule's tolerance: about the finest in doubles if `tighten` is asked for."""
        return max(usual / 1000, 1e-15) if self.options.get("tighten") else usual

    def column(self, term: Fields, table: str = "data") -> list[Any]:
        """A term's x. Levels that are numbers stay as they are, and labels become their ranks."""
        values: list[Any] = self.problem[table][term["x"]]
        if term["basis"] not in ("factor", "random"):
            return values
        levels = sorted(set(self.problem["data"][term["x"]]), key=lambda v: (type(v) is str, v))
        require(set(values) <= set(levels), "a level that the data lack")
        labelled = any(isinstance(level, str) for level in levels)
        return [levels.index(value) for value in values] if labelled else values

    def load(self) -> None:
        """Define y, X with a column for each term, and w, offset, X_new and offset_new if given."""
        problem = self.problem
        for table, suffix in (("data", ""), ("predict", "_new")):
            if table in problem:
                columns = [self.column(term, table) for term in self.terms]
                self.run(f"X{suffix} = np.column_stack({columns!r})")
                if "offset" in problem:
                    self.run(f"offset{suffix} = np.array({problem[table][problem['offset']]!r})")
        for name, key in (("y", "response"), ("w", "weights")):
            if key in problem:
                self.run(f"{name} = np.array({problem['data'][problem[key]]!r})")

    def weights(self, argument: str, value: str = "w") -> str:
        """The text that passes the weights as a further argument, if there are any."""
        return f", {argument}={value}" if "weights" in self.problem else ""

    def predictions(self, template: str) -> None:
        """Report `fitted` and `predicted`. In the template, {} stands for nothing or `_new`."""
        self.report(fitted=template.replace("{}", ""))
        if "predict" in self.problem:
            self.report(predicted=template.replace("{}", "_new"))

    def not_converged(self) -> None:
        """Record that the library said that it stopped short."""
        self.reply.update(status="budget_exhausted", message="the library did not converge")


def size(term: Fields) -> int:
    """The number of B-splines in a `bspline` term."""
    return len(term["knots"]) - int(term["degree"]) - 1


def uniform_knots(low: float, high: float, count: int, degree: int) -> list[str]:
    """The exact knots of `count` B-splines on equal spans of [low, high], not clamped."""
    require(low < high, "a constant x")
    step = (Fraction(high) - Fraction(low)) / (count - degree)
    return [str(Fraction(low) + i * step) for i in range(-degree, count + 1)]


def _environment() -> str:
    versions = [f"Python {platform.python_version()}"]
    for name in ("numpy", "scipy"):
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return ", ".join(versions)


def adapter(
    name: str,
    package: str,
    capabilities: Fields,
    conventions: Mapping[str, str] | None = None,
    compiled: bool = False,
    variant: str = "",
) -> Callable[[Callable[[Script], None]], Callable[..., Fields]]:
    """Turn a function that fills in a `Script` into the `fit` of the distribution `name`.

    `conventions` gives, for each, where the library documents it. `compiled` code leaves no `raise`
    to be seen, so every `ValueError` or `RuntimeError` from it counts as a refusal. A `variant`
    names one of several subjects from the same distribution.
    """

    def decorate(write: Callable[[Script], None]) -> Callable[..., Fields]:
        def fit(problem: Fields, options: Fields | None = None) -> Fields:
            script = Script(problem, options or {})
            with collected_warnings() as warned, contextlib.redirect_stdout(io.StringIO()) as said:
                try:
                    _require_capable(script, capabilities)
                    write(script)
                except Unsupported as error:
                    return {"status": "unsupported", "message": str(error)}
                except KeyboardInterrupt:
                    raise
                except BaseException as error:  # a panic in Rust is no Exception
                    refused = compiled and isinstance(error, (ValueError, RuntimeError))
                    status = "refused" if refused or is_refusal(error, package) else "crashed"
                    ours = {"status": "crashed", "message": f"the adapter failed: {error!r}"}
                    without = script.reply.get("without", {})
                    theirs = {"status": status, "message": _message(error), "without": without}
                    script.reply = theirs if script.library_raised else ours
            setup = "\n".join(script.lines)
            return script.reply | {
                # Some libraries print what others would warn of.
                "warnings": [*warned, *dict.fromkeys(filter(None, said.getvalue().split("\n")))],
                "snippet": {"language": "python", "setup": setup, "values": script.values},
            }

        __import__(package)
        vars(fit)["description"] = {
            "name": f"{name}-{variant}" if variant else name,
            "library": name,
            "version": metadata.version(name),
            "environment": _environment(),
            "capabilities": capabilities,
            "conventions": list(conventions or ()),
            "sources": conventions or {},
        }
        return fit

    return decorate


def _require_capable(script: Script, can: Fields) -> None:
    """A replayed file need not keep to the capabilities, and no key may be silently ignored."""
    problem = script.problem
    require(problem["link"] in can["families"].get(problem["family"], ()), "this family and link")
    require(problem["intercept"] in can.get("intercept", (True, False)), "this intercept")
    require(0 < len(script.terms) <= can.get("max_terms", 100), "this number of terms")
    for key in ("weights", "offset"):
        require(key not in problem or can.get(key, True), key)
    for term in script.terms:
        require(term["basis"] in can["bases"], f"the {term['basis']} basis")
        require("by" not in term, "a `by` variable")
        require(term.get("lambda") != "inf" or can.get("infinite_lambda"), "an infinite λ")
        for kind, order in term.get("penalty", {}).items():
            require(order in can["penalties"].get(kind, ()), "this penalty")
    require(script.options.get("select") in (None, *can.get("select", ())), "this criterion")
    require(script.options.get("method", "direct") == "direct", "backfitting")
