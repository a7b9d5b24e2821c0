"""X, from any library, as a table that the core views in place."""

import numbers
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

import narwhals.stable.v2 as nw
import numpy as np
import scipy.sparse

from weald import _columns, _core, _gpu, _settings
from weald._columns import Column
from weald._types import Array, CategoricalFeatures, Data
from weald._warnings import warn

MOST_COPIED_ROWS = 10_000  # a longer column takes more time to copy than to ask for


def as_array(data: Data) -> Array:
    """Lists that hold text become arrays of objects, so that their numbers stay numbers."""
    if isinstance(data, np.ndarray):
        return data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    if _gpu.holds(data):
        return _gpu.to_host(data)
    array = np.asarray(data)
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def check_index(x: Data, **by_row: Data) -> None:
    """Rows are paired by position. pandas would pair them by index, if that differs in order."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(x, pandas.DataFrame):
        return
    for name, values in by_row.items():
        if not isinstance(values, pandas.Series | pandas.DataFrame) or len(values) != len(x):
            continue
        if not values.index.equals(x.index) and set(values.index) == set(x.index):
            warn(
                f"{name} has the index of X in another order, but rows are paired by position. Use "
                f"{name}.loc[X.index] to pair them by index, or {name}.to_numpy() if that is meant"
            )


def check_position(position: int, labels: Sequence[object], what: str) -> None:
    """An integer is a position, though it may also be another column's label."""
    if position in labels and labels.index(position) != position:
        warn(
            f"{what} takes {position} as a position, but it is also the label of another column. "
            f"Give labels as text, such as '{position}'"
        )


def warn_of(model: _core.Model, table: _core.Table) -> None:
    for message in model.input_warnings(table):
        warn(message)


