"""Times forests beside their peers and prints seconds, ratios and held-out accuracy."""

import argparse
import multiprocessing
import os
import statistics
import subprocess
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, roc_auc_score, root_mean_squared_error

from benchmarks.learners import LEARNERS, UnsupportedError
from benchmarks.workloads import WORKLOADS, Data

REPEAT_SECONDS = 4.0
MOST_REPEATS = 5
CANNOT_RUN = (
    UnsupportedError,
    ImportError,
    FileNotFoundError,
    subprocess.CalledProcessError,
    BrokenProcessPool,
)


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
    workload = WORKLOADS[name]
    runs = [LEARNERS[learner](workload, data, threads)]
    while len(runs) < MOST_REPEATS and sum(run.fit for run in runs) < REPEAT_SECONDS:
        runs.append(LEARNERS[learner](workload, data, threads))
    return Result(
        min(run.fit for run in runs),
        min(run.predict for run in runs),
        score(workload.metric, data.y_test, runs[0].predictions),
    )


def compare(name: str, data: Data, learners: list[str], threads: int) -> dict[str, Result]:
    workload = WORKLOADS[name]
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
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--learner", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    ratios: dict[str, list[float]] = {"fit": [], "predict": []}
    for name in arguments.workload:
        try:
            data = WORKLOADS[name].load(arguments.data)
        except FileNotFoundError as error:
            print(f"\n{name}: not run: {error}")
            continue
        peers = compare(name, data, arguments.learner, arguments.threads)
        ours = peers.pop("weald", None)
        if ours is None or not peers:
            continue
        for call, found in ratios.items():
            seconds, peer = min((getattr(result, call), peer) for peer, result in peers.items())
            found.append(seconds / getattr(ours, call))
            print(f"  {call}: {found[-1]:.1f}x {peer}")
    for call, found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found)
            print(
                f"\n{call}: {mean:.1f}x the fastest peer (geometric mean), least {min(found):.1f}x"
            )


if __name__ == "__main__":
    main()
