import os
import sys

import pytest

import pretend_cupy


def _is_host_back_end():
    return os.environ.get("WEALD_CUDA_LIBRARY", "").endswith("_host.so")


@pytest.fixture
def host_back_end():
    if not _is_host_back_end():
        pytest.skip("needs the host back end")


@pytest.fixture
def real_cupy(gpu):
    if _is_host_back_end():
        pytest.skip("needs a GPU")
    return pytest.importorskip("cupy")


@pytest.fixture(params=["cupy", "pretend"])
def cupy(request, monkeypatch):
    if request.param == "cupy":
        return request.getfixturevalue("real_cupy")
    request.getfixturevalue("host_back_end")
    monkeypatch.setitem(sys.modules, "cupy", pretend_cupy)
    return pretend_cupy
