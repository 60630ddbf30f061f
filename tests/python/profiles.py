"""A model of a CUDA program that records its own events, as a trace or as a database.

Times are in milliseconds. The model is simple enough for a test to work out the true answer.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing, contextmanager

MIB = 2**20
CALL = 0.005
PAGEABLE, PINNED = 2, 0.5  # for each MiB, as on the machine of advice_machine.py


class Program:
    def __init__(self, process=100, device=0):
        self.process, self.device = process, device
        self.thread, self.clocks, self.streams = 1, defaultdict(float), defaultdict(float)
        self.calls, self.operations, self.ranges = [], [], []

    @property
    def now(self):
        return self.clocks[self.thread]

    def cpu(self, time):
        self.clocks[self.thread] += time

    def switch(self, thread, after=None):
        """Go on in another thread, which first waits until the time `after`."""
        self.thread = thread
        self.clocks[thread] = max(self.now, after or 0) + CALL

    def call(self, name, time=CALL, until=0):
        start = self.now
        self.clocks[self.thread] = max(start, until) + time
        self.calls.append((name, self.thread, start, self.now, len(self.calls) + 1))
        self.cpu(CALL)

    def issue(self, name, time, stream=7, size=0):
        start = max(self.now + CALL, self.streams[stream])
        self.streams[stream] = start + time
        self.operations.append((name, stream, start, start + time, len(self.calls) + 1, size))

    def kernel(self, time, stream=7, name="kernel", by="cudaLaunchKernel"):
        self.issue(name, time, stream)
        self.call(by)

    def copy(self, mebibytes, way="HtoD", memory="Pageable", stream=7, by="cudaMemcpyAsync"):
        ends = f"{memory} -> Device" if way == "HtoD" else f"Device -> {memory}"
        time = mebibytes * (PAGEABLE if memory == "Pageable" else PINNED)
        self.issue(f"Memcpy {way} ({ends})", time, stream, int(mebibytes * MIB))
        blocks = memory == "Pageable" or "Async" not in by
        self.call(by, until=self.streams[stream] * blocks)

    def sync(self, stream=None, by=None):
        until = self.streams[stream] if stream else max(self.streams.values(), default=0)
        self.call(by or f"cuda{'Stream' if stream else 'Device'}Synchronize", until=until)

    def wait(self, stream, other):
        self.streams[stream] = max(self.streams[stream], self.streams[other])
        self.call("cudaStreamWaitEvent")

    @contextmanager
    def range(self, name, category="user_annotation"):
        start, thread = self.now, self.thread
        yield
        self.ranges.append((name, category, thread, start, self.clocks[thread]))

    def loop(self, step, mark="ProfilerStep#", count=6):
        for number in range(count):
            with self.range(f"{mark}{number}" if mark else "other"):
                step(self)
        return self

    def events(self):
        def event(name, category, owner, start, end, **args):
            times = {"ts": 1.7e12 + start * 1e3, "dur": (end - start) * 1e3}
            place = {"pid": owner[0], "tid": owner[1]}
            return {"ph": "X", "cat": category, "name": name, **place, **times, "args": args}

        for name, category, thread, *span in self.ranges:
            yield event(name, category, (self.process, thread), *span)
        for name, thread, *span, correlation in self.calls:
            if name.startswith("aten::"):
                yield event(name, "cpu_op", (self.process, thread), *span)
            else:
                category = "cuda_runtime" if name.startswith("cuda") else "cuda_driver"
                yield event(name, category, (self.process, thread), *span, correlation=correlation)
        for name, stream, *span, correlation, size in self.operations:
            args = {"device": self.device, "stream": stream, "correlation": correlation}
            args |= {"bytes": size} if size else {}
            yield event(
                name, "gpu_memcpy" if size else "kernel", (self.device, stream), *span, **args
            )


def trace(*programs):
    return {
        "deviceProperties": [{"id": each.device, "name": "Test GPU"} for each in programs],
        "traceEvents": [event for each in programs for event in each.events()],
    }


def write_trace(path, *programs):
    path.write_text(json.dumps(trace(*programs), indent=1))
    return path


def write_database(path, *programs):
    """As in Nsight Systems, a table with no rows is absent."""
    tables, strings = defaultdict(list), {}

    def add(table, start, end, **row):
        tables[table].append({"start": round(start * 1e6), "end": round(end * 1e6), **row})

    def string(text):
        return strings.setdefault(text, len(strings))

    for program in programs:
        process = 2**48 + (program.process << 24)
        tables["TARGET_INFO_GPU"].append({"id": program.device, "name": "Test GPU"})
        for name, _, thread, *span in program.ranges:
            add("NVTX_EVENTS", *span, globalTid=process + thread, text=name)
        for name, thread, *span, number in program.calls:
            row = {"globalTid": process + thread, "nameId": string(f"{name}_v3020")}
            add("CUPTI_ACTIVITY_KIND_RUNTIME", *span, **row, correlationId=number)
        for name, stream, *span, number, size in program.operations:
            row = {"globalPid": process, "deviceId": program.device, "streamId": stream}
            row["correlationId"] = number
            if size:
                add("CUPTI_ACTIVITY_KIND_MEMCPY", *span, **row, bytes=size, **_kinds(name))
            else:
                add("CUPTI_ACTIVITY_KIND_KERNEL", *span, **row, shortName=string(name))
    tables["StringIds"] = [{"id": key, "value": text} for text, key in strings.items()]
    with closing(sqlite3.connect(path)) as database, database:
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            places = ", ".join(f":{column}" for column in rows[0])
            database.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
    return path


def _kinds(name):
    host, to_host = int("Pinned" in name), "DtoH" in name
    return {
        "copyKind": 1 + to_host + 10 * name.startswith(("Fault", "Prefetch", "Evict")),
        "srcKind": 2 if to_host else host,
        "dstKind": host if to_host else 2,
        "migrationCause": {"Fault": 2, "Prefetch": 1, "Evict": 4}.get(name.split()[0]),
    }
