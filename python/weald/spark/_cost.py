"""Which partitioning to use: the one expected to be fastest, of those that fit a worker's memory.

The estimates are rough, and never change the trees.
"""

import math
from typing import NamedTuple

BYTES_PER_SECOND = 250e6  # into one worker
ROUND_SECONDS = 3e-4
# Seconds for one cell, or for one row in one level of one tree.
PRESORT_CELL = 6e-9
BUCKETED_CELL = 0.6e-9
BUCKETED_ROW = 20e-9
RESTAGED_ENTRY = 22e-9
SAMPLED_VALUE = 80e-9
HANDED_CELL = 2e-9
SHARED_ROW = 6e-9  # every worker rounds and divides every node of a joint search
NODE_BYTES = 40  # a node's bids, its winner and its split
SAMPLED_ROWS = 200_000  # that place the edges of bins
SPARSE_SHARE = 1 / 16  # below it, a worker keeps a table sparse


class Problem(NamedTuple):
    rows: int
    columns: int
    entries: int  # cells that are not zero
    packed_bytes: int
    classes: int  # 0 for a regression
    trees: int
    depth: int | None
    candidates: int
    bins: int | None
    bagged_rows: float  # distinct, in one tree
    workers: int
    threads: int  # of each worker

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def levels(self) -> float:
        """That a row passes through."""
        unlimited = 1.25 * math.log2(self.bagged_rows + 1)
        return unlimited if self.depth is None else min(self.depth, unlimited)

    @property
    def splits(self) -> float:
        """Of one tree."""
        return min(2**self.levels - 1, self.bagged_rows / (6 if self.classes else 1))

    @property
    def searched_cells(self) -> float:
        """By one tree."""
        return self.bagged_rows * self.levels * self.candidates

    @property
    def bucketed_seconds(self) -> float:
        """For one tree, on one thread."""
        return self.searched_cells * BUCKETED_CELL + self.bagged_rows * self.levels * BUCKETED_ROW


class Cost(NamedTuple):
    seconds: float
    memory: float  # bytes, on each worker


def by_tree(p: Problem) -> Cost:
    if p.entries < SPARSE_SHARE * p.cells:
        held, cell_bytes = p.entries, 48.0
        search = p.searched_cells * p.entries / p.cells * RESTAGED_ENTRY
    else:
        value_bytes = max(1, p.packed_bytes / p.cells)
        rank_bytes = min(value_bytes, 1 if p.bins and p.bins < 256 else 4)
        held, cell_bytes = p.cells, 1 + 2 * value_bytes + 2 * rank_bytes
        search = p.bucketed_seconds
    work = held * PRESORT_CELL + math.ceil(p.trees / p.workers) * search
    received = p.packed_bytes * (1 - 1 / p.workers)
    return Cost(
        work / p.threads + received / BYTES_PER_SECOND,
        p.packed_bytes / p.workers + held * cell_bytes + 100 * p.rows * p.threads,
    )


def by_column(p: Problem) -> Cost:
    busy = min(p.workers, p.columns)
    # A column that a node skips must be restaged later, for several levels at once.
    restaged = p.searched_cells * p.entries / p.cells * (1 if p.candidates == p.columns else 4)
    work = (p.entries * PRESORT_CELL + p.trees * restaged * RESTAGED_ENTRY) / busy
    work += p.trees * p.levels * p.bagged_rows * SHARED_ROW
    received = p.packed_bytes / busy + p.trees * (
        p.levels * p.bagged_rows / 8 + p.splits * NODE_BYTES
    )
    rounds = p.trees * p.levels * (3 if p.candidates == p.columns else 7)
    return Cost(
        work / p.threads
        + received * (1 - 1 / p.workers) / BYTES_PER_SECOND
        + rounds * ROUND_SECONDS,
        (3 * p.packed_bytes + 20 * p.entries) / busy + 130 * p.rows,
    )


def by_row(p: Problem, bins: int) -> Cost:
    histogram = p.candidates * bins * (2 + 2 * max(p.classes, 4))  # from one worker, for one node
    levels, handed = p.levels, 0.0
    if p.splits * histogram * p.workers > p.bagged_rows * p.columns:
        levels, handed = min(levels, math.log2(2 * p.workers) + 1), p.bagged_rows * p.columns
    divided = p.bucketed_seconds + handed * HANDED_CELL
    # Values that pack into a byte or two are few; of the others, nearly all in the sample travel.
    sampled = min(1, SAMPLED_ROWS / p.rows) * p.entries * (p.packed_bytes > 3.5 * p.entries)
    work = (2 * p.cells * PRESORT_CELL + sampled * SAMPLED_VALUE + p.trees * divided) / p.workers
    work += p.trees * (levels + 1) * p.bagged_rows * 2 * SHARED_ROW
    received = 5 * sampled / p.workers + p.trees * (
        levels * p.bagged_rows / 8 + min(p.splits, 2**levels) * histogram + handed / p.workers
    )
    rounds = p.trees * levels * 5
    return Cost(
        work + received * (1 - 1 / p.workers) / BYTES_PER_SECOND + rounds * ROUND_SECONDS,
        (p.packed_bytes + 6 * p.cells) / p.workers + 100 * p.rows,
    )


def choose(problem: Problem, memory: int) -> tuple[str, str]:
    """A partitioning, and the reason for it."""
    costs = {"tree": by_tree(problem), "column": by_column(problem)}
    if problem.bins is not None:
        costs["row"] = by_row(problem, problem.bins)
    allowed = f"a worker's {memory / 2**20:,.0f} MB"
    if fitting := [name for name, cost in costs.items() if cost.memory <= memory]:
        choice = min(fitting, key=lambda name: costs[name].seconds)
        reason = f"{choice} should be the fastest of those that fit {allowed}"
    else:
        choice = min(costs, key=lambda name: costs[name].memory)
        reason = f"none should fit {allowed}, and {choice} needs the least"
    estimates = [
        f"{name}: {cost.seconds:,.2f} s and {cost.memory / 2**20:,.0f} MB"
        for name, cost in costs.items()
    ]
    if problem.bins is None:
        estimates.append("row: needs maxBins")
    return choice, f"{reason} ({'; '.join(estimates)})"
