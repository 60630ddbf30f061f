"""What a profile of an application holds, whichever tool recorded it. Times are in seconds."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple


class Work(str, Enum):
    """What a GPU operation does."""

    KERNEL = "kernels"
    PAGEABLE_H2D = "pageable_h2d"
    PINNED_H2D = "pinned_h2d"
    PAGEABLE_D2H = "pageable_d2h"
    PINNED_D2H = "pinned_d2h"
    OTHER_COPY = "other_copies"
    FAULT_H2D = "faults_h2d"
    FAULT_D2H = "faults_d2h"


H2D, D2H = (Work.PAGEABLE_H2D, Work.PINNED_H2D), (Work.PAGEABLE_D2H, Work.PINNED_D2H)
PAGEABLE, FAULTS = (Work.PAGEABLE_H2D, Work.PAGEABLE_D2H), (Work.FAULT_H2D, Work.FAULT_D2H)


@dataclass(slots=True)
class Operation:
    work: Work
    name: str
    start: float
    end: float
    device: int
    stream: int
    correlation: int | None
    """The same as that of the call that issued it."""
    size: int = 0
    """In bytes; zero where the profile does not say."""


@dataclass(slots=True)
class Call:
    """A call of the CUDA runtime or driver, or a framework's own call to pin memory."""

    name: str
    start: float
    end: float
    thread: str
    correlation: int | None = None


class Tag(Enum):
    """What a range of a thread's time stands for."""

    STEP = "a step, as the profiler counts them"
    ANNOTATION = "a range that the user named"
    OPERATOR = "a framework's operator"
    SOURCE = "a function of the user's"
    LIBRARY = "a function of a library's"
    LOADER = "a wait for a batch from other processes"


class Label(NamedTuple):
    tag: Tag
    name: str


@dataclass
class Ranges:
    """One thread's, in columns, as there can be millions."""

    starts: "array[float]" = field(default_factory=lambda: array("d"))
    ends: "array[float]" = field(default_factory=lambda: array("d"))
    labels: list[Label] = field(default_factory=list)


@dataclass
class Process:
    calls: list[Call] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    ranges: dict[str, Ranges] = field(default_factory=lambda: defaultdict(Ranges))
    """By thread."""


@dataclass
class Profile:
    processes: dict[str, Process] = field(default_factory=lambda: defaultdict(Process))
    gpu_names: dict[int, str] = field(default_factory=dict)
    uses_torch: bool = False
    skipped_seconds: float = 0.0
    """How much of a long profile's beginning was left out."""
