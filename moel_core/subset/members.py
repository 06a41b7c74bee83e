"""The subsets that a search holds, one per slot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pareto.jit import Integers, kernel


class Members(NamedTuple):
    items: Integers  # [slot, :sizes[slot]], ascending
    sizes: Integers
    holds: NDArray[np.bool_]  # [slot, item]


def empty_members(n_slots: int, max_size: int, n_items: int) -> Members:
    return Members(
        np.zeros((n_slots, max_size), np.int64),
        np.zeros(n_slots, np.int64),
        np.zeros((n_slots, n_items), np.bool_),
    )


def _items_of(members: Members, slot: int) -> Integers:
    return members.items[slot, : members.sizes[slot]]


# Pasted into its callers: without reference counts, a kernel cannot return a view.
items_of = kernel(_items_of, inline="always")


@kernel
def write_child(members: Members, parent: int, flips: Integers, out: Integers) -> int:
    """Write the items of `parent` with `flips` applied into `out`, ascending; return how many."""
    size = 0
    for item in items_of(members, parent):
        stays = True
        for flip in flips:
            stays &= flip != item
        if stays:
            out[size] = item
            size += 1
    for flip in flips:
        if not members.holds[parent, flip]:
            position = size
            while position > 0 and out[position - 1] > flip:
                out[position] = out[position - 1]
                position -= 1
            out[position] = flip
            size += 1
    return size


@kernel
def place_child(members: Members, parent: int, flips: Integers, slot: int) -> None:
    """Store the child in `slot`, which is not the parent's."""
    for item in items_of(members, slot):
        members.holds[slot, item] = False
    members.sizes[slot] = write_child(members, parent, flips, members.items[slot])
    for item in items_of(members, slot):
        members.holds[slot, item] = True
