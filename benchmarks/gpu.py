"""Times fits on the GPU, transfers included, beside the same fits on all of the CPU's cores."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import weald
from benchmarks.workloads import WORKLOADS

TREES = 100


def _million(_: Path) -> tuple[Any, Any]:
    x, y = make_classification(1_000_000, 100, n_informative=20, random_state=0)
    return x.astype(np.float32), y


def _workload(name: str, folder: Path) -> tuple[Any, Any]:
    data = WORKLOADS[name].load(folder)
    return data.x, data.y


TABLES: dict[str, Callable[[Path], tuple[Any, Any]]] = {
    "million": _million,
    "covertype": partial(_workload, "covertype-7"),
    "genotypes": partial(_workload, "genotypes"),
}


def seconds(model: Any, x: Any, y: Any) -> float:
    start = time.perf_counter()
    model.fit(x, y)
    return time.perf_counter() - start


def compare(title: str, make: Callable[..., Any], x: Any, y: Any) -> float:
    """Returns the GPU's time."""
    on_gpu, on_cpu = (make(random_state=0, device=device) for device in ("cuda", "cpu"))
    gpu, cpu = seconds(on_gpu, x, y), seconds(on_cpu, x, y)
    same = np.array_equal(on_gpu.predict_proba(x[:1000]), on_cpu.predict_proba(x[:1000]))
    print(f"  {title}: GPU {gpu:.2f} s, CPU {cpu:.2f} s, {cpu / gpu:.2f}x; same results: {same}")
    return gpu


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(), help="folder of the public data sets")
    parser.add_argument("--workload", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument(
        "--peer-trees", type=int, default=16, help="scikit-learn's time is scaled up from these"
    )
    arguments = parser.parse_args()
    weald.DecisionTreeRegressor(device="cuda").fit([[0], [1]], [0, 1])  # starts CUDA
    for name in arguments.workload:
        try:
            x, y = TABLES[name](arguments.data)
        except FileNotFoundError as error:
            print(f"{name}: not run: {error}")
            continue
        print(f"{name}: {x.shape[0]:,} x {x.shape[1]:,}, {TREES} trees", flush=True)
        gpu = compare("forest", partial(weald.RandomForestClassifier, TREES), x, y)
        if name == "million":
            compare("boosting, 200 rounds", partial(weald.BoostedTreesClassifier, 200), x, y)
        trees = arguments.peer_trees
        peer = seconds(RandomForestClassifier(trees, n_jobs=-1), x, y) * TREES / trees
        print(f"  scikit-learn, scaled from {trees} trees: {peer:.1f} s, {peer / gpu:.1f}x")


if __name__ == "__main__":
    main()
