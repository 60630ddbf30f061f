"""A user's own workload, as the `workload` family states it."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from cumem.errors import InputError
from cumem.model.catalogue import Calls, WorkloadStrategy
from cumem.model.names import CaseName
from cumem.text.console import quoted
from cumem.text.sizes import parse_size
from cumem.text.units import counted, round_duration, size_label

FAMILY = "workload"
_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": 10**9}
_TIME = re.compile(r"(\d{1,12}(?:\.\d{0,12})?|\.\d{1,12})\s*(\w+)")
_STARTS = {"any": "a buffer of our choice", "pageable": "ordinary memory", "file": "files"}
# The program's own limits.
_LIMITS = {"passes": (1, 1000), "threads": (1, 64), "in_flight": (1, 16), "rate": (1, 1e6)}
_LONGEST_KERNEL_SECONDS = 10


@dataclass(frozen=True)
class Job:
    in_bytes: int = 0
    out_bytes: int = 0
    source: str = "any"
    buffers: str = "reused"
    passes: int = 1
    kernel_seconds: float = 0.0
    code: str | None = None
    """The name of the user's own kernel."""
    threads: int = 1
    in_flight: int = 1
    rate: float | None = None
    """Batches a second, for each thread."""
    arrivals: str = "together"
    deadline_seconds: float | None = None
    split: bool = False

    def __post_init__(self) -> None:
        for key, (least, most) in _LIMITS.items():
            if (value := getattr(self, key)) is not None and not least <= value <= most:
                name = key.replace("_", "-")
                raise InputError(f"{name} must be from {least:g} to {most:,.0f}, not {value:g}")
        if self.kernel_seconds > _LONGEST_KERNEL_SECONDS:
            raise InputError(f"the kernel may take {_LONGEST_KERNEL_SECONDS} s at most")

    @property
    def only_moves(self) -> bool:
        """A load or a download, which has to end in device memory or start there."""
        return not (self.kernel_seconds or self.code or (self.in_bytes and self.out_bytes))

    def tailor(self, way: WorkloadStrategy) -> WorkloadStrategy:
        """Without the calls for what this job does not have."""
        has = {"in": self.in_bytes, "out": self.out_bytes, "kernel": not self.only_moves}

        def needed(calls: Calls) -> Calls:
            return tuple(call for call in calls if has.get(way.only_with.get(call, ""), True))

        return replace(way, setup=needed(way.setup), batch=needed(way.batch))

    @property
    def description(self) -> str:
        start = _STARTS.get(self.source, self.source)
        is_new = self.buffers == "new" and self.source != "file"
        each = " each" * (self.threads > 1)
        parts = {
            f"{size_label(self.in_bytes)} in from {start}": self.in_bytes,
            f"{size_label(self.out_bytes)} out": self.out_bytes,
            "new buffers for each batch": is_new,
            f"a {round_duration(self.kernel_seconds)} kernel": self.kernel_seconds,
            f"the kernel {self.code}": self.code,
            counted(self.passes, "pass", "passes"): self.passes > 1,
            "which may be split": self.split,
            counted(self.threads, "thread"): self.threads > 1,
            f"{self.in_flight} in flight{each}": self.in_flight > 1,
            f"{self.rate or 0:g} batches a second{each}": self.rate,
            "arriving in turn": self.arrivals == "spread",
            f"a deadline of {round_duration(self.deadline_seconds or 0)}": self.deadline_seconds,
        }
        return ", ".join(text for text, applies in parts.items() if applies)


def parse_seconds(text: str) -> float:
    """To the nanosecond, so that `0.003s` and `3ms` are the same job."""
    if text.strip() == "0":
        return 0.0
    parts = _TIME.fullmatch(text.strip().lower())
    if not parts or parts[2] not in _NANOSECONDS:
        raise InputError(f"{quoted(text)} is not a time with a unit, such as 500us, 3ms or 0.04s")
    return round(Fraction(parts[1]) * _NANOSECONDS[parts[2]]) / 1e9


def parse_bytes(text: str) -> int:
    return 0 if text == "0B" else parse_size(text)


def job_of(name: CaseName) -> Job | None:
    """None for a name that states no job."""
    part = name.parameters.get
    if name.family != FAMILY or not name.route:
        return None
    source, rate, deadline = part("source", "any"), part("rate"), part("deadline")
    try:
        return Job(
            in_bytes=parse_bytes(part("in", "")),
            out_bytes=parse_bytes(part("out", "")),
            source=source,
            buffers=part("buffers", default_buffers(source)),
            passes=int(part("passes", "1")),
            kernel_seconds=parse_seconds(part("kernel", "0")),
            code=part("code"),
            threads=int(part("threads", "1")),
            in_flight=int(part("in_flight", "1")),
            rate=float(rate) if rate else None,
            arrivals=part("arrivals", "together"),
            deadline_seconds=parse_seconds(deadline) if deadline else None,
            split=part("split") == "yes",
        )
    except (ValueError, OverflowError):
        return None


def default_buffers(source: str) -> str:
    return "new" if source == "file" else "reused"
