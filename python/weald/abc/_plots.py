"""Plots of ABC results. Each draws on `ax`, or on a new figure, and returns the axes."""

import re
from typing import Any, TypeVar

import numpy as np

from weald._axes import new_axes, set_text
from weald._extras import require
from weald.abc._choice import ModelChoice
from weald.abc._estimate import Estimate, Estimates

T = TypeVar("T")
MOST_POINTS = 5000
BLUE, RED, GREY = "#2a6fbb", "#c0392b", "#b0b0b0"


def _check(result: object, *kinds: type) -> None:
    if isinstance(result, Estimates):
        raise TypeError(f"plot one parameter at a time, as in result[{next(iter(result))!r}]")
    if not isinstance(result, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"this plot is of a weald.abc.{wanted}; got {type(result).__name__}")


def _from_whole_trees(values: T | None) -> T:
    if values is None:
        raise ValueError("this plot needs an estimate that was made with errors=True")
    return values


def _legend(ax: Any, entries: list[tuple[Any, str]], **options: Any) -> None:
    for text in ax.legend(*zip(*entries, strict=True), **options).get_texts():
        text.set_parse_math(False)


def posterior(result: Estimate, ax: Any = None, *, observation: int = 0, bins: int = 40) -> Any:
    """The posterior density for one observation against the prior, with its mean and quantiles."""
    _check(result, Estimate)
    weights = result.weights[[observation]]
    ax = new_axes(ax)
    prior, edges = np.histogram(result.values, bins, density=True)
    density, _ = np.histogram(
        result.values[weights.indices], edges, weights=weights.data, density=True
    )
    entries = [
        (ax.stairs(prior, edges, fill=True, color=GREY), "Prior"),
        (ax.stairs(density, edges, fill=True, color=BLUE, alpha=0.6), "Posterior"),
        (ax.axvline(result.mean[observation], color="black"), "Posterior mean"),
    ]
    quantiles = np.ravel(result.quantiles[observation])
    if lines := [ax.axvline(one, color="black", linestyle=":") for one in quantiles]:
        levels = ", ".join(f"{100 * level:g}%" for level in result.levels.flat)
        entries.append((lines[0], f"Quantiles: {levels}"))
    _legend(ax, entries)
    return set_text(ax, result.name, "Density")


def lda(result: ModelChoice, ax: Any = None) -> Any:
    """The simulations and the observations on the first two LDA axes, or along the only one."""
    _check(result, ModelChoice)
    if result.axes.shape[1] == 0:
        raise ValueError("this result has no LDA axes; they need lda=True")
    ax = new_axes(ax)
    is_plane = result.axes.shape[1] > 1
    models = [model for model in result.models if (result.simulated_models == model).any()]
    colours = np.array(require("matplotlib", "plot").color_sequences["tab10"])
    codes = np.argmax([result.simulated_models == model for model in models], axis=0)
    entries = []
    edges = np.histogram_bin_edges(result.axes[:, 0], 50)
    for code, model in enumerate(models):
        colour = colours[code % len(colours)]
        if is_plane:
            (mark,) = ax.plot([], [], "o", color=colour)
        else:
            density, _ = np.histogram(result.axes[codes == code, 0], edges, density=True)
            mark = ax.stairs(density, edges, fill=True, color=colour, alpha=0.5)
        entries.append((mark, str(model)))
    if is_plane:
        # In random order, so that no model hides the others.
        shown = np.random.default_rng(0).permutation(len(codes))[:MOST_POINTS]
        ax.scatter(
            *result.axes[shown, :2].T,
            s=6,
            c=colours[codes[shown] % len(colours)],
            alpha=0.5,
            linewidths=0,
        )
        mark = ax.scatter(
            *result.observed_axes[:, :2].T, s=220, c="black", marker="*", edgecolors="white"
        )
    else:
        mark, *_ = (ax.axvline(score, color="black") for score in result.observed_axes[:, 0])
    ax.set(xlabel="LDA1", ylabel="LDA2" if is_plane else "Density")
    _legend(ax, [*entries, (mark, "Observed")])
    return ax


def importance(result: ModelChoice | Estimate, ax: Any = None, *, top: int = 20) -> Any:
    """The most important columns. A line marks the best noise column: below it is no signal."""
    _check(result, ModelChoice, Estimate)
    if top < 1:
        raise ValueError(f"top must be at least 1; got {top}")
    values = _from_whole_trees(result.importance)
    noise = [name for name in values if re.fullmatch(r"NOISE\d+", name)]
    shown = list(dict.fromkeys([*list(values)[:top], *noise[:1]]))[::-1]
    ax = new_axes(ax)
    colours = [RED if name in noise else BLUE for name in shown]
    ax.barh(range(len(shown)), [values[name] for name in shown], color=colours)
    ax.set_yticks(range(len(shown)), shown, parse_math=False)
    ax.set_xlabel("Mean fall in impurity")
    if noise:
        line = ax.axvline(values[noise[0]], color=RED, linestyle="--")
        _legend(ax, [(line, "Best noise column")], loc="lower right")
    return ax


def oob_curve(result: ModelChoice | Estimate, ax: Any = None) -> Any:
    """The out-of-bag error as trees are added. If it is still falling, use more trees."""
    _check(result, ModelChoice, Estimate)
    errors = _from_whole_trees(result.oob_curve)
    ax = new_axes(ax)
    ax.plot(np.arange(1, len(errors) + 1), errors, color=BLUE)
    if isinstance(result, ModelChoice):
        return set_text(ax, "Trees", "Prior error rate")
    return set_text(ax, "Trees", f"Out-of-bag mean squared error of {result.name}")
