"""y and sample weights as tables for the core, and class labels to and from text."""

import datetime
import numbers
from typing import Any

import numpy as np
import scipy.sparse

from weald import _columns, _core
from weald._predictors import as_array
from weald._types import Array, Data
from weald._warnings import warn

OTHER_OBJECTS = "object"  # the class type of labels that text cannot bring back


def _output_columns(y: Data) -> list[Array]:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if scipy.sparse.issparse(y):
        raise ValueError("a sparse y is not supported; use y.toarray()")
    array = as_array(y)
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        raise ValueError(f"y must be a vector or a matrix, but its shape is {array.shape}")
    if array.shape[1:] == (1,):
        # Imported here so that weald-abc starts without scikit-learn.
        from sklearn.exceptions import DataConversionWarning

        warn(
            "A column-vector y was passed when a 1d array was expected. Use y.ravel().",
            DataConversionWarning,
        )
    return [array] if array.ndim == 1 else list(array.T)


def numbers_of(values: Array, name: str) -> Array:
    column = _columns.from_numpy(values, name, categorical=False)
    if column.kind in ("date", "duration"):
        raise ValueError(f"{name} holds {column.kind}s; convert them to numbers, such as days")
    if column.labels is None:
        return column.values
    texts = _columns.label_texts(column.labels)
    found = list(map(_core.parse_number, texts))
    if None in found:
        raise ValueError(f"{name} must hold numbers, but it has {texts[found.index(None)]!r}")
    return np.array([*found, np.nan])[column.values]


def response_table(y: Data) -> _core.Table:
    columns = _output_columns(y)
    table = _core.Table(len(columns[0]), [])
    for column in columns:
        table.add(numbers_of(column, "y"))
    return table


def weight_table(sample_weight: Data, rows: int) -> _core.Table:
    if sample_weight is None:
        return _core.Table(rows, [])
    weights = as_array(sample_weight)
    if weights.ndim > 1:
        raise ValueError(f"sample_weight must be a vector, but its shape is {weights.shape}")
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    table = _core.Table(len(weights), [])
    table.add(numbers_of(weights, "sample_weight"))
    return table


def matrix_table(values: Data, name: str) -> _core.Table:
    """Numbers for each row, in one column or several. None gives a table with no columns."""
    if values is None:
        return _core.Table(0, [])
    matrix = as_array(values)
    if matrix.ndim not in (1, 2) or matrix.shape[1:] == (0,):
        raise ValueError(f"{name} must be a vector or a matrix, but its shape is {matrix.shape}")
    table = _core.Table(len(matrix), [])
    for column in [matrix] if matrix.ndim == 1 else matrix.T:
        table.add(numbers_of(column, name))
    return table


def group_table(groups: Data, rows: int) -> _core.Table:
    if groups is None:
        return _core.Table(rows, [])
    labels = as_array(groups)
    if labels.ndim != 1:
        raise ValueError(f"groups must be a vector, but its shape is {labels.shape}")
    table = _core.Table(len(labels), [])
    table.add(_columns.factorize(labels)[0], [])
    return table


def bag_table(drawn: Data) -> _core.Table:
    """What a sampler returned."""
    rows = np.asarray(drawn)
    if rows.ndim != 1 or rows.dtype.kind not in "iuf":
        raise ValueError(f"sampler must return a vector of row indices; got {drawn!r:.80}")
    table = _core.Table(len(rows), [])
    table.add(_columns.readable(rows, "sampler"))
    return table


def _sorted_objects(labels: Array) -> tuple[Array, Array]:
    positions, found = _columns.factorize(labels)
    try:
        order = sorted(range(len(found)), key=found.__getitem__)
    except TypeError as error:
        raise ValueError(f"the labels in y cannot be put in order: {error}") from None
    classes = np.fromiter((found[i] for i in order), object, len(order))
    if all(isinstance(label, numbers.Real | np.bool_) for label in found):
        classes = np.array(classes.tolist())
    return np.append(np.argsort(order), -1)[positions], classes


def encode_classes(labels: Array) -> tuple[Array, Array]:
    """Each row's position among the sorted classes, or -1 if it is missing; and those classes."""
    if labels.dtype.kind in "OT" or isinstance(labels, np.ma.MaskedArray):
        return _sorted_objects(labels)
    classes = np.unique(labels)
    classes = classes[classes == classes]  # NaN and NaT sort last, past the classes that are kept
    return np.searchsorted(classes, labels), classes


def check_discrete(positions: Array, classes: Array) -> None:
    if classes.dtype.kind == "c":
        raise ValueError("Complex data not supported: y has complex labels")
    if classes.dtype.kind != "f":
        return
    if np.isinf(classes).any():
        raise ValueError(
            f"y contains infinity in row {np.isinf(np.append(classes, 0))[positions].argmax()}"
        )
    if (fractions := classes[classes % 1 != 0]).size:
        raise ValueError(
            f"Unknown label type: y holds continuous values such as {fractions[0]}. Use a "
            "regressor, or give the classes as whole numbers or text"
        )


def class_table(y: Data) -> tuple[_core.Table, list[Array]]:
    """The table, and each output's classes."""
    columns = _output_columns(y)
    table = _core.Table(len(columns[0]), [])
    all_classes = []
    for column in columns:
        positions, classes = encode_classes(column)
        check_discrete(positions, classes)
        if isinstance(y, list | tuple) and class_type(classes) == "str":
            classes = classes.astype(str)
        labels = map(str, classes) if classes.dtype.kind == "M" else classes.tolist()
        if classes.dtype.kind == "m":
            labels = classes.astype(np.int64).tolist()
        table.add(positions, list(map(_columns.label_text, labels)))
        all_classes.append(classes)
    return table, all_classes


def class_type(classes: Array) -> str:
    """What `restore_classes` needs beside the labels' text."""
    if classes.dtype.kind in "biufmM":
        return classes.dtype.name
    for kind in (str, bytes):
        if all(isinstance(label, kind) for label in classes.tolist()):
            return kind.__name__
    is_date = all(type(label) is datetime.date for label in classes.tolist())
    return "date" if is_date else OTHER_OBJECTS


def restore_classes(texts: list[str], kind: str) -> Array:
    parsers: dict[str, Any] = {
        "str": str,
        "ordered": str,  # an ordered factor of R
        "bytes": str.encode,
        "date": datetime.date.fromisoformat,
    }
    try:
        if kind in parsers:
            return np.array(list(map(parsers[kind], texts)), dtype=object)
        whole = np.dtype(kind).kind in "bium"
        return np.array([int(text) if whole else text for text in texts], dtype=kind)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the model's class labels cannot be read as {kind}: {error}") from None
