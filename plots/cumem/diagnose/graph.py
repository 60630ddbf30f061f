"""A profile as a graph: moments, and edges that say how soon one can follow another.

A moment's edge from the predecessor that it really waited for has the measured delay, and its
other edges have their usual delay. So an unchanged replay gives every measured time exactly.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import merge, nlargest
from itertools import chain
from math import inf
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from cumem.diagnose.steps import Steps
from cumem.diagnose.timeline import RELEASES, Action, Cover, Role
from cumem.model.profile import D2H, H2D, PAGEABLE, Call, Operation, Process, Tag, Work

Floats = NDArray[np.float64]
_Stream = tuple[int, int]
_After = list[tuple[int, float]]
"""Moments to follow, each with the usual delay."""

_ORIGIN = 0
_CALL, _QUEUED = 10e-6, 1e-6  # a call or a launch, and the gap between queued operations
_PROMPT = 50e-6  # what follows this soon is a reaction
_SKEW = 100e-6  # between the CPU's clock and the GPU's
_IDLE, _HANDOVER = 200e-6, 400e-6  # the shortest wait of a thread, and the longest to wake it
_STARVED = 3e-3  # a loader hands over a batch that is ready in less
# What a profiler adds for each range that it records, each launch and each step, and the most that
# this makes up of a thread's work. They come from timing PyTorch programs with and without it.
_PER_RANGE, _PER_LAUNCH, _PER_STEP, _PROFILER_SHARE = 2.2e-6, 4e-6, 100e-6, 0.5
_HOLDS_THE_DRIVER = {Role.COPY, Role.PIN, Role.UNPIN, Role.ALLOCATE, Role.FREE}


@dataclass(slots=True)
class GpuTask:
    operation: Operation
    start: int
    end: int
    engine_edge: int | None = None
    """From the copy before it in the same direction."""


@dataclass(slots=True)
class CpuTask:
    call: Call
    role: Role
    start: int
    end: int
    issued: tuple[GpuTask, ...]
    waited: float = 0.0
    """For the GPU, if it is a free."""


class Graph:
    """Moments are numbered so that every edge leads to a later number."""

    def __init__(self, process: Process, actions: Sequence[Action], steps: Steps) -> None:
        self.times = array("d", [min(actions[0].time, steps.boundaries[0])])
        self.weights, self.usual = array("d"), array("d")
        self._sources, self._targets, self._first_edges = array("i"), array("i"), array("i", [0, 0])
        self.threads: dict[str, list[CpuTask]] = defaultdict(list)
        self.streams: dict[_Stream, list[GpuTask]] = defaultdict(list)
        self.step_ends: list[int] = []
        """For each boundary, the moment when the work before it is done."""
        self.starved = Cover.of(process.ranges[steps.thread], Tag.LOADER, _STARVED)
        self.operators = cache(lambda thread: Cover.of(process.ranges[thread], Tag.OPERATOR))
        self._last_stream: dict[str, _Stream] = {}
        self._last_copy: dict[tuple[int, bool], GpuTask] = {}
        self._unfinished: dict[_Stream, GpuTask] = {}
        self._launchers: set[str] = set()
        self._last_wait = _ORIGIN
        self._work_edges: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._steps, self._has_calls = steps, bool(process.calls)
        marks = (
            Action(Call("", time, time, steps.thread), Role.BOUNDARY, time)
            for time in steps.boundaries
        )
        for action in merge(marks, actions, key=attrgetter("time")):
            if action.call:
                self._add_call(action.call, action)
            else:
                self._add_operation(action.operations[0], None, [])
        self.profiler_shares = self._profiler_shares(process)
        """For each edge, how much of it is the profiler's own work."""

    def edges(self, moment: int) -> range:
        """Those that lead to it. The first is from its own thread, or its own start."""
        return range(self._first_edges[moment], self._first_edges[moment + 1])

    def replay(self, weights: Floats) -> Floats:
        """Each step's time."""
        times = [-inf] * len(self.times)
        times[_ORIGIN] = self.times[_ORIGIN]
        for source, target, weight in zip(self._sources, self._targets, weights.data, strict=True):
            if (time := times[source] + weight) > times[target]:
                times[target] = time
        return np.diff([times[moment] for moment in self.step_ends])

    def _moment(self, time: float, after: _After) -> int:
        moment, times = len(self.times), self.times
        awaited = after[0] if len(after) == 1 else max(after, key=lambda e: times[e[0]] + e[1])
        for edge in after:
            delay = time - times[edge[0]]
            self._sources.append(edge[0])
            self._targets.append(moment)
            self.weights.append(delay if edge is awaited else min(delay, edge[1]))
            self.usual.append(edge[1])
        times.append(time)
        self._first_edges.append(len(self.weights))
        return moment

    def _add_call(self, call: Call, action: Action) -> None:
        start = self._moment(call.start, self._before_call(call))
        self._work_edges[call.thread].extend(self.edges(start))
        entered = [(start, _CALL), *((task.end, _CALL) for task in self._holders(call))]
        issued = tuple([self._add_operation(each, call, entered) for each in action.operations])
        awaited = self._awaited(call, action.role, issued)
        end = self._moment(call.end, [*entered, *((task.end, _CALL) for task in awaited)])
        task = CpuTask(call, action.role, start, end, issued)
        self.threads[call.thread].append(task)
        if action.role in RELEASES:
            until = max([call.start, *(each.operation.end for each in awaited)])
            task.waited = min(until, call.end) - call.start
        elif action.role is Role.STREAM_WAIT:
            self._last_wait = end
        elif action.role is Role.BOUNDARY:
            work = [each.end for each in self._unfinished.values()]
            work += [end] * (self._has_calls or not work)
            done = max(self.times[moment] for moment in work)
            self.step_ends.append(self._moment(done, [(moment, 0) for moment in work]))

    def _before_call(self, call: Call) -> _After:
        """The time since the thread's last call is its own work, unless it waited for another."""
        own = self.threads[call.thread]
        last = own[-1].end if own else _ORIGIN
        gap = call.start - self.times[last]
        if gap < _IDLE and own:
            return [(last, gap)]
        since = self.times[last]
        starved = self.starved.within(since, call.start) * (call.thread == self._steps.thread)
        others = (task for tasks in self.threads.values() for task in tasks[-2:])
        ended = [e for e in others if e.call.end <= call.start and e.call.thread != call.thread]
        if other := max(ended, key=lambda each: each.call.end, default=None):
            delay = call.start - other.call.end
            if other.call.thread in self._launchers:  # as autograd's thread takes turns with ours
                is_woken, busy = not starved, 0.0
            else:  # a thread that loads or pins often ends by chance while we work
                is_woken = delay < _HANDOVER and (other.role is not Role.PIN or bool(starved))
                is_woken &= not starved or self.weights[self._first_edges[other.start]] < _STARVED
                busy = self.operators(call.thread).within(since, other.call.end) if is_woken else 0
            if not own or (is_woken and delay < gap / 2):
                return [(last, delay + busy), (other.end, delay)]
        if starved > _STARVED:  # the loader's processes keep their pace whatever this one does
            return [(last, gap - starved), (_ORIGIN, call.start - self.times[_ORIGIN])]
        return [(last, gap)]

    def _holders(self, call: Call) -> list[CpuTask]:
        """Another thread's pageable copy or allocation can keep a call out of the driver."""
        since = max(call.start + _PROMPT, call.end - _HANDOVER)
        return [
            task
            for tasks in self.threads.values()
            for task in tasks[-1:]
            if task.role in _HOLDS_THE_DRIVER and since < task.call.end <= call.end
        ]

    def _add_operation(self, operation: Operation, call: Call | None, launch: _After) -> GpuTask:
        key = operation.device, operation.stream
        stream = self.streams[key]
        after, ready = list(launch), call.end if call else -inf
        if stream:
            after.append((stream[-1].end, _QUEUED))
            ready = max(ready, stream[-1].operation.end)
        # Profiles do not say which streams an event joins, so any that had finished may be meant.
        if self._last_wait > (stream[-1].end if stream else _ORIGIN):
            joined = self._finished(operation.start, self._last_wait)
            after += [(task.end, _QUEUED) for task in nlargest(4, joined, attrgetter("end"))]
        if operation.start > ready + _PROMPT:  # something on another stream held it up
            after += [(task.end, _QUEUED) for task in self._latest(ready, operation.start)]
        engine, engine_edge = (operation.device, operation.work in H2D), None
        is_transfer = operation.work in H2D or operation.work in D2H
        ahead = self._last_copy.get(engine) if is_transfer else None
        if ahead and ahead.operation.start <= operation.start:
            engine_edge = len(self.weights) + len(after)
            after.append((ahead.end, 0))
        start = self._moment(operation.start, after or [(_ORIGIN, 0)])
        task = GpuTask(operation, start, self._moment(operation.end, [(start, 0)]), engine_edge)
        stream.append(task)
        if is_transfer:
            self._last_copy[engine] = task
        thread = call.thread if call else self._steps.thread
        self._last_stream[thread] = key
        if operation.work is Work.KERNEL:
            self._launchers.add(thread)
        if operation.work is Work.KERNEL or thread == self._steps.thread:
            self._unfinished[key] = task  # another thread's copy is for a later step
        return task

    def _awaited(self, call: Call, role: Role, issued: Sequence[GpuTask]) -> list[GpuTask]:
        """The GPU's work that a call cannot return before."""

        def drained(*streams: list[GpuTask]) -> list[GpuTask]:
            return [s[-1] for s in streams if s and s[-1].operation.end <= call.end + _SKEW]

        if role is Role.DEVICE_SYNC or role in RELEASES:
            return drained(*self.streams.values())
        if role is Role.EVENT_SYNC:
            return list(self._finished(call.end))
        if role is Role.STREAM_SYNC:
            last = self._last_stream.get(call.thread)
            own = drained(self.streams[last]) if last else []
            if own and own[0].operation.end > call.end - _PROMPT:
                return own
            return own + self._latest(max(call.start, call.end - _SKEW), call.end)
        return self._blockers(call, role, issued[0]) if issued else []

    def _blockers(self, call: Call, role: Role, issued: GpuTask) -> list[GpuTask]:
        """A call that issues work waits for its own copy, or for room in a full queue."""
        operation, is_long = issued.operation, call.end - call.start > _PROMPT
        if role is Role.COPY and operation.start <= call.end + _SKEW:
            is_staged = operation.work in PAGEABLE and (is_long or operation.work in D2H)
            if is_staged or ("Async" not in call.name and operation.end <= call.end + _SKEW):
                return [issued]
        is_queue_full = is_long and operation.start > call.end + _STARVED
        return self._latest(call.start, call.end) if is_queue_full else []

    def _finished(self, time: float, before: float = inf) -> Iterator[GpuTask]:
        """Each stream's last task that had ended by then, of those issued before a moment."""
        for tasks in self.streams.values():
            count = bisect_right(tasks, before, key=attrgetter("end"))
            if count := bisect_right(tasks, time, hi=count, key=attrgetter("operation.end")):
                yield tasks[count - 1]

    def _latest(self, start: float, end: float) -> list[GpuTask]:
        """The last task to end in that time, if any did."""
        within = (task for task in self._finished(end) if task.operation.end > start)
        return nlargest(1, within, attrgetter("operation.end"))

    def _profiler_shares(self, process: Process) -> Floats:
        weights, shares = np.asarray(self.weights), np.zeros(len(self.weights))
        for thread, found in self._work_edges.items():
            edges = np.asarray(found)
            edges = edges[(weights[edges] > 0) & (np.asarray(self._sources)[edges] != _ORIGIN)]
            ends = np.asarray(self.times)[np.asarray(self._targets)[edges]]
            starts = np.sort(process.ranges[thread].starts)
            events = np.searchsorted(starts, ends) - np.searchsorted(starts, ends - weights[edges])
            shares[edges] = np.minimum(events * _PER_RANGE / weights[edges], _PROFILER_SHARE)
        for task in chain.from_iterable(self.threads.values()):
            if task.role is Role.OTHER:
                edge = self._first_edges[task.end]
                shares[edge] = _PER_LAUNCH / max(self.weights[edge], _PER_LAUNCH / _PROFILER_SHARE)
            elif task.role is Role.BOUNDARY and self._steps.is_profilers:
                for edge in self.edges(task.start):
                    shares[edge] += _PER_STEP / max(self.weights[edge], _PER_STEP)
        return shares
