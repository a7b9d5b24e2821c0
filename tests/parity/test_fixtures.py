"""Files of each released format open whole, in both languages. Never write these files again."""

import pickle

import numpy as np
import pandas as pd
import pytest
from test_parity import same

import weald
from stored_models import FIXTURES, VERSIONS


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.weald")), ids=lambda path: path.stem)
def test_a_released_file_predicts_what_it_did(r, path, saved, tmp_path):
    expected = np.loadtxt(path.with_suffix(".csv"), delimiter=",")
    model, rows = weald.load(path), pd.read_csv(FIXTURES / "rows.csv")
    classifies = "classifier" in path.name
    predict = model.predict_proba if classifies else model.predict
    np.testing.assert_array_equal(predict(rows), expected)

    r(f"model <- loadForest('{path}'); saveForest(model, '{tmp_path}/again')")
    r(f"rows <- read.csv('{FIXTURES}/rows.csv', encoding = 'UTF-8')")
    census = "" if "boosted" in path.name else ", ctgCensus = 'prob'"
    same(r, f"predict(model, rows{census})${'prob' if classifies else 'yPred'}", expected)
    assert (tmp_path / "again").read_bytes() == saved(model)


def test_a_released_pickle_predicts_and_fits_again():
    x = np.arange(40.0).reshape(20, 2)
    y = x[:, 0] > 9
    for model in pickle.loads((FIXTURES / "v1-estimators.pickle").read_bytes()):
        assert model.predict(x[[0, -1]]).tolist() == [False, True]
        assert model.set_params(random_state=0).fit(x, y).predict(x[-1:]).tolist() == [True]


def test_a_released_r_object_predicts_and_validates_as_before(r):
    r(f"forest <- readRDS('{FIXTURES}/v1-forest.rds'); rows <- iris[c(1:10, 51:60), 1:4]")
    assert list(r("as.character(predict(forest, rows[c(1, 11), ])$yPred)")) == [
        "setosa",
        "versicolor",
    ]
    assert r("identical(validate(forest, rows)$validation, forest$validation)")[0]


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_stored_r_objects_open_whole_and_can_be_saved_again(r, folder):
    r(f"stored <- readRDS('{folder}/objects.rds')")
    for _ in range(2):
        assert r("identical(lapply(stored$calls, eval, stored$objects), stored$expected)")[0]
        r("stored <- unserialize(serialize(stored, NULL))")
    r("slim <- Streamline(stored$objects$weighted)")
    assert r("identical(predict(slim, stored$objects$rows)$yPred, stored$expected[[1]]$yPred)")[0]


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_r_takes_its_own_reading_of_a_table_for_pythons_training_rows(r, folder):
    path = folder / "weighted-regressor.weald"
    r(f"rows <- readRDS('{folder}/objects.rds')$objects$rows")
    found = f"predict(loadForest('{path}'), rows, bagging = TRUE)$yPred"
    same(r, found, weald.load(path).oob_prediction_)
