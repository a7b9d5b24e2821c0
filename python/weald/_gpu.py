"""Arrays that live on a GPU: CuPy's, or any other library's that CuPy can view by DLPack."""

import importlib
from typing import Any

from weald import _core
from weald._types import Array, Data


def holds(data: Data) -> bool:
    return hasattr(data, "__cuda_array_interface__") and hasattr(data, "__dlpack__")


def _cupy() -> Any:
    return importlib.import_module("cupy")


def to_host(data: Data) -> Array:
    """A copy, made once every stream has finished writing."""
    array = _cupy().from_dlpack(data)
    array.device.synchronize()
    copy: Array = array.get()
    return copy


def is_matrix(data: Data) -> bool:
    """Whether the core can read it where it is."""
    if not holds(data):
        return False
    array = _cupy().from_dlpack(data)
    readable = array.dtype.kind in "biu" or array.dtype.name in ("float32", "float64")
    return bool(array.ndim == 2 and array.size and readable)


def table(matrix: Data) -> _core.Table:
    view = _core.Table(0, [])
    view.set_on_gpu(_cupy().from_dlpack(matrix))
    return view


def predict(model: _core.Model, matrix: Data) -> Any:
    means = _cupy().empty((len(matrix), model.width), "float64")
    model.predict_on_gpu(table(matrix), means)
    return means


def on_host(data: Data) -> Data:
    return to_host(data) if holds(data) else data


def beside(data: Data, values: Array) -> Any:
    """`values`, moved to where `data` is, unless they are labels that a GPU cannot hold."""
    return _cupy().asarray(values) if holds(data) and values.dtype.kind in "biuf" else values
