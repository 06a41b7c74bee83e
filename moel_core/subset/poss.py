"""POSS: Pareto optimisation for subset selection (Qian, Yu and Zhou, NIPS 2015)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pareto.archive import (
    REJECTED,
    Archive,
    empty_archive,
    enlarged,
    is_full,
    occupied,
    offer,
    random_member,
)
from ..pareto.arguments import Seed, checked_count
from ..pareto.chunks import chunk_sizes
from ..pareto.jit import Floats, Indices, helper, kernel
from ..pareto.mutation import Mutation, bitwise_mutation, mutate
from ..pareto.stream import Stream, random_stream
from .isolation import Isolation, isolating_objective
from .members import Members, count_held, empty_members, is_child, place_child
from .objective import Objective, State, checked_budget, commit, evaluate
from .results import SubsetResult, Trace, result_of

_RISES_PER_CALL = 256


def default_iterations(n_items: int, k: int) -> int:
    """⌈2ek²n⌉: the bound of Theorem 1 on the expected time, which the paper uses as a budget."""
    return math.ceil(2 * math.e * k * k * n_items)


def poss(
    problem: Objective,
    k: int,
    iterations: int | None = None,
    seed: Seed = None,
    *,
    isolation: Isolation | None = None,
    target: float | None = None,
) -> SubsetResult:
    """Maximise `problem` over subsets of at most `k` items, by trading value against size.

    The population starts from the empty set. Each iteration flips every item of a random member
    with probability 1/n, and keeps the child unless a member dominates it in (value, -size).
    A child with no items, or with 2k or more, is discarded.

    Parameters
    ----------
    problem
        A `SparseRegression`, `Coverage` or `SetFunction`.
    k
        The largest size allowed in the result.
    iterations
        How many children to make. None means ⌈2ek²n⌉, the paper's budget.
    seed
        An int, a `numpy.random.Generator` or None.
    isolation
        A function from an array of indices to a number. Two subsets compete only if it gives
        them the same one. The built-in `min`, which Theorem 2 uses, runs compiled.
    target
        Stop as soon as a subset of at most `k` items reaches this value.

    Examples
    --------
    >>> from moel_core import Coverage, poss
    >>> result = poss(Coverage(["abcd", "abe", "cdf"]), k=2, iterations=500, seed=0)
    >>> result.subset, result.value
    (array([1, 2]), 6.0)
    """
    k = checked_budget(problem, k)
    if iterations is None:
        iterations = default_iterations(problem.n_items, k)
    iterations = checked_count("iterations", iterations, 0, 2**53)
    if target is not None and math.isnan(target):
        raise ValueError("target must be a number or None, not NaN")
    enough = math.inf if target is None else float(target) - problem.tolerance
    isolator = isolating_objective(isolation, problem.n_items)

    max_size = min(2 * k - 1, problem.n_items)
    archive = empty_archive(max_size + 2, 2, problem.tolerance)
    # The empty set counts as -inf, as in the authors' code, and so is never evaluated.
    offer(archive, np.array([-np.inf, 0.0]), 0.0)
    members = empty_members(max_size + 2, max_size, problem.n_items)
    state, groups = _states(problem, isolator, archive, members)
    run = _Run(
        mutation=bitwise_mutation(problem.n_items),
        stream=random_stream(seed),
        k=k,
        noisy=problem.noisy,
        enough=enough,
        to_beat=np.full(max_size + 1, -np.inf),
        settled=_unsettled(problem, members),
        child=np.zeros(2),
        rises=np.zeros((_RISES_PER_CALL, 4)),
    )

    done, best, rises = 0, -math.inf, []
    for chunk in chunk_sizes():
        stop = min(done + chunk, iterations)
        done, best, n_rises = _evolve(state, groups, archive, members, run, done, stop, best)
        rises.append(run.rises[:n_rises].copy())
        if done == iterations or best >= enough:
            break
        if is_full(archive):
            archive, members = _doubled(archive, members)
            state, groups = _states(problem, isolator, archive, members)
            run = run._replace(settled=_unsettled(problem, members))

    rows = np.concatenate(rises)
    times, added, removed = rows.T[[0, 2, 3]].astype(np.int64)
    trace = Trace(times, rows[:, 1], added, removed, problem.tolerance)
    feasible = [
        (members.items[slot, : members.sizes[slot]], archive.objectives[slot, 0])
        for slot in occupied(archive)
        if members.sizes[slot] <= k
    ]
    return result_of(problem, feasible, done, trace)


class _Run(NamedTuple):
    mutation: Mutation
    stream: Stream
    k: int
    noisy: bool
    enough: float
    to_beat: Floats  # [size]: any child of that size with a lower value is dominated
    # [slot, item]: children with at most this many flips, starting at this item, change nothing.
    # It is 0, since a copy only replaces its parent; 1 once that single flip has been found
    # dominated, which it then stays; and -1 under noise, where nothing is settled.
    settled: NDArray[np.int8]
    child: Floats  # its objective vector
    rises: Floats  # rows of the trace


@kernel
def _evolve(
    state: State,
    groups: State | None,
    archive: Archive,
    members: Members,
    run: _Run,
    done: int,
    stop: int,
    best: float,
) -> tuple[int, float, int]:
    """Iterate until `stop`, or until the caller has to act. Returns (done, best, new rises)."""
    n_rises = 0
    while done < stop:
        done += 1

        # Select and mutate.
        parent = random_member(archive, run.stream)
        n_flips = mutate(run.mutation, run.stream)
        # Only a single flip needs its own entry; the others share one that stays in the cache.
        first = run.mutation.flips[0] * (n_flips == 1)
        if n_flips <= run.settled[parent, first]:
            continue
        flips = run.mutation.flips[:n_flips]
        removed = count_held(members, parent, flips)
        size = members.sizes[parent] + n_flips - 2 * removed

        # Evaluate.
        is_cut_off = size == 0 or size >= 2 * run.k
        value = -np.inf if is_cut_off else evaluate(state, members, parent, flips)
        if is_cut_off or value < run.to_beat[size] - archive.tolerance:
            if n_flips == 1 and not run.noisy:
                run.settled[parent, first] = 1
            continue

        # Update the population.
        if not run.noisy and _is_member(archive, members, parent, flips, size):
            continue  # it would replace its twin, whose state is worth keeping
        run.child[0], run.child[1] = value, -size
        group = 0.0 if groups is None else evaluate(groups, members, parent, flips)
        slot = offer(archive, run.child, group)
        if slot == REJECTED:
            continue
        place_child(members, parent, flips, slot)
        commit(state, members, slot)
        for item in range(run.mutation.n_bits):
            run.settled[slot, item] = -1 if run.noisy else 0
        if groups is None:
            _update_values_to_beat(archive, members, run.to_beat)

        if size <= run.k and value > best + archive.tolerance:
            best = value
            rise = run.rises[n_rises]
            rise[0], rise[1], rise[2], rise[3] = done, value, n_flips - removed, removed
            n_rises += 1
        if best >= run.enough or n_rises == len(run.rises) or is_full(archive):
            break
    return done, best, n_rises


@helper
def _is_member(archive: Archive, members: Members, parent: int, flips: Indices, size: int) -> bool:
    for slot in archive.slots[: archive.size[0]]:
        if members.sizes[slot] == size and is_child(members, slot, parent, flips):
            return True
    return False


@helper
def _update_values_to_beat(archive: Archive, members: Members, to_beat: Floats) -> None:
    for size in range(len(to_beat)):
        to_beat[size] = -np.inf
    for slot in archive.slots[: archive.size[0]]:
        to_beat[members.sizes[slot]] = archive.objectives[slot, 0]
    for size in range(1, len(to_beat)):
        to_beat[size] = max(to_beat[size], to_beat[size - 1])


def _unsettled(problem: Objective, members: Members) -> NDArray[np.int8]:
    return np.full(members.holds.shape, -problem.noisy, np.int8)


def _states(
    problem: Objective, isolator: Objective | None, archive: Archive, members: Members
) -> tuple[State, State | None]:
    state = problem._start(*members.items.shape)
    for slot in occupied(archive):
        if members.sizes[slot]:
            _commit(state, members, slot)
    return state, None if isolator is None else isolator._start(*members.items.shape)


@kernel
def _commit(state: State, members: Members, slot: int) -> None:
    commit(state, members, slot)


def _doubled(archive: Archive, members: Members) -> tuple[Archive, Members]:
    """Only an isolation function lets the population outgrow one member per size."""
    more_members = Members._make(np.concatenate([part, np.zeros_like(part)]) for part in members)
    return enlarged(archive, 2 * len(archive.slots)), more_members
