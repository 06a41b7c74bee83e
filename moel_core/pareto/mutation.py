"""Bit-wise mutation: each of n bits flips independently with probability 1/n.

Tossing n coins costs n. The same law follows from drawing the number of flips, which is
Binomial(n, 1/n), and then that many distinct positions, at one random number each.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from .jit import Floats, Integers, inlined

# More flips than this have probability below 1/21!, far under the 2**-53 that a draw resolves.
MAX_FLIPS = 20


class Mutation(NamedTuple):
    n_bits: int
    cumulative: Floats  # [j]: the probability of at most j flips
    flips: Integers  # where `mutate` writes


def bitwise_mutation(n_bits: int) -> Mutation:
    most = min(n_bits, MAX_FLIPS)
    rate = 1 / n_bits
    law = [comb(n_bits, j) * rate**j * (1 - rate) ** (n_bits - j) for j in range(most + 1)]
    cumulative = np.cumsum(law)
    return Mutation(n_bits, cumulative / cumulative[-1], np.zeros(most, np.int64))


@inlined
def uniform_below(n: int, rng: np.random.Generator) -> int:
    """Uniform on 0..n-1 to within n/2**53, at a tenth of the cost of `rng.integers`."""
    return int(rng.random() * n)


@inlined
def mutate(mutation: Mutation, rng: np.random.Generator) -> int:
    """Draw the positions to flip into `mutation.flips`, and return how many, perhaps none."""
    draw = rng.random()
    count = 0
    while draw >= mutation.cumulative[count]:
        count += 1
    drawn = 0
    while drawn < count:
        position = uniform_below(mutation.n_bits, rng)
        is_new = True
        for earlier in range(drawn):
            is_new &= mutation.flips[earlier] != position
        mutation.flips[drawn] = position
        drawn += is_new
    return count
