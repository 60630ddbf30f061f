"""A night: a set of runs on one machine, reduced to what the gate judges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from cumem.errors import InputError
from cumem.gate.remedies import program_of
from cumem.gate.timings import Timing, Timings, timing_of
from cumem.model import Case, Run, Status
from cumem.reader.machine import GPU_NAME, GPU_UUID, METHOD, Machine, clashing_case, machine_of

CLOCK_REFERENCE, MEMORY_REFERENCE = "cumem_reference_seconds", "cumem_reference_memory_seconds"
UNDECIDED_COUNTER = "undecided"
"""1 in a row of the second look whose turns ended with no answer."""


class Footprint(NamedTuple):
    unreturned_bytes: float
    asked_bytes: float


class DoctorOutcome(NamedTuple):
    token: str
    good: bool


class Method(NamedTuple):
    """How a program measured. Times say nothing of those that another method gave."""

    number: str
    changes: tuple[tuple[str, tuple[str, ...]], ...]
    """Methods that moved only some times, each with shell patterns for those cases."""

    def of(self, case: str) -> str:
        """The method that last moved this case's time."""
        number, changes = self.number, dict(self.changes)
        while number.isdecimal() and number in changes:
            if any(fnmatchcase(case, pattern) for pattern in changes[number]):
                break
            number = str(int(number) - 1)
        return number


@dataclass(frozen=True)
class Night:
    names: Sequence[str]
    """The cases of `timings`, in its order."""
    timings: Timings
    machine: Machine = field(default_factory=lambda: Machine({}))
    footprints: Mapping[str, Footprint] = field(default_factory=dict)
    outcomes: Mapping[str, DoctorOutcome] = field(default_factory=dict)
    untimed: Sequence[str] = ()
    """Cases that ran and gave nothing to judge, such as a time of zero."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Why each case that ran in no run was skipped."""
    failed: Mapping[str, str] = field(default_factory=dict)
    """Why each case failed; it may have run in other runs."""
    date: datetime | None = None
    """As its runs give it, which a wrong clock may put far from its place in the history."""
    commit: str = ""
    program: tuple[str, ...] = ()
    cut_short: bool = False
    file_bytes: Mapping[str, int] = field(default_factory=dict)
    """The size of each raw run that the history stored."""
    own_seconds: Mapping[str, float] = field(default_factory=dict)
    """For each case that had a second look, its time in the night's own runs."""
    undecided: Sequence[str] = ()
    """Those of them that it did not decide. The others have the better of their two times."""
    method_changes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    references: Mapping[str, float] = field(default_factory=dict)
    """The seconds that fixed pieces of work took on the host, under their context keys."""

    health: Sequence[Mapping[str, Any]] = ()
    """The fields of each check, as the runs alone show it. It spares `status` parsing them."""

    @cached_property
    def method(self) -> Method:
        changes = tuple((name, tuple(cases)) for name, cases in self.method_changes.items())
        return Method(self.machine.method or "", changes)

    @property
    def ran(self) -> list[str]:
        return [*self.names, *self.footprints, *self.outcomes, *self.untimed]

    @property
    def all_names(self) -> list[str]:
        return list(dict.fromkeys([*self.ran, *self.failed, *self.skipped]))


