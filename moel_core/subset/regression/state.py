"""R² of a child from what is known of its parent, without touching the rows of the data.

Let C be the correlations between columns, b those with the target, and L the Cholesky factor of
C on the parent's columns S. Then the parent's R² is |t|², where t = L⁻¹b_S. Give each item a vector

    v_j = L⁻¹C_Sj  if j is outside S,        v_j = −(j's column of L⁻¹)  if j is inside,

and define, with C_ij and b_j taken as zero for an item inside S,

    M_ij = C_ij − v_i·v_j,        r_j = b_j − v_j·t.

M is C swept on S. Flipping any set F of items, in or out, changes R² by r_F' M_FF⁻¹ r_F. Each
member remembers v_j, r_j and M_jj once they have been computed, so one flip costs a look-up and
two cost a dot product of length |S|.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...pareto.jit import Floats, Integers, inlined, kernel
from ..members import Members, items_of, write_child
from .correlations import Correlations, correlation, hold

# A column adds nothing when the others leave less than this share of its variance unexplained.
DEPENDENT = 1e-10
# Below this share, L⁻¹ is too large to subtract safely, and children are fitted from scratch.
_FRAGILE = 1e-5
_MAX_MEMO_ENTRIES = 2**25

# The layout of a line of the memo.
_KEY, _COVARIANCE, _PIVOT, _VECTOR = range(4)


class RegressionState(NamedTuple):
    correlations: Correlations
    target: Floats  # b
    # One more slot than the search has: the last is for fitting from scratch.
    inverse: Floats  # [slot]: L⁻¹
    fitted: Floats  # [slot]: t
    explained: Floats  # [slot]: R²
    fragile: NDArray[np.bool_]
    first_key: Integers  # [slot]: item j's line has the key first_key + j; new for each member
    memo: Floats  # direct-mapped, so its size is bounded whatever n and k are
    # Scratch space.
    lines: Floats
    swept: Floats
    order: Integers
    work: Floats

    def evaluate(self, members: Members, parent: int, flips: Integers) -> float:
        if self.fragile[parent]:
            size = write_child(members, parent, flips, self.order)
            return _fit(self, self.order[:size], len(self.explained) - 1)
        if len(flips) == 1:
            line = self.memo[_recall(self, members, parent, flips[0])]
            change = line[_COVARIANCE] ** 2 / line[_PIVOT] if _counts(line[_PIVOT]) else 0.0
        else:
            change = _joint_change(self, members, parent, flips)
        return min(self.explained[parent] + change, 1.0)

    def commit(self, members: Members, slot: int) -> None:
        for item in items_of(members, slot):
            hold(self.correlations, item)
        _fit(self, items_of(members, slot), slot)
        self.first_key[slot] = self.first_key[-1]
        self.first_key[-1] += len(self.target)


def regression_state(
    correlations: Correlations, target: Floats, n_slots: int, max_size: int
) -> RegressionState:
    n_items, width, most_flips = len(target), _VECTOR + max_size, 2 * max_size
    n_lines = 1 << min(n_slots * n_items - 1, _MAX_MEMO_ENTRIES // width // 2).bit_length()
    return RegressionState(
        correlations,
        target,
        inverse=np.zeros((n_slots + 1, max_size, max_size)),
        fitted=np.zeros((n_slots + 1, max_size)),
        explained=np.zeros(n_slots + 1),
        fragile=np.zeros(n_slots + 1, np.bool_),
        first_key=1 + n_items * np.arange(n_slots + 1, dtype=np.int64),
        memo=np.zeros((n_lines, width)),
        lines=np.zeros((most_flips, width)),
        swept=np.zeros((most_flips, most_flips)),
        order=np.zeros(most_flips, np.int64),
        work=np.zeros((2, max_size)),
    )


@inlined
def _counts(pivot: float) -> bool:
    """Removals have pivots of -1 or less, and additions that explain anything positive ones."""
    return abs(pivot) > DEPENDENT and not -0.5 < pivot < 0


@inlined
def _dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@inlined
def _project(state: RegressionState, slot: int, items: Integers, item: int, out: Floats) -> None:
    """out = L⁻¹C_Sj, for S = `items` and j = `item`."""
    column = state.work[0]
    for i in range(len(items)):
        column[i] = correlation(state.correlations, items[i], item)
        out[i] = _dot(state.inverse[slot, i], column, i + 1)


@kernel
def _fit(state: RegressionState, items: Integers, slot: int) -> float:
    """Build L⁻¹ and t a row at a time. A dependent column gets a row of zeros."""
    inverse, fitted, vector = state.inverse[slot], state.fitted[slot], state.work[1]
    explained, smallest = 0.0, 1.0
    for row in range(len(items)):
        item = items[row]
        _project(state, slot, items[:row], item, vector)
        pivot = correlation(state.correlations, item, item) - _dot(vector, vector, row)
        smallest = min(smallest, pivot)
        scale = 1 / np.sqrt(pivot) if pivot > DEPENDENT else 0.0
        for column in range(row):
            total = 0.0
            for i in range(column, row):
                total += vector[i] * inverse[i, column]
            inverse[row, column] = -scale * total
        inverse[row, row] = scale
        fitted[row] = scale * (state.target[item] - _dot(vector, fitted, row))
        explained += fitted[row] ** 2
    state.explained[slot], state.fragile[slot] = explained, smallest < _FRAGILE
    return min(explained, 1.0)


@inlined
def _recall(state: RegressionState, members: Members, parent: int, item: int) -> int:
    """The index of the memo's line for (parent, item), which is filled in if need be."""
    index = (parent * len(state.target) + item) & (len(state.memo) - 1)
    line = state.memo[index]
    key = state.first_key[parent] + item
    if line[_KEY] != key:
        line[_KEY] = key
        items, vector = items_of(members, parent), line[_VECTOR:]
        covariance, variance = 0.0, 0.0
        if members.holds[parent, item]:
            position = 0
            while items[position] != item:
                position += 1
            for i in range(len(items)):
                vector[i] = -state.inverse[parent, i, position]
        else:
            _project(state, parent, items, item, vector)
            covariance, variance = state.target[item], correlation(state.correlations, item, item)
        line[_COVARIANCE] = covariance - _dot(vector, state.fitted[parent], len(items))
        line[_PIVOT] = variance - _dot(vector, vector, len(items))
    return index


