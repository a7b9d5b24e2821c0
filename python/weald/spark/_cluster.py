"""What a Spark cluster has to offer a fit."""

import math
import time
from typing import Any, NamedTuple

from pyspark import SparkContext

# Executors may still be starting, or a lost one may be on its way back.
EXECUTOR_WAIT_SECONDS = 30.0
LEAST_OVERHEAD_MB = 384


class Resources(NamedTuple):
    workers: int
    threads: int  # of each
    memory: int  # bytes, for each
    is_local: bool  # all tasks run in the driver's process


def _executor_megabytes(settings: Any, is_local: bool) -> int:
    """What an executor's Python processes may use between them."""
    heap = settings.getSizeAsMb(
        "spark.driver.memory" if is_local else "spark.executor.memory", "1g"
    )
    if settings.get("spark.master").startswith(("yarn", "k8s")):  # a container ends at its limit
        heap = max(LEAST_OVERHEAD_MB, heap // 10)
        heap = settings.getSizeAsMb("spark.executor.memoryOverhead", str(heap))
    return int(settings.getSizeAsMb("spark.executor.pyspark.memory", str(heap)))


def find_resources(context: SparkContext, wanted: int | None) -> Resources:
    """For `wanted` workers, or for one in each task slot. All must run at once."""
    jvm_context = context._jsc.sc()
    settings = jvm_context.conf()
    is_local = jvm_context.isLocal()
    if not is_local and settings.getBoolean("spark.dynamicAllocation.enabled", False):
        raise ValueError(
            "weald's workers are barrier tasks, which Spark refuses while "
            "spark.dynamicAllocation.enabled is true"
        )
    profile = jvm_context.resourceProfileManager().defaultResourceProfile()
    deadline = time.monotonic() + (0 if is_local else EXECUTOR_WAIT_SECONDS)
    while (slots := jvm_context.maxNumConcurrentTasks(profile)) < (wanted or 1):
        if time.monotonic() >= deadline:
            raise ValueError(
                f"the fit needs {wanted or 1} task slots at once, but the cluster has {slots}; "
                "lower numWorkers, or add executors"
            )
        time.sleep(0.2)
    executors = max(1, len(jvm_context.statusTracker().getExecutorInfos()) - 1)  # and the driver
    memory = _executor_megabytes(settings, is_local) * 2**20 * executors // slots
    threads = math.ceil(float(settings.get("spark.task.cpus", "1")))
    return Resources(wanted or slots, threads, memory, is_local)
