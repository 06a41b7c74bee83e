"""The objective of sparse regression."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...pareto.jit import Floats, Integers, kernel
from ..objective import Objective
from .columns import standardised_data
from .correlations import TabledCorrelations, long_dot
from .state import RegressionState, regression_state

# All correlations are computed at once for this many columns, or if they take no more room
# than the data. Otherwise each is computed when it is needed.
_ALWAYS_TABLED = 2500
# Methods that cannot do without the whole matrix stop here, at 0.5 GB.
MAX_TABLED = 8000
# What is left of a unit column after projection is rounding error if it is this short.
_RANK_TOLERANCE = 1e-10


class SparseRegression(Objective):
    """R² of the least-squares fit of `y` on a subset of the columns of `X`, with an intercept.

    Parameters
    ----------
    X
        A table of finite numbers with a row per observation: an array, a DataFrame or a sparse
        matrix, which stays sparse. It is copied. The columns' units and offsets do not matter,
        and constant or dependent columns add nothing.
    y
        One finite number per row, not all equal.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from moel_core import SparseRegression
    >>> problem = SparseRegression(*load_diabetes(return_X_y=True))
    >>> round(problem.value([2, 8]), 4)
    0.4595
    """

    tolerance = 1e-10

    def __init__(self, X: Any, y: ArrayLike) -> None:
        self._columns, self._y = standardised_data(X, y)
        self.n_items = self._columns.n_columns
        self._target = self._columns.dot(self._y)
        self._is_tabled = self.n_items**2 <= max(_ALWAYS_TABLED**2, self._columns.n_stored)

    def _value(self, items: Integers) -> float:
        # From the rows, not the correlations, whose rounding error collinearity would square.
        return _projected_share(self._columns.take(items), self._y)

    def _start(self, n_slots: int, max_size: int) -> RegressionState:
        source = TabledCorrelations(self._table) if self._is_tabled else self._columns.on_demand()
        return regression_state(source, self._target, n_slots, max_size)

    @cached_property
    def _table(self) -> Floats:
        """The correlations of all pairs of columns."""
        if not self._is_tabled and self.n_items > MAX_TABLED:
            raise ValueError(
                f"this method needs the correlations of all pairs of columns, which limits it to "
                f"{MAX_TABLED:,} columns, and X has {self.n_items:,}; poss and greedy have no limit"
            )
        return self._columns.table()

    def _correlations_with(self, item: int) -> Floats:
        if self._is_tabled:
            return self._table[item]
        return self._columns.dot(self._columns.take(np.array([item]))[0])


@kernel
def _projected_share(vectors: Floats, y: Floats) -> float:
    """The squared length of y in the span of the rows, which Gram–Schmidt overwrites."""
    share = 0.0
    for i in range(len(vectors)):
        vector = vectors[i]
        length, before = 1.0, np.inf
        # A pass that cancels much of a vector leaves it not quite orthogonal: repeat it.
        while _RANK_TOLERANCE < length < before / 2:
            for earlier in range(i):
                basis = vectors[earlier]
                overlap = long_dot(basis, vector)
                for row in range(len(vector)):
                    vector[row] -= overlap * basis[row]
            length, before = np.sqrt(long_dot(vector, vector)), length
        scale = 1 / length if length > _RANK_TOLERANCE else 0.0
        for row in range(len(vector)):
            vector[row] *= scale
        share += long_dot(vector, y) ** 2
    return min(share, 1.0)
