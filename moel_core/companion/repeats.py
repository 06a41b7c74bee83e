"""The one way to repeat an experiment."""

import zlib
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from ..pareto.arguments import checked_count

Outcome = TypeVar("Outcome")


def repeat(
    experiment: Callable[[np.random.Generator], Outcome],
    times: int,
    seed: int,
    label: str = "",
    workers: int = -1,
) -> list[Outcome]:
    """Call `experiment(rng)` so many times, in parallel, and return the outcomes in order.

    Repeat i's generator depends on `seed`, `label` and i alone. So the outcomes do not depend on
    the number of workers, a shorter series is the start of a longer one, and experiments with
    different labels are independent. `workers` is joblib's `n_jobs`: by default all cores, or
    as many as the environment variable LOKY_MAX_CPU_COUNT allows.
    """
    root = np.random.SeedSequence([checked_count("seed", seed, 0), zlib.crc32(label.encode())])
    generators = map(np.random.default_rng, root.spawn(checked_count("times", times, 1)))
    # The last bits of a BLAS product depend on its number of threads.
    with threadpool_limits(1), parallel_config("loky", inner_max_num_threads=1):
        return Parallel(workers)(delayed(experiment)(rng) for rng in generators)
