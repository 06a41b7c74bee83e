"""The comparisons of estimates that verdicts rest on."""

from math import hypot, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ...theory.estimates import LEVEL, Estimate, mean_of
from ...theory.estimates import exponent as exponent

# Two methods that pick equivalent subsets differ by rounding, which a t-test must not see.
_ROUNDING = 1e-9
MARKS = {"win": "•", "tie": "", "loss": "○"}


def printed_mean(mean: float, deviation: float, repeats: int) -> Estimate:
    """A talk's "mean ± standard deviation"."""
    return Estimate(mean, deviation / sqrt(repeats), repeats - 1)


def paired_gain(ours: ArrayLike, theirs: ArrayLike) -> Estimate:
    differences = np.subtract(ours, theirs)
    return mean_of(np.where(np.abs(differences) < _ROUNDING, 0.0, differences))


def outcome(gain: Estimate) -> str:
    """ "win", "tie" or "loss", by a two-sided t-test at the 5% level."""
    low, high = gain.interval()
    return "win" if low > 0 else "loss" if high < 0 else "tie"


def marked_gain(gain: Estimate, digits: int = 1) -> str:
    """For a table's cell: the gain, its interval, and the mark of its outcome."""
    return f"{gain:.{digits}f} {MARKS[outcome(gain)]}".replace("-", "−").rstrip()


def critical_value(level: float, n_comparisons: int) -> float:
    return float(stats.norm.isf(level / 2 / n_comparisons))


def agree(a: Estimate, b: Estimate, n_comparisons: int) -> bool:
    """Are two independent means as close as their errors allow, among so many comparisons?"""
    return abs(a.value - b.value) <= critical_value(LEVEL, n_comparisons) * hypot(a.error, b.error)
