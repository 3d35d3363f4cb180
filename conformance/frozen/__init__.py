"""The frozen cases: problems that are stored, not generated, so that no upgrade can change them."""

import gzip
import json
from pathlib import Path
from typing import Any

from exactgam.values.schema import Record

VERSION = 2
"""It rises when cases are added. A case that was published is never changed."""

STORE = Path(__file__).with_name("cases.jsonl.gz")


class Allowance(Record):
    """What a tolerance is made of: the scale of each entry, or of all, and 16 × sensitivity."""

    scale: tuple[float, ...]
    slack: float


class Frozen(Record):
    """A case without its answers. `allowances` names the quantities that are graded."""

    id: str
    check: str
    regimes: tuple[str, ...]
    problem: dict[str, Any]
    allowances: dict[str, Allowance]


def with_constraints(problem: dict[str, Any]) -> dict[str, Any]:
    """A case's problem with every `constraint` stated. The cases of version 1 had none."""
    return problem | {"terms": [{"constraint": "none"} | term for term in problem["terms"]]}


def cases() -> list[Frozen]:
    """Every frozen case, in the order in which they were added."""
    with gzip.open(STORE) as lines:
        stored = [json.loads(line) for line in lines]
    return [Frozen.parse(case | {"problem": with_constraints(case["problem"])}) for case in stored]
