"""Any Python function of a subset, as an objective."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numba import objmode

from ..pareto.arguments import checked_count
from ..pareto.jit import Indices, Integers, kernel
from .members import Members, write_child
from .objective import Objective, Valued

# Compiled code cannot hold a Python object, so it holds the object's id and looks it up here.
_BY_ID: WeakValueDictionary[int, Any] = WeakValueDictionary()


class SetFunction(Objective):
    """Maximise `f`, a Python function from an array of ascending indices to a finite number.

    The search stays compiled and calls back into Python for each value. It asks about the empty
    set only if it ends without having made any other; `submodularity_ratio` always does. An
    exception from `f` stops the search, with a note of the subset.

    Parameters
    ----------
    f
        The function. It may keep or change the array that it is given.
    n_items
        The indices run from 0 to `n_items` - 1.
    noisy
        Whether two calls on one subset can differ. If so, POSS also evaluates a child that
        equals its parent, and a result reports the value that the search saw.

    Examples
    --------
    >>> from moel_core import SetFunction, greedy
    >>> distinct_remainders = SetFunction(lambda subset: len(set(subset % 3)), n_items=9)
    >>> greedy(distinct_remainders, k=3).subset
    array([0, 1, 2])
    """

    def __init__(self, f: Callable[[Integers], float], n_items: int, noisy: bool = False) -> None:
        if not callable(f):
            raise TypeError(f"f must be a function of an array of indices, not {f!r}")
        self.f = f
        self.n_items = checked_count("n_items", n_items, 1)
        self.noisy = bool(noisy)

    def _value(self, items: Integers) -> float:
        try:
            value = float(self.f(items.astype(np.int64)))
        except Exception as error:
            error.add_note(f"while evaluating the subset {items.tolist()}")
            raise
        if not math.isfinite(value):
            raise ValueError(f"the function returned {value} for the subset {items.tolist()}")
        return value

    def _confirmed(self, found: list[Valued]) -> list[Valued]:
        return found  # they came from f itself, and more calls may be costly

    def _start(self, n_slots: int, max_size: int) -> "_CallbackState":
        child = np.zeros(max_size, np.uint32)
        _BY_ID[id(self)], _BY_ID[id(child)] = self, child
        return _CallbackState(id(self), id(child), child)


class _CallbackState(NamedTuple):
    problem_id: int
    child_id: int
    child: Indices

    def evaluate(self, members: Members, parent: int, flips: Indices) -> float:
        size = write_child(members, parent, flips, self.child)
        return _call_back(self.problem_id, self.child_id, size)

    def commit(self, members: Members, slot: int) -> None:
        pass


def _value_in_python(problem_id: int, child_id: int, size: int) -> float:
    return _BY_ID[problem_id]._value(_BY_ID[child_id][:size])


@kernel
def _call_back(problem_id: int, child_id: int, size: int) -> float:
    with objmode(value="float64"):
        value = _value_in_python(problem_id, child_id, size)
    return value
