"""The time and memory that `cumem track` takes on a long history.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/scale.py 365 3650
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from cumem.gate.history.night_id import make_night_id
from cumem.gate.history.raw import RawRun, summarise_raw
from cumem.gate.history.store import History
from cumem.gate.history.summary import encode_summary

CASES = 1000
LAUNCHES = 5
TRACKED_NIGHTS = 5
START = datetime(2010, 1, 1, tzinfo=timezone.utc)
RANDOM = np.random.default_rng(0)


def write_launches(folder, day):
    folder.mkdir()
    context = {"date": (START + timedelta(days=day)).isoformat(), "cumem_gpu_name": "GPU"}
    for launch in range(LAUNCHES):
        rows = [
            {
                "name": f"vector_add/register_huge/zero_copy/size:{case + 1}KiB/manual_time",
                "run_type": "iteration",
                "real_time": nanoseconds,
                "time_unit": "ns",
                "bytes_per_second": 1e15 / nanoseconds,
                "p50_seconds": nanoseconds / 1e9,
                "kernel_seconds": nanoseconds / 2e9,
            }
            for case, nanoseconds in enumerate(RANDOM.normal(1e6, 1e4, CASES))
        ]
        (folder / f"{launch}.json").write_text(json.dumps({"context": context, "benchmarks": rows}))
    return folder


def fill_history(folder, nights):
    """Each night has its own summary. Raw runs are hard links: `track` does not open old ones."""
    launches = [RawRun.read(path) for path in write_launches(folder / "first", 0).iterdir()]
    first = summarise_raw(launches)
    ids = [make_night_id(START + timedelta(days=day), [str(day)], ()) for day in range(nights)]
    series = History(folder / "history").series_for("node", first.machine, ids[0])
    series.write_night(ids[0], first, launches)
    raw_files = list((series.path / "nights" / ids[0]).glob("*.gz"))
    sizes = {path.name: path.stat().st_size for path in raw_files}
    for night_id in ids[1:]:
        timings = replace(first.timings, seconds=RANDOM.normal(1e-3, 6e-6, CASES))
        night = replace(first, timings=timings, date=None, file_bytes=sizes)
        night_folder = series.path / "nights" / night_id
        night_folder.mkdir()
        (night_folder / "summary.json").write_bytes(encode_summary(night))
        for path in raw_files:
            (night_folder / path.name).hardlink_to(path)


def measure_track(folder, day):
    """Wall seconds, CPU seconds and peak megabytes of the whole process."""
    launches = write_launches(folder / "tonight", day)
    command = [sys.executable, "-m", "cumem", "track", launches, "--machine=node"]
    started = time.monotonic()
    child = subprocess.Popen([*command, f"--history={folder}/history"], stdout=subprocess.PIPE)
    output = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - started
    if status or f"night {day + 1}," not in output:
        sys.exit(f"track did not judge the whole history:\n{output}")
    shutil.rmtree(launches)
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nights", type=int, nargs="+")
    for nights in parser.parse_args().nights:
        with TemporaryDirectory() as name:
            fill_history(Path(name), nights)
            samples = [measure_track(Path(name), nights + day) for day in range(TRACKED_NIGHTS)]
        wall, cpu, peak = zip(*samples, strict=True)
        print(
            f"{nights} nights of {CASES} cases: {median(wall):.2f} s ({min(wall):.2f} to"
            f" {max(wall):.2f}), {median(cpu):.2f} s of CPU, {max(peak):.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
