"""A library that warns of the very failure that we find has been honest about it.

A warning counts only for what it is about. "np.int is deprecated" excuses nothing.
"""

import re
from collections.abc import Iterable

from exactgam.result import KEYS

_NOT_CONVERGED = (
    r"(\bnot|n't|\bnever|\bno|\bnon|\bun|\bwithout|\bfail\w*)\W*(\w+ ){0,2}converg"
    r"|converg\w*\W*(\w+ ){0,2}(warning|fail|not\b|problem|error)"
    r"|diverg|step (fail|size trunc)"
    r"|(iteration|step|sweep)s? (limit|cap)|max(imum)?\W?(number of )?iter|too many iter"
)
_NO_MINIMISER = (
    r"(?<!comma.)(?<!tab.)(?<!space.)separa(tion|ble|ted)|numerically [01]|perfect(ly)? predict"
    r"|no (finite )?(minim|maxim|optim|solution|MLE)|(does|may) not exist"
    r"|infinite (coef|estimate|param)|be infinite|unbounded|boundary|too close to 0 or 1"
)
_RANK_LOST = r"rank.?defici|(?<!non-)(?<!non)singular\b|ill.?condition|not of full rank|collinear"

_OF_THE_FIT = f"{_NOT_CONVERGED}|{_RANK_LOST}"
CRITERIA = {"gcv", "ubre", "reml", "ml", "loocv", "log_likelihood", "aic"}
"""The keys that a formula gives once the fit is made."""

_ABOUT = {
    "minimiser": f"{_NOT_CONVERGED}|{_NO_MINIMISER}",
    **dict.fromkeys(("estimate", "shape"), _NOT_CONVERGED),
    **dict.fromkeys(KEYS.keys() - CRITERIA, _OF_THE_FIT),
    "choice": f"{_NOT_CONVERGED}|selection may be unreliable",
    "nan": "divide by zero",
}
"""For each topic of a grade, the words of a warning that bears on it.

A warning about the fit bears on what is read off it, but excuses no wrong formula for a criterion.
"""


def admission(topic: str, warnings: Iterable[str]) -> str | None:
    """The first warning that admits a failure in this topic, if there is one.

    >>> admission("minimiser", ["np.int is deprecated", "IRLS did not converge"])
    'IRLS did not converge'
    >>> admission("minimiser", ["Converged in 5 iterations"]) is None
    True
    """
    pattern = _ABOUT.get(topic)
    return next((text for text in warnings if pattern and re.search(pattern, text, re.I)), None)
