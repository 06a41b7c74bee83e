"""The look of the book's figures."""

from math import ceil
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

# One colour per algorithm, from the Okabe–Ito palette, which colour-blind readers can tell apart.
COLOURS = {"POSS": "#0072B2", "greedy": "#E69F00", "OPT": "#000000"}
COLOURS["FR"] = COLOURS["greedy"]
BOUND = "#666666"

_WIDTH = 7.5
_STYLE: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 10,
    "grid.color": "#EBEBEB",
    "legend.frameon": False,
    "lines.markersize": 5,
}


def panels(
    count: int = 1, columns: int = 2, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """A figure of the page's width, and its axes: a list of them if there are several."""
    plt.rcParams.update(_STYLE)
    columns = min(columns, count)
    rows = ceil(count / columns)
    size = (_WIDTH, height * rows)
    figure, grid = plt.subplots(
        rows, columns, figsize=size, layout="constrained", squeeze=False, **options
    )
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, figure.axes[0] if count == 1 else list(figure.axes)
