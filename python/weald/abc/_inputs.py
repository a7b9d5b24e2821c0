"""Statistics, parameters, observations and settings, as the core takes them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from weald import _columns, _core, _settings
from weald._predictors import Predictors, as_array
from weald._types import Array, Data, RandomState, Setting
from weald.abc import _layout


@dataclass(frozen=True, eq=False, repr=False)
class NamedMatrix:
    """A matrix and the names of its columns, if it has any.

    A name picks a column. Any other index picks rows, and keeps the names.
    """

    values: Array
    names: list[str]

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or len(self.names) not in (0, self.values.shape[1]):
            raise ValueError(f"{len(self.names)} names do not fit values of shape {self.shape}")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            raise TypeError("give a name or some rows; to pick rows and columns, use .values")
        if not isinstance(index, str):
            return NamedMatrix(np.atleast_2d(self.values[index]), self.names)
        if index not in self.names:
            raise KeyError(f"there is no column named {index!r}")
        return self.values[:, self.names.index(index)]

    def __repr__(self) -> str:
        shown = self.values[:5, :6]
        names = self.names or map(str, range(shown.shape[1]))
        start = _layout.table("", range(len(shown)), zip(names, shown.T.tolist(), strict=False))
        return "{}\n{:,} rows x {:,} columns".format(start, *self.shape)


def _names(keys: Any) -> list[str]:
    """pandas numbers the columns that have no names."""
    names = list(map(str, keys))
    return [] if names == list(map(str, range(len(names)))) else names


def _from_columns(columns: Mapping[Any, Data], what: str) -> _core.Table:
    arrays = [np.atleast_1d(as_array(values)) for values in columns.values()]
    table = _core.Table(len(arrays[0]) if arrays else 0, _names(columns.keys()))
    for name, array in zip(columns, arrays, strict=True):
        if array.shape != arrays[0].shape[:1]:
            raise ValueError(
                f"the columns of {what} must be vectors of one length; {name!r} is not"
            )
        values, labels, kind = _columns.from_numpy(array, f"{name!r} in {what}", categorical=False)
        table.add(values, None if labels is None else [], kind)
    return table


def to_table(data: Data, what: str) -> _core.Table:
    """Of a matrix, a data frame, or a dict of columns. The core refuses all but numbers."""
    if isinstance(data, Mapping):
        return _from_columns(data, what)
    if isinstance(data, NamedMatrix):
        table = _core.Table(len(data), data.names)
        table.add(_columns.readable(data.values, what))
        return table
    if not hasattr(data, "columns") and len(shape := np.shape(data)) != 2:
        raise ValueError(f"{what} must have rows and columns, but its shape is {shape}")
    predictors = Predictors(data)
    predictors.names = _names(predictors.names)
    return predictors.for_training(())


def is_vector(data: Data) -> bool:
    return not isinstance(data, Mapping) and not hasattr(data, "columns") and np.ndim(data) == 1


def observed_table(observed: Data) -> _core.Table:
    """A vector is one observation. A pandas Series names its statistics."""
    if is_vector(observed):
        observed = (
            dict(observed.items()) if hasattr(observed, "items") else as_array(observed)[None]
        )
    return to_table(observed, "observed")


def settings(random_state: RandomState, **given: object) -> dict[str, Setting]:
    given["random_state"] = _settings.seed(random_state)
    return {name: _settings.plain(name, value) for name, value in given.items()}


@contextmanager
def progress(verbose: bool) -> Iterator[Callable[[int], object] | None]:
    if not verbose:
        yield None
        return
    with tqdm(unit=" trees") as bar:
        yield lambda done: bar.update(done - bar.n)