def summarise(runs: Sequence[Run], rechecks: Sequence[Run] = ()) -> Night:
    """`rechecks` measured the suspects again. The better of the two results stands."""
    everything = [*runs, *rechecks]
    measuring = measuring_runs(runs or rechecks)
    _require_one(GPU_NAME, "a GPU", everything)
    _require_one(GPU_UUID, "a GPU", everything)
    _require_one(METHOD, "a method", measuring)
    untimed_families = {
        name
        for run in everything
        for name, family in run.catalogue.families.items()
        if family.measures == "counters"
    }
    timings: dict[str, Timing] = {}
    footprints: dict[str, Footprint] = {}
    ran: dict[str, None] = {}
    own_seconds, again = {}, _measured(rechecks)
    undecided = [name for name in again if again[name][0].counters.get(UNDECIDED_COUNTER)]
    for group in (_measured(runs), again):
        for name, cases in group.items():
            ran[name] = None
            if name.partition("/")[0] in untimed_families:
                if footprint := _footprint(cases):
                    footprints[name] = min(footprint, footprints.get(name, footprint))
            elif all(min(case.times) > 0 for case in cases):
                timing = timing_of(cases)
                own = timings.get(name, timing)
                timings[name] = own if name in undecided else _better(own, timing)
                if name in again:
                    own_seconds[name] = own.seconds
    failed = _reasons(everything, Status.FAILED)
    skipped = _reasons(everything, Status.SKIPPED)
    contexts = [run.context for run in measuring]
    return Night(
        names=list(timings),
        timings=Timings.of(timings),
        machine=Machine(
            {**machine_of(*(run.context for run in runs)).facts, **machine_of(*contexts).facts}
        ),
        footprints=footprints,
        outcomes=_outcomes(everything),
        untimed=[name for name in ran if name not in timings and name not in footprints],
        skipped={n: why for n, why in skipped.items() if n not in ran and n not in failed},
        failed=failed,
        date=min((context.date for context in contexts if context.date), default=None),
        commit=next(filter(None, (context.get("commit") for context in contexts)), ""),
        program=program_of(contexts[0]),
        cut_short=bool(cut_short_problems(everything)),
        own_seconds=own_seconds,
        undecided=undecided,
        method_changes={name: each.cases for name, each in measuring[0].catalogue.methods.items()},
        references={
            key: median(seconds)
            for key in (CLOCK_REFERENCE, MEMORY_REFERENCE)
            if (seconds := [s for context in contexts if (s := context.reference_seconds(key))])
        },
    )


def measuring_runs(runs: Sequence[Run]) -> Sequence[Run]:
    """Those that speak for the night: a doctor's file may be older than the rest."""
    return [run for run in runs if run.cases] or runs


def refuse_namesakes(runs: Sequence[Run]) -> None:
    """One name from two programs may mean two things, whose times must not be pooled."""
    for one, other in combinations(runs, 2):
        if name := clashing_case(one, other):
            raise InputError(
                f"{one.source} and {other.source} come from two programs, and both have {name}:"
                " give each program's runs on their own, and a history of their own"
            )


def cut_short_problems(runs: Sequence[Run]) -> list[str]:
    return [run.problems[0] for run in runs if run.cut_short]


def _require_one(key: str, what: str, runs: Sequence[Run]) -> None:
    sources = {machine_of(run.context).facts.get(key): run.source for run in runs}
    if len(sources.keys() - {None}) > 1:
        listed = ", ".join(f"{source} ({value})" for value, source in sources.items() if value)
        raise InputError(f"runs that are pooled must share {what}, and these do not: {listed}")


def _measured(runs: Sequence[Run]) -> dict[str, list[Case]]:
    cases = defaultdict(list)
    for run in runs:
        for name, case in run.cases.items():
            if case.measured:
                cases[name].append(case)
    return cases


def _reasons(runs: Sequence[Run], status: Status) -> dict[str, str]:
    cases = (case for run in runs for case in run.cases.values())
    return {case.identity: case.reason for case in cases if case.status is status}


def _better(first: Timing, again: Timing) -> Timing:
    first = first._replace(tail_seconds=float(np.fmin(first.tail_seconds, again.tail_seconds)))
    if again.seconds >= first.seconds:
        return first
    return first._replace(seconds=again.seconds, fastest_seconds=again.fastest_seconds)


def _footprint(cases: Sequence[Case]) -> Footprint | None:
    counted = [case.counters for case in cases if "unreturned_bytes" in case.counters]
    if not counted:
        return None
    unreturned = median(counters["unreturned_bytes"] for counters in counted)
    return Footprint(max(unreturned, 0), counted[0].get("asked_bytes", cases[0].name.size or 0))


def _outcomes(runs: Sequence[Run]) -> dict[str, DoctorOutcome]:
    outcomes: dict[str, DoctorOutcome] = {}
    for experiment in (e for run in runs for answer in run.doctor for e in answer.experiments):
        if experiment.good or experiment.name not in outcomes:
            outcomes[experiment.name] = DoctorOutcome(experiment.outcome, experiment.good)
    return outcomes
