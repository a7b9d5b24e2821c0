"""Writes version 4 of Treelite's serialization. Its builder takes several calls for each node."""

import struct
from typing import Any

import numpy as np

from weald._export.ensemble import Ensemble
from weald._extras import require

FLOAT64, LESS_OR_EQUAL = 3, 3
LEAF, NUMERIC, CATEGORICAL = range(3)
BINARY, REGRESSION, MULTICLASS = range(3)
POSTPROCESSORS = {
    "identity": "identity",
    "exp": "exponential",
    "logistic": "sigmoid",
    "softmax": "softmax",
}


def _array(values: Any, dtype: str) -> bytes:
    array = np.asarray(values, "<" + dtype)
    return struct.pack("<Q", array.size) + array.tobytes()


def _ragged(values: Any, dtype: str, sizes: Any) -> bytes:
    ends = np.cumsum(sizes)
    return _array(values, dtype) + _array(ends - sizes, "u8") + _array(ends, "u8")


def _padded(values: Any, classes: list[int]) -> Any:
    """Treelite gives every output as many columns as the widest."""
    slots = (np.arange(max(classes)) < np.array(classes)[:, None]).ravel()
    padded = np.zeros((len(values), len(slots)))
    padded[:, slots] = values
    return padded


def _tree(table: dict[str, Any], classes: list[int]) -> bytes:
    is_leaf, sets = table["left"] < 0, table["sets"]
    kinds, set_sizes = np.where(is_leaf, LEAF, NUMERIC), np.zeros(len(is_leaf), int)
    kinds[list(sets)] = CATEGORICAL
    set_sizes[list(sets)] = [len(codes) for codes in sets.values()]
    vectors = _padded(table["value"][is_leaf], classes)
    vector_size = vectors.shape[1] if vectors.shape[1] > 1 else 0
    return b"".join(
        [
            struct.pack("<i?", len(is_leaf), bool(sets)),
            _array(kinds, "i1"),
            *(_array(table[name], "i4") for name in ("left", "right", "feature")),
            _array(~is_leaf & (table["missing"] == table["left"]), "?"),
            _array(np.where(is_leaf & (vector_size == 0), table["value"][:, 0], 0), "f8"),
            _array(np.where(kinds == NUMERIC, table["threshold"], 0), "f8"),
            _array((kinds == NUMERIC) * LESS_OR_EQUAL, "i1"),
            _array(np.zeros(len(is_leaf)), "?"),  # no set lists the right child's categories
            _ragged(vectors[:, :vector_size], "f8", is_leaf * vector_size),
            _ragged([code for codes in sets.values() for code in sorted(codes)], "u4", set_sizes),
            _array([], "u8") + _array([], "?"),  # counts of rows
            _array(table["weight"], "f8") + _array(np.ones(len(is_leaf)), "?"),
            _array(np.where(is_leaf, 0, table["gain"]), "f8") + _array(~is_leaf, "?"),
            struct.pack("<ii", 0, 0),  # optional fields
        ]
    )


def _check(ensemble: Ensemble) -> None:
    if ensemble.link not in POSTPROCESSORS:
        raise ValueError(
            "Treelite cannot express the scales or sorted quantiles of this loss; use to_onnx"
        )
    if ensemble.link == "softmax" and len(set(ensemble.class_counts)) > 1:
        raise ValueError("Treelite's softmax needs as many classes in each output; use to_onnx")
    for column, codes in ensemble.codes.items():
        for label, code in codes.items():
            if not (0 <= code < 2**32 and code == int(code)):
                raise ValueError(
                    f"Treelite's categories are whole numbers from 0 to 2^32 - 1, but column "
                    f"{column} has the level {label}; use to_onnx"
                )


def convert(ensemble: Ensemble) -> Any:
    treelite = require("treelite", "export")
    _check(ensemble)
    model = ensemble.model
    task, classes = MULTICLASS, ensemble.class_counts
    if not classes or ensemble.link == "logistic":
        task, classes = BINARY if classes else REGRESSION, [1] * len(ensemble.base_scores)
    targets, widest = len(classes), max(classes)
    header = [
        struct.pack("<3iBBQ", 4, 0, 0, FLOAT64, FLOAT64, model.trees),
        struct.pack("<iB?i", model.columns, task, not ensemble.is_boosted, targets),
        _array(classes, "i4"),
        _array([targets, widest], "i4"),
        *(_array([-1 if count > 1 else 0] * model.trees, "i4") for count in (targets, widest)),
        _array(list(POSTPROCESSORS[ensemble.link].encode()), "u1"),
        struct.pack("<ff", 1, 1),  # the postprocessors' scales
        _array(_padded([ensemble.base_scores], classes), "f8"),
        _array(list(b"{}"), "u1"),  # attributes
        struct.pack("<i", 0),  # optional fields
    ]
    trees = [_tree(table, classes) for table in ensemble.trees()]
    return treelite.Model.deserialize_bytes(b"".join(header + trees))
