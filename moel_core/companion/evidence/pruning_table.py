"""One of the pruning tables, its summary counts, and how it compares with the talk's."""

from collections.abc import Mapping, Sequence
from math import copysign, inf, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ...pareto.runtime.jit import Floats
from . import talk_figures
from .statistics import LEVEL, MARKS, agree, critical_value, mean_of, outcome, paired_gain

Cell = tuple[str, str]
_DIGITS = {"error": 3, "size": 1}


class Counts(NamedTuple):
    """With a column for each method, and a row for each table."""

    best: pd.DataFrame  # the tasks on which no method has a lower mean
    wins: pd.DataFrame  # those on which PEP's is lower, a tie being a half
    losses: pd.DataFrame  # those on which PEP is significantly worse


class PruningTable:
    """`scores[task]` has a row for each split, and a column for each method, PEP's the first.

    If it `is_comparable`, it is compared with those of the talk's cells that can be read.
    """

    def __init__(
        self, measure: str, scores: Mapping[str, pd.DataFrame], is_comparable: bool
    ) -> None:
        self.measure, self.scores, self._is_comparable = measure, scores, is_comparable
        self.methods = list(next(iter(scores.values())))
        self.rivals = self.methods[1:]
        self.gains = {
            (task, name): paired_gain(frame[name], frame.PEP)
            for task, frame in scores.items()
            for name in self.rivals
        }
        self.counts = self._count(self.methods, None)
        printed = talk_figures.pruning_cells(measure) if is_comparable else {}
        self.printed = {cell: text for cell, text in printed.items() if cell[0] in scores}
        self.apart = [cell for cell in self.printed if not self._mean_agrees(*cell)]
        self.marked = [cell for cell in self.printed if cell in self.gains]
        self.same_marks = [cell for cell in self.marked if self._mark(cell) == self._printed(cell)]
        self.marks_apart = [cell for cell in self.marked if not self._mark_agrees(cell)]

    def swapping(self, first: str, second: str) -> "PruningTable":
        """With each of two methods in the other's column."""
        names = {first: second, second: first}
        scores = {task: f.rename(columns=names)[self.methods] for task, f in self.scores.items()}
        return PruningTable(self.measure, scores, self._is_comparable)

    def simulated(self, rivals: Sequence[str], seed: int, tables: int = 2000) -> Counts:
        """The counts that others might get from as many new splits, with only these rivals.

        Each is our own count, plus the difference between those of two resamplings of our splits:
        ours is as far from the truth as theirs. Resampling alone would be biased, since more noise
        makes any method best less often, and significantly worse more often.
        """
        rng, n = np.random.default_rng(seed), len(next(iter(self.scores.values())))
        draws, methods = rng.integers(n, size=(len(self.scores), tables, n)), ["PEP", *rivals]
        pairs = zip(self._count(methods, None), self._count(methods, draws), strict=True)
        return Counts(*(ours.iloc[0] + drawn - np.roll(drawn, 1, axis=0) for ours, drawn in pairs))

    def chance_of_marks(self) -> float:
        """That our • falls on the talk's • so often, if it falls anywhere alike (Fisher's test)."""
        counts = np.zeros((2, 2), int)
        for cell in self.marked:
            counts[int(self._mark(cell) == "•"), int(self._printed(cell) == "•")] += 1
        return float(stats.fisher_exact(counts, "greater").pvalue)

    def text(self, task: str, name: str) -> str | tuple[str, str]:
        """Our cell and, if it has the row, the talk's."""
        values, digits = self.scores[task][name], _DIGITS[self.measure]
        text = f"{values.mean():.{digits}f}±{values.std():.{digits}f}"
        text = text.replace("0.", ".") if self.measure == "error" else text
        text += self._mark((task, name)) if name != "PEP" else ""
        if (task, "PEP") not in self.printed:
            return text
        return text, self.printed.get((task, name), "–") + "†" * ((task, name) in self.apart)

    def _count(self, methods: list[str], draws: Any) -> Counts:
        best, wins, losses = [], [], []
        for place, frame in enumerate(self.scores.values()):
            ours = frame[methods].to_numpy(np.float64)
            drawn = ours[None] if draws is None else ours[draws[place]]
            means = drawn.mean(axis=1)
            shown = means.round(9).round(_DIGITS[self.measure])
            best.append(shown == shown.min(axis=1, keepdims=True))
            wins.append((np.sign(shown - shown[:, :1]) + 1) / 2)
            losses.append(means[:, :1] - means > _margins(drawn - drawn[..., :1]) + 1e-12)
        return Counts(*(pd.DataFrame(np.sum(c, 0), columns=methods) for c in (best, wins, losses)))

    def _mean_agrees(self, task: str, name: str) -> bool:
        printed = talk_figures.pruning_mean(self.printed[task, name])
        return agree(mean_of(self.scores[task][name]), printed, len(self.printed))

    def _mark(self, cell: Cell) -> str:
        return MARKS[outcome(self.gains[cell])]

    def _printed(self, cell: Cell) -> str:
        return self.printed[cell].lstrip("0123456789.±")

    def _mark_agrees(self, cell: Cell) -> bool:
        """Is our t-statistic within chance of the values that earn the talk's mark?"""
        gain, degrees = self.gains[cell], talk_figures.PRUNING_REPEATS - 1
        t = gain.value / gain.error if gain.error else gain.value and copysign(inf, gain.value)
        edge = stats.t.isf(LEVEL / 2, degrees)
        low, high = {"•": (edge, inf), "": (-edge, edge), "○": (-inf, -edge)}[self._printed(cell)]
        # The standard deviation of the difference of two such statistics, near that edge.
        deviation = sqrt(2 * (1 + edge**2 / (2 * degrees)))
        slack = critical_value(LEVEL, len(self.marked)) * deviation
        return bool(low - slack <= t <= high + slack)


def _margins(differences: Floats) -> Floats:
    n = differences.shape[1]
    return stats.t.isf(LEVEL / 2, n - 1) * differences.std(axis=1, ddof=1) / sqrt(n)
