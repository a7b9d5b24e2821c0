from collections.abc import Callable, Mapping, Sequence

from weald._core import Model, Table
from weald._types import Array, Floats, Setting

MOST_SLAB_ROWS: int

class Network:
    traffic: dict[str, list[int]]
    rounds: int
    def __init__(
        self, rank: int, size: int, exchange: Callable[[list[bytes]], list[bytes]], /
    ) -> None: ...

class Share:
    rows: int
    columns: int
    classes: int
    entries: int
    packed_bytes: int
    def __init__(
        self,
        slabs: list[bytes],  # each is dropped from the list once it has been read
        names: Sequence[str],
        classifies: bool,
        weighted: bool,
        network: Network,
    ) -> None: ...
    def fit(
        self,
        kind: str,
        settings: Mapping[str, Setting],
        partitioning: str,
        memory: int,
        least_node_decrease: float,
        out_of_bag: bool,
        network: Network,
        threads: int,
    ) -> tuple[bytes, Floats, float]: ...

def pack_slab(place: int, x: Table, categorical: Sequence[int], outcomes: Table, /) -> bytes: ...
def join_parts(parts: Sequence[bytes], trees: int, /) -> Model: ...
def to_bytes(model: Model, /) -> bytes: ...
def from_bytes(content: bytes, /) -> Model: ...
def leaf_numbers(model: Model, member: int, /) -> Array: ...
