"""Arrow batches from Spark, as tables for the core and as packed slabs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weald import _core
from weald._predictors import Predictors
from weald._types import Array

DENSE = 1  # the `type` field of Spark's vectors


class Features(NamedTuple):
    """What the predictors are: these plain columns or, without names, one vector or array."""

    names: list[str]
    categorical: list[int]


def _flat(lists: pa.Array) -> Array:
    values: Array = lists.flatten().to_numpy(zero_copy_only=False)
    return values


def _lengths(lists: pa.Array) -> Array:
    lengths: Array = pc.list_value_length(lists).fill_null(0).to_numpy()
    return lengths


def _one_width(widths: Array) -> int:
    if widths.min() != widths.max():
        raise ValueError(
            f"the feature vectors differ in size: some have {widths.min()} entries, and some "
            f"{widths.max()}"
        )
    return int(widths[0])


def vector_table(vectors: pa.Array) -> _core.Table:
    """Of arrays, or of Spark's vectors, which may be dense in one row and sparse in the next."""
    if vectors.null_count:
        raise ValueError("a feature vector is null; use NaN entries for missing values")
    table = _core.Table(len(vectors), [])
    values = vectors
    if pa.types.is_struct(vectors.type):
        forms, sizes, indices, values = vectors.flatten()
        dense = forms.to_numpy() == DENSE
        if not dense.all():
            counts = _lengths(values)
            width = _one_width(np.where(dense, counts, sizes.fill_null(0).to_numpy()))
            columns = _flat(indices)
            if dense.any():
                listed, columns = columns, np.empty(counts.sum(), np.int32)
                in_dense_row = np.repeat(dense, counts)
                columns[in_dense_row] = np.tile(np.arange(width, dtype=np.int32), dense.sum())
                columns[~in_dense_row] = listed
            table.set_sparse(width, False, np.append(0, counts.cumsum()), columns, _flat(values))
            return table
    table.add(_flat(values).reshape(len(values), _one_width(_lengths(values))))
    return table


def plain_predictors(columns: Sequence[pa.Array], names: list[str]) -> Predictors:
    return Predictors(pa.table(list(columns), names=names))


def pack(
    batch: pa.RecordBatch, features: Features, first_place: int, pieces: int
) -> Iterator[bytes]:
    """Cuts a batch into at least that many slabs, if it has the rows. Their places are consecutive.

    The batch has the predictors, then the label, and perhaps the weight.
    """
    rows, given = batch.num_rows, max(len(features.names), 1)
    pieces = min(rows, max(pieces, -(-rows // _core.spark.MOST_SLAB_ROWS)))
    for piece in range(pieces):
        columns = batch[rows * piece // pieces : rows * (piece + 1) // pieces].columns
        if features.names:
            x = plain_predictors(columns[:given], features.names).for_training(features.categorical)
        else:
            x = vector_table(columns[0])
        outcomes = _core.Table(len(columns[0]), [])
        for column in columns[given:]:
            outcomes.add(column.to_numpy(zero_copy_only=False))
        yield _core.spark.pack_slab(first_place + piece, x, features.categorical, outcomes)
