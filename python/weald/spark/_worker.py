"""One worker's part of a fit, and how the parts join. Nothing here needs a JVM."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from weald import _core
from weald._models import ESTIMATORS
from weald._types import Floats, Setting
from weald.spark import _cost
from weald.spark._batches import Features
from weald.spark._report import FitReport


class Task(NamedTuple):
    """What the driver tells every worker."""

    kind: str
    classifies: bool
    features: Features
    weighted: bool
    parameters: dict[str, Any]  # of the local estimator, but for the two that follow
    feature_subset: str
    subsampling_rate: float
    min_info_gain: float
    out_of_bag: bool
    partitioning: str
    round_memory: int  # bytes, for the trees that share a round
    worker_memory: int
    threads: int


class Part(NamedTuple):
    """What a worker returns. `model` is empty if it keeps no tree."""

    model: bytes
    variances: Floats
    out_of_bag_error: float
    report: FitReport


class Fit(NamedTuple):
    model: _core.Model
    variances: Floats  # of a single regression tree's leaves, from left to right; or none
    out_of_bag_error: float | None
    report: FitReport


def count_candidates(strategy: str, columns: int) -> int:
    """MLlib's featureSubsetStrategy, apart from "auto". It rounds up."""
    named = {
        "all": columns,
        "sqrt": math.ceil(math.sqrt(columns)),
        "log2": max(1, math.ceil(math.log2(columns))),
        "onethird": math.ceil(columns / 3),
    }
    if strategy in named:
        return named[strategy]
    if strategy.isdecimal() and int(strategy) > 0:
        return min(int(strategy), columns)
    try:
        share = float(strategy)
    except ValueError:
        share = math.nan
    if not 0 < share <= 1:
        raise ValueError(
            "featureSubsetStrategy must be auto, all, onethird, sqrt, log2, a positive whole "
            f"number, or a fraction above 0 and at most 1; got {strategy!r}"
        )
    return math.ceil(share * columns)


def _settings(task: Task, rows: int, candidates: int) -> dict[str, Setting]:
    """Those that the local estimator would give the core."""
    parameters = task.parameters | {"max_features": candidates, "keep_leaves": False}
    replaces = {}
    if task.subsampling_rate < 1:
        replaces = {} if parameters["bootstrap"] else {"replace": False}
        parameters |= {"bootstrap": True, "max_samples": max(1, int(task.subsampling_rate * rows))}
    local = ESTIMATORS[task.kind][task.classifies](**parameters)
    names, categorical = task.features
    settings = local._to_settings(names, None if names else categorical or None, [])
    del settings["search"], settings["device"]
    return settings | replaces


def _choose(task: Task, share: _core.spark.Share, candidates: int, workers: int) -> tuple[str, str]:
    if task.partitioning != "auto":
        return task.partitioning, "it was asked for"
    rate = task.subsampling_rate
    problem = _cost.Problem(
        rows=share.rows,
        columns=share.columns,
        entries=share.entries,
        packed_bytes=share.packed_bytes,
        classes=share.classes,
        trees=task.parameters.get("n_estimators", 1),
        depth=task.parameters["max_depth"],
        candidates=candidates,
        bins=task.parameters["max_bins"],
        bagged_rows=share.rows * (-math.expm1(-rate) if task.parameters.get("bootstrap") else rate),
        workers=workers,
        threads=task.threads,
    )
    return _cost.choose(problem, task.worker_memory)


def fit_part(
    task: Task,
    slabs: list[bytes],
    rank: int,
    workers: int,
    exchange: Callable[[list[bytes]], list[bytes]],
) -> Part:
    """All workers call it together. It empties `slabs`."""
    network = _core.spark.Network(rank, workers, exchange)
    share = _core.spark.Share(slabs, task.features.names, task.classifies, task.weighted, network)
    slabs.clear()
    candidates = count_candidates(task.feature_subset, share.columns)
    partitioning, reason = _choose(task, share, candidates, workers)
    model, variances, error = share.fit(
        task.kind,
        _settings(task, share.rows, candidates),
        partitioning,
        task.round_memory,
        task.min_info_gain,
        task.out_of_bag,
        network,
        task.threads,
    )
    report = FitReport(
        partitioning=partitioning,
        reason=reason,
        workers=workers,
        rounds=network.rounds,
        bytes_by_stage={stage: sum(steps) for stage, steps in network.traffic.items()},
        bytes_by_level=network.traffic.get("levels", []),
        packed_bytes=share.packed_bytes,
    )
    return Part(model, variances, error, report)


def join(task: Task, parts: Sequence[Part]) -> Fit:
    """The parts are in the order of their workers."""
    trees = task.parameters.get("n_estimators", 1)
    return Fit(
        _core.spark.join_parts([part.model for part in parts], trees),
        np.concatenate([part.variances for part in parts]),
        parts[0].out_of_bag_error if task.out_of_bag else None,
        FitReport.total([part.report for part in parts]),
    )
