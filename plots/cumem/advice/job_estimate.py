"""A job's race, estimated from a stored run: a batch is CPU work, copies and a kernel in a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from cumem.advice.cost_reader import CostReader
from cumem.advice.estimate import Estimate
from cumem.advice.job_ways import ways_for
from cumem.advice.names import (
    COPY,
    CPU_COPY,
    CPU_READ,
    CPU_WRITE,
    FILE_LOAD,
    LIFECYCLE,
    PAGEABLE,
    REGISTER_FILLED,
    REGISTERED_HEAP,
)
from cumem.advice.route_costs import ring_cost
from cumem.advice.rows import Rows
from cumem.advice.workload import Cache
from cumem.analysis.link import DUPLEX
from cumem.analysis.race import Contender, Decision, Job
from cumem.analysis.ranges import Range, is_time
from cumem.model import Run
from cumem.model.catalogue import WorkloadStrategy

_HALF_RANGE = 1.05  # at least, so that estimates within a tenth of each other tie
_BACKLOG_SECONDS = 1.0  # for how long batches arrive, where they queue without end
_FREE = Estimate()
_UNLIKE_ITS_CASES = "file/read_pinned"  # `file_load` pins the whole file; a race reuses a buffer
_INWARD, _OUTWARD = ("transfer_h2d", "stream_read"), ("transfer_d2h", "stream_write")


@dataclass
class _Batch:
    copies: Estimate
    read: Estimate
    write: Estimate = _FREE
    other_cpu: Estimate = _FREE
    link_share: float = 1.0
    """Of the copies' time, what the link needs while one batch goes in as another comes out."""
    copies_hold_the_thread: bool = True
    setup: float = 0.0
    pinned_bytes: int = 0
    ring_bytes: int = 0


@dataclass(frozen=True)
class _Pace:
    seconds: float
    """What a race would be ranked by."""
    period: float
    latencies: list[float]
    """In the long run."""


class _Costs:
    """Seconds at any size. It records what was lacking, and how far rows were stretched."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.lacking, self.beyond = rows, "", 1.0

    def __call__(self, stem: str, size: int, counter: str | None = None) -> Estimate:
        if not size:
            return _FREE
        reader = CostReader(self.rows, size)
        cost = reader.cost(stem, counter)
        for gap in reader.gaps:
            why = f"{gap.status.value}: {gap.reason}" if gap.status else f"the run lacks {stem}"
            self.lacking = self.lacking or why
        if cost.value and not is_time(cost.value):
            self.lacking = self.lacking or f"{stem} is damaged"
        self.beyond = max(self.beyond, reader.beyond_measured)
        return cost

    def of_both(self, job: Job, stem: str) -> Estimate:
        return self(stem, job.in_bytes) + self(stem, job.out_bytes)

    def of_ring(self, ring_bytes: int) -> float:
        """Zero where the run does not say: it is no part of a batch's time."""
        return ring_cost(CostReader(self.rows, ring_bytes), ring_bytes).value if ring_bytes else 0.0

    def first_measured(self, *stems: str) -> str:
        return next(filter(self.rows.has, stems), stems[0])

    def ring_bytes(self, stem: str, size: int) -> int:
        return CostReader(self.rows, size).bytes_counter(stem, "ring_bytes")


def estimate(run: Run, job: Job, cache: Cache = Cache.WARM) -> Decision:
    rows, contenders, left_out = Rows(run), [], {}
    gpu_bytes = run.context.amount("cumem_gpu_memory_bytes")
    for place, way in enumerate(ways_for(rows, job)):
        costs = _Costs(rows)
        is_managed = rows.catalogue.memory(way.memory).home == "managed"
        if way.splits or is_managed or way.name == _UNLIKE_ITS_CASES:
            left_out[way.name] = "only a race can time it"
        elif gpu_bytes and _device_bytes(job, way) > gpu_bytes:
            left_out[way.name] = "the batches in flight do not fit the GPU's memory"
        else:
            from_file = job.source == "file"
            batch = (
                _from_file(costs, job, way, cache) if from_file else _from_memory(costs, job, way)
            )
            if costs.lacking:
                left_out[way.name] = costs.lacking
            else:
                contenders.append(_contender(job, way, batch, place, costs))
    contenders.sort(key=lambda contender: contender.time.value)
    return Decision(job, tuple(contenders), left_out, run.context, is_estimate=True)


