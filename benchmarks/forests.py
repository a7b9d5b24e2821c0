"""Times forests beside their peers and prints seconds, ratios and held-out accuracy."""

import argparse
import multiprocessing
import os
import statistics
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, roc_auc_score, root_mean_squared_error

from benchmarks.learners import LEARNERS, R_PEERS, UnsupportedError
from benchmarks.shapes import SHAPES
from benchmarks.workloads import WORKLOADS, Data

KNOWN = WORKLOADS | SHAPES
REPEAT_SECONDS = 2.0
MOST_REPEATS = 20
CANNOT_RUN = (UnsupportedError, ImportError, FileNotFoundError, BrokenProcessPool)


@dataclass
class Result:
    fit: float
    predict: float
    score: float


def score(metric: str, y: Any, predictions: Any) -> float:
    if metric == "rmse":
        return float(root_mean_squared_error(y, predictions))
    if metric == "auc":
        return float(roc_auc_score(y, predictions[:, 1]))
    return float(accuracy_score(y, predictions.argmax(axis=1)))


def measure(learner: str, name: str, data: Data, threads: int) -> Result:
    """The best of as many runs as start within REPEAT_SECONDS."""
    workload = KNOWN[name]
    runs = [LEARNERS[learner](workload, data, threads)]
    while (
        not runs[0].is_best
        and len(runs) < MOST_REPEATS
        and sum(run.fit for run in runs) < REPEAT_SECONDS
    ):
        runs.append(LEARNERS[learner](workload, data, threads))
    return Result(
        min(run.fit for run in runs),
        min(run.predict for run in runs),
        score(workload.metric, data.y_test, runs[0].predictions),
    )


def compare(name: str, data: Data, learners: list[str], threads: int) -> dict[str, Result]:
    workload = KNOWN[name]
    print(f"\n{name}: {data.x.shape[0]:,} x {data.x.shape[1]:,}, {workload.trees} trees")
    print(f"  {'':14}{'fit s':>9}{'predict s':>11}{workload.metric:>10}")
    results = {}
    for learner in learners:
        # A process each, so that no library's idle threads or heap slow the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                result = pool.submit(measure, learner, name, data, threads).result()
            except CANNOT_RUN as error:
                print(f"  {learner:14} not run: {error}", flush=True)
                continue
        results[learner] = result
        print(
            f"  {learner:14}{result.fit:9.3f}{result.predict:11.4f}{result.score:10.4f}", flush=True
        )
    return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.forests", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder of the public data sets")
    parser.add_argument("--workload", nargs="+", choices=KNOWN, default=list(WORKLOADS))
    parser.add_argument(
        "--shapes", action="store_const", dest="workload", const=list(SHAPES), help="the odd shapes"
    )
    parser.add_argument("--chart", type=Path, help="draw the ratios into this file")
    parser.add_argument("--learner", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    return parser.parse_args()


def find_ratios(results: dict[str, Result]) -> Iterator[tuple[str, float, str]]:
    """Each comparison's title, how many times faster weald is, and than whom."""
    peers = [name for name in LEARNERS if not name.startswith("weald")]
    for title, own, call, others in (
        ("fit", "weald", "fit", peers),
        ("predict", "weald", "predict", peers),
        ("fit from R", "weald-r", "fit", R_PEERS),
        ("fit from R, beside Python", "weald-r", "fit", ["weald"]),
    ):
        times = [(getattr(results[name], call), name) for name in others if name in results]
        if own in results and times:
            yield title, min(times)[0] / getattr(results[own], call), min(times)[1]


def draw(ratios: dict[str, dict[str, float]], path: Path) -> None:
    pyplot = import_module("matplotlib.pyplot")
    names = sorted(ratios["fit"], key=ratios["fit"].__getitem__)
    size = 8, 1 + len(names) / 4
    figure, axes = pyplot.subplots(1, 2, sharey=True, figsize=size, layout="constrained")
    for ax, call in zip(axes, ("fit", "predict"), strict=True):
        bars = ax.barh(names, [ratios[call][name] for name in names], color="#4a7c59")
        ax.bar_label(bars, fmt="%.1f", padding=2)
        ax.axvline(1, color="black", linewidth=0.8)
        ax.set(xlabel=f"{call.title()}: times as fast as the fastest peer", xmargin=0.12)
    figure.savefig(path)


def main() -> None:
    arguments = parse_arguments()
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    for name in arguments.workload:
        try:
            data = KNOWN[name].load(arguments.data)
        except FileNotFoundError as error:
            print(f"\n{name}: not run: {error}")
            continue
        for title, ratio, peer in find_ratios(
            compare(name, data, arguments.learner, arguments.threads)
        ):
            ratios[title][name] = ratio
            print(f"  {title}: {ratio:.2f}x {peer}")
    print()
    for title, found in ratios.items():
        mean = statistics.geometric_mean(found.values())
        print(f"{title}: geometric mean {mean:.2f}x, least {min(found.values()):.2f}x")
    if arguments.chart:
        draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
