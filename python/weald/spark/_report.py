"""What a fitted model says of how its fit was run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Self


@dataclass(frozen=True)
class FitReport:
    """Bytes are those that workers sent to other workers, added up over all of them."""

    partitioning: str
    reason: str
    workers: int
    rounds: int  # in which each worker sent each other a message
    bytes_by_stage: dict[str, int]
    bytes_by_level: list[int]  # of the stage "levels", from the roots down
    packed_bytes: int  # of the table, which Spark's shuffle dealt out to the workers

    @property
    def bytes_exchanged(self) -> int:
        return sum(self.bytes_by_stage.values())

    @classmethod
    def total(cls, reports: Sequence[Self]) -> Self:
        """Of each worker's own."""
        levels = zip_longest(*(report.bytes_by_level for report in reports), fillvalue=0)
        return replace(
            reports[0],
            bytes_by_stage={
                stage: sum(report.bytes_by_stage[stage] for report in reports)
                for stage in reports[0].bytes_by_stage
            },
            bytes_by_level=list(map(sum, levels)),
        )
