"""Multi-objective evolutionary learning, compiled. Importing this package compiles nothing."""

from .subset.coverage import Coverage
from .subset.exact import WorkLimitError, best_subset
from .subset.greedy import greedy
from .subset.poss import poss
from .subset.regression.baselines import foba, omp, rfe
from .subset.regression.mcp import mcp
from .subset.regression.problem import SparseRegression
from .subset.results import SubsetResult
from .subset.set_function import SetFunction
from .subset.submodularity import submodularity_ratio

__all__ = [
    "Coverage",
    "SetFunction",
    "SparseRegression",
    "SubsetResult",
    "WorkLimitError",
    "best_subset",
    "foba",
    "greedy",
    "mcp",
    "omp",
    "poss",
    "rfe",
    "submodularity_ratio",
]
