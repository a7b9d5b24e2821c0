"""One column of any library, as numbers or as positions in a list of labels."""

import datetime
import math
import numbers
import sys
from typing import Any, Literal, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from weald import _core
from weald._types import Array

# "text" has labels that come from the values, and not from a categorical dtype. Dates and durations
# are in seconds.
Kind = Literal["plain", "text", "ordered", "date", "duration"]


class Column(NamedTuple):
    """With `labels`, each value is a position among them, or -1 or NaN if it is missing."""

    values: Array
    labels: list[Any] | None = None
    kind: Kind = "plain"


def is_missing(value: object) -> bool:
    """None, NaN, NaT and pandas' NA."""
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)


def label_text(label: object) -> str:
    """The text by which a level is matched. Equal numbers match, whatever their types."""
    if isinstance(label, str):
        return str.__str__(label)
    if isinstance(label, bytes):
        return label.decode()
    if isinstance(label, np.timedelta64 | datetime.timedelta | datetime.time):
        return _core.number_text(_duration_seconds(label))
    if isinstance(label, numbers.Integral | np.bool_):
        return str(int(label))
    if isinstance(label, numbers.Real):
        return _core.number_text(float(label))
    return str(label)


def label_texts(labels: list[Any]) -> list[str]:
    return labels if set(map(type, labels)) == {str} else list(map(label_text, labels))


def readable(values: Array, name: str) -> Array:
    """A real array as the core reads it: itself, unless its type or its layout is unusual."""
    kind = values.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported: {name} has dtype {values.dtype}")
    if kind not in "biuf":
        raise unsupported(name, values.dtype)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, readable(values.data, name))
    if kind == "f" and values.itemsize not in (4, 8):
        return values.astype(np.float32 if values.itemsize < 4 else np.float64)
    if not values.dtype.isnative or math.gcd(*values.strides) % values.itemsize:
        return values.astype(values.dtype.newbyteorder("="))
    return values


def unsupported(name: str, dtype: object) -> ValueError:
    return ValueError(f"{name} has dtype {dtype}, which is neither numbers, text nor categories")


def factorize(values: Array) -> tuple[Array, list[Any]]:
    """Positions among the distinct values that are not missing, or -1; and those values."""
    items = values.tolist()
    position = dict.fromkeys(items, -1)
    labels = [item for item in position if not is_missing(item)]
    position.update(zip(labels, range(len(labels)), strict=True))
    return np.fromiter(map(position.__getitem__, items), np.int32, len(items)), labels


def _from_times(values: Array) -> Column:
    """Microseconds and the rest are converted apart, so that every unit gives the same bits."""
    if isinstance(values, np.ma.MaskedArray):
        values = values.filled(values.dtype.type("NaT", "s"))
    whole = values.astype(f"{values.dtype.kind}8[us]")
    seconds = whole.view(np.int64) / 1e6 + (values - whole) / np.timedelta64(1, "s")
    return Column(seconds, kind="date" if values.dtype.kind == "M" else "duration")


