"""Problems built to have a known property, on which the theorems are checked."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import helmert

from ..pareto.jit import Floats
from .coverage import Coverage
from .regression.problem import SparseRegression


def greedy_trap(k: int, nudge: float = 1e-6) -> Coverage:
    """A coverage problem of optimum 1 on which greedy gets 1 − (1 − 1/k)^k, give or take `nudge`.

    Items 0..k-1 are the columns of a grid, and together cover it. Item k + i is row i, which
    weighs a shade more than 1/k of what the rows before it leave, and so more than a column
    would add. The last row, whatever remains, is no item.
    """
    share = min((1 + nudge) / k, 1.0)
    row_weights = np.append(share * (1 - share) ** np.arange(k), (1 - share) ** k)
    cells = np.arange((k + 1) * k).reshape(k + 1, k)
    return Coverage([*cells.T, *cells[:k]], weights=np.repeat(row_weights / k, k))


def with_correlations(between: ArrayLike, with_target: ArrayLike) -> SparseRegression:
    """A regression whose sample correlations are exactly the given ones."""
    b = np.asarray(with_target, np.float64)
    joint = np.block([[np.asarray(between), b[:, None]], [b, 1.0]])
    # The rows of a Helmert matrix are orthonormal and have mean zero.
    data = (np.linalg.cholesky(joint) @ helmert(len(joint) + 1)).T
    return SparseRegression(data[:, :-1], data[:, -1])


def exponential_decay(links: ArrayLike) -> Floats:
    """Correlations of variables on a line: `links[i]` between i and i + 1, products further off."""
    positions = np.concatenate([[0.0], np.cumsum(-np.log(links))])
    return np.exp(-np.abs(positions[:, None] - positions))


def random_exponential_decay(n: int, rng: np.random.Generator) -> SparseRegression:
    """Links uniform on [0.3, 0.9], and a target with Gaussian weights on all variables, R² 0.9."""
    between = exponential_decay(rng.uniform(0.3, 0.9, n - 1))
    weights = rng.standard_normal(n)
    covariances = between @ weights
    return with_correlations(between, covariances * np.sqrt(0.9 / (weights @ covariances)))


def random_coverage(n: int, rng: np.random.Generator) -> Coverage:
    """n sets, each holding each of 3n elements with probability 1/5."""
    return Coverage(rng.random((n, 3 * n)) < 0.2)


def random_regression(n: int, rng: np.random.Generator) -> SparseRegression:
    """10n rows of n noisy mixtures of three factors, and a target with Gaussian weights on all."""
    X = rng.standard_normal((10 * n, 3)) @ rng.standard_normal((3, n))
    X += rng.standard_normal(X.shape)
    return SparseRegression(X, X @ rng.standard_normal(n) + rng.standard_normal(10 * n))
