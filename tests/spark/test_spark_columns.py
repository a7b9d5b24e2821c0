"""Spark reads dates and text as the local estimators do."""

import numpy as np
import pandas as pd
import pytest
from simulation import PARTITIONINGS, assert_same_trees, local_twin, simulate

from weald import spark


@pytest.mark.parametrize("partitioning", PARTITIONINGS)
def test_times_and_unknown_levels_are_those_of_the_local_model(partitioning, random):
    steps = random.integers(25, size=(3, 200))
    x = pd.DataFrame(
        {
            "day": pd.to_datetime(steps[0], unit="D").where(steps[1] > 2),
            "text": pd.to_datetime(steps[1], unit="D").astype(str).where(steps[2] > 2),
            "span": pd.to_timedelta(steps[2], unit="h"),
            "name": [f"n{min(i, 100)}" for i in range(200)],
        }
    )
    y = steps.sum(axis=0, dtype=float)
    estimator = spark.DecisionTreeRegressor(partitioning=partitioning, maxBins=32, seed=1)
    model, local = simulate(estimator, x, y), local_twin(estimator).fit(x, y)
    assert_same_trees(model, local)
    np.testing.assert_array_equal(model.to_local().predict(x), local.predict(x))
    model.to_local().predict(x.assign(name=["new", "n100"] * 100))
    with pytest.warns(UserWarning, match="'name' has levels"):
        model.to_local().predict(x.assign(name="new"))


def test_numbers_in_text_are_refused_though_no_slab_has_many():
    x = pd.DataFrame({"age": ["?", "31", "45", "62"]})
    with pytest.raises(ValueError, match="'age' holds numbers such as '31'"):
        simulate(spark.DecisionTreeRegressor(), x, np.arange(4.0))
