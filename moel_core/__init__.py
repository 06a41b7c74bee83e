"""Multi-objective evolutionary learning, compiled. Importing this package compiles nothing."""

from .subset.coverage import Coverage
from .subset.greedy import greedy
from .subset.poss import poss
from .subset.regression.problem import SparseRegression
from .subset.set_function import SetFunction
