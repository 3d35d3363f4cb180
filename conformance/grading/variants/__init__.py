"""The named other problems: what libraries solve in place of the stated one, on purpose or not.

`inputs` rounds or drops an input, `equations` changes the normal equations, and `statistics` reads
something else off the right fit.
"""

from exactgam.conformance.grading.variants import equations, inputs, statistics

VARIANTS = {v.name: v for module in (inputs, equations, statistics) for v in module.VARIANTS}
"""In the order in which they are applied, where several are combined."""

SIZED = equations.SIZED
