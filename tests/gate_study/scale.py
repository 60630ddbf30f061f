"""The CPU time and memory that the gate's commands take on a fleet's long history.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/scale.py MACHINES NIGHTS
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cumem.gate.history.night_id import make_night_id
from cumem.gate.history.raw import RawRun, summarise_raw
from cumem.gate.history.store import History
from cumem.gate.history.summary import encode_summary
from cumem.model.names import parse_name
from cumem.reader import read_run

RECORDED = Path("results/h200/run.json.gz")
RUNS = 5
RANDOM = np.random.default_rng(0)


def write_runs(folder, date):
    """The recorded run's nightly cases."""
    catalogue = read_run(RECORDED).catalogue
    document = json.loads(gzip.decompress(RECORDED.read_bytes()))
    names = ((row, parse_name(row["name"])) for row in document["benchmarks"])
    rows = [row for row, name in names if catalogue.family(name.family).is_nightly(name)]
    del document["context"]["cumem_gpu_uuid"]
    folder.mkdir()
    for run in range(RUNS):
        context = {"date": date.isoformat(), "cumem_planned_cases": str(len(rows)), "run": run}
        content = document | {"context": document["context"] | context, "benchmarks": rows}
        (folder / f"{run}.json").write_text(json.dumps(content, indent=2))
    return folder


def fill_history(folder, machines, dates):
    """Times wander by 2% a night. Equal files are hard links, which saves only disk space."""
    runs = [RawRun.read(path) for path in write_runs(folder / "first", dates[0]).iterdir()]
    first, packed = summarise_raw(runs), {raw.file_name: raw.packed() for raw in runs}
    sizes = {name: len(data) for name, data in packed.items()}
    history = History(folder / "history")
    for day, date in enumerate(dates):
        factor = RANDOM.normal(1, 0.02, len(first.names))
        seconds = first.timings.seconds * factor
        timings = replace(first.timings, seconds=seconds, fastest_seconds=seconds)
        summary = encode_summary(replace(first, timings=timings, date=date, file_bytes=sizes))
        night_id, original = make_night_id(date, [str(day)], ()), None
        for machine in range(machines):
            series = history.series_for(f"node{machine}", first.machine, night_id)
            (night := series.path / "nights" / night_id).mkdir(parents=True)
            for name, data in {**packed, "summary.json": summary}.items():
                if original:
                    (night / name).hardlink_to(original / name)
                else:
                    (night / name).write_bytes(data)
            original = night
    return len(first.all_names)


def measure(folder, *arguments):
    command = [sys.executable, "-m", "cumem", *arguments, f"--history={folder}/history"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    print(
        f"{arguments[0]}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU,"
        f" {usage.ru_maxrss * 1024 / 1e6:.0f} MB, exit {os.waitstatus_to_exitcode(status)}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", type=int)
    parser.add_argument("nights", type=int)
    arguments, now = parser.parse_args(), datetime.now(timezone.utc)
    dates = [now - timedelta(days=ago) for ago in range(arguments.nights, 0, -1)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{fill_history(folder, arguments.machines, dates)} cases", flush=True)
        measure(folder, "status")
        measure(folder, "trend", f"--output={folder}/trend.html")
        print(f"the page: {(folder / 'trend.html').stat().st_size / 1e6:.1f} MB")
        measure(folder, "track", write_runs(folder / "tonight", now), "--machine=node0")


if __name__ == "__main__":
    main()
