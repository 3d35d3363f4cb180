"""The terms of a model, as they are declared. The solvers do the mathematics.

A term is some functions, a `constraint` and a list of penalties that name their λ. Read `base`
first, for the keys that all terms share and the one view that the solvers take of them, and
then `penalised`. The bases are in `curves`, `columns`, `thin_plate` and `tensor`. `registry`
finds a basis by its name, and `placement` numbers the λ of a whole model.
"""

from exactgam.penalties import Lambda, Lambdas
from exactgam.terms.base import BaseTerm, Constraint, LevelColumn, TermPenalty
from exactgam.terms.columns import Columns, Factor, Indicators, Linear, Random
from exactgam.terms.curves import BSpline, Curve, Cyclic, CyclicBSpline, Functions, Natural, Shape
from exactgam.terms.penalised import Penalised
from exactgam.terms.placement import PlacedPenalty, place_penalties
from exactgam.terms.registry import BASES, Term, register_basis
from exactgam.terms.tensor import Tensor
from exactgam.terms.thin_plate import ThinPlate

__all__ = [
    "BASES",
    "BSpline",
    "BaseTerm",
    "Columns",
    "Constraint",
    "Curve",
    "Cyclic",
    "CyclicBSpline",
    "Factor",
    "Functions",
    "Indicators",
    "Lambda",
    "Lambdas",
    "LevelColumn",
    "Linear",
    "Natural",
    "Penalised",
    "PlacedPenalty",
    "Random",
    "Shape",
    "Tensor",
    "Term",
    "TermPenalty",
    "ThinPlate",
    "place_penalties",
    "register_basis",
]
