"""Observations that are far from all simulations get a warning, and others seldom do."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest

from weald import abc

DRAWS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.random(shape),
    "Cauchy": lambda random, shape: random.standard_cauchy(shape),
    "rare counts": lambda random, shape: random.poisson(np.geomspace(1e-4, 5, shape[1]), shape),
}


def warning_for(stats, observed):
    with warnings.catch_warnings(record=True, action="always") as caught:
        abc.estimate(stats, np.arange(len(stats)), observed, 0.5, 1, False, max_samples=2)
    return "".join(str(each.message) for each in caught)


@pytest.fixture
def stats(random):
    table = pd.DataFrame({"fst": random.beta(2, 9, 900), "depth": random.normal(30, 4, 900)})
    return table.assign(reads=100 * table.depth + random.normal(0, 20, 900), ploidy=np.float32(0.1))


@pytest.mark.parametrize("analyse", [abc.model_choice, abc.estimate])
def test_the_warning_names_the_rows_and_the_statistics(analyse, stats):
    observed = stats[:4].assign(fst=[0.2, 14, 0.1, -0.4], ploidy=[0.1, 0.1, 0.1, 2])
    with pytest.warns(UserWarning, match=r": row 1 in 'fst'; row 3 in 'fst', 'ploidy'\.") as caught:
        analyse(stats, np.arange(900) % 2, observed[observed.columns[::-1]], n_estimators=3)
    assert [each.filename for each in caught] == [__file__]


def test_statistics_within_their_ranges_may_be_far_together(stats):
    near = stats.iloc[0].to_dict() | {"depth": 36, "reads": 3600}
    assert not warning_for(stats, near)
    named = re.findall(r"'(\w+)'", warning_for(stats, near | {"reads": 2400}))
    assert sorted(named) == ["depth", "reads"]


def test_the_gap_between_two_models_is_far(random):
    stats = random.normal(size=(500, 3)) + np.outer(np.arange(500) % 2, [0, 40, 0])
    assert "row 0 in 'S2'." in warning_for(stats, [0, 20, 0])


@pytest.mark.parametrize("shape", [(2000, 3), (400, 1500)], ids=str)
@pytest.mark.parametrize("kind", DRAWS)
def test_further_simulations_seldom_get_it(kind, shape, random):
    stats = DRAWS[kind](random, (shape[0] + 400, shape[1]))
    assert warning_for(stats[400:], stats[:400]).count("; row") < 4  # so at most 1%


def test_long_tails_do_not_hide_one_far_statistic_among_many(random):
    stats = np.hstack([random.normal(size=(1001, 1)), random.standard_cauchy((1001, 800))])
    stats[0, 0] = 20
    assert "row 0 in 'S1'." in warning_for(stats[1:], stats[0])


def test_long_lists_are_cut_short(random):
    text = warning_for(random.random((100, 25)), np.full((8, 25), 1e308))
    assert text.count("'S10' and 15 more") == 5
    assert "; and 3 more rows." in text
