"""An audit as one HTML page, which needs no other file and no script."""

import base64
import html
import io

import numpy as np
from matplotlib.figure import Figure

from exactgam.auditing.outcome import Audit, TermCurve
from exactgam.errors import printable
from exactgam.io.safe_write import CHECKSUM

MARKER = "<!-- exactgam audit"
_MOST_CURVES = 40
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
td, th { padding: 0.15rem 1.2rem 0.15rem 0; border-bottom: 1px solid #ddd; }
table { border-collapse: collapse; } img { width: 30rem; max-width: 100%; }
"""


def _plot(curve: TermCurve) -> str:
    figure = Figure(figsize=(5.2, 3.4), layout="constrained")
    axes, right, errors = figure.subplots(), np.array(curve.right), np.array(curve.standard_errors)
    joined = curve.variable is not None
    if joined:
        axes.fill_between(
            curve.x, right - 2 * errors, right + 2 * errors, color="C0", alpha=0.15, lw=0
        )
    axes.plot(curve.x, right, color="C0", lw=2.5, label="as it should be" + " (± 2 s.e.)" * joined)
    axes.plot(curve.x, curve.found, "--" if joined else ".", color="C3", label="as fitted")
    # A dollar sign in a user's name must not start Matplotlib's mathematics.
    axes.set_title(printable(curve.label), parse_math=False)
    axes.set_xlabel(printable(curve.variable or "the term's right value"), parse_math=False)
    axes.legend(frameon=False)
    figure.savefig(image := io.BytesIO(), format="png", dpi=130)
    source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    return f'<img src="{source}" alt="{html.escape(curve.label)}, as fitted and as it should be">'


def page(audit: Audit) -> str:
    """The audit's text, and a plot of each term."""
    plots = "\n".join(map(_plot, audit.curves[:_MOST_CURVES]))
    if (more := len(audit.curves) - _MOST_CURVES) > 0:
        plots += f"<p>{more} more terms are not drawn.</p>"
    return (
        f'<!doctype html>\n{MARKER}{CHECKSUM} -->\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>Audit of a GAM fit</title>\n<style>{_STYLE}</style>\n"
        f"<h1>Audit of a GAM fit</h1>\n{audit.document().html()}\n{plots}\n</html>\n"
    )
