"""Files and pickles of each released format open whole, and say what they did."""

import pickle
import struct

import numpy as np
import pytest
from sklearn.base import clone

import weald
from stored_models import FIXTURES, VERSIONS, current_version, read_rows, results

FILES = pytest.mark.parametrize(
    "path",
    [path for folder in VERSIONS for path in sorted(folder.glob("*.weald"))],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)


def from_pickle(path):
    return pickle.loads((path.parent / "estimators.pickle").read_bytes())[path.stem]


@FILES
@pytest.mark.parametrize("read", [weald.load, from_pickle])
def test_a_stored_model_opens_whole(path, read):
    found = results(read(path), read_rows(path.parent))
    with np.load(path.parent / "expected.npz") as stored:
        expected = {
            name.split(".")[1]: stored[name] for name in stored if name.startswith(path.stem)
        }
    assert "predict" in expected
    np.testing.assert_equal(found, expected)


@FILES
def test_it_migrates_to_the_current_format(path, saved, tmp_path):
    model, rows = weald.load(path), read_rows(path.parent)
    content = saved(model)
    assert struct.unpack_from("<Q", content, 8) == (current_version(),)
    expected = results(model, rows)
    if path.stem == "balanced-classifier":  # its bags reveal the labels, and were not asked for
        expected.pop("estimators_samples_", None)
    np.testing.assert_equal(results(weald.load(tmp_path / "saved.weald"), rows), expected)
    if path.parent.name == f"v{current_version()}":
        assert content == path.read_bytes()


@FILES
def test_an_unpickled_estimator_has_every_parameter_and_fits_again(path):
    model, rows = from_pickle(path), read_rows(path.parent)
    assert vars(clone(model)).keys() <= vars(model).keys()
    y = rows.label if "classifier" in path.stem else rows.y
    assert model.fit(rows[["size", "kind"]], y).stripped().score(rows, y) > 0


def test_version_1_has_no_fingerprint_of_x_and_learns_one_from_a_warm_start():
    rows = read_rows(FIXTURES / "v1")
    x, model = rows[["size", "kind", "grade"]], weald.load(FIXTURES / "v1/weighted-regressor.weald")
    model.set_params(warm_start=True, n_estimators=26).fit(x, rows.y, rows.weight)
    assert model.forest_weights(x).shape == (60, 60)
    with pytest.raises(ValueError, match="X differs"):
        model.oob_curve(x[::-1], rows.y)
