"""Plots of models and of ABC results. Each returns matplotlib axes, which are `ax` if given."""

from typing import Any

import numpy as np
from sklearn.utils import resample

from weald import _core
from weald._axes import name_of, new_axes, set_text
from weald._plot_tree import tree
from weald._predictors import as_array, check_position
from weald._types import Data
from weald.abc import Estimate, Estimates, ModelChoice
from weald.abc import _plots as _abc
from weald.abc._plots import lda, posterior

__all__ = [
    "importance",
    "intervals",
    "lda",
    "learning_curve",
    "oob_curve",
    "partial_dependence",
    "posterior",
    "tree",
]

ABC_RESULTS: tuple[type[Any], ...] = ModelChoice, Estimate, Estimates


def _need(model: Any, call: str, what: str) -> None:
    if not hasattr(model, call):
        raise TypeError(f"this plot needs {what}; got {type(model).__name__}")


def _need_training_rows(model: Any, x: Data, y: Data) -> None:
    _need(model, "oob_curve", "a forest")
    if x is None or y is None:
        raise ValueError("an out-of-bag plot needs the X and y that the forest was trained on")


def importance(model: Any, X: Data = None, y: Data = None, *, top: int = 20, ax: Any = None) -> Any:
    """The `top` predictors by their share of the gain or, given the training rows, by the rise in
    out-of-bag error when they are shuffled. For an ABC result, they stand beside the noise."""
    if isinstance(model, ABC_RESULTS):
        return _abc.importance(model, top=top, ax=ax)
    _need(model, "tree_table", "a weald model or an ABC result")
    if top < 1:
        raise ValueError(f"top must be at least 1; got {top}")
    values, errors, label = model.feature_importances_, None, "Share of the gain"
    if X is not None or y is not None:
        _need_training_rows(model, X, y)
        values, errors = model.oob_importance(X, y)
        label = "Rise in out-of-bag error when shuffled, with its standard error"
    order = np.argsort(-values, kind="stable")[:top][::-1]
    ax = new_axes(ax, height=1.2 + 0.25 * len(order))
    ax.barh(range(len(order)), values[order], xerr=None if errors is None else errors[order])
    ax.set_yticks(range(len(order)), [name_of(model._fitted, i) for i in order], parse_math=False)
    ax.margins(y=0.02)
    return set_text(ax, label)


def oob_curve(model: Any, X: Data = None, y: Data = None, *, ax: Any = None) -> Any:
    """The out-of-bag error by trees: of a forest on its training rows, or an ABC result."""
    if isinstance(model, ABC_RESULTS):
        return _abc.oob_curve(model, ax=ax)
    _need_training_rows(model, X, y)
    errors = model.oob_curve(X, y)
    ax = new_axes(ax)
    ax.plot(np.arange(1, len(errors) + 1), errors)
    ax.xaxis.get_major_locator().set_params(integer=True)
    kind = "error rate" if model._classes else "mean squared error"
    return set_text(ax, "Trees", f"Out-of-bag {kind}")


def learning_curve(model: Any, *, ax: Any = None) -> Any:
    """A boosted model's metric on each evaluation set, round by round, and the last round kept."""
    if not len(getattr(model, "history_", ())):
        raise ValueError("a learning curve needs a boosted model that was fitted with eval_set")
    ax = new_axes(ax)
    for number, history in enumerate(model.history_):
        ax.plot(np.arange(1, len(history) + 1), history, label=f"evaluation set {number}")
    if model.n_rounds_ < model.history_.shape[1]:
        ax.axvline(model.n_rounds_, color="grey", linestyle="--", label="last round kept")
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.legend()
    return set_text(ax, "Rounds", model.metric_)


