"""Invented measurements. As a program it stands in for cumem_bench: see `main`."""

import json
import os
import shutil
import sys
from pathlib import Path

from documents import document, row, write

CAMERA = "in:24MiB/out:4KiB/kernel:3ms/threads:4/rate:30/deadline:33ms"
LOADER = "in:147MiB/out:0B/source:pageable/buffers:new/kernel:40ms/in_flight:2"
# Simplest first.
NAMES = ["pageable/copy", "register_anon/copy", "host_alloc/copy", "pageable/staged"]


def catalogue():
    strategies = [
        {
            "name": name,
            "memory": name.partition("/")[0],
            "route": name.partition("/")[2],
            "source": source,
            "buffers": buffers,
            "title": f"Title of {name}",
            "baseline": name == NAMES[0],
            "stalls": name == "register_anon/copy" and buffers == "new",
            "setup": [f"set up {name} for {source}"],
            "batch": [f"run {name}", "read the output"],
            "only_with": {"read the output": "out"},
        }
        for source, buffers in (("any", "reused"), ("pageable", "new"))
        for name in NAMES
    ]
    return {"families": [{"name": "workload"}], "workload_strategies": strategies}


def timed(job, strategy, milliseconds, spread=0.01, **counters):
    seconds = milliseconds / 1e3
    ends = {"low_seconds": seconds * (1 - spread), "high_seconds": seconds * (1 + spread)}
    return row(f"workload/{strategy}/{job}", seconds, **ends, **counters)


def saved_run(path, rows, **context):
    facts = {"cumem_gpu_name": "Test GPU", "cumem_pcie_link_max": "Gen5 x16", **context}
    return write(path, {**document(rows, **facts), "cumem_catalogue": catalogue()})


def main():
    """Logs its arguments, and gives the plan's `result` file, `errors` and `status`.

    Asked for turns, it answers with the plan's `turns`: milliseconds, or a failure, by strategy.
    """
    plan = json.loads(os.environ["MOCK_PLAN"])
    with Path(plan["log"]).open("a") as log:
        print(json.dumps(sys.argv[1:]), file=log)
    if "--cumem_turns" in sys.argv:
        return take_turns(plan["turns"]) if plan["turns"] else 2
    flags = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
    if plan["result"]:
        shutil.copy(plan["result"], flags["--benchmark_out"])
    sys.stderr.write(plan["errors"])
    return plan["status"]


def take_turns(milliseconds):
    print(json.dumps({"context": {}}), flush=True)
    for line in sys.stdin:
        time = milliseconds["/".join(json.loads(line)["case"].split("/")[1:3])]
        answer = {"failed": time} if isinstance(time, str) else {"seconds": time / 1e3, "cpu": 0}
        print(json.dumps(answer), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
