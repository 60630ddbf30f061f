"""The things that could be changed, each with what it would do to the graph's edges."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from cumem.diagnose.graph import CpuTask, GpuTask, Graph
from cumem.diagnose.steps import Steps
from cumem.diagnose.timeline import RELEASES, Cover, Role
from cumem.model.profile import D2H, FAULTS, H2D, PAGEABLE, Call, Operation, Process, Work

ASSUMED_RATE = 10e9  # bytes a second, of a copy whose size the profile does not give
_WORTH_PINNING, _SMALL, _MANY = 2**16, 2**18, 8
_SAME_BURST = 1e-3  # the longest pause between small copies that could be one
# Before a small copy, its operators' time goes with it, up to a limit, and so does the loop's own.
_COPY_OPERATORS, _LOOP_WORK = 60e-6, 15e-6
SAME_STALL = 250e-6  # the longest pause between migrations in which a fault is still being served
# A copy to the host that is this slow is faulting in a new array. Freeing that takes this share.
_FAULTING_RATE, _FREEING_SHARE, _CALLS_UNTIL_FREED = 3e9, 0.05, 200
PINNED_COPY, PREFETCH = "host_alloc/copy", "managed_global/prefetch"


class Transfer(NamedTuple):
    strategy: str
    to_host: bool
    size: int


class Priced(NamedTuple):
    """A part of an edge that will take a share of a transfer's time, and never longer than now."""

    edge: int
    now: float
    transfer: Transfer
    share: float = 1.0


@dataclass(eq=False)
class Cure:
    kind: str
    events: list[tuple[Call | None, Operation | None]] = field(default_factory=list)
    weights: dict[int, float] = field(default_factory=dict)
    """The new weight of each edge that changes, without its priced part."""
    priced: list[Priced] = field(default_factory=list)
    is_asynchronous: bool = False
    """The thread goes on while a cured copy runs."""


def find_cures(process: Process, graph: Graph, steps: Steps) -> list[Cure]:
    """No event belongs to two of them."""
    finder = _Finder(graph, steps)
    finder.copies()
    finder.allocations()
    for direction in FAULTS:
        finder.faults([each for each in process.operations if each.work is direction])
    return list(finder.cures.values())


def _size(operation: Operation) -> int:
    return operation.size or round((operation.end - operation.start) * ASSUMED_RATE)