def _duration_seconds(value: Any) -> float:
    """A time of day counts from midnight."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value, None) - datetime.datetime.min
    if isinstance(value, np.timedelta64):
        return float(_from_times(np.array([value])).values[0])
    return float(value / datetime.timedelta(seconds=1))


def _any_of(kinds: set[type], *wanted: type) -> bool:
    return any(issubclass(kind, wanted) for kind in kinds)


def _from_objects(values: Array, name: str, categorical: bool) -> Column:
    kinds = set(map(type, values.tolist()))
    if categorical or _any_of(kinds, str, bytes):
        return Column(*factorize(values), "text")
    if not kinds <= {float, int, bool}:
        values = np.where([is_missing(value) for value in values.tolist()], math.nan, values)
        kinds = set(map(type, values.tolist()))
        if _any_of(kinds, datetime.timedelta, np.timedelta64, datetime.time):
            return _from_durations(values, name)
        # The core reads dates from their text.
        if _any_of(kinds, datetime.date, np.datetime64):
            return Column(*factorize(values), "text")
    try:
        column = values.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} holds something that is no number or text: {error}") from None
    # A column with no values may hold text later.
    return Column(*factorize(values), "text") if all(map(math.isnan, column)) else Column(column)


def _from_durations(values: Array, name: str) -> Column:
    positions, durations = factorize(values)
    try:
        seconds = np.array([*map(_duration_seconds, durations), math.nan])
    except TypeError:
        raise ValueError(f"{name} mixes durations with values of another type") from None
    return Column(seconds[positions], kind="duration")


def from_numpy(values: Array, name: str, categorical: bool) -> Column:
    kind = values.dtype.kind
    # The core reads values as doubles, which would merge levels such as 64-bit identifiers.
    if kind in "UST" or (categorical and kind in "iu" and (abs(values / 2**53) >= 1).any()):
        return Column(*factorize(values), "text")
    if kind in "mM":
        return _from_times(values)
    if kind == "O":
        return _from_objects(values, name, categorical)
    return Column(readable(values, name))


def from_pandas(series: Any, name: str, categorical: bool) -> Column:
    native = series.dtype
    if isinstance(native, np.dtype):
        return from_numpy(series.values, name, categorical)
    if native.name == "category":
        kind: Kind = "ordered" if native.ordered else "plain"
        return Column(series.array.codes, native.categories.tolist(), kind)
    if native.name.startswith("datetime64"):  # with a time zone; its base is in UTC
        return _from_times(series.to_numpy(native.base))
    if native.name.startswith("period"):
        return _from_times(series.array.to_timestamp().to_numpy())
    dtype = nw.from_native(series, series_only=True).dtype
    if dtype == nw.Categorical or dtype.is_temporal():  # held by Arrow
        arrow = nw.from_native(series.array.__arrow_array__(), series_only=True)
        return from_series(arrow, name, categorical)
    if dtype == nw.String or (categorical and dtype.is_integer()):
        positions, labels = series.factorize()
        return Column(positions, labels.tolist(), "text")
    if dtype.is_numeric() or dtype == nw.Boolean:
        return Column(series.to_numpy(np.float64, na_value=np.nan))
    return from_numpy(series.to_numpy(), name, categorical)


def _from_dictionary(chunks: Any) -> Column:
    array = chunks.unify_dictionaries().combine_chunks()
    levels, labels = factorize(np.fromiter(array.dictionary.to_pylist(), object))
    positions = np.append(levels, -1)[array.indices.cast("int64").fill_null(-1).to_numpy()]
    return Column(positions, labels, "ordered" if array.type.ordered else "plain")


def from_series(series: nw.Series[Any], name: str, categorical: bool) -> Column:
    """For polars, Arrow and whatever else narwhals wraps."""
    dtype = series.dtype
    if dtype == nw.Categorical and series.implementation.is_pyarrow():
        return _from_dictionary(series.to_native())
    if series.null_count() == len(series) and dtype != nw.Enum and not dtype.is_temporal():
        has_numbers = dtype.is_numeric() or dtype == nw.Boolean
        return Column(np.full(len(series), np.nan), None if has_numbers else [])
    if dtype in (nw.String, nw.Categorical, nw.Enum) or (categorical and dtype.is_integer()):
        text = series.cast(nw.String)
        kind: Kind = "text" if dtype == nw.String else "plain"
        if isinstance(dtype, nw.Enum):
            labels, kind = list(dtype.categories), "ordered"
        else:
            labels = text.drop_nulls().unique().to_list()
        positions = text.replace_strict(labels, range(len(labels)), return_dtype=nw.Int32)
        return Column(positions.fill_null(-1).to_numpy(), labels, kind)
    if dtype.is_nested():
        raise unsupported(name, dtype)
    if dtype == nw.Decimal or (series.null_count() and (dtype.is_integer() or dtype == nw.Boolean)):
        series = series.cast(nw.Float64)
    return from_numpy(series.to_numpy(), name, categorical)
