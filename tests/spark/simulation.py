"""Runs the workers of a fit as threads, with no JVM. Only Spark and the sockets are absent."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np
import pandas as pd
import pyarrow as pa

import weald
from weald import _core
from weald.spark._batches import Features, pack
from weald.spark._cluster import Resources
from weald.spark._mesh import WorkerLostError
from weald.spark._worker import fit_part, join

PARTITIONINGS = ["column", "row", "tree"]


def mixed_table(rows, seed=0):
    """Every kind of column, and a signal that depends on most of them."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "real": random.normal(size=rows),
            "single": random.normal(size=rows).astype(np.float32),
            "few": random.integers(3, size=rows),
            "wide": random.integers(-900, 900, size=rows),
            "rare": (random.random(rows) < 0.05) * random.integers(1, 9, size=rows),
            "constant": np.full(rows, 7),
            "gaps": np.where(random.random(rows) < 0.3, np.nan, random.integers(20, size=rows)),
            "shade": random.choice(np.array(["red", "green", "blue", None]), rows),
            "town": [f"town {i}" for i in random.integers(40, size=rows)],
        }
    )
    signal = x.real * x.single + x.few + x.rare + x.gaps.isna() + 2 * (x["shade"] == "red")
    return x, (signal + x.town.str[-1].astype(int) / 4 + random.normal(size=rows)).to_numpy()


def classes_of(signal, count=3):
    return np.digitize(signal, np.quantile(signal, np.arange(1, count) / count)).astype(float)


def vectors(x, sparse):
    """As Spark sends them. `sparse` says, for each row, whether it is a sparse vector."""
    rows = [
        {"type": 0, "size": len(row), "indices": np.flatnonzero(row), "values": row[row != 0]}
        if is_sparse
        else {"type": 1, "size": None, "indices": None, "values": row}
        for row, is_sparse in zip(x, np.broadcast_to(sparse, len(x)), strict=True)
    ]
    lists = {"indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())}
    return pa.array(rows, pa.struct({"type": pa.int8(), "size": pa.int32()} | lists))


def make_batch(x, y, weights=None, categorical=()):
    """`x` is a data frame, a matrix, or what `vectors` returns."""
    if isinstance(x, pd.DataFrame):
        columns = pa.RecordBatch.from_pandas(x, preserve_index=False).columns
        text = [i for i, name in enumerate(x) if x[name].dtype.kind == "O"]
        features = Features(list(x), text)
    else:
        if isinstance(x, np.ndarray):
            x = pa.ListArray.from_arrays(np.arange(len(x) + 1) * x.shape[1], x.ravel())
        columns, features = [x], Features([], list(categorical))
    columns += [pa.array(one, pa.float64()) for one in (y, weights) if one is not None]
    return pa.record_batch(columns, list(map(str, range(len(columns))))), features


def run_workers(task, dealt, tamper=None):
    """`tamper(round, sender, receiver, message)` returns the message that arrives."""
    workers = len(dealt)
    wires = [[SimpleQueue() for _ in range(workers)] for _ in range(workers)]

    def work(rank):
        rounds = itertools.count()

        def exchange(messages):
            for wire, message in zip(wires[rank], messages, strict=True):
                wire.put(message)
            received, number = [row[rank].get() for row in wires], next(rounds)
            if None in received:
                raise WorkerLostError
            if tamper:
                received = [tamper(number, i, rank, one) for i, one in enumerate(received)]
            return received

        try:
            return fit_part(task, list(dealt[rank]), rank, workers, exchange)
        finally:
            for wire in wires[rank]:
                wire.put(None)  # as a closed connection

    with ThreadPoolExecutor(workers) as pool:
        futures = [pool.submit(work, rank) for rank in range(workers)]
    errors = [error for future in futures if (error := future.exception())]
    if errors:
        raise min(errors, key=lambda error: isinstance(error, WorkerLostError))
    return join(task, [future.result() for future in futures])


def prepare(estimator, x, y, weights=None, *, workers=2, slabs=5, threads=1, categorical=()):
    """The task, and each worker's slabs."""
    batch, features = make_batch(x, y, weights, categorical)
    if weights is not None:
        estimator = estimator.copy().setWeightCol("weight")
    estimator._check_params()
    task = estimator._task(features, Resources(workers, threads, 2**30, is_local=True))
    packed = list(pack(batch, features, 0, slabs))[::-1]
    return task, [packed[rank::workers] for rank in range(workers)]


def simulate(estimator, *data, **layout):
    """The fitted model."""
    fit = run_workers(*prepare(estimator, *data, **layout))
    return estimator._copyValues(estimator._model_type(fit, None))


def local_twin(estimator, **parameters):
    """The local estimator of the same name, with Spark's defaults."""
    if estimator.hasParam("numTrees"):
        parameters = {"n_estimators": estimator.getNumTrees()} | parameters
    defaults = {"random_state": estimator.getSeed(), "max_bins": estimator.getMaxBins()}
    return getattr(weald, type(estimator).__name__)(**defaults | parameters, keep_leaves=False)


def assert_same_trees(model, local):
    ours, theirs = model.to_local()._fitted, local._fitted
    assert (ours.trees, ours.nodes, ours.classes) == (theirs.trees, theirs.nodes, theirs.classes)
    for tree in range(ours.trees):
        found, expected = ours.tree_table(tree), theirs.tree_table(tree)
        assert found.pop("left_levels") == expected.pop("left_levels")
        np.testing.assert_equal(found, expected)


def model_bytes(model):
    return _core.spark.to_bytes(model.to_local()._fitted)
