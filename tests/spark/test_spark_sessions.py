"""Fits on real Spark. One JVM serves a local[2] session, and then a cluster of two executors."""

import functools
import gc
import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyspark
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import SparkSession, functions
from simulation import assert_same_trees, classes_of, local_twin, mixed_table, model_bytes

from stored_models import VERSIONS, read_rows
from weald import spark
from weald.spark import _cluster, _job, _mesh

# py4j and pyspark leave sockets and thread pools for the collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning",
    "ignore::pytest.PytestUnraisableExceptionWarning",
    "ignore:PySpark does not yet fully support pandas:FutureWarning",
)

X, SIGNAL = mixed_table(600)
X = X.rename(columns={"real": "real.`value`"})
LABELS = classes_of(SIGNAL)
# A quick start, and a locale that writes decimal commas.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.language=de -Duser.country=DE"


@pytest.fixture(scope="module")
def start_session(tmp_path_factory):
    # A local cluster writes its logs under SPARK_HOME.
    home = tmp_path_factory.mktemp("spark")
    for folder in ("bin", "jars", "python"):
        (home / folder).symlink_to(Path(pyspark.__file__).parent / folder)
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": JAVA_OPTIONS,
        "spark.executor.extraJavaOptions": JAVA_OPTIONS,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "250",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield (
            lambda master: SparkSession.Builder().master(master).config(map=settings).getOrCreate()
        )


@pytest.fixture(scope="class")
def session(request, start_session):
    with start_session(request.cls.MASTER) as started:
        yield started
    gc.collect()  # while its warnings are ignored


def partitioned(session, *cuts):
    """The table, cut into partitions at those rows. A repeated cut adds an empty one."""
    table = pa.Table.from_pandas(X.assign(label=LABELS, signal=SIGNAL))
    spans = itertools.pairwise([0, *cuts, len(table)])
    first, *others = (session.createDataFrame(table[a:b]).coalesce(1) for a, b in spans if a < b)
    if len(set(cuts)) < len(cuts):
        others.insert(1, first.where(functions.rand(0) + functions.rand(1) > 2))
    # Spark would run a union of single partitions as one.
    session.conf.set("spark.sql.unionOutputPartitioning", "false")
    rows = functools.reduce(lambda upper, lower: upper.union(lower), others, first)
    assert rows.rdd.getNumPartitions() == len(cuts) + 1
    return rows


def forest(**params):
    return spark.RandomForestClassifier(featuresCols=list(X), numTrees=3, seed=2, **params)


