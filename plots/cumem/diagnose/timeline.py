"""A process's calls in order, each with what it does and the GPU operations that it issued."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import accumulate
from math import inf
from operator import attrgetter

from cumem.model.profile import FAULTS, Call, Operation, Process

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

    def __init__(self, spans: Iterable[Span], bridged: float = 0) -> None:
        self._starts, self._ends = [-1e12], [-1e12]
        for start, end in sorted(spans):
            if start > self._ends[-1] + bridged:
                self._starts.append(start)
                self._ends.append(end)
            self._ends[-1] = max(self._ends[-1], end)
        self._sums = list(accumulate(e - s for s, e in zip(self._starts, self._ends, strict=True)))

    def __bool__(self) -> bool:
        return len(self._starts) > 1

    def within(self, start: float, end: float) -> float:
        return self._until(end) - self._until(start)

    def _until(self, time: float) -> float:
        index = bisect_right(self._starts, time) - 1
        return self._sums[index] - max(0.0, self._ends[index] - time)
