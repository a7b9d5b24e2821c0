"""Estimator parameters as the core's settings, and back. The core checks their ranges."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from weald._types import Array, ClassWeight, RandomState, Setting

SEED_LIMIT = 2**63


def plain(name: str, value: object) -> Setting:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        if not -SEED_LIMIT <= int(value) < SEED_LIMIT:
            raise ValueError(f"{name} is out of range: {value}")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    try:
        return [float(item) for item in np.asarray(value, dtype=object).tolist()]
    except (TypeError, ValueError):
        raise ValueError(f"{name} cannot be {value!r}") from None


def in_column_order(name: str, value: Any, columns: list[str], absent: float | None) -> object:
    """Values in a dict or a pandas Series go by column name. `absent` is for columns left out."""
    if not hasattr(value, "keys"):
        return value
    given = {str(key): item for key, item in value.items()}
    only_counts = not isinstance(value, Mapping) and list(given) == list(
        map(str, range(len(given)))
    )
    if only_counts and given.keys() != set(columns):
        return value
    if strays := given.keys() - columns:
        raise ValueError(f"{name} names {strays.pop()!r}, but X has no such column")
    if absent is None and (gaps := set(columns) - given.keys()):
        raise ValueError(f"{name} has no value for column {gaps.pop()!r}")
    return [given.get(column, absent) for column in columns]


def seed(random_state: RandomState) -> object:
    """An integer is the seed itself. Otherwise one is drawn, by default from NumPy's own state."""
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(SEED_LIMIT)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return (random_state or np.random).randint(SEED_LIMIT, dtype=np.int64)
    return random_state


def threads(n_jobs: object) -> int | None:
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, numbers.Integral) or abs(int(n_jobs)) >= SEED_LIMIT:
        raise ValueError(f"n_jobs must be an integer or None; got {n_jobs!r}")
    return int(n_jobs)


def class_weights(class_weight: ClassWeight, classes: list[Array]) -> object:
    """Weights by label become one list, in the order of the classes."""
    if class_weight is None or isinstance(class_weight, str):
        return class_weight
    by_output: Any = class_weight if isinstance(class_weight, list | tuple) else [class_weight]
    if len(by_output) != len(classes) or not all(isinstance(one, Mapping) for one in by_output):
        raise ValueError(
            "class_weight must be 'balanced', 'balanced_subsample', or a dict for each of the "
            f"{len(classes)} outputs; got {class_weight!r}"
        )
    weights: list[float] = []
    for given, labels in zip(by_output, map(np.ndarray.tolist, classes), strict=True):
        # A subset of the rows may lack a class, so a stray key is an error only beside a gap.
        if (strays := given.keys() - labels) and any(label not in given for label in labels):
            raise ValueError(f"class_weight names {strays.pop()!r}, but y has the classes {labels}")
        weights += (given.get(label, 1.0) for label in labels)
    return weights


def restore_class_weights(setting: Any, classes: list[Array]) -> ClassWeight:
    if not isinstance(setting, list):
        return None if setting is None else str(setting)
    weights = iter(setting)
    by_output = [dict(zip(labels.tolist(), weights, strict=False)) for labels in classes]
    return by_output if len(by_output) > 1 else by_output[0]
