"""Runs the program for every GPU from every NUMA node, and then for all GPUs at once."""

import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from cumem.errors import CumemError, InputError
from cumem.health.survey import (
    DEVICE,
    SURVEY,
    TOGETHER,
    Gpu,
    Survey,
    gpu_count,
    numa_nodes,
)
from cumem.launcher import Bench, Measurement
from cumem.model import Run
from cumem.system.files import write_file
from cumem.text.console import say

TIMEOUT_SECONDS = 180
_SIZE = "--cumem_sizes=256MiB"
_ALONE = (
    "--benchmark_filter=^transfer_(h2d|d2h|duplex)/(host_alloc|register_huge)/copy/",
    "--cumem_rounds=3",
    "--benchmark_min_time=0.15",
)
_AT_ONCE = (
    "--benchmark_filter=^transfer_h2d/host_alloc/copy/",
    "--cumem_rounds=1",
    f"--benchmark_context={TOGETHER}=1",
)
# Runs start unevenly. They count as simultaneous if they end within a quarter of their
# length, and otherwise get a second try at a length that would have been enough.
_AT_ONCE_SECONDS, _LONGEST_AT_ONCE_SECONDS, _MOST_SKEW = 4.0, 60.0, 0.25


@dataclass
class Surveyor:
    bench: Bench
    save_in: Path | None
    problems: list[str] = field(default_factory=list)
    _runs: list[Run] = field(default_factory=list)
    _has_nodes: bool = False
    _id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def survey(self) -> Survey:
        first = self._measure("GPU 0", 0, None, _ALONE)  # which also tells what else there is
        context = first.run.context
        self._has_nodes = len(numa_nodes(context)) > 1
        nodes: Sequence[str | None] = numa_nodes(context) if self._has_nodes else [None]
        for device, node in product(range(gpu_count(context) or 1), nodes):
            label = f"GPU {device}" + (f" from node {node}" if node else "")
            is_first = device == 0 and node in {None, context.get("cumem_numa_node")}
            if done := first if is_first else self._try(label, device, node, _ALONE):
                self._keep(f"gpu{device}" + (f"-node{node}" if node else ""), done)
        if not self._runs:  # no node could be chosen
            self._keep("gpu0", first)
        if len(gpus := Survey(tuple(self._runs)).gpus) > 1:
            self._all_at_once(gpus)
        return Survey(tuple(self._runs))

    def _all_at_once(self, gpus: Sequence[Gpu]) -> None:
        seconds = _AT_ONCE_SECONDS
        for _ in range(2):
            with ThreadPoolExecutor(len(gpus)) as threads:
                ended = list(threads.map(self._one_of_many, gpus, [seconds] * len(gpus)))
            runs = [done for done, _ in ended if done]
            if len(runs) < len(gpus):
                return
            skew = max(end for _, end in ended) - min(end for _, end in ended)
            if skew <= _MOST_SKEW * seconds:
                for gpu, done in zip(gpus, runs, strict=True):
                    self._keep(f"gpu{gpu.device}-together", done)
                return
            seconds = min(1.5 * skew / _MOST_SKEW, _LONGEST_AT_ONCE_SECONDS)
        say("the runs did not overlap well enough, and are not used")

    def _one_of_many(self, gpu: Gpu, seconds: float) -> tuple[Measurement | None, float]:
        flags = (*_AT_ONCE, f"--benchmark_min_time={seconds:.1f}")
        node = gpu.home_node if self._has_nodes else None
        done = self._try(f"GPU {gpu.device} with all others", gpu.device, node, flags)
        return done, time.monotonic()

    def _try(
        self, label: str, device: int, node: str | None, flags: Sequence[str]
    ) -> Measurement | None:
        """One GPU that has dropped off the bus must not hide the others."""
        try:
            return self._measure(label, device, node, flags)
        except InputError as error:
            self.problems.append(f"{label}: {error}")
        except CumemError as error:
            self.problems.append(str(error))
        return None

    def _measure(
        self, label: str, device: int, node: str | None, flags: Sequence[str]
    ) -> Measurement:
        say(f"measuring {label}")
        place = [f"--cumem_device={device}", *([f"--cumem_numa_node={node}"] if node else [])]
        marks = f"--benchmark_context={SURVEY}={self._id},{DEVICE}={device}"
        return self.bench.measure(label, _SIZE, *flags, *place, marks)

    def _keep(self, name: str, done: Measurement) -> None:
        self._runs.append(done.run)
        try:
            if self.save_in:
                write_file(self.save_in / f"{self._id}-{name}.json", done.data)
        except OSError as error:  # a full disk must not cost the verdict too
            self.problems.append(f"{error.filename} could not be saved: {error.strerror}")
