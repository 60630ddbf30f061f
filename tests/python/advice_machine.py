"""An invented machine whose costs are straight lines, so that tests can work out the answers."""

import json

from cumem.advice import Advisor, Workload
from cumem.reader import parse_run
from cumem.text.sizes import format_size
from documents import document, row, write

MIB = 2**20
MS = 1e-3
SIZES = (1, 16, 256)

# Stem: milliseconds for each MiB. A counter in seconds scales with the size too.
COSTS = {
    "vector_add/device/resident": (0.01, {"kernel_seconds": 0.01}),
    "vector_add/pageable/copy": (5, {"kernel_seconds": 0.01}),
    "vector_add/pageable/staged": (3, {"chunk_bytes": MIB, "ring_bytes": 6 * MIB}),
    "vector_add/host_alloc/zero_copy": (1, {"kernel_seconds": 0.9}),
    "vector_add/host_alloc/copy": (1.5, {"kernel_seconds": 0.01}),
    "vector_add/host_alloc_wc/zero_copy": (2, {"kernel_seconds": 2}),
    "vector_add/register_anon/copy": (2, {"kernel_seconds": 0.01}),
    "vector_add/register_file/zero_copy": (1, {"kernel_seconds": 0.9}),
    "vector_add/managed_global/fault": (8, {"kernel_seconds": 7}),
    "lifecycle/pageable": (1, {}),
    "lifecycle/host_alloc": (10, {}),
    "lifecycle/host_alloc_wc": (20, {}),
    "lifecycle/register_anon": (12, {}),
    "lifecycle/register_file": (0.5, {}),
    "lifecycle/managed_global": (2, {}),
    "route_setup/pageable/copy": (0.1, {}),
    "route_setup/pageable/staged": (30, {"ring_bytes": 6 * MIB}),
    "register_filled/pageable": (0.4, {}),
    "cpu_write/managed_global/pages:device": (1.2, {}),
    "cpu_read/host_alloc_wc": (50, {}),
    "transfer_d2h/pageable/copy": (2, {}),
    "transfer_d2h/host_alloc/copy": (0.5, {}),
    "file_load/mmap_register/cache:warm": (1, {"release_seconds": 0.25}),
    "file_load/mmap_register/cache:cold": (9, {"release_seconds": 0.25}),
    "file_load/pread_staged/cache:warm": (0.7, {"release_seconds": 0, "ring_bytes": 2 * MIB}),
}
for kind in ("pageable", "host_alloc", "host_alloc_wc", "register_anon", "managed_global"):
    COSTS[f"cpu_write/{kind}"] = (0.2, {})
    COSTS[f"cpu_copy/{kind}"] = (0.3, {})
    COSTS.setdefault(f"cpu_read/{kind}", (0.1, {}))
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
            row("stall/register_huge/call:free", MS, waited_share=1),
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

    def advise(self, mebibytes=8, **workload):
        run = parse_run(json.dumps(document(self.rows, **self.context)).encode(), "test")
        return Advisor(run).advise(Workload(int(mebibytes * MIB), **workload))

    def predict(self, strategy, mebibytes=8, **workload):
        ranking = self.advise(mebibytes, **workload).ranking
        return next(prediction for prediction in ranking if prediction.strategy == strategy)

    def cost(self, strategy, **workload):
        """Milliseconds for each MiB, as in COSTS."""
        return self.predict(strategy, 8, **workload).seconds / 8 / MS
