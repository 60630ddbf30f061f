"""Collects the events of either format into a `Profile`, in bounded memory."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from cumem.errors import InputError
from cumem.model.profile import FAULTS, Call, Label, Operation, Profile, Tag

MAX_EVENTS = 20_000_000
MAX_KEPT = 500_000
"""Of a longer profile's calls and operations, the last so many are kept."""
_LONGEST_SECONDS = 1e10
_COLUMNS = 5


class Events:
    def __init__(self) -> None:
        self.profile = Profile()
        self._count = 0
        self._label = cache(Label)
        # An object for each would take five times the memory, so what repeats is stored once.
        self._rows = array("d")
        self._shared: dict[tuple[Any, ...], int] = {}

    def add_call(self, process: str, call: Call) -> None:
        self._add(call, 0, (process, call.name, call.thread))

    def add_operation(self, process: str | None, op: Operation) -> None:
        self._add(op, op.size, (process, op.name, op.work, op.device, op.stream))

    def add_range(
        self, owner: tuple[str, str], span: tuple[float, float], tag: Tag, name: str
    ) -> None:
        """`owner` is the process and the thread."""
        self._admit(*span)
        ranges = self.profile.processes[owner[0]].ranges[owner[1]]
        ranges.starts.append(span[0])
        ranges.ends.append(span[1])
        ranges.labels.append(self._label(tag, name))

    def finish(self) -> Profile:
        ownerless = []
        for process, event in self._kept():
            if isinstance(event, Call):
                self.profile.processes[process].calls.append(event)
            elif process is None:
                ownerless.append(event)
            else:
                self.profile.processes[process].operations.append(event)
        self._find_owners(ownerless)
        processes = self.profile.processes
        self.profile.processes = {
            name: each
            for name, each in processes.items()
            if any(operation.work not in FAULTS for operation in each.operations)
        }
        if not self.profile.processes:
            raise InputError(
                "it has no CUDA activity. Record it with ProfilerActivity.CUDA among the"
                " activities, or with `nsys profile --trace=cuda,nvtx`"
            )
        return self.profile

    def _add(self, event: Call | Operation, size: int, shared: tuple[Any, ...]) -> None:
        self._admit(event.start, event.end)
        key = self._shared.setdefault(shared, len(self._shared))
        correlation = -1 if event.correlation is None else event.correlation
        self._rows.extend((event.start, event.end, correlation, size, key))

    def _kept(self) -> Iterator[tuple[Any, Call | Operation]]:
        rows, shared = np.asarray(self._rows).reshape(-1, _COLUMNS), list(self._shared)
        if len(rows) > MAX_KEPT:
            first, rows = rows[:, 0].min(), rows[np.argsort(rows[:, 0])[-MAX_KEPT:]]
            self.profile.skipped_seconds = float(rows[0, 0] - first)
        self._rows = array("d")
        for row in rows:
            start, end, number, size, key = row.tolist()
            process, name, *rest = shared[int(key)]
            correlation = None if number < 0 else int(number)
            if len(rest) == 1:
                yield process, Call(name, start, end, rest[0], correlation)
            else:
                work, device, stream = rest
                yield (
                    process,
                    Operation(work, name, start, end, device, stream, correlation, int(size)),
                )

    def _admit(self, start: float, end: float) -> None:
        if not -_LONGEST_SECONDS < start <= end < _LONGEST_SECONDS:
            raise ValueError("its start and end are not times in order")
        self._count += 1
        if self._count > MAX_EVENTS:
            raise InputError(f"it is past the limit of {MAX_EVENTS:,} events. Profile fewer steps")

    def _find_owners(self, operations: list[Operation]) -> None:
        """A trace names an operation's GPU, but not its process."""
        processes = self.profile.processes
        starts = {
            name: {c.correlation: c.start for c in process.calls if c.correlation is not None}
            for name, process in processes.items()
            if operations and process.calls
        }
        # Each process counts its correlations from one, so each operation votes for the nearest.
        nearest = []
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for operation in operations:
            key, time = operation.correlation, operation.start
            found = [(abs(time - own[key]), name) for name, own in starts.items() if key in own]
            nearest.append(min(found)[1] if found else None)
            votes[operation.device].update(filter(None, nearest[-1:]))
        fallback = [(next(iter(starts or processes), "unknown"), 0)]
        for operation, own in zip(operations, nearest, strict=True):
            usual, count = (votes[operation.device].most_common(1) or fallback)[0]
            is_shared = count < 0.75 * votes[operation.device].total()
            processes[own if own and is_shared else usual].operations.append(operation)
