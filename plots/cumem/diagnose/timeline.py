"""A process's calls in order, each with what it does and the GPU operations that it issued."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from math import inf
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from cumem.model.profile import FAULTS, Call, Operation, Process, Ranges, Tag

Span = tuple[float, float]


class Role(Enum):
    COPY = auto()
    STREAM_SYNC = auto()
    DEVICE_SYNC = auto()
    EVENT_SYNC = auto()
    STREAM_WAIT = auto()
    PIN = auto()
    UNPIN = auto()
    ALLOCATE = auto()
    FREE = auto()
    BOUNDARY = auto()
    """No call, but where a step begins or ends."""
    OTHER = auto()


_ROLES = {  # of runtime and driver calls alike; the first that matches
    r"^cu(da)?Memcpy": Role.COPY,
    r"StreamSynchronize": Role.STREAM_SYNC,
    r"(Device|Ctx|Thread)Synchronize": Role.DEVICE_SYNC,
    r"EventSynchronize": Role.EVENT_SYNC,
    r"StreamWaitEvent": Role.STREAM_WAIT,
    r"Async": Role.OTHER,
    r"HostAlloc|[Aa]llocHost|HostRegister|pin_memory": Role.PIN,
    r"FreeHost|HostUnregister": Role.UNPIN,
    r"^cu(daMalloc|MemAlloc)": Role.ALLOCATE,
    r"^cu(da|Mem)Free": Role.FREE,
}
RELEASES = {Role.UNPIN: Role.PIN, Role.FREE: Role.ALLOCATE}


@cache
def _role_of(name: str) -> Role:
    return next((role for words, role in _ROLES.items() if re.search(words, name)), Role.OTHER)


@dataclass(slots=True)
class Action:
    call: Call | None
    """None for an operation whose call is not in the profile."""
    role: Role
    time: float
    operations: tuple[Operation, ...] = ()


def actions_of(process: Process) -> list[Action]:
    """Calls that neither issue work nor wait count as the thread's own work, and are left out."""
    issued: dict[int | None, list[Operation]] = defaultdict(list)
    operations = sorted(process.operations, key=attrgetter("start"))
    for operation in operations:
        if operation.work not in FAULTS:
            issued[operation.correlation].append(operation)
    actions: list[Action] = []
    latest: dict[str, tuple[float, Action]] = {}
    for call in sorted(process.calls, key=lambda call: (call.start, -call.end)):
        own = () if call.correlation is None else tuple(issued.pop(call.correlation, ()))
        role = _role_of(call.name)
        end, outer = latest.get(call.thread, (-inf, None))
        if outer and (call.start + call.end) / 2 < end:  # such as the runtime's call of the driver
            outer.operations += own
        elif own or role is not Role.OTHER:
            actions.append(Action(call, role, call.start, own))
            latest[call.thread] = call.end, actions[-1]
    if strays := {id(operation) for group in issued.values() for operation in group}:
        # Each was issued before it started, and before whatever follows it on its stream.
        times = {id(operation): each.time for each in actions for operation in each.operations}
        following: dict[tuple[int, int], float] = {}
        for operation in reversed(operations):
            stream = operation.device, operation.stream
            if id(operation) in strays:
                following[stream] = min(operation.start, following.get(stream, inf))
                actions.append(Action(None, Role.OTHER, following[stream], (operation,)))
            elif id(operation) in times:
                following[stream] = times[id(operation)]
        actions.sort(key=lambda each: (each.time, inf if each.call else each.operations[0].start))
    return actions


class Cover:
    """The union of some spans. Gaps up to `bridged` count as covered."""

    def __init__(self, spans: ArrayLike, bridged: float = 0) -> None:
        pairs = np.vstack([(-1e12, -1e12), np.reshape(spans, (-1, 2))])
        starts, ends = pairs[np.argsort(pairs[:, 0])].T
        ends = np.maximum.accumulate(ends)
        is_apart = starts[1:] > ends[:-1] + bridged
        starts, ends = starts[np.r_[True, is_apart]], ends[np.r_[is_apart, True]]
        self._starts, self._ends, self._sums = starts.data, ends.data, np.cumsum(ends - starts).data

    @classmethod
    def of(cls, ranges: Ranges, tag: Tag, longer_than: float = 0) -> "Cover":
        spans = np.column_stack([ranges.starts, ranges.ends])
        spans = spans[np.array([label.tag is tag for label in ranges.labels], dtype=bool)]
        return cls(spans[spans[:, 1] - spans[:, 0] > longer_than])

    def within(self, start: float, end: float) -> float:
        return self._until(end) - self._until(start)

    def _until(self, time: float) -> float:
        index = bisect_right(self._starts, time) - 1
        return float(self._sums[index] - max(0.0, self._ends[index] - time))
