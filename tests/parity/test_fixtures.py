"""Files of each released format open whole, in both languages. Never write these files again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_parity import same

import weald

FOLDER = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.weald")), ids=lambda path: path.stem)
def test_a_released_file_predicts_what_it_did(r, path, saved, tmp_path):
    expected = np.loadtxt(path.with_suffix(".csv"), delimiter=",")
    model, rows = weald.load(path), pd.read_csv(FOLDER / "rows.csv")
    classifies = "classifier" in path.name
    predict = model.predict_proba if classifies else model.predict
    np.testing.assert_array_equal(predict(rows), expected)
    assert saved(model) == path.read_bytes()

    r(f"model <- loadForest('{path}'); saveForest(model, '{tmp_path}/again')")
    r(f"rows <- read.csv('{FOLDER}/rows.csv', encoding = 'UTF-8')")
    census = "" if "boosted" in path.name else ", ctgCensus = 'prob'"
    same(r, f"predict(model, rows{census})${'prob' if classifies else 'yPred'}", expected)
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
