"""whittaker-eilers: the Whittaker smoother of an equally spaced series, in Rust."""

from __future__ import annotations

from ..script import Script, adapter
from .one_variable import WHITTAKER, difference_order, load_sorted


@adapter("whittaker-eilers", "whittaker_eilers", WHITTAKER, compiled=True)
def fit(script: Script) -> None:
    """Smooth y in the order of x. Its weights must be at most 1, so they and λ are scaled alike."""
    script.run("from whittaker_eilers import WhittakerSmoother")
    load_sorted(script)
    order, weighted = difference_order(script), "weights" in script.problem
    lam = f"{script.terms[0]['lambda']!r}" + " / w.max()" * weighted
    rest = f"{order}, len(y){script.weights('weights', '(w[order] / w.max()).tolist()')}"
    fitted = "np.array({}.smooth(y[order].tolist()))[np.argsort(order)]"
    script.run(f"smoother = WhittakerSmoother({lam}, {rest})")
    script.report(fitted=fitted.format("smoother"))
    updated = f"((other := WhittakerSmoother(1.0, {rest})).update_lambda({lam}) or other)"
    script.another_way("update_lambda", fitted.format(updated))
