"""Stands in for cumem_bench on a machine with many GPUs. MOCK_MACHINE is its plan, as JSON.

`gpus` has, for each GPU, its `node`, and optionally `slowed` (a factor on its times), `together`
(another, while all copy), `late` (seconds by which it then ends after the others), `context`,
`unplaced` (the nodes of a run that names none) and `gone`.
`far` is the factor on a node that is not the GPU's own. Each run is logged to `log`.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

from documents import document, row, write

SIZE = 256 << 20
SECONDS = {"h2d": SIZE / 55e9, "d2h": SIZE / 54e9, "duplex": 2 * SIZE / 93e9}


def main():
    plan = json.loads(os.environ["MOCK_MACHINE"])
    with Path(plan["log"]).open("a") as log:
        print(*sys.argv[1:], file=log)
    pairs = [argument.partition("=")[::2] for argument in sys.argv[1:]]
    flags = dict(pairs)
    marks = ",".join(value for flag, value in pairs if flag == "--benchmark_context")
    context = dict(mark.split("=") for mark in marks.split(","))
    device = int(flags["--cumem_device"])
    gpu = plan["gpus"][device]
    if gpu.get("gone"):
        print("cumem_bench: no usable GPU: it fell off the bus\n0 measured", file=sys.stderr)
        return 3
    node = int(flags.get("--cumem_numa_node", gpu["node"]))
    factor = gpu.get("slowed", 1) * (1 if node == gpu["node"] else plan["far"])
    if "health_together" in context:
        factor *= gpu.get("together", 1)
        time.sleep(gpu.get("late", 0))
    rows = [
        row(name, seconds * factor, bytes_per_second=moved / (seconds * factor))
        for way, seconds in SECONDS.items()
        for name, moved in [
            (f"transfer_{way}/host_alloc/copy/size:256MiB", SIZE << (way == "duplex"))
        ]
        if re.search(flags["--benchmark_filter"], name)
    ]
    facts = {
        "schema": "1",
        "gpu_name": "NVIDIA H200",
        "gpu_uuid": f"GPU-{device}",
        "gpu_count": len(plan["gpus"]),
        "numa_nodes": ",".join(sorted({str(each["node"]) for each in plan["gpus"]})),
        "numa_node": node if "--cumem_numa_node" in flags else gpu.get("unplaced", node),
        "gpu_numa_node": gpu["node"],
        "pcie_link": "Gen5 x16",
        "pcie_link_max": "Gen5 x16",
        "gpu_other_processes": 0,
        "gpu_throttle_reasons": "none",
        "confidential_computing": "off",
        **gpu.get("context", {}),
    }
    context |= {f"cumem_{key}": str(value) for key, value in facts.items()}
    write(Path(flags["--benchmark_out"]), document(rows, host_name="mock", **context))
    return 0


if __name__ == "__main__":
    sys.exit(main())
