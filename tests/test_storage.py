"""Model files and pickles."""

import copy
import pickle
import struct

import numpy as np
import pandas as pd
import pytest

import weald
from problems import problem_with_every_option
from reference.randomness import GAMMA, mix


@pytest.fixture
def small(random):
    x = pd.DataFrame({"size": random.normal(size=12), "kind": list("abc") * 4})
    model = weald.RandomForestClassifier(2, max_depth=2, keep_leaves=True, random_state=0)
    return model.fit(x, list("pqqr") * 3, random.random(12)), x


@pytest.mark.parametrize("seed", range(40))
def test_a_model_survives_a_file_a_pickle_and_a_copy(seed, saved, tmp_path):
    problem = problem_with_every_option(seed)
    model = problem.fit()
    model.save(str(tmp_path / "modèle"))
    for other in (
        weald.load(tmp_path / "modèle"),
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
    ):
        assert type(other) is type(model)
        np.testing.assert_equal(other.get_params(), model.get_params())
        assert saved(other) == saved(model)
        np.testing.assert_array_equal(other.predict(problem.x), model.predict(problem.x))


def test_a_file_keeps_out_of_bag_results_and_class_weights(small, tmp_path):
    model, x = small
    model.set_params(n_estimators=99, oob_score=True, class_weight={"p": 2.0, "q": 1.0})
    model.fit(x, list("pq") * 6).save(tmp_path / "model")
    loaded = weald.load(tmp_path / "model")
    assert (loaded.oob_score_, loaded.class_weight) == (model.oob_score_, model.class_weight)
    np.testing.assert_array_equal(loaded.oob_decision_function_, model.oob_decision_function_)
    np.testing.assert_array_equal(loaded.estimators_samples_, model.estimators_samples_)


def test_a_node_takes_at_most_16_bytes(random, saved):
    x = random.normal(size=(2000, 5))
    model = weald.RandomForestClassifier(10).fit(x, random.integers(5, size=2000))
    assert len(saved(model)) <= 16 * model.n_nodes_


@pytest.mark.heavy
def test_every_cut_and_every_flipped_bit_is_noticed(small, saved, tmp_path):
    good = saved(small[0])
    damaged = [good[:end] for end in range(len(good))] + [good + b"\0"]
    damaged += [good[:i] + bytes([good[i] ^ 1 << i % 8]) + good[i + 1 :] for i in range(len(good))]
    for content in damaged:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(ValueError, match=r"cannot load.*bad.*(damaged|not a weald model)"):
            weald.load(tmp_path / "bad")


def with_checksum(header, body):
    total = len(body)
    for (word,) in struct.iter_unpack("<Q", body + bytes(-len(body) % 8)):
        total = ((total << 23 | total >> 41) ^ mix(word)) * GAMMA % 2**64
    return header[:24] + struct.pack("<Q", total) + body


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore:column .* has levels that the model does not know")
def test_lengths_and_indices_are_checked_even_under_a_good_checksum(small, saved, tmp_path):
    model, x = small
    good = saved(model)
    assert with_checksum(good, good[32:]) == good
    refused = 0
    for i in range(32, len(good)):
        for byte in (0, 2, 0x7F, 0xFF):
            (tmp_path / "bad").write_bytes(
                with_checksum(good, good[32:i] + bytes([byte]) + good[i + 1 :])
            )
            try:
                loaded = weald.load(tmp_path / "bad")
                assert len(loaded.apply(pd.concat([x, x]))) == 24
                assert len(loaded.predict(x[:1])) == 1
                assert loaded.forest_weights(x).shape[0] == len(loaded.shap_values(x)) == 12
                assert len(loaded.tree_table(1)["left"]) % 2 == 1
            except ValueError:
                refused += 1
    assert refused > len(good)


def test_a_newer_format_asks_for_a_newer_weald(small, saved, tmp_path):
    good = saved(small[0])
    (tmp_path / "new").write_bytes(good[:8] + struct.pack("<Q", 99) + good[16:])
    with pytest.raises(ValueError, match=r"version 99.*newer weald"):
        weald.load(tmp_path / "new")


def test_file_trouble_is_an_os_error(small, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        weald.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        small[0].save(tmp_path / "absent" / "model")
    with pytest.raises(IsADirectoryError):
        weald.load(tmp_path)
    with pytest.raises(ValueError, match="not a regular file"):
        small[0].save(tmp_path)


def test_saving_keeps_a_link_and_the_permissions(small, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    small[0].save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert weald.load(target).n_nodes_ == small[0].n_nodes_
