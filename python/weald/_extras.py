"""Optional packages, which are loaded only when a call needs them."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports `module`, or says which of weald's extras supplies it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {error.name}, which comes with weald's {extra!r} extra: in weald's "
            f'folder, run pip install ".[{extra}]"',
            name=error.name,
        ) from error
