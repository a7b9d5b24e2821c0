"""Streamed forests in their host's process: memory and Ctrl-C."""

import subprocess
import sys

import pytest

from test_process import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these read /proc")


def test_memory_does_not_grow_with_the_trees_and_ctrl_c_stops_them():
    """Stored, each of these trees would take tens of kilobytes."""
    script = """
        import sys
        from weald import abc, stream_predict

        def analyse(trees):
            abc.estimate(x, y, x[:2], 0.5, trees, False, 0, oob_rows=20, max_features=1, n_jobs=2)
            abc.model_choice(x, y > 0, x[:2], trees, False, 0, max_features=1, n_jobs=2)
            forest = weald.RandomForestRegressor(trees, max_features=1, n_jobs=2)
            stream_predict(forest, x, y, x[:100])
            return status("VmHWM")

        x, y = x[:2500], y[:2500]
        few = analyse(50)
        print(analyse(1000) - few < 3000, "matplotlib" in sys.modules)
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        try:
            analyse(10_000_000)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(script) == ["True", "False", "interrupted"]


def test_the_command_starts_without_scikit_learn():
    script = "import sys, weald.abc._command; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "call",
    [
        "weald.stream_predict(forest(max_depth=2), x, y, x[:600], 0.5)",
        "weald.stream_predict(forest(), x > 0, y, x[:600] > 0, 0.5)",
        "weald.abc.estimate(x > 0, y, x[0] > 0, 0.5, 10, noise_columns=0, n_jobs=1)",
    ],
)
def test_quantiles_of_large_leaves_take_little_memory(call):
    """A list of neighbours for each row would take over 100 MB."""
    script = f"""
        import functools, weald.abc

        x, y = np.random.default_rng(0).normal(size=(60_000, 2)), np.arange(60_000.0) % 977
        forest = functools.partial(weald.RandomForestRegressor, 10, n_jobs=1)
        forest().fit(x > 0, y).predict_quantiles(x[:600] > 0, 0.5)
        before = status("VmHWM")
        {call}
        print(status("VmHWM") - before < 15_000)
    """
    assert run(script) == ["True"]
