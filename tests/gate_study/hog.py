"""What a busy loop on every CPU, for a fifth of a host-only run, does to its times and intervals.

Run from the repository root, on a machine with no other work:
PYTHONPATH=plots python3 tests/gate_study/hog.py build/cumem_bench
"""

import argparse
import os
import subprocess
import tempfile
import time
from math import expm1, log
from pathlib import Path
from statistics import mean, median

from cumem.analysis.intervals import interval_of
from cumem.reader import read_run

TURNS = 16
HOGGED_SHARE = 0.2


def hog(seconds):
    loop = ["timeout", f"{seconds:.3f}", "sh", "-c", "while :; do :; done"]
    for process in [subprocess.Popen(loop) for _ in os.sched_getaffinity(0)]:
        process.wait()


def measure(bench, meanwhile=lambda: None):
    """The interval of each case of a default run that sees no GPU, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        out, start = Path(folder, "run.json"), time.monotonic()
        with subprocess.Popen(
            [bench, f"--benchmark_out={out}"],
            env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ):
            meanwhile()
        seconds = time.monotonic() - start
        cases = read_run(out).cases
    return {name: interval_of(case) for name, case in cases.items() if case.measured}, seconds


def measure_hogged(bench, run_seconds, turn):
    def meanwhile():
        # Later in each turn, so that every part of a run meets it.
        time.sleep(run_seconds * (1 - HOGGED_SHARE) * turn / (TURNS - 1))
        hog(run_seconds * HOGGED_SHARE)

    return measure(bench, meanwhile)[0]


def describe(title, runs):
    pairs = [(old[name], new[name]) for old, new in runs for name in old.keys() & new.keys()]
    print(
        f"{title}, against the quiet run before: {len(pairs)} times;"
        f" mean change {expm1(mean(log(new.value / old.value) for old, new in pairs)):+.1%};"
        f" inside the interval {mean(new.low <= old.value <= new.high for old, new in pairs):.1%};"
        f" median width {median(new.relative_width for _, new in pairs):.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    bench = parser.parse_args().bench.resolve()
    before, seconds = measure(bench)
    print(f"{len(before)} cases in {seconds:.1f} s, on {len(os.sched_getaffinity(0))} CPUs")
    hogged, quiet = [], []
    for turn in range(TURNS):
        hogged.append((before, measure_hogged(bench, seconds, turn)))
        after, seconds = measure(bench)
        quiet.append((before, after))
        before = after
    describe(f"{TURNS} runs beside the loop", hogged)
    describe(f"{TURNS} quiet runs", quiet)


if __name__ == "__main__":
    main()
