"""An invented machine whose costs are straight lines, so that tests can work out the answers."""

import json

from cumem.advice import Advisor, Workload
from cumem.analysis.pooling import PooledRun
from cumem.analysis.view import View
from cumem.reader import parse_run
from cumem.text.sizes import format_size
from documents import document, row, write

MIB = 2**20
MS = 1e-3
SIZES = (1, 16, 256)

# Stem: milliseconds for each MiB. A counter in seconds scales with the size too.
COSTS = {
    "vector_add/device/resident": (0.03, {"kernel_seconds": 0.03}),
    "vector_add/pageable/copy": (6, {}),
    "vector_add/pageable/staged": (0.001, {}),
    "vector_add/host_alloc/zero_copy": (1.2, {}),
    "vector_add/host_alloc/copy": (1.5, {}),
    "vector_add/host_alloc/pipelined": (1.6, {"chunk_bytes": MIB}),
    "vector_add/host_alloc_wc/zero_copy": (2, {}),
    "vector_add/register_anon/copy": (2.1, {}),
    "vector_add/managed_global/fault": (8, {}),
    "stream_read/host_alloc/zero_copy": (0.6, {}),
    "stream_write/host_alloc/zero_copy": (0.6, {}),
    "lifecycle/pageable": (1, {}),
    "lifecycle/host_alloc": (10, {"free_seconds": 2}),
    "lifecycle/host_alloc_wc": (20, {}),
    "lifecycle/register_anon": (12, {}),
    "lifecycle/managed_global": (2, {}),
    "route_setup/pageable/copy": (0.3, {}),
    "route_setup/host_alloc/pipelined": (0.3, {}),
    "route_setup/pageable/staged": (30, {}),
    "register_filled/pageable": (0.4, {}),
    "cpu_write/pageable": (0.2, {}),
    "cpu_write/managed_global/pages:device": (1.2, {}),
    "cpu_read/pageable": (0.1, {}),
    "cpu_read/host_alloc": (0.1, {}),
    "cpu_read/host_alloc_wc": (50, {}),
    "cpu_copy/host_alloc": (0.3, {}),
    "file_load/mmap_copy/cache:warm": (3, {}),
    "file_load/mmap_register/cache:warm": (1, {"release_seconds": 0.25}),
    "file_load/mmap_register/cache:cold": (9, {"release_seconds": 0.25}),
}
for direction in ("h2d", "d2h"):
    COSTS[f"transfer_{direction}/pageable/copy"] = (2, {})
    COSTS[f"transfer_{direction}/pageable/staged"] = (1, {"ring_bytes": 6 * MIB, "busy_cpus": 5})
    COSTS[f"transfer_{direction}/host_alloc/copy"] = (0.5, {})
    COSTS[f"transfer_{direction}/register_anon/copy"] = (0.7, {})
CPU = 2 * 0.2 + 0.1


def sized_rows(stem, cost, sizes=SIZES, **counters):
    return [
        row(
            f"{stem}/size:{format_size(size * MIB)}",
            cost * size * MS,
            **{k: v * size * MS if k.endswith("_seconds") else v for k, v in counters.items()},
        )
        for size in sizes
    ]


def job_row(strategy, size, batches, seconds):
    return row(f"job/{strategy}/size:{size}MiB/batches:{batches}/passes:1", seconds)


class Machine:
    def __init__(self):
        self.context = {"cumem_gpu_name": "Test GPU"}
        self.rows = [
            row("stall/pageable/call:free", MS, waited_share=0),
            row("stall/host_alloc/call:free", MS, waited_share=1),
        ]
        for stem, (cost, counters) in COSTS.items():
            self.rows += sized_rows(stem, cost, **counters)

    def without(self, prefix):
        self.rows = [kept for kept in self.rows if not kept["name"].startswith(prefix)]
        return self

    def costing(self, stem, cost, **counters):
        self.without(f"{stem}/size:").rows.extend(sized_rows(stem, cost, **counters))
        return self

    def saved(self, path):
        return write(path, document(self.rows, **self.context))

    def view(self):
        data = json.dumps(document(self.rows, **self.context)).encode()
        return View(PooledRun((parse_run(data, "test"),)))

    def decide(self, workload):
        return Advisor(self.view()).decide(workload)

    def vector_add(self, mebibytes=8, **workload):
        return self.decide(Workload.vector_add(int(mebibytes * MIB), **workload))


def candidate(decision, strategy):
    return next(each for each in decision.candidates if each.name == strategy)