def intervals(model: Any, X: Data, y: Data = None, *, coverage: float = 0.9, ax: Any = None) -> Any:
    """Each row's prediction interval, in order of prediction, and its response if `y` is given."""
    _need(model, "predict_interval", "a regression forest")
    lower, upper = model.predict_interval(X, coverage).T
    predicted = model.predict(X)
    order, rows = np.argsort(predicted), np.arange(1, len(predicted) + 1)
    ax = new_axes(ax)
    label = f"{coverage * 100:g}% interval"
    ax.fill_between(rows, lower[order], upper[order], step="mid", alpha=0.25, label=label)
    ax.plot(rows, predicted[order], label="prediction")
    if y is not None:
        truth = as_array(y).astype(float).ravel()
        if len(truth) != len(rows):
            raise ValueError(f"X has {len(rows)} rows, but y has {len(truth)}")
        inside = np.mean((lower <= truth) & (truth <= upper))
        ax.plot(rows, truth[order], ".k", markersize=3, label=f"observed, {inside:.0%} inside")
    ax.legend()
    return set_text(ax, "Rows, in order of prediction", "Response")


def _position(model: _core.Model, feature: int | str) -> int:
    if feature not in (model.names if isinstance(feature, str) else range(model.columns)):
        raise ValueError(f"the model has no feature {feature!r}")
    return model.names.index(feature) if isinstance(feature, str) else feature


def _line_names(model: Any, columns: int) -> list[str]:
    """For each of the columns of a prediction."""
    if model._classes:
        return [f"class {label}" for own in model._classes for label in own]
    fitted, parts = model._fitted, [""]
    if columns > fitted.outputs:
        levels = fitted.settings.get("quantiles") or []
        parts = [f"quantile {level:g}" for level in levels] or ["location", "scale"]
    if fitted.outputs == 1:
        return parts
    return [f"output {output} {part}".strip() for output in range(fitted.outputs) for part in parts]


def partial_dependence(
    model: Any, X: Data, feature: int | str, *, points: int = 50, rows: int = 500, ax: Any = None
) -> Any:
    """The mean prediction over up to `rows` rows of X, with one feature set to each of `points` of
    its quantiles, or of its commonest levels. There is a line for each class or output."""
    _need(model, "tree_table", "a weald model")
    if min(points, rows) < 1:
        raise ValueError(f"points and rows must be at least 1; got {points} and {rows}")
    if (X.shape[0] if hasattr(X, "shape") else len(X)) > rows:
        X = resample(X, replace=False, n_samples=rows, random_state=0)
    if not isinstance(feature, str):
        check_position(feature, list(getattr(X, "columns", ())), "feature")
    fitted, table = model._read(X)
    column, matrix, categories = _position(fitted, feature), fitted.encode(table), fitted.categories
    levels = categories.get(column)
    seen = matrix[:, column]
    seen = seen[np.isfinite(seen) & ((seen >= 0) | (levels is None))]
    if not len(seen):
        raise ValueError(f"X has no usable value of feature {feature!r}")
    if levels is None:
        grid = np.unique(np.quantile(seen, np.linspace(0, 1, points), method="nearest"))
    else:
        counts = np.bincount(seen.astype(int))
        grid = np.argsort(-counts, kind="stable")[: min(points, np.count_nonzero(counts))]
    kind = fitted.scales.get(column)
    if kind == "ordered":
        grid.sort()
    means = []
    for matrix[:, column] in grid:
        means.append(fitted.predict(fitted.decode(matrix), model._threads).mean(axis=0))

    ax = new_axes(ax) if levels is None else new_axes(ax, max(6.4, 0.26 * len(grid)))
    places = (grid * 1e6).astype("M8[us]") if kind == "date" else grid
    lines = ax.plot(places, means) if levels is None else ax.plot(means, "o")
    if levels is not None:
        names = [levels[level] for level in grid]
        ax.set_xticks(
            range(len(grid)),
            names,
            parse_math=False,
            rotation=45,
            ha="right",
            rotation_mode="anchor",
        )
        ax.set_xlim(-0.5, len(grid) - 0.5)
    if len(lines) > 1:
        for text in ax.legend(lines, _line_names(model, len(lines))).texts:
            text.set_parse_math(False)
    name = name_of(fitted, column) + (", in seconds" if kind == "duration" else "")
    return set_text(ax, name, "Mean probability" if model._classes else "Mean prediction")
