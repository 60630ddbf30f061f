"""Invented rows of the families that the recorded sample lacks."""

from itertools import product

from chart_runs import MIB, link_row, ours, with_interval
from cumem.reader.migrate import migrated
from documents import row
from measured_runs import CAMERA, catalogue, timed

SIZE = "size:256MiB"


def described(rows, *families, **context):
    tables = migrated(ours([]))["cumem_catalogue"] | catalogue()
    tables["families"] = [{"name": "workload", "title": "A stated workload"}, *families]
    return ours(rows, **context) | {"cumem_catalogue": tables}


def beside(name, seconds, idle, **counters):
    return row(name, seconds, **with_interval(seconds, 0.05), idle_seconds=idle, **counters)


def interference(name, rows):
    return described(rows, {"name": name, "topic": "interference", "measures": "time"})


def bystander():
    longest = {"host_alloc": 0.09, "register_huge": 0.005}
    rows = [
        beside(
            f"bystander/{memory}/act:{act}/from:{source}/call:{call}/{SIZE}",
            longest[memory] / (1 + 9 * (source == "process")) / (1 + (act == "free")),
            8e-6 if call == "launch" else 2e-4,
            call_p50_seconds=1e-5 if call == "launch" else 2.2e-4,
            call_p99_seconds=2.4e-4,
        )
        for memory, act, source, call in product(
            longest, ("pin", "free"), ("thread", "process"), ("launch", "malloc")
        )
    ]
    rows.append(
        beside("bystander/host_alloc/act:pin/from:thread/call:launch/size:1GiB", 0.36, 8e-6)
    )
    return interference("bystander", rows)


def queueing():
    waits = {"whole": (3.6e-3, 4.8e-3), "chunks": (3e-3, 5e-3), "paced": (8e-5, 5.2e-3)}
    rows = [
        beside(
            f"queueing/host_alloc/{route}/large:{how}/direction:{direction}/{SIZE}",
            waits[how][0] if route == "copy" else 2e-5,
            1e-5,
            large_seconds=waits[how][1],
        )
        for route, how, direction in product(("copy", "zero_copy"), waits, ("h2d", "d2h"))
    ]
    return interference("queueing", rows)


def overlap(slowdown=6):
    kernels = {"host_alloc/copy": 1.01, "host_alloc/zero_copy": slowdown, "pageable/copy": 1.02}
    rows = [
        beside(
            f"overlap/{strategy}/kernel:{kind}/direction:{direction}/{SIZE}",
            1e-4 * (kernels[strategy] if kind == "memory" else 1.01),
            1e-4,
            transfer_seconds=0.01 if "zero" in strategy else 0.005,
            transfer_idle_seconds=0.005,
        )
        for strategy, kind, direction in product(kernels, ("memory", "arithmetic"), ("h2d", "d2h"))
    ]
    return interference("overlap", rows)


def duplex(to_host=20e9):
    def both(strategy, h2d, d2h):
        rates = {"to_device_bytes_per_second": h2d, "to_host_bytes_per_second": d2h}
        return link_row(f"transfer_duplex/{strategy}", 100 * MIB / d2h, 1, 1, **rates)

    return ours([both("host_alloc/copy", 47e9, 45e9), both("host_alloc/zero_copy", 50e9, to_host)])


def blocks():
    """A cost for each call, and a rate. The kernel leads until a batch's calls no longer count."""
    routes = {
        "loop": (3e-6, 55e9),
        "batch": (4e-7, 55e9),
        "zero_copy": (0, 40e9),
        "pitched": (0, 60e9),
    }

    def case(route, kib, count):
        (call, rate), moved = routes[route], kib * 1024 * count
        seconds = 1e-5 + call * count + moved / rate
        counters = {"bytes_per_second": moved / seconds, "submit_seconds": 5e-6 + call * count}
        name = f"blocks_h2d/host_alloc/{route}/block:{kib}KiB/count:{count}"
        return row(name, seconds, **with_interval(seconds, 0.01), **counters)

    rows = [case(*point) for point in product(routes, (1, 8, 32, 256), (16, 2048))]
    family = {"name": "blocks_h2d", "topic": "blocks", "measures": "rate", "leads": True}
    content = described(rows, family)
    content["cumem_catalogue"]["block_routes"] = [
        {"name": "zero_copy", "title": "By a kernel"},
        {"name": "batch", "title": "Batched"},
        {"name": "pitched", "title": "Even rows", "needs_even_rows": True},
    ]
    return content


def file_store():
    times = {"copy_write": 0.2, "ring": 0.05}
    rows = [
        row(f"file_store/{writer}/{SIZE}", t, bytes_per_second=256 * MIB / t)
        for writer, t in times.items()
    ]
    content = described(rows, {"name": "file_store", "topic": "files", "measures": "rate"})
    content["cumem_catalogue"]["writers"] = [{"name": "ring", "title": "Through a ring"}]
    return content


def large_pin():
    times = {"host_alloc": 0.7, "register_anon": 0.3}
    rows = [
        row(f"large_pin/{m}/size:{mib}MiB", t) for m, t in times.items() for mib in (2047, 2049)
    ]
    return described(rows, {"name": "large_pin", "topic": "costs", "measures": "time"})


def camera_rows():
    def measured(strategy, milliseconds, done=120, pinned=96):
        return timed(
            CAMERA,
            strategy,
            milliseconds,
            batches_per_second=done,
            latency_max_seconds=milliseconds * 1.4e-3,
            missed_deadline_share=float(milliseconds > 33),
            busy_cpus=2.5,
            pinned_bytes=pinned * MIB,
        )

    return [
        measured("pageable/copy", 61, done=90, pinned=0),
        measured("host_alloc/copy", 10.1),
        measured("pageable/staged", 10),
        measured("register_anon/copy", 14),
    ]


def camera():
    return described(camera_rows(), cumem_gpu_name="Test GPU")
