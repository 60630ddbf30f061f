"""What a results file holds, whichever version of Google Benchmark wrote it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from functools import cached_property, reduce
from operator import or_
from statistics import median

from cumem.model.catalogue import Catalogue
from cumem.model.names import CaseName, parse_name

_WORST_CASES = ("max_seconds", "latency_max_seconds")


class Status(Enum):
    MEASURED = "measured"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Case:
    """One case. Only a measured one has times, a rate and counters."""

    identity: str
    status: Status
    reason: str = ""
    times: tuple[float, ...] = ()
    """Seconds, one for each repetition; one in all when the file has only aggregates."""
    bytes_per_second: float | None = None
    counters: Mapping[str, float] = field(default_factory=dict)
    """The median of each counter."""
    label: str = ""
    deviation: float = 0
    """In seconds, of the `repetitions` that a file with only aggregates sums up."""
    repetitions: int = 0
    resident: bool = field(default=False, compare=False)
    """The catalogue says that its route does not cross PCIe."""

    @cached_property
    def name(self) -> CaseName:
        return parse_name(self.identity)

    @property
    def measured(self) -> bool:
        return self.status is Status.MEASURED

    @property
    def seconds(self) -> float | None:
        """The median time, or None for a case that was not measured."""
        return median(self.times) if self.times else None


@dataclass(frozen=True)
class Experiment:
    """One thing that the doctor tried. `outcome` is a stable token, `detail` is prose."""

    name: str
    outcome: str
    good: bool
    detail: str
    figures: Mapping[str, float]


@dataclass(frozen=True)
class DoctorAnswer:
    id: str
    question: str
    answer: str
    why: str
    advice: str
    experiments: tuple[Experiment, ...]


@dataclass(frozen=True)
class Context:
    """The machine and the command. `values` has each scalar of the file's context as text."""

    values: Mapping[str, str]
    date: datetime | None

    def get(self, key: str) -> str | None:
        """The value, or None when it is absent, `unknown`, or of a link that carries no data."""
        value = self.values.get(key)
        is_idle_link = key.startswith("cumem_pcie_") and not self.uses_pcie
        return None if value in {None, "", "unknown"} or is_idle_link else value

    def amount(self, key: str) -> int | None:
        """The value as a whole number."""
        text = self.get(key) or ""
        return int(text) if text.isdecimal() and len(text) < 19 else None

    @property
    def uses_pcie(self) -> bool:
        """Jetson and Grace Hopper reach host memory another way, whatever link NVML reports."""
        keys = ("cumem_integrated", "cumem_pageable_memory_access_uses_host_page_tables")
        return all(self.values.get(key) != "1" for key in keys)

    @property
    def is_cumem_bench(self) -> bool:
        return any(key.startswith("cumem_") for key in self.values)

    @property
    def gpu_name(self) -> str | None:
        return self.get("cumem_gpu_name")

    def reference_seconds(self, key: str) -> float | None:
        """What a fixed piece of work took on the host."""
        with suppress(ValueError):
            if 0 < (seconds := float(self.get(key) or "")) < 1:
                return seconds
        return None

    @property
    def planned_cases(self) -> int | None:
        return self.amount("cumem_planned_cases")


@dataclass(frozen=True)
class Run:
    """One run of a benchmark program. `cases` is keyed by identity, in the file's order."""

    source: str = field(compare=False)
    context: Context
    cases: Mapping[str, Case]
    doctor: tuple[DoctorAnswer, ...] = ()
    damage: str | None = None
    """Where the file broke off, when only the rows before that point were recovered."""
    catalogue: Catalogue = field(default_factory=Catalogue, repr=False)

    @property
    def recovered(self) -> bool:
        return self.damage is not None

    @property
    def cut_short(self) -> bool:
        return self.recovered or self._lacks_cases or self.context.get("cumem_finished") == "0"

    @property
    def _lacks_cases(self) -> bool:
        return len(self.cases) < (self.context.planned_cases or 0)

    @property
    def failed(self) -> list[Case]:
        return [case for case in self.cases.values() if case.status is Status.FAILED]

    @property
    def problems(self) -> list[str]:
        """Why the run is broken, a sentence each; empty for a sound run."""
        problems = []
        if self.damage:
            problems.append(f"{self.damage}; recovered {len(self.cases)} case(s)")
        elif self._lacks_cases:
            planned = self.context.planned_cases
            problems.append(f"the run was cut short after {len(self.cases)} of {planned} cases")
        elif self.cut_short:
            problems.append("the run was cut short before every case had all of its rounds")
        if failed := self.failed:
            first = failed[0]
            problems.append(f"{len(failed)} case(s) failed, first {first.identity}: {first.reason}")
        return [f"{self.source}: {problem}" for problem in problems]


def pool_cases(samples: Sequence[Case]) -> Case:
    """One case from its repetitions or runs. A failure in any of them fails it."""
    for sample in samples:
        if sample.status is Status.FAILED:
            return sample
    measured = [sample for sample in samples if sample.measured]
    if len(measured) <= 1:
        return (measured or samples)[0]
    rates = [s.bytes_per_second for s in measured if s.bytes_per_second is not None]
    keys = dict.fromkeys(key for sample in measured for key in sample.counters)
    return replace(
        measured[0],
        times=tuple(time for sample in measured for time in sample.times),
        bytes_per_second=median(rates) if rates else None,
        counters={
            key: _pooled(key, [s.counters[key] for s in measured if key in s.counters])
            for key in keys
        },
    )


def _pooled(counter: str, values: Sequence[float]) -> float:
    """A worst case stays the worst, however few runs met it."""
    return max(values) if counter in _WORST_CASES else median(values)


def pool_runs(runs: Sequence[Run]) -> Run:
    """Several runs on one machine as one. Ask each for its `problems` first."""
    samples: dict[str, list[Case]] = {}
    for run in runs:
        for case in run.cases.values():
            samples.setdefault(case.identity, []).append(case)
    return replace(
        max(runs, key=lambda run: len(run.cases)),
        cases={identity: pool_cases(group) for identity, group in samples.items()},
        doctor=next((run.doctor for run in runs if run.doctor), ()),
        catalogue=reduce(or_, (run.catalogue for run in runs)),
    )
