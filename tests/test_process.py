"""weald as a guest in its host's process: signals, forks, threads, memory and a full disk."""

import os
import subprocess
import sys
import textwrap

import pytest

from weald import _core

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these read /proc")

PRELUDE = """
import os, resource, signal, threading, time
import numpy as np
import weald

random = np.random.default_rng(0)
x, y = random.normal(size=(5000, 5)), random.normal(size=5000)

def status(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0])
"""


def run(script, folder=None, **environment):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        timeout=120,
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model():
    """The signal comes from a Python thread, which also shows that the GIL is free."""
    script = """
        model = weald.RandomForestRegressor(3).fit(x, y)
        before = model.predict(x).tolist()
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        try:
            model.set_params(n_estimators=1_000_000).fit(x, y)
        except KeyboardInterrupt:
            print("interrupted", model.predict(x).tolist() == before)
    """
    assert run(script) == ["interrupted", "True"]


def test_a_forked_child_fits_and_predicts():
    script = """
        fit = lambda: weald.RandomForestRegressor(9, n_jobs=2, random_state=0).fit(x, y).predict(x)
        expected = fit().tolist()
        if (child := os.fork()) == 0:
            os._exit(fit().tolist() != expected)
        print(os.waitpid(child, 0)[1])
    """
    assert run(script) == ["0"]


def test_no_openmp_runtime_is_linked():
    libraries = subprocess.run(["ldd", _core.__file__], capture_output=True, text=True, check=True)
    assert "libc" in libraries.stdout
    assert "omp" not in [
        line.split()[0].split(".")[0][-3:] for line in libraries.stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("setup", "n_jobs", "environment", "workers"),
    [
        ("", 3, {}, 3),
        ("", 1, {}, 1),
        ("", None, {"OMP_NUM_THREADS": "1"}, 1),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", None, {}, 1),
    ],
)
def test_threads_follow_the_allowance_and_none_lingers(setup, n_jobs, environment, workers):
    script = f"""
        {setup}
        model = weald.RandomForestRegressor(150, n_jobs={n_jobs})
        fit = threading.Thread(target=model.fit, args=(x, y))
        idle, seen = status("Threads"), []
        fit.start()
        while fit.is_alive():
            seen.append(status("Threads"))
            time.sleep(0.005)
        time.sleep(0.2)
        print(sorted(seen)[len(seen) // 2] - idle - 1, status("Threads") - idle)
    """
    assert run(script, **environment) == [str(workers), "0"]


@pytest.mark.parametrize(
    ("groups", "files", "limited"),
    [
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "max 100000"}, True),
        ("0::/a", {"a/cpu.max": "max 100000"}, False),
        (
            "3:cpu,cpuacct:/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "9", "cpu,cpuacct/cpu.cfs_period_us": "9"},
            True,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_cgroup_quotas_limit_the_cpus(tmp_path, monkeypatch, groups, files, limited):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": f"5:memory:/m\n{groups}\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert _core.available_cpus(tmp_path) == (1 if limited else len(os.sched_getaffinity(0)))


def test_a_save_that_runs_out_of_room_keeps_the_earlier_file(tmp_path):
    script = """
        weald.RandomForestRegressor(1, max_depth=1).fit(x[:9], y[:9]).save("model")
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        try:
            weald.RandomForestRegressor(9).fit(x, y).save("model")
        except OSError:
            print(weald.load("model").n_nodes_, *os.listdir())
    """
    assert run(script, tmp_path) == ["3", "model"]


@pytest.mark.parametrize(
    "call",
    [
        "model.set_params(n_estimators=100_000).fit(x, y)",
        "weald.BoostedTreesRegressor().fit(np.broadcast_to(x[:, :1], (5000, 10**5)), y)",
        "weald.abc.estimate(x, y, x[0], noise_columns=10_000, pls=False)",
    ],
)
def test_running_out_of_memory_is_an_exception(call):
    script = f"""
        model = weald.RandomForestRegressor(3).fit(x, y)
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") * 1024 + 2**26, -1))
        try:
            {call}
        except MemoryError as error:
            print(len(model.predict(x)), error)
    """
    assert run(script) == ["5000", "out", "of", "memory"]


def test_memory_follows_the_nodes_and_stays_flat_over_many_fits():
    script = """
        def fits(count):
            for _ in range(count):
                rows = random.integers(5000, size=40)
                weald.RandomForestRegressor(max_depth=25).fit(x[rows], y[rows]).predict(x[rows])
            return status("VmHWM")
        start = status("VmHWM")
        warm = fits(30)
        print(warm - start, fits(300) - warm)
    """
    first, later = map(int, run(script))
    assert first < 20_000
    assert later < 2000


def test_scoring_one_row_copies_no_part_of_the_forest():
    script = """
        model = weald.RandomForestRegressor(1000, max_features=1).fit(x, y)
        before = status("VmHWM")
        model.predict(x[:1])
        print(model.n_nodes_ * 16 // 1024, status("VmHWM") - before)
    """
    size, growth = map(int, run(script))
    assert size > 90_000
    assert growth < 1000
