"""What workers send each other: how much, and what happens if it is damaged."""

import re

import numpy as np
import pytest
from simulation import PARTITIONINGS, classes_of, mixed_table, prepare, run_workers, simulate

from weald import _core, spark
from weald.spark import _cost
from weald.spark._mesh import WorkerLostError


def test_column_traffic_by_level_does_not_grow_with_the_columns(random):
    x = random.normal(size=(2000, 4))
    y = x.sum(axis=1)
    estimator = spark.DecisionTreeRegressor(partitioning="column", maxDepth=4)
    narrow, wide = (
        simulate(estimator, np.tile(x, copies), y, workers=4).fitReport for copies in (1, 100)
    )
    assert narrow.bytes_by_level == wide.bytes_by_level
    assert len(wide.bytes_by_level) == 4
    assert wide.bytes_by_stage["columns"] > 90 * narrow.bytes_by_stage["columns"]


def test_the_report_counts_every_byte_between_workers():
    x, y = mixed_table(300)
    for partitioning in PARTITIONINGS:
        sizes = []

        def count(_, sender, receiver, message, sizes=sizes):
            sizes.append(len(message) * (sender != receiver))
            return message

        estimator = spark.RandomForestRegressor(partitioning=partitioning, maxBins=8, numTrees=2)
        report = run_workers(*prepare(estimator, x, y, workers=3), count).report
        assert (report.bytes_exchanged, report.rounds) == (sum(sizes), len(sizes) / 9)
        assert sum(report.bytes_by_level) == report.bytes_by_stage.get("levels", 0)


def test_a_lopsided_split_is_sent_as_a_list_of_rows():
    x = np.arange(8000.0)[:, None]
    estimator = spark.DecisionTreeClassifier(partitioning="column")
    even, few_left, few_right = (
        simulate(estimator, x, x[:, 0] // cut > 0).fitReport.bytes_by_level[0]
        for cut in (4000.0, 5.0, 7995.0)
    )
    assert 1000 < even < 1100
    assert max(few_left, few_right) < 100


def test_labels_of_few_classes_take_a_byte_each(random):
    x, y = random.normal(size=(5000, 2)), random.integers(1, 9, size=5000)
    report = simulate(spark.DecisionTreeClassifier(maxDepth=1), x, y).fitReport
    assert 5000 < report.bytes_by_stage["labels"] < 5200


@pytest.mark.parametrize("partitioning", ["column", "row"])
def test_trees_share_rounds_as_far_as_memory_allows(partitioning):
    x, y = mixed_table(500)
    estimator = spark.RandomForestRegressor(partitioning=partitioning, maxBins=4, maxDepth=2)
    shared, alone = (
        simulate(estimator.setMaxMemoryInMB(memory), x, y).fitReport for memory in (256, 0)
    )
    assert alone.rounds > 2 * shared.rounds


def test_a_column_worker_receives_only_its_own_columns(random):
    x = random.normal(size=(1000, 40))
    estimator = spark.DecisionTreeRegressor(partitioning="column", maxDepth=3)
    received = [0] * 4

    def count(_, __, receiver, message):
        received[receiver] += len(message)
        return message

    run_workers(*prepare(estimator, x, x[:, 0], workers=4, slabs=4), count)
    assert max(received) < 0.3 * x.nbytes


def test_row_workers_hand_over_deep_nodes_but_not_shallow_ones(random):
    x = random.normal(size=(30_000, 4))
    estimator = spark.DecisionTreeRegressor(partitioning="row", maxBins=8)
    shallow, deep = (
        simulate(estimator.setMaxDepth(depth), x, x.sum(axis=1)).fitReport for depth in (4, None)
    )
    assert "subtrees" not in shallow.bytes_by_stage
    assert len(shallow.bytes_by_level) == 4
    assert deep.bytes_by_stage["subtrees"] > 0
    assert len(deep.bytes_by_level) < 6


@pytest.mark.parametrize("partitioning", PARTITIONINGS)
@pytest.mark.parametrize("name", ["RandomForestClassifier", "RandomForestRegressor"])
def test_a_damaged_message_never_crashes_or_hangs_a_worker(partitioning, name, random):
    x, signal = mixed_table(120)
    estimator = getattr(spark, name)(
        partitioning=partitioning, maxBins=8, numTrees=2, maxDepth=5, computeOobError=True
    )
    if name == "RandomForestClassifier":
        estimator.setImpurity("entropy")
    task, dealt = prepare(estimator, x, classes_of(signal))
    rounds = run_workers(task, dealt).report.rounds

    def damaged_fit(damage):
        target = (random.integers(rounds), *random.permutation(2))
        return run_workers(
            task, dealt, lambda *sent: damage(sent[3]) if sent[:3] == target else sent[3]
        )

    def change_a_byte(message):
        changed = bytearray(message or b"0")
        changed[random.integers(len(changed))] ^= random.choice([1, 2, 0x80, 0xFF])
        return bytes(changed)

    refused = 0
    for _ in range(50):
        try:
            damaged_fit(change_a_byte)
        except (ValueError, WorkerLostError):
            refused += 1
    assert refused > 5
    for _ in range(5):
        with pytest.raises(ValueError, match="a message between workers is damaged"):
            damaged_fit(lambda message: message[:-1] if message else b"\x80")


def test_parts_that_lack_a_tree_make_no_model():
    x, y = mixed_table(50)
    part = _core.spark.to_bytes(simulate(spark.RandomForestRegressor(numTrees=2), x, y)._fit.model)
    for parts, trees in (([part, b""], 3), ([part, part], 4), ([b""], 1)):
        with pytest.raises(ValueError, match="did not return each of the"):
            _core.spark.join_parts(parts, trees)


def choice(rows, columns, memory=2**33, **changes):
    problem = _cost.Problem(
        rows=rows,
        columns=columns,
        entries=rows * columns,
        packed_bytes=4 * rows * columns,
        classes=0,
        trees=1,
        depth=18,
        candidates=columns,
        bins=None,
        bagged_rows=rows,
        workers=16,
        threads=1,
    )
    return _cost.choose(problem._replace(**changes), memory)


def test_auto_weighs_shape_depth_trees_and_memory():
    assert choice(500_000, 50, trees=160, candidates=7)[0] == "tree"
    assert choice(500_000, 50, trees=160, candidates=7, memory=200 * 2**20)[0] == "column"
    assert choice(2_000_000, 3500, memory=2**34)[0] == "column"
    assert choice(50_000_000, 40, depth=4, bins=32)[0] == "row"
    assert choice(50_000_000, 40, depth=4)[0] == "column"
    assert choice(2_000_000, 3500, memory=2**20)[1].startswith("none should fit")


def test_a_model_gives_the_reason_for_its_partitioning():
    x, y = mixed_table(300)
    report = simulate(spark.RandomForestRegressor(), x, y).fitReport
    assert report.partitioning == "tree"
    assert re.match(r"tree should be the fastest .* 1,024 MB .*row: needs maxBins", report.reason)
    tight = simulate(spark.RandomForestRegressor(workerMemoryInMB=3), x, y).fitReport
    assert "a worker's 3 MB" in tight.reason