class TestLocalSession:
    MASTER = "local[2]"

    def test_workers_take_no_more_threads_than_their_task_slots_have(self, session):
        resources = _cluster.find_resources(session.sparkContext, None)
        assert (resources.workers, resources.threads) == (2, 1)

    @pytest.mark.parametrize("cuts", [(), (300,), (1, 200, 200, 590)], ids=["1", "2", "5"])
    def test_every_partitioning_gives_the_local_trees(self, session, cuts):
        rows = partitioned(session, *cuts)
        for partitioning, bins in (("column", None), ("row", 16), ("tree", None)):
            estimator = forest(partitioning=partitioning, maxBins=bins)
            model = estimator.fit(rows)
            assert (model.fitReport.partitioning, model.fitReport.workers) == (partitioning, 2)
            assert_same_trees(model, local_twin(estimator).fit(X, LABELS))

    @pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
    def test_a_model_of_each_released_format_predicts_what_it_did(self, session, folder):
        model = spark.RandomForestRegressionModel.load(str(folder / "spark"))
        expected = np.loadtxt(folder / "spark.csv")
        np.testing.assert_array_equal(model.to_local().predict(read_rows(folder)), expected)

    def test_plain_columns_may_be_times_or_indexed_codes(self, session):
        rows = session.range(40).selectExpr(
            "date_add('2020-01-01', int(id)) day",
            "timestamp_seconds(id * id) moment",
            "make_dt_interval(0, int(id % 7)) span",
            "string(id % 4) zip",
            "id + 50 * (id % 2) label",
        )
        rows = StringIndexer(inputCol="zip", outputCol="code").fit(rows).transform(rows)
        model = spark.DecisionTreeRegressor(
            featuresCols=["day", "moment", "span", "code"], maxDepth=20
        ).fit(rows)
        assert model.to_local()._fitted.scales == {0: "date", 1: "date", 2: "duration"}
        assert list(model.to_local().category_codes_) == [3]
        assert model.transform(rows).where("prediction != label").count() == 0

    def test_a_pipeline_of_vectors_fits_saves_loads_and_streams(self, session, tmp_path):
        numbers = ["single", "rare", "gaps"]
        stages = [
            StringIndexer(inputCol="town", outputCol="code", stringOrderType="alphabetAsc"),
            VectorAssembler(
                inputCols=[*numbers, "code"], outputCol="features", handleInvalid="keep"
            ),
            spark.DecisionTreeRegressor(
                labelCol="signal", weightCol="few", maxDepth=6, leafCol="leaf", varianceCol="spread"
            ),
        ]
        rows = partitioned(session).select(*numbers, "town", "few", "signal")
        fitted = Pipeline(stages=stages).fit(rows)
        x = X[numbers].assign(code=np.unique(X.town, return_inverse=True)[1]).to_numpy()
        local = local_twin(stages[2], max_depth=6, categorical_features=[3]).fit(x, SIGNAL, X.few)
        assert_same_trees(fitted.stages[2], local)

        fitted.save(str(tmp_path / "pipeline"))
        loaded = PipelineModel.load(str(tmp_path / "pipeline"))
        assert model_bytes(loaded.stages[2]) == model_bytes(fitted.stages[2])
        assert loaded.stages[2].fitReport == fitted.stages[2].fitReport
        with pytest.raises(ValueError, match=r"holds a weald\.spark\.DecisionTreeRegressionModel"):
            spark.RandomForestRegressionModel.load(str(next(tmp_path.glob("*/stages/2_*"))))

        rows.write.parquet(str(tmp_path / "rows"))
        stream = session.readStream.schema(rows.schema).parquet(str(tmp_path / "rows"))
        writer = loaded.transform(stream).writeStream.format("memory").queryName("scored")
        writer.trigger(availableNow=True).start().awaitTermination()
        scored = session.table("scored").select("prediction", "leaf", "spread").toArrow()
        np.testing.assert_array_equal(scored["prediction"], local.predict(x))
        in_first = scored["leaf"].to_numpy() == 0
        spread = np.cov(SIGNAL[in_first], fweights=X.few[in_first], ddof=0)
        np.testing.assert_allclose(scored["spread"].to_numpy()[in_first], spread)

    def test_cross_validation_picks_the_deeper_forest(self, session, tmp_path):
        forest(maxDepth=None, leafCol="leaves", computeOobError=True).save(str(tmp_path / "forest"))
        estimator = spark.RandomForestClassifier.load(str(tmp_path / "forest"))
        validator = CrossValidator(
            estimator=estimator,
            estimatorParamMaps=ParamGridBuilder().addGrid(estimator.maxDepth, [0, None]).build(),
            evaluator=MulticlassClassificationEvaluator(),
            numFolds=2,
            parallelism=2,
            seed=0,
        )
        rows = partitioned(session)
        best = validator.fit(rows).bestModel
        local = local_twin(estimator).fit(X, LABELS)
        assert best.oobError == pytest.approx(local.oob_curve(X, LABELS)[-1])
        scored = best.transform(rows.select(*map(spark._inputs.quoted, X.columns[::-1]))).collect()
        np.testing.assert_array_equal([row.probability for row in scored], local.predict_proba(X))
        assert [row.prediction for row in scored] == local.predict(X).tolist()
        assert scored[0].rawPrediction == best.predictRaw(scored[0])
        assert scored[0].leaves == best.predictLeaf(scored[0])

    def test_sparse_and_dense_vectors_mean_the_same(self, session):
        vectors = [Vectors.dense(0, 0, 7), Vectors.sparse(3, {2: 7}), Vectors.sparse(3, {})]
        rows = session.createDataFrame(zip(vectors, [1, 1, 0], strict=True), ["features", "label"])
        model = spark.DecisionTreeClassifier(numWorkers=1).fit(rows)
        assert model.numNodes == 3
        assert [row.prediction for row in model.transform(rows).collect()] == [1, 1, 0]

    @pytest.mark.parametrize(
        ("features", "label", "message"),
        [
            ("array(id)", "nullif(id, 3)", "the label is null or NaN in row 3"),
            ("sequence(0, id)", "id", "the feature vectors differ in size"),
        ],
    )
    def test_bad_rows_get_a_plain_error(self, session, features, label, message):
        rows = session.range(20).selectExpr(f"{features} features", f"{label} label")
        with pytest.raises(ValueError, match=message):
            spark.DecisionTreeRegressor().fit(rows)

    def test_bad_datasets_and_too_few_slots_are_refused(self, session):
        rows = session.range(4).selectExpr("id", "id label", "'a' word", "array(1) list")
        for params, error, message in [
            ({"featuresCols": ["id"], "numWorkers": 3}, ValueError, "needs 3 task slots"),
            ({}, ValueError, "featuresCol names 'features', but the dataset has no such"),
            ({"featuresCol": "id"}, TypeError, "list plain columns in featuresCols"),
            ({"featuresCols": ["list"]}, TypeError, "column 'list' has the type array"),
            ({"featuresCols": ["id", "id"]}, ValueError, "more than once"),
            ({"featuresCols": ["id", "label"]}, ValueError, "names the label"),
            ({"featuresCols": ["id"], "labelCol": "word"}, TypeError, "StringIndexer"),
        ]:
            with pytest.raises(error, match=message):
                spark.DecisionTreeRegressor(**params).fit(rows)
        for empty in (rows.limit(0), rows.where("id > 9")):
            with pytest.raises(ValueError, match="the dataset has no rows"):
                spark.DecisionTreeRegressor(featuresCols=["id"]).fit(empty)


class TestCluster:
    MASTER = "local-cluster[2,1,1024]"

    def test_a_fit_starts_again_when_an_executor_is_killed(self, session, tmp_path, monkeypatch):
        marker = tmp_path / "killed"

        def work_until_killed(*arguments):
            exchange, rounds = _mesh.Mesh.exchange, []

            def exchange_or_kill(mesh, messages):
                rounds.append(None)
                if len(rounds) == 12 and mesh._rank == 1 and not marker.exists():
                    marker.touch()
                    # This worker's parent is pyspark's daemon, which the executor started.
                    command = ["ps", "-o", "ppid=", "-p", str(os.getppid())]
                    os.kill(int(subprocess.check_output(command)), signal.SIGKILL)
                    os._exit(1)
                return exchange(mesh, messages)

            _mesh.Mesh.exchange = exchange_or_kill
            try:
                yield from _job._work(*arguments)
            finally:
                _mesh.Mesh.exchange = exchange

        monkeypatch.setattr(_job, "_work", work_until_killed)
        estimator = forest(partitioning="column", numWorkers=2)
        with pytest.warns(UserWarning, match="starting the fit again"):
            model = estimator.fit(partitioned(session, 300))
        assert marker.exists()
        assert_same_trees(model, local_twin(estimator).fit(X, LABELS))
