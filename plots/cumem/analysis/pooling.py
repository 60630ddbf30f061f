"""Which runs are pooled, and what to call each pool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, reduce
from itertools import combinations
from operator import or_
from statistics import median

from cumem.analysis.points import grouped, is_drawable
from cumem.errors import InputError
from cumem.model import Case, Context, Run, pool_runs
from cumem.model.catalogue import Catalogue
from cumem.reader.machine import SETTINGS, Difference, clashing_case, machine_of
from cumem.text.units import shorten

POOLING_WINDOW_HOURS = 6


@dataclass(frozen=True, eq=False)
class PooledRun:
    """The runs of one machine in one state."""

    runs: tuple[Run, ...]

    @cached_property
    def run(self) -> Run:
        pooled = pool_runs(self.runs)
        cases = {name: self._rate_from_time(case) for name, case in pooled.cases.items()}
        return replace(pooled, cases=cases)

    @property
    def context(self) -> Context:
        return self.run.context

    @property
    def catalogue(self) -> Catalogue:
        return self.run.catalogue

    @cached_property
    def families(self) -> dict[str, list[Case]]:
        return grouped(self.run.cases.values(), lambda case: case.name.family)

    @property
    def is_foreign(self) -> bool:
        """Another project wrote it, so its cases need not be strategies for one task."""
        return not (self.context.is_cumem_bench or self.catalogue.families)

    @property
    def problems(self) -> list[str]:
        return [problem for run in self.runs for problem in run.problems]

    @cached_property
    def skipped_for_gpu(self) -> list[Case]:
        return [case for case in self.run.cases.values() if case.reason.startswith("no usable GPU")]

    @property
    def name(self) -> str:
        context = self.context
        known = context.gpu_name or context.get("cumem_cpu_name") or context.get("host_name")
        return shorten(known or "unknown machine", 48)

    @property
    def caption(self) -> str:
        context = self.context
        parts = [context.gpu_name or ("no GPU" if self.skipped_for_gpu else "GPU unknown")]
        if self.is_foreign:
            parts = [self.name]
        for word, key in (
            ("driver ", "cumem_driver_version"),
            ("CUDA ", "cumem_runtime_version"),
            ("PCIe ", "cumem_pcie_link"),
        ):
            if not self.skipped_for_gpu and (value := context.get(key)):
                parts.append(word + value)
        count = sum(1 for run in self.runs if run.cases)
        parts.append(context.get("cumem_cpu_name") or "")
        parts.append(f"{context.date:%Y-%m-%d}" if context.date else "")
        parts.append(f"{count} runs pooled" if count > 1 else "")
        return " · ".join(shorten(part, 48) for part in parts if part)

    def _rate_from_time(self, case: Case) -> Case:
        """The median of rates is not the rate at the median time, and the two must agree."""
        for run in self.runs if len(case.times) > 1 and is_drawable(case) else ():
            own = run.cases.get(case.identity)
            if own and own.bytes_per_second and min(own.times) > 0:
                moved = own.bytes_per_second / median(1 / time for time in own.times)
                return replace(case, bytes_per_second=moved / median(case.times))
        return case


def group_runs(
    runs: Sequence[Run], *, separate: bool = False, ignoring: str = ""
) -> list[PooledRun]:
    """In the order of their first file. A doctor's file joins its machine's runs.

    `ignoring` is a key of the context in which runs of one pool may differ.
    """
    groups: list[list[Run]] = []
    for run in sorted(runs, key=_is_doctors):
        machine = machine_of(run.context)
        homes = [
            group
            for group in groups
            if all(
                conflict.key == ignoring
                for conflict in _weighed(
                    machine_of(group[0].context).conflicts(machine), group[0], run
                )
            )
        ]
        if not _is_doctors(run):
            homes = [group for group in homes if not separate and _may_join(run, group)][:1]
        for group in homes:
            if run not in group:  # a file that is given twice would show a spread of zero
                group.append(run)
        if not homes:
            groups.append([run])
    return [PooledRun(tuple(group)) for group in groups]


def catalogue_of_all(pooled_runs: Sequence[PooledRun]) -> Catalogue:
    return reduce(or_, (pooled.catalogue for pooled in pooled_runs), Catalogue())


def check_one_machine(runs: Sequence[Run]) -> list[str]:
    """Refuses runs of two machines, whose times would add up to one true of neither.

    Returns a warning for each fact that only some of them record.
    """
    warnings: dict[str, str] = {}
    machines = [(run, machine_of(run.context)) for run in runs]
    for (one, machine), (other, other_machine) in combinations(machines, 2):
        first, second = one.source, other.source
        conflicts = _weighed(machine.conflicts(other_machine), one, other)
        if certain := [str(conflict) for conflict in conflicts if conflict.both_known]:
            raise InputError(
                f"{first} and {second} are not from one machine in one state: {', '.join(certain)}"
            )
        for conflict in conflicts:
            doubt = f"{first} and {second} may not be from one machine in one state: {conflict}"
            warnings.setdefault(conflict.key, doubt)
    return list(warnings.values())


def _weighed(conflicts: Sequence[Difference], one: Run, other: Run) -> list[Difference]:
    """Those that keep these two runs apart."""
    excused = SETTINGS if _is_doctors(one) or _is_doctors(other) else {}
    return [conflict for conflict in conflicts if conflict.key not in excused]


def _is_doctors(run: Run) -> bool:
    return bool(run.doctor) and not run.cases


def _may_join(run: Run, group: Sequence[Run]) -> bool:
    return _close_in_time(group[0], run) and not any(clashing_case(run, other) for other in group)


def _close_in_time(one: Run, other: Run) -> bool:
    first, second = one.context.date, other.context.date
    window = timedelta(hours=POOLING_WINDOW_HOURS)
    return abs(first - second) <= window if first and second else first == second
