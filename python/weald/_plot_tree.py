"""Draws the top of one tree."""

import textwrap
from typing import Any

import numpy as np

from weald._axes import name_of, new_axes

MOST_DEPTH = 8
LINE = 20  # characters
LONGEST_NAME = 2 * LINE


def _rule(model: Any, table: dict[str, Any], node: int) -> str:
    name, threshold = name_of(model._fitted, table["feature"][node]), table["threshold"][node]
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - 1] + "…"
    if np.isinf(threshold) and threshold > 0:
        return f"{name} is present"
    if not np.isnan(threshold):
        fitted, column = model._fitted, table["feature"][node]
        text = (
            fitted.value_text(column, threshold) if column in fitted.scales else f"{threshold:.4g}"
        )
        return f"{name} ≤ {text}"
    levels = table["left_levels"][node]
    rest = f" and {len(levels) - 3} more" if len(levels) > 3 else ""
    return f"{name} is {', '.join(levels[:3]) or 'missing'}{rest}"


def _value(model: Any, values: Any) -> str:
    if len(model._classes) == 1 and model._fitted.kind != "boosted_trees":
        return f"{values.max():.0%} class {model._classes[0][values.argmax()]}"
    shown = ", ".join(f"{value:.4g}" for value in values[:4])
    return f"value {shown}{', …' if len(values) > 4 else ''}"


def tree(model: Any, i: int = 0, *, max_depth: int = 3, ax: Any = None) -> Any:
    """Tree `i` down to `max_depth`. Rows that meet a rule go left. A dashed box splits on."""
    if not 0 <= max_depth <= MOST_DEPTH:
        raise ValueError(f"max_depth must be from 0 to {MOST_DEPTH}; export_text prints any depth")
    table = model.tree_table(i)
    depth, places, ends = table["depth"], {}, []

    def place(node: int) -> float:
        if table["left"][node] < 0 or depth[node] == max_depth:
            ends.append(node)
            places[node] = len(ends) - 1.0
        else:
            places[node] = (place(table["left"][node]) + place(table["right"][node])) / 2
        return places[node]

    place(0)
    deepest = depth[ends].max()
    ax = new_axes(ax, max(4, 1.7 * len(ends)), 1.3 * (deepest + 1))
    for node, x in places.items():
        is_leaf = table["left"][node] < 0
        lines = [_value(model, table["value"][node]), f"weight {table['weight'][node]:.6g}"]
        if node not in ends:
            lines.insert(0, _rule(model, table, node))
            for child, answer in ((table["left"][node], "yes"), (table["right"][node], "no")):
                ax.plot([x, places[child]], [depth[node], depth[child]], color="grey", linewidth=1)
                if node == 0:
                    ax.text((x + places[child]) / 2, 0.42, answer, ha="center", fontsize=8)
        box = {
            "boxstyle": "round",
            "facecolor": "#dcebd8" if is_leaf else "white",
            "linestyle": "--" if node in ends and not is_leaf else "-",
        }
        text = "\n".join(textwrap.fill(line, LINE, max_lines=5, placeholder="…") for line in lines)
        style = {"ha": "center", "va": "center", "fontsize": 8, "parse_math": False}
        ax.text(x, depth[node], text, bbox=box, **style)
    ax.set(xlim=(-0.5, len(ends) - 0.5), ylim=(deepest + 0.5, -0.5))
    ax.set_axis_off()
    return ax
