"""What the GPU cannot do is an error that names the cause, and never a run on the CPU."""

import ctypes.util
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import weald

X, Y = np.arange(4000.0).reshape(-1, 2), np.arange(2000.0)
INSTALLED = Path(weald._core.__file__).with_name("libweald_cuda.so")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (weald.RandomForestRegressor(criterion="poisson"), "the criterion 'poisson'"),
        (weald.DecisionTreeRegressor(criterion="absolute_error"), "the criterion 'absolute_error'"),
        (weald.ExtraTreesRegressor(), "the random cuts of extra trees"),
        (weald.RandomForestRegressor(feature_weights=[1, 2]), "feature_weights"),
        (weald.RandomForestRegressor(search="bucketed"), "search='bucketed'"),
    ],
)
def test_an_option_that_the_gpu_lacks(model, cause):
    with pytest.raises(ValueError, match=f"device 'cuda' does not support {cause}"):
        model.set_params(device="cuda").fit(X, Y)


def test_sparse_data_and_the_pruning_path(gpu):
    tree = weald.DecisionTreeRegressor(device="cuda")
    with pytest.raises(ValueError, match="does not support sparse X"):
        tree.fit(scipy.sparse.csr_array(X), Y)
    with pytest.raises(ValueError, match="does not support the pruning path"):
        tree.cost_complexity_pruning_path(X, Y)


def test_no_library(monkeypatch, tmp_path):
    monkeypatch.setenv("WEALD_CUDA_LIBRARY", str(tmp_path / "absent.so"))
    with pytest.raises(RuntimeError, match=r"needs weald's CUDA library.*nvcc.*absent\.so"):
        weald.RandomForestRegressor(device="cuda").fit(X, Y)


def test_some_other_library(monkeypatch):
    monkeypatch.setenv("WEALD_CUDA_LIBRARY", ctypes.util.find_library("m"))
    with pytest.raises(RuntimeError, match="is not the CUDA library of this version"):
        weald.RandomForestRegressor(device="cuda").fit(X, Y)


@pytest.mark.skipif(
    not shutil.which("nvcc") or os.environ.get("WEALD_CUDA") == "OFF", reason="needs nvcc"
)
def test_the_build_installs_the_real_library_alone_and_it_says_if_there_is_no_gpu(monkeypatch):
    assert list(INSTALLED.parent.glob("libweald*")) == [INSTALLED]
    if ctypes.util.find_library("cuda"):
        pytest.skip("this machine has a GPU driver")
    monkeypatch.delenv("WEALD_CUDA_LIBRARY", raising=False)
    with pytest.raises(RuntimeError, match="device 'cuda': no usable GPU was found"):
        weald.RandomForestRegressor(device="cuda").fit(X, Y)


@pytest.mark.parametrize(("free", "what"), [(40_000, "the presorted table"), (200_000, "one tree")])
def test_too_little_memory_leaves_the_earlier_fit(host_back_end, monkeypatch, free, what):
    model = weald.RandomForestRegressor(2, device="cuda").fit(X, Y)
    before = model.predict(X)
    monkeypatch.setenv("WEALD_TEST_GPU_BYTES", str(free))
    with pytest.raises(RuntimeError, match=f"too little GPU memory: {what} needs 1 MB"):
        model.fit(X, -Y)
    np.testing.assert_array_equal(model.predict(X), before)


def test_room_for_one_tree_is_enough(host_back_end, monkeypatch):
    monkeypatch.setenv("WEALD_TEST_GPU_BYTES", "1000000")
    on_cpu, on_gpu = (
        weald.RandomForestRegressor(4, n_jobs=4, random_state=0, device=device).fit(X, Y)
        for device in ("cpu", "cuda")
    )
    np.testing.assert_array_equal(on_gpu.predict(X), on_cpu.predict(X))
