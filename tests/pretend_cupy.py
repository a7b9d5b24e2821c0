"""As much of CuPy as weald calls, for the host back end: NumPy memory that DLPack calls a GPU's."""

import ctypes
from types import SimpleNamespace

import numpy as np

DLPACK_CUDA = 2
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class ndarray:
    __cuda_array_interface__ = None
    device = SimpleNamespace(synchronize=lambda: None)

    def __init__(self, values, device_id=0):
        self._values, self._device_id = values, device_id
        self.shape, self.ndim, self.size = values.shape, values.ndim, values.size
        self.dtype = values.dtype

    def __dlpack_device__(self):
        return DLPACK_CUDA, self._device_id

    def __dlpack__(self, **_):
        capsule = self._values.__dlpack__()
        # A DLTensor begins with its data pointer, then its device's type and number.
        device = (ctypes.c_int32 * 2).from_address(_pointer_in(capsule, b"dltensor") + 8)
        device[:] = self.__dlpack_device__()
        return capsule

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, function, _, *arrays):
        return ndarray(function(*(array._values for array in arrays)))

    def __len__(self):
        return len(self._values)

    def __getitem__(self, index):
        return ndarray(self._values[index])

    def argmax(self, axis):
        return ndarray(self._values.argmax(axis))

    def get(self):
        return self._values.copy()


def asarray(values):
    return ndarray(np.array(values, order="K"))


def empty(shape, dtype):
    return ndarray(np.full(shape, np.nan, dtype))


def from_dlpack(array):
    return array
