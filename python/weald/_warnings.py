"""Warnings that point at the user's own line, however deep in weald they arise."""

import inspect
import warnings


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("weald."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
