"""Names for the types that users pass."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Data: TypeAlias = Any  # an array, nested lists, a data frame or a series
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
MaxFeatures: TypeAlias = str | int | float | None
OobScore: TypeAlias = bool | Callable[[Array, Array], float]
ClassWeight: TypeAlias = str | Mapping[Any, float] | Sequence[Mapping[Any, float]] | None
CategoricalFeatures: TypeAlias = str | Sequence[str] | Sequence[int] | Array | None
PerFeature: TypeAlias = Sequence[float] | Mapping[str, float] | Array | None
Sampler: TypeAlias = Callable[[int, int], Sequence[int] | Array] | None
Levels: TypeAlias = float | Sequence[float] | Array
Setting: TypeAlias = bool | int | float | str | list[float] | None
