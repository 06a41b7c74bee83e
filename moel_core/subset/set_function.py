"""Any Python function of a subset, as an objective."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..pareto.arguments import checked_count
from ..pareto.callback import call_back, register
from ..pareto.jit import Indices, Integers
from .members import Members, write_child
from .objective import Objective, Valued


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
        return _CallbackState(register(child, self._value), child)


class _CallbackState(NamedTuple):
    handle: int
    child: Indices

    def evaluate(self, members: Members, parent: int, flips: Indices) -> float:
        return call_back(self.handle, write_child(members, parent, flips, self.child))

    def commit(self, members: Members, slot: int) -> None:
        pass
