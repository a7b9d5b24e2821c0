"""What the plots share. Users' names go through here, so that a `$` in one is no formula."""

from typing import Any

from weald import _core
from weald._extras import require


def new_axes(ax: Any, width: float = 6.4, height: float = 4.2) -> Any:
    if ax is not None:
        return ax
    pyplot = require("matplotlib.pyplot", "plot")
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def set_text(ax: Any, x: str, y: str = "") -> Any:
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    return ax


def name_of(model: _core.Model, column: int) -> str:
    return model.names[column] if model.names else f"column {column}"
