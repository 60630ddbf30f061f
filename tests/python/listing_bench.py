"""Stands in for cumem_bench: the built program judges the flags, and each case takes 1 ms.

What that program has to say of them is appended to the file that LISTING_NOTES names. A command
line that has LISTING_FAILS in it exits 1.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from documents import doctor_document, document, row, write


def ask(*flags):
    done = subprocess.run(
        [os.environ["LISTING_BENCH"], *flags], capture_output=True, text=True, check=False
    )
    with Path(os.environ["LISTING_NOTES"]).open("a") as notes:
        notes.write(done.stderr)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def main():
    flags = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
    out = flags.get("--benchmark_out")
    if not out:
        print(ask(*sys.argv[1:]), end="")
        return 0
    context = {"cumem_schema": "1", "cumem_method": "2", "cumem_gpu_name": "Test GPU"}
    if "--cumem_doctor" in flags:
        write(Path(out), doctor_document("in_place", True, **context))
        return 0
    others = [flag for flag in sys.argv[1:] if not flag.startswith("--benchmark_out")]
    names = ask("--benchmark_list_tests", *others)
    seconds = 1e-3
    figures = {"low_seconds": seconds * 0.99, "high_seconds": seconds * 1.01}
    figures["bytes_per_second"] = 1e6 / seconds
    rows = [row(name.removesuffix("/manual_time"), seconds, **figures) for name in names.split()]
    catalogue = json.loads(ask("--cumem_describe"))
    write(Path(out), {**document(rows, **context), "cumem_catalogue": catalogue})
    return int(os.environ.get("LISTING_FAILS") in sys.argv)


if __name__ == "__main__":
    sys.exit(main())
