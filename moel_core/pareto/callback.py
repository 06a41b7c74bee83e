"""Calling a user's Python function from a kernel."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import objmode

from .jit import kernel

# Compiled code cannot hold a Python object, so it holds a key to this table.
_REGISTERED: dict[int, tuple[Any, Callable[[Any], float]]] = {}


def register(buffer: np.ndarray, function: Callable[[Any], float]) -> int:
    """A handle for `call_back`, valid for as long as `buffer` lives."""
    handle = id(buffer)
    _REGISTERED[handle] = weakref.ref(buffer, lambda _: _REGISTERED.pop(handle)), function
    return handle


def _call(handle: int, length: int) -> float:
    buffer, function = _REGISTERED[handle]
    return function(buffer()[:length])


@kernel
def call_back(handle: int, length: int) -> float:
    """The registered function of the first `length` entries of its buffer."""
    with objmode(value="float64"):
        value = _call(handle, length)
    return value
