"""R and Python read dates, durations and ordered levels alike."""

import numpy as np
import pandas as pd

import weald

GRADES = ["low", "mid", "high", "top"]


def test_times_and_ordered_levels_give_one_forest(r, tmp_path):
    i, path = np.arange(1, 121), tmp_path / "model"
    x = pd.DataFrame(
        {
            "day": pd.to_datetime(i * 37 % 101 - 50, unit="D"),
            "moment": pd.to_datetime(1_700_000_000_000 + i * 53 % 97 * 1001, unit="ms", utc=True),
            "span": pd.to_timedelta(i * 11 % 89, unit="min"),
            "grade": pd.Categorical.from_codes(i * 7 % 4, GRADES, ordered=True),
        }
    )
    r(f"""
        i <- 1:120
        x <- data.frame(
          day = as.Date("1970-01-01") + (i * 37) %% 101 - 50,
          moment = .POSIXct((1.7e12 + (i * 53) %% 97 * 1001) / 1000, "America/Lima"),
          span = as.difftime((i * 11) %% 89 / 60, units = "hours"),
          grade = ordered((i * 7) %% 4, 0:3, c{tuple(GRADES)})
        )
        forest <- rfArb(x, i %% 13, nTree = 40, predFixed = 2, minNode = 2, minInfo = 0, seed = 3)
        saveForest(forest, "{path}")
    """)
    ours = weald.RandomForestRegressor(40, max_features=2, random_state=3).fit(x, i % 13)
    theirs = weald.load(path)
    assert [theirs.export_text(k) for k in range(40)] == [ours.export_text(k) for k in range(40)]
    np.testing.assert_array_equal(list(r("predict(forest, x)$yPred")), ours.predict(x))

    r(f'saveForest(rfArb(x[1:3], x$grade, nTree = 40), "{path}")')
    assert weald.load(path).classes_.tolist() == GRADES
