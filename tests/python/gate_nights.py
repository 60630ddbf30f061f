"""Seeded nights for the gate's tests: as files for the commands, in memory for the rule."""

import json
import math
import os
import random
from datetime import datetime, timedelta, timezone
from pathlib import Path

import cumem as package
from cumem.gate.history.night_id import make_night_id
from cumem.gate.night import Night
from cumem.gate.replay import Replay
from cumem.gate.timings import Timings, reduce_runs
from documents import document, row, write

GPU = {"cumem_gpu_name": "NVIDIA H100", "cumem_driver_version": "570"}
STEADY = {"a": 1.0, "b": 1.0}
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(package.__file__).parents[1])}
START = datetime(2025, 1, 1, tzinfo=timezone.utc)


class Lab:
    """One machine that writes runs and tracks them."""

    def __init__(self, folder, cumem, host="node1", seed=1):
        self.folder, self.cumem, self.history = folder / host, cumem, folder / "history"
        self.context = {"host_name": host, **GPU, "cumem_gpu_uuid": f"GPU-{host}"}
        self.random = random.Random(seed)
        self.nights = 0

    def runs(self, times=STEADY, rows=(), count=3, date=None, **counters):
        """A folder with the runs of the next night, by default a day after the last."""
        self.nights += 1
        date = date or START + timedelta(days=self.nights)
        folder = self.folder / f"night{self.nights}"
        for run in range(count):
            timed = [row(n, t * self.random.gauss(1, 0.004), **counters) for n, t in times.items()]
            content = document([*timed, *rows], date=date.isoformat(), **self.context)
            write(folder / f"{run}.json", content)
        return folder

    def track(self, *arguments):
        return self.cumem("track", *arguments, "--history", self.history)

    def night(self, times=STEADY, rows=()):
        return judged(self.track(self.runs(times, rows), "--json"))

    def pass_nights(self, times=STEADY, nights=8):
        for _ in range(nights):
            assert self.night(times)[0] == 0

    def accept(self, pattern, *arguments):
        reason = ["--reason", "meant <b>so</b>"]
        return self.cumem("accept", pattern, "--history", self.history, *reason, *arguments)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.history.rglob("*") if path.is_file()}


def judged(finished):
    """The exit code, and each case's verdict."""
    return finished.code, {c["name"]: c["verdict"] for c in json.loads(finished.out)["cases"]}


def case_of(finished, name="a"):
    return next(case for case in json.loads(finished.out)["cases"] if case["name"] == name)


def replay_of(nights):
    ids = (make_night_id(START + timedelta(days=day), [str(day)], ()) for day in range(len(nights)))
    return Replay(dict(zip(ids, nights, strict=True)))


def night_of(run_times, **fields):
    rows = {n: reduce_runs([[time] for time in times]) for n, times in run_times.items()}
    return Night(list(rows), Timings.of(rows), **fields)


def noisy_nights(levels, spread=0.005, offset=None, cases=1, seed=1):
    """Five runs a night for each level; cases are called `0`, `1` and so on."""
    noise = random.Random(seed)
    offset = spread / 2 if offset is None else offset

    def runs(level):
        tonight = level * math.exp(noise.gauss(0, offset))
        return [tonight * math.exp(noise.gauss(0, spread)) for _ in range(5)]

    return [night_of({str(case): runs(level) for case in range(cases)}) for level in levels]