@inlined
def _joint_change(state: RegressionState, members: Members, parent: int, flips: Integers) -> float:
    """r_F' M_FF⁻¹ r_F, by elimination."""
    # Removals go first: an added column may depend on one that is leaving.
    n_flips, n_removed, size = len(flips), 0, members.sizes[parent]
    order, lines, swept = state.order, state.lines, state.swept
    for position in range(n_flips):
        flip = order[position] = flips[position]
        if members.holds[parent, flip]:
            order[position], order[n_removed] = order[n_removed], flip
            n_removed += 1

    change = 0.0
    for a in range(n_flips):
        line = state.memo[_recall(state, members, parent, order[a])]
        covariance, pivot = line[_COVARIANCE], line[_PIVOT]
        for b in range(a):
            entry = correlation(state.correlations, order[b], order[a]) if b >= n_removed else 0.0
            entry -= _dot(line[_VECTOR:], lines[b, _VECTOR:], size)
            # Below the diagonal are the eliminated entries, above it their multipliers.
            for c in range(b):
                entry -= swept[a, c] * swept[c, b]
            swept[a, b], swept[b, a] = entry, entry * lines[b, _PIVOT]
            pivot -= entry * swept[b, a]
            covariance -= lines[b, _COVARIANCE] * swept[b, a]
        reciprocal = 1 / pivot if a < n_removed or pivot > DEPENDENT else 0.0
        change += covariance**2 * reciprocal
        if a + 1 < n_flips:
            # Copied, because the next flip may take over this line of the memo.
            lines[a, _COVARIANCE], lines[a, _PIVOT] = covariance, reciprocal
            for i in range(_VECTOR, _VECTOR + size):
                lines[a, i] = line[i]
    return change
