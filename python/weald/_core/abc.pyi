from collections.abc import Mapping, Sequence
from typing import Any

from weald._core import Table, _Path, _Progress
from weald._types import Array, Floats, Setting

def choose_model(
    stats: Table,
    models: Table,
    observed: Table,
    groups: Sequence[Sequence[str]],
    settings: Mapping[str, Setting],
    threads: int | None,
    on_progress: _Progress,
) -> dict[str, Any]: ...
def estimate(
    stats: Table,
    parameters: Table,
    observed: Table,
    expressions: Sequence[str],
    levels: Sequence[float],
    settings: Mapping[str, Setting],
    threads: int | None,
    on_progress: _Progress,
) -> tuple[list[dict[str, Any]], Floats, str]: ...
def read_reference_table(
    header: _Path, table: _Path, settings: Mapping[str, Setting], /
) -> tuple[Array, list[str], Floats, list[str], Array, int]: ...
def read_observed(path: _Path, /) -> tuple[Floats, list[str]]: ...
def replace_files(files: Sequence[tuple[_Path, bytes]], /) -> None: ...