def _from_memory(costs: _Costs, job: Job, way: WorkloadStrategy) -> _Batch:
    sizes = job.in_bytes, job.out_bytes
    is_pinned = bool(costs.rows.catalogue.memory(way.memory).pinned)
    stems = [costs.first_measured(*(f"{f}/{way.name}" for f in fs)) for fs in (_INWARD, _OUTWARD)]
    batch = _Batch(
        read=costs(f"{CPU_READ}/{PAGEABLE}", job.out_bytes),
        copies=sum(map(costs, stems, sizes), _FREE),
        link_share=_link_share(costs.rows, way, stems, sizes),
        copies_hold_the_thread=not is_pinned,
        pinned_bytes=sum(sizes) * is_pinned,
        ring_bytes=max(map(costs.ring_bytes, stems, sizes)),
    )
    lifecycle, is_repeated = f"{LIFECYCLE}/{way.memory}", job.buffers == "new"
    if job.source == "any":
        batch.write = costs(f"{CPU_WRITE}/{PAGEABLE}", job.in_bytes)
        if is_repeated:
            lifecycle = costs.first_measured(f"{lifecycle}/pool:warm", lifecycle)
    elif way.memory == REGISTERED_HEAP:
        lifecycle = f"{REGISTER_FILLED}/{PAGEABLE}"
    elif way.memory == PAGEABLE:
        return batch
    else:  # through pinned buffers that are kept
        batch.other_cpu = costs.of_both(job, f"{CPU_COPY}/{way.memory}")
        is_repeated = False
    getting = costs.of_both(job, lifecycle)
    batch.other_cpu += getting * is_repeated
    batch.setup = getting.value * (not is_repeated)
    return batch


def _link_share(
    rows: Rows, way: WorkloadStrategy, stems: Sequence[str], sizes: Sequence[int]
) -> float:
    costs, both = _Costs(rows), min(sizes)
    inward, outward = (costs(stem, size).value for stem, size in zip(stems, sizes, strict=True))
    in_turn = sum(costs(stem, both).value for stem in stems)
    saved = in_turn - costs(f"{DUPLEX}/{way.name}", both).value
    if costs.lacking or saved <= 0:
        return 1.0
    return max(inward, outward, inward + outward - saved) / (inward + outward)


def _from_file(costs: _Costs, job: Job, way: WorkloadStrategy, cache: Cache) -> _Batch:
    stem = f"{FILE_LOAD}/{way.route}/cache:{cache.value}"
    load = costs(stem, job.in_bytes) + costs(stem, job.in_bytes, "release_seconds")
    return _Batch(
        read=costs(f"{CPU_READ}/{PAGEABLE}", job.out_bytes),
        copies=load + costs(f"{_OUTWARD[0]}/{PAGEABLE}/{COPY}", job.out_bytes),
        pinned_bytes=job.in_bytes * bool(costs.rows.catalogue.loader(way.route).pins_file),
        ring_bytes=costs.ring_bytes(stem, job.in_bytes),
    )


def _contender(
    job: Job, way: WorkloadStrategy, batch: _Batch, place: int, costs: _Costs
) -> Contender:
    cpu, copies = batch.write + batch.read + batch.other_cpu, batch.copies
    pace, quick, slow = (
        _pace(job, way, batch, cpu_seconds, copy_seconds)
        for cpu_seconds, copy_seconds in zip(cpu.ends, copies.ends, strict=True)
    )
    buffers = job.threads * job.in_flight
    counters = {
        "batches_per_second": min(1 / pace.period, (job.rate or inf) * job.threads),
        "pinned_bytes": batch.pinned_bytes * buffers + batch.ring_bytes * job.threads,
        "device_bytes": _device_bytes(job, way),
        "setup_seconds": batch.setup * buffers + costs.of_ring(batch.ring_bytes) * job.threads,
        "write_seconds": batch.write.value,
        "read_seconds": batch.read.value,
    }
    # The model has no jitter: it can tell that batches will be late, but not that none will.
    if late := sum(latency > (job.deadline_seconds or inf) for latency in pace.latencies):
        counters["missed_deadline_share"] = late / len(pace.latencies)
    time = Range(pace.seconds, quick.seconds, slow.seconds).widened_to(_HALF_RANGE)
    return Contender(way, time, counters, place, beyond_measured=costs.beyond)


def _pace(job: Job, way: WorkloadStrategy, batch: _Batch, cpu: float, link: float) -> _Pace:
    gpu = job.kernel_seconds
    if way.in_place:
        link, gpu = 0.0, gpu + link * job.passes
    alone = cpu + link + gpu
    # All threads share one link and one GPU, and a stall keeps batches from overlapping.
    turn = max(link * (1 if way.stalls else batch.link_share), gpu)
    thread = cpu + link * batch.copies_hold_the_thread
    period = max(turn, max(thread, alone / (1 if way.stalls else job.in_flight)) / job.threads)
    if not job.rate:
        return _Pace(period, period, [period * job.threads * job.in_flight])
    queued = job.threads if job.arrivals == "together" else 1
    latencies = [alone + ahead * turn for ahead in range(queued)]
    if way.stalls:  # each waits for the last one's kernel
        latencies = latencies[-1:] * queued
    overload = max(0.0, period * job.rate * job.threads - 1)
    mean = sum(latencies) / queued + overload * _BACKLOG_SECONDS / 2
    return _Pace(mean, period, [inf] if overload else latencies)


def _device_bytes(job: Job, way: WorkloadStrategy) -> int:
    return 0 if way.in_place else (job.in_bytes + job.out_bytes) * job.threads * job.in_flight