class _Finder:
    def __init__(self, graph: Graph, steps: Steps) -> None:
        self._graph, self._steps = graph, steps
        self._first, self._last = steps.boundaries[0], steps.boundaries[-1]
        self.cures: dict[str, Cure] = {}

    def copies(self) -> None:
        merged = set()
        for tasks in self._graph.threads.values():
            for burst in self._bursts(tasks):
                if len(burst) >= _MANY:
                    self._merge(burst)
                    merged |= {copy.issued[0].start for copy, *_ in burst}
        callers = {t.start: call for call in self._calls(Role.COPY) for t in call.issued}
        for stream in self._graph.streams.values():
            for task in stream:
                if task.operation.work in PAGEABLE and task.start not in merged:
                    self._pin(task, callers.get(task.start))

    def allocations(self) -> None:
        for release, acquire in RELEASES.items():
            # A buffer that is kept loses both its allocation and its release.
            tasks = list(self._in_the_loop(self._calls(acquire, release)))
            seconds = sum(task.call.end - task.call.start for task in tasks)
            waits = sum(task.waited for task in tasks) > seconds / 2
            for task in tasks:
                cure = self._cure("blocking_free" if waits else "pinning")
                cure.events.append((task.call, None))
                self._drop_call(cure, task)

    def faults(self, migrations: Sequence[Operation]) -> None:
        """A kernel stalls for pages that come to the GPU, and a thread for those that go back."""
        graph = self._graph
        if not (migrations := sorted(migrations, key=lambda each: each.start)):
            return
        stalls = Cover([(each.start, each.end) for each in migrations], SAME_STALL)
        starts = [each.start for each in migrations]
        sums = [0, *accumulate(map(_size, migrations))]
        cure, direction = self._cure("managed_faults"), migrations[0].work
        cure.events += [(None, each) for each in migrations]
        if direction is Work.FAULT_H2D:
            moments = [task.end for tasks in graph.streams.values() for task in tasks]
        else:
            moments = [task.start for tasks in graph.threads.values() for task in tasks]
        for moment in moments:
            edge, end = graph.edges(moment)[0], graph.times[moment]
            start = end - graph.weights[edge]
            if end > self._first and (stall := stalls.within(start, end)) > 0:
                size = sums[bisect_left(starts, end)] - sums[bisect_left(starts, start)]
                cure.weights[edge] = graph.weights[edge] - stall
                prefetch = Transfer(PREFETCH, direction is Work.FAULT_D2H, size)
                cure.priced.append(Priced(edge, stall, prefetch))

    def _cure(self, kind: str) -> Cure:
        return self.cures.setdefault(kind, Cure(kind))

    def _calls(self, *roles: Role) -> list[CpuTask]:
        tasks = (task for own in self._graph.threads.values() for task in own if task.role in roles)
        inside = (task for task in tasks if self._first <= task.call.start < self._last)
        return sorted(inside, key=lambda task: task.start)

    def _pin(self, task: GpuTask, caller: CpuTask | None) -> None:
        """The copy needs no staging, and an asynchronous call no longer waits for it."""
        operation, graph = task.operation, self._graph
        is_inside = caller or self._first <= operation.start < self._last
        if _size(operation) < _WORTH_PINNING or not is_inside:
            return
        cure = self._cure(operation.work.value)
        cure.events.append((caller.call if caller else None, operation))
        self._reprice(cure, task, _size(operation))
        if caller:
            for edge in (*graph.edges(task.start), *graph.edges(caller.end)):
                cure.weights[edge] = min(graph.weights[edge], graph.usual[edge])
            cure.is_asynchronous |= self._goes_on(caller)
            if "Async" in caller.call.name:
                cure.weights |= dict.fromkeys(graph.edges(caller.end)[1:], -inf)
            seconds = operation.end - operation.start
            if operation.work in D2H and _size(operation) < _FAULTING_RATE * seconds:
                self._spare_free(cure, caller, _FREEING_SHARE * seconds)
        if task.engine_edge is not None:  # pageable copies can overlap; pinned ones fill the link
            cure.weights[task.engine_edge] = 0

    def _following(self, task: CpuTask, count: int) -> list[CpuTask]:
        tasks = self._graph.threads[task.call.thread]
        first = bisect_left(tasks, task.end, key=lambda each: each.start)
        return tasks[first : first + count]

    def _goes_on(self, copy: CpuTask) -> bool:
        roles = [task.role for task in self._following(copy, 1)]
        return "Async" in copy.call.name and roles != [Role.STREAM_SYNC]

    def _spare_free(self, cure: Cure, copy: CpuTask, seconds: float) -> None:
        """No profile shows the free, so it is the thread's next pause that is long enough."""
        for task in self._following(copy, _CALLS_UNTIL_FREED):
            edge = self._graph.edges(task.start)[0]
            if (pause := cure.weights.get(edge, self._graph.weights[edge])) > seconds / 2:
                cure.weights[edge] = max(0.0, pause - seconds)
                return

    def _bursts(self, tasks: Sequence[CpuTask]) -> Iterator[list[list[CpuTask]]]:
        """Small copies that go one way in quick succession, each with the call that awaits it."""
        burst: list[list[CpuTask]] = []
        for previous, task in pairwise([None, *tasks]):
            if task and burst and task.role is Role.STREAM_SYNC and previous is burst[-1][0]:
                burst[-1].append(task)
            if not task or not self._first <= task.call.start <= self._last:
                continue
            is_copy = task.role is Role.COPY and len(task.issued) == 1
            work = task.issued[0].operation.work if is_copy else None
            if burst and (
                (task.role is Role.BOUNDARY and self._steps.marked_by)
                or task.call.start > burst[-1][-1].call.end + _SAME_BURST
                or work in (D2H if burst[0][0].issued[0].operation.work in H2D else H2D)
            ):
                yield burst
                burst = []
            if work in H2D + D2H and _size(task.issued[0].operation) <= _SMALL:
                burst.append([task])
        yield burst

    def _merge(self, burst: Sequence[Sequence[CpuTask]]) -> None:
        """One pinned copy remains: before the first use of its data, or after the last."""
        cure, graph = self._cure("small_copies"), self._graph
        copies = [calls[0].issued[0] for calls in burst]
        total = sum(_size(copy.operation) for copy in copies)
        kept = burst[0] if copies[0].operation.work in H2D else burst[-1]
        cure.is_asynchronous |= self._goes_on(kept[0])
        for calls, copy in zip(burst, copies, strict=True):
            cure.events.append((calls[0].call, copy.operation))
            self._reprice(cure, copy, total, 1 / len(burst))
            for call in calls if calls is not burst[0] else ():
                edge = graph.edges(call.start)[0]
                pause, end = graph.weights[edge], call.call.start
                inside = graph.operators(call.call.thread).within(end - pause, end)
                cure.weights[edge] = max(0.0, pause - min(inside, _COPY_OPERATORS) - _LOOP_WORK)
            if calls is not kept:
                cure.weights |= {e: min(graph.weights[e], 0) for e in graph.edges(copy.start)}
                for call in calls:
                    self._drop_call(cure, call)

    def _in_the_loop(self, tasks: Sequence[CpuTask]) -> Iterator[CpuTask]:
        """Calls that most steps make, or that get again what was released, time after time."""
        boundaries, by_name = self._steps.boundaries, defaultdict(list)
        for task in tasks:
            by_name[task.call.name].append(task)
        again = [
            (a, b) for a, b in pairwise(tasks) if a.role in RELEASES and b.role not in RELEASES
        ]
        for own in by_name.values():
            steps = {bisect_left(boundaries, task.call.end) for task in own}
            if self._steps.is_loop and len(steps) > (len(boundaries) - 1) / 2:
                yield from own
            elif len(again) > 2:  # a call far slower than its like is loading a library
                limit = 10 * median(task.call.end - task.call.start for task in own)
                first, last = again[0][0].start, again[-1][1].start
                between = (task for task in own if first <= task.start <= last)
                yield from (t for t in between if t.call.end - t.call.start - t.waited <= limit)

    def _reprice(self, cure: Cure, task: GpuTask, size: int, share: float = 1.0) -> None:
        edge = self._graph.edges(task.end)[0]
        cure.weights[edge] = 0
        copy = Transfer(PINNED_COPY, task.operation.work not in H2D, size)
        cure.priced.append(Priced(edge, self._graph.weights[edge], copy, share))

    def _drop_call(self, cure: Cure, task: CpuTask) -> None:
        own, *waits = self._graph.edges(task.end)
        cure.weights |= {own: 0, **dict.fromkeys(waits, -inf)}
