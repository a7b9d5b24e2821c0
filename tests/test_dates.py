"""Dates, times and durations are ordered numbers, whatever holds them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import weald
from learners import every_estimator

DAYS = pd.Series(pd.date_range("1969-11-20", periods=90, freq="D")).mask(lambda s: s.index == 7)
MOMENTS = DAYS + pd.to_timedelta(np.arange(90) * 613_127, "ms")
SPANS = (MOMENTS - MOMENTS[40]).dt.as_unit("ms")
TREND = np.arange(90.0)


def fit(x, **parameters):
    return weald.RandomForestRegressor(4, random_state=0, **parameters).fit(x, TREND)


def frame(values):
    return pd.DataFrame({"when": values})


def zoned(values, zone):
    return values.dt.tz_localize("UTC").dt.tz_convert(zone)


def through_csv(values):
    return pl.read_csv(frame(values).assign(a=0).to_csv(index=False).encode()).drop("a")


TIME_FORMS = {
    "nanoseconds": lambda s: frame(s.dt.as_unit("ns")),
    "milliseconds": lambda s: frame(s.dt.as_unit("ms")),
    "objects": lambda s: frame(s.astype(object)),
    "numpy objects": lambda s: frame(pd.Series(list(s.to_numpy()), dtype=object)),
    "polars": lambda s: pl.from_pandas(frame(s)),
    "arrow": lambda s: pa.table(frame(s)),
    "pandas arrow": lambda s: pa.table(frame(s)).to_pandas(types_mapper=pd.ArrowDtype),
}
DATE_FORMS = TIME_FORMS | {
    "zoned": lambda s: frame(zoned(s, "Asia/Kolkata")),
    "zoned objects": lambda s: frame(zoned(s, "America/Lima").astype(object)),
    "zoned polars": lambda s: pl.from_pandas(frame(zoned(s, "Asia/Tokyo"))),
    "zoned arrow": lambda s: pa.table(frame(zoned(s, "Asia/Tokyo"))),
    "text": through_csv,
    "zoned text": lambda s: through_csv(zoned(s, "America/Lima")),
    "text with blanks": lambda s: frame(s.dt.strftime(" %Y-%m-%dT%H:%M:%S.%fZ").fillna("")),
}
DAY_FORMS = {
    "dates": lambda s: frame(s.dt.date),
    "periods": lambda s: frame(s.dt.to_period("D")),
    "polars dates": lambda s: pl.from_pandas(frame(s)).cast(pl.Date),
    "arrow dates": lambda s: pa.table({"when": pa.array(s).cast(pa.date32())}),
    "day text": through_csv,
}


@pytest.mark.parametrize(
    ("values", "form"),
    [
        pytest.param(values, form, id=f"{kind} as {name}")
        for kind, values, forms in [
            ("moments", MOMENTS, DATE_FORMS),
            ("days", DAYS, DAY_FORMS),
            ("spans", SPANS, TIME_FORMS),
        ]
        for name, form in forms.items()
    ],
)
def test_every_form_gives_one_model(saved, values, form):
    plain = fit(frame(values))
    assert saved(fit(form(values))) == saved(plain)
    np.testing.assert_array_equal(plain.predict(form(values)), plain.predict(frame(values)))


def test_arrays_and_lists_of_dates_give_one_model(saved):
    days = DAYS.to_numpy("M8[D]")[:, None]
    masked = np.ma.masked_array(np.where(np.isnat(days), days[0], days), np.isnat(days))
    for form in (days.astype(">M8[h]"), days.tolist(), masked, weald.Frame(days)):
        assert saved(fit(form)) == saved(fit(days))
        np.testing.assert_array_equal(fit(days).predict(form), fit(days).predict(days))


@every_estimator
def test_later_and_earlier_dates_are_predicted_as_the_ends(learner, tmp_path):
    learner.regressor().fit(frame(DAYS), 5.0 * (TREND > 50)).save(tmp_path / "model")
    got = weald.load(tmp_path / "model").predict(frame(["2031-05-06", "1900-01"]))
    np.testing.assert_allclose(got, [5, 0], atol=1e-9)


def test_the_trees_see_seconds():
    def seen(x):
        return weald.DecisionTreeRegressor().fit(x, [0]).to_matrix(x).item()

    assert seen(frame(["2001-09-09 03:46:40.5+02"])) == 1e9 + 0.5
    assert seen(frame([datetime.time(1, 2, 3, 500_000)])) == 3723.5
    assert seen(pl.DataFrame({"when": [datetime.time(1, 2, 3)]})) == 3723
    assert seen(np.array([[7]], "m8[ns]")) == 7e-9


def test_rules_and_plots_show_dates():
    model = weald.DecisionTreeRegressor().fit(frame(["2024-02-28", "2024-03-02"]), [0, 1])
    assert "when <= 2024-02-29 12:00:00" in model.export_text()
    plot = pytest.importorskip("weald.plot")
    ax = plot.partial_dependence(model, frame(["2024-02-28", "2024-03-02"]), "when")
    assert ax.lines[0].get_xdata()[1] == np.datetime64("2024-03-02")
    assert ax.lines[0].get_ydata().tolist() == [0, 1]


@pytest.mark.parametrize(
    "pattern",
    [
        *["%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%y"],
        *["%B %d, %Y", "%a, %d %b %Y %H:%M:%S", "%d%b%Y", "%b %Y", "%H:%M", "%H:%M:%S.%f"],
        *["%Y-W%W", "%Y-%m-%d %H:%M CET"],
    ],
)
def test_other_text_of_dates_is_refused(pattern):
    with pytest.raises(ValueError, match=r"'when' holds dates or times.*date or dur.*categorical"):
        fit(frame(MOMENTS.dt.strftime(pattern)))


@pytest.mark.parametrize("text", [DAYS.astype(str).fillna("unknown"), SPANS.astype(str)])
def test_durations_in_text_and_dates_beside_words_are_refused(text):
    with pytest.raises(ValueError, match="'when' holds dates or times"):
        fit(frame(text))


@pytest.mark.parametrize(
    ("trained", "scored", "message"),
    [
        (DAYS, frame([20200101]), "'when' is of dates.*holds numbers"),
        (DAYS, frame(SPANS), "'when' is of dates.*holds durations"),
        (DAYS, frame(["2021-02-30"]), "'2021-02-30', which is no date"),
        (DAYS, scipy.sparse.csr_array([[1.0]]), "'when' holds dates"),
        (SPANS, frame([3.5]), "'when' is of durations.*holds numbers"),
        (TREND, frame(DAYS), "'when' is numeric.*holds dates"),
    ],
)
@pytest.mark.filterwarnings("ignore:X has no column names")
def test_a_value_of_another_kind_is_refused(trained, scored, message):
    with pytest.raises(ValueError, match=message):
        fit(frame(trained)).predict(scored)


def test_a_response_of_dates_is_refused():
    with pytest.raises(ValueError, match="y holds dates"):
        weald.DecisionTreeRegressor().fit(TREND[:, None], DAYS)


def test_warm_start_and_merge_keep_to_the_kind():
    model = fit(frame(DAYS), warm_start=True)
    with pytest.raises(ValueError, match="cannot merge"):
        weald.merge([model, fit(frame(TREND))])
    with pytest.raises(ValueError, match="'when' is of dates"):
        model.set_params(n_estimators=8).fit(frame(TREND), TREND)
    assert len(model.fit(through_csv(DAYS), TREND)) == 8


def test_abc_takes_no_times_for_numbers():
    numbers, spans = frame(TREND), frame(pd.to_timedelta(TREND, "h"))
    for arguments in [
        (spans, numbers, numbers),
        (numbers, dict(spans), numbers),
        (numbers, numbers, spans),
    ]:
        with pytest.raises(ValueError, match="holds dates or durations"):
            weald.abc.estimate(*arguments)
