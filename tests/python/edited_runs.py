"""The run that abb56dc recorded on an H200, edited to look like a machine in trouble."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

from documents import write

RECORDED = Path(__file__).parent / "data" / "released" / "0.1.0" / "run.json.gz"
CROSSING = r"^(transfer_|vector_add|stream_|gather|file_load|job)(?!.*/resident/)"
TRANSFERS = "^transfer_"


@cache
def _recorded():
    return json.loads(gzip.decompress(RECORDED.read_bytes()))


def edited_run(path, slowed=None, only="", **context):
    """`slowed` maps a pattern to a factor on the times. Keys of `context` may omit `cumem_`."""
    rows = [dict(row) for row in _recorded()["benchmarks"] if re.search(only, row["name"])]
    for pattern, factor in (slowed or {}).items():
        for row in rows:
            if re.search(pattern, row["name"]) and not row.get("skipped"):
                row.update({k: row[k] * factor for k in row if k.endswith(("_time", "_seconds"))})
                if "bytes_per_second" in row:
                    row["bytes_per_second"] /= factor
    recorded = _recorded()["context"]
    own = {key if key in recorded else f"cumem_{key}": value for key, value in context.items()}
    own["cumem_planned_cases"] = str(len(rows))
    return write(path, {"context": recorded | own, "benchmarks": rows})