class Predictors:
    """The shape and names of X. Columns are converted only when they are asked for."""

    def __init__(self, x: Data, on_gpu: bool = False) -> None:
        self.names: list[str] = []
        self._keys: list[Any] = []  # the names, as the frame has them
        self._gpu_matrix = x if on_gpu else None
        self._matrix: Array | None = None
        self._frame: Any = None
        self._copies: dict[int, Array] = {}  # of some columns of the frame
        self._sparse: Any = None
        self.presorted = x._presorted if isinstance(x, Frame) else None
        if self.presorted is not None:
            self.rows, self.columns, self.names = (
                self.presorted.rows,
                self.presorted.columns,
                self.presorted.names,
            )
            return
        if on_gpu:
            self.rows, self.columns = x.shape
            return
        if not isinstance(x, np.ndarray):
            if scipy.sparse.issparse(x) and x.ndim == 2:
                self._sparse = x if x.format in ("csr", "csc") else x.tocsr()
                self.rows, self.columns = x.shape
                return
            if isinstance(frame := self._as_frame(x), nw.DataFrame):
                self._wrap_frame(frame)
                return
        self._matrix = x if scipy.sparse.issparse(x) else as_array(x)
        if self._matrix.ndim != 2:
            raise ValueError(
                f"X must have rows and columns, but its shape is {self._matrix.shape}. Reshape "
                "your data: X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row"
            )
        self.rows, self.columns = self._matrix.shape

    @staticmethod
    def _as_frame(x: Data) -> object:
        frame = nw.from_native(x, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            raise TypeError("X is a lazy frame; collect it first")
        if frame is x and hasattr(x, "__arrow_c_stream__") and hasattr(x, "num_columns"):
            return nw.from_arrow(x, backend="pyarrow")
        return frame

    def _wrap_frame(self, frame: nw.DataFrame[Any]) -> None:
        self._frame = frame
        self.rows, self.columns = frame.shape
        self._keys = list(frame.columns)
        self.names = [str(key) for key in self._keys]
        if frame.implementation.is_pandas() and self.columns:
            self._group_by_dtype(frame.to_native())

    def _group_by_dtype(self, frame: Any) -> None:
        """pandas is slow to hand over one column, so it is asked for many at once."""
        groups = defaultdict(list)
        for position, dtype in enumerate(frame.dtypes.tolist()):
            if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
                groups[dtype].append(position)
        for positions in groups.values():
            if len(positions) == self.columns:
                self._matrix = frame.to_numpy()
            elif len(positions) > 3 and self.rows <= MOST_COPIED_ROWS:
                columns = frame.take(positions, axis=1).to_numpy().T
                self._copies.update(zip(positions, columns, strict=True))

    def _name(self, position: int) -> str:
        return f"column {self.names[position]!r}" if self.names else f"column {position}"

    def _column(self, position: int, categorical: bool) -> Column:
        name = self._name(position)
        if self._matrix is not None:
            return _columns.from_numpy(self._matrix[:, position], name, categorical)
        if position in self._copies:
            return _columns.from_numpy(self._copies[position], name, categorical)
        if self._frame.implementation.is_pandas_like():
            series = self._frame.to_native()[self._keys[position]]
            return _columns.from_pandas(series, name, categorical)
        return _columns.from_series(self._frame[:, position], name, categorical)

    def declared(self, categorical: CategoricalFeatures) -> list[int] | None:
        """The positions that `categorical_features` lists, or None to go by the dtypes."""
        if isinstance(categorical, str) and categorical == "from_dtype":
            return None
        given = np.asarray([] if categorical is None else categorical, dtype=object)
        items: list[Any] = given.tolist() if given.ndim == 1 else [None]
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            if len(items) != self.columns:
                raise ValueError(
                    f"categorical_features is a mask of {len(items)} values, but X has "
                    f"{self.columns} columns"
                )
            return [position for position, marked in enumerate(items) if marked]
        positions = {name: position for position, name in enumerate(self.names)}
        for item in items:
            if isinstance(item, str) and item not in positions:
                raise ValueError(f"categorical_features names {item!r}, but X has no such column")
            if not isinstance(item, str | numbers.Integral):
                raise ValueError(
                    "categorical_features must be 'from_dtype', None, or a list of names, "
                    f"positions or booleans; got {categorical!r}"
                )
            if not isinstance(item, str):
                check_position(int(item), self._keys, "categorical_features")
        return sorted({positions[item] if isinstance(item, str) else int(item) for item in items})

    def for_training(self, categorical: Collection[int] | None) -> _core.Table:
        return self._table(None, categorical)

    def for_model(self, model: _core.Model) -> _core.Table:
        """The model's columns, in its order."""
        positions = model.locate(self.names, self.columns) if self.names else None
        table = self._table(positions, model.categorical_columns)
        warn_of(model, table)
        return table

    def _table(
        self, positions: Sequence[int] | None, categorical: Collection[int] | None
    ) -> _core.Table:
        names = self.names if positions is None else [self.names[at] for at in positions]
        if self.presorted is not None:
            return self.presorted.decode(positions)
        if self._gpu_matrix is not None:
            return _gpu.table(self._gpu_matrix)
        table = _core.Table(self.rows, names)
        if (sparse := self._sparse) is not None:
            arrays = (
                _columns.readable(one, "X") for one in (sparse.indptr, sparse.indices, sparse.data)
            )
            table.set_sparse(self.columns, sparse.format == "csc", *arrays)
            return table
        matrix = self._matrix
        is_plain = matrix is not None and matrix.dtype.kind not in "OUSTmM" and not categorical
        if matrix is not None and is_plain and names == self.names:
            table.add(_columns.readable(matrix, "X"))
            return table
        listed = set(categorical or ())
        for index, position in enumerate(positions or range(self.columns)):
            values, labels, kind = self._column(position, index in listed)
            table.add(values, None if labels is None else _columns.label_texts(labels), kind)
        return table


class Frame:
    """X, presorted once. Pass it in place of X to any number of fits.

    It is a copy, so later changes to X do not affect it.
    """

    def __init__(
        self,
        X: Data,
        categorical_features: CategoricalFeatures = "from_dtype",
        n_jobs: int | None = None,
    ) -> None:
        predictors = Predictors(X)
        categorical = predictors.declared(categorical_features)
        self._presorted: _core.Frame = _core.presort(
            predictors.for_training(categorical),
            _settings.plain("categorical_features", categorical),
            _settings.threads(n_jobs),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self._presorted.rows, self._presorted.columns

    def __len__(self) -> int:
        return self._presorted.rows

    def __getitem__(self, rows: object) -> NoReturn:
        raise TypeError("a weald.Frame cannot be cut into parts; cross-validate on the data itself")

    def __repr__(self) -> str:
        return "<weald.Frame of {:,} rows x {:,} columns>".format(*self.shape)
