"""Collects the events of either format into a `Profile`, within the limit."""

from functools import cache

from cumem.errors import InputError
from cumem.model.profile import Call, Label, Operation, Profile, Tag

MAX_EVENTS = 10_000_000
_LONGEST_SECONDS = 1e10


class Events:
    def __init__(self) -> None:
        self.profile = Profile()
        self._count = 0
        self._label = cache(Label)
        self._ownerless: list[Operation] = []

    def add_call(self, process: str, call: Call) -> None:
        self._admit(call.start, call.end)
        self.profile.processes[process].calls.append(call)

    def add_operation(self, process: str | None, operation: Operation) -> None:
        self._admit(operation.start, operation.end)
        known = self._ownerless if process is None else self.profile.processes[process].operations
        known.append(operation)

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
        self._find_owners()
        processes = self.profile.processes
        self.profile.processes = {name: each for name, each in processes.items() if each.operations}
        if not self.profile.processes:
            raise InputError(
                "it has no CUDA activity. Record it with ProfilerActivity.CUDA among the"
                " activities, or with `nsys profile --trace=cuda,nvtx`"
            )
        return self.profile

    def _admit(self, start: float, end: float) -> None:
        if not -_LONGEST_SECONDS < start <= end < _LONGEST_SECONDS:
            raise ValueError("its start and end are not times in order")
        self._count += 1
        if self._count > MAX_EVENTS:
            raise InputError(f"it is past the limit of {MAX_EVENTS:,} events. Profile fewer steps")

    def _find_owners(self) -> None:
        """An operation belongs to the process that issued it, or else to its GPU's last user."""
        processes = self.profile.processes
        starts = {
            name: {c.correlation: c.start for c in process.calls if c.correlation is not None}
            for name, process in processes.items()
            if self._ownerless and process.calls
        }
        users: dict[int, str] = {}
        strays = []
        for operation in self._ownerless:
            # Each process counts its correlations from one, so the nearest in time is meant.
            key, time = operation.correlation, operation.start
            if found := [(abs(time - s[key]), name) for name, s in starts.items() if key in s]:
                users[operation.device] = min(found)[1]
                processes[users[operation.device]].operations.append(operation)
            else:
                strays.append(operation)
        first = next(iter(starts or processes), "unknown")
        for operation in strays:
            processes[users.get(operation.device, first)].operations.append(operation)
