import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from moel_core.pareto import archive as archives
from moel_core.pareto.dominance import dominates, weakly_dominates

offer = njit(lambda archive, child, group: archives.offer(archive, child, group))


@pytest.mark.parametrize(
    ("a", "b", "weakly", "strictly"),
    [
        ((1, 1), (1, 1), True, False),
        ((2, 1), (1, 1), True, True),
        ((2, 0), (1, 1), False, False),
        ((0, 1), (1, 1), False, False),
        ((0.95, 1), (1, 1), True, False),
        ((1.05, 1), (1, 1), True, False),
        ((0.95, 2), (1, 1), True, True),
    ],
)
def test_dominance_with_a_tolerance(a, b, weakly, strictly):
    assert weakly_dominates(np.array(a), np.array(b), 0.1) == weakly
    assert dominates(np.array(a), np.array(b), 0.1) == strictly


@given(st.lists(st.tuples(st.integers(0, 1), st.tuples(*[st.integers(0, 3)] * 3)), max_size=40))
def test_the_archive_holds_the_latest_copy_of_each_undominated_offer(offers):
    archive, offered_at = archives.empty_archive(1, 3), {}
    for time, (group, vector) in enumerate(offers):
        if archives.is_full(archive):
            archive = archives.enlarged(archive, 2 * len(archive.slots))
        before = archives.occupied(archive).tolist()
        slot = offer(archive, np.array(vector, float), float(group))
        assert slot not in before
        offered_at[slot] = time

    latest = {entry: time for time, entry in enumerate(offers)}
    expected = sorted(
        time
        for (group, vector), time in latest.items()
        if not any(
            g == group and v != vector and min(np.subtract(v, vector)) >= 0 for g, v in offers
        )
    )
    slots = archives.occupied(archive)
    assert [offered_at[slot] for slot in slots] == expected
    assert [tuple(archive.objectives[slot]) for slot in slots] == [offers[t][1] for t in expected]
    assert sorted(archive.slots) == list(range(len(archive.slots)))
