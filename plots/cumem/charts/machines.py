"""Which files are launches of one run, and what to call each run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from statistics import median

from cumem.charts.points import (
    SATURATING_BYTES,
    TRANSFER,
    grouped,
    is_drawable,
    is_resident,
    points_of,
)
from cumem.model import Case, Run, pool_launches
from cumem.units import counted, shorten

LAUNCH_WINDOW_HOURS = 6
_SAME_SETUP = (
    "host_name",
    "cumem_gpu_name",
    "cumem_gpu_uuid",
    "cumem_cpu_name",
    "cumem_driver_version",
    "cumem_runtime_version",
    "cumem_kernel_release",
    "cumem_version",
    "cumem_usable_cpus",
    "cumem_numa_node",
    "cumem_huge_pages",
    "cumem_iommu",
)


@dataclass(frozen=True)
class Machine:
    """One machine in one state: its launches, pooled."""

    launches: tuple[Run, ...]

    @cached_property
    def run(self) -> Run:
        pooled = pool_launches(self.launches)
        cases = {name: self._rate_from_time(case) for name, case in pooled.cases.items()}
        return replace(pooled, cases=cases)

    @cached_property
    def families(self) -> dict[str, list[Case]]:
        return grouped(self.run.cases.values(), lambda case: case.name.family)

    @cached_property
    def best_transfers(self) -> dict[str, float | None]:
        """Bytes a second by direction."""
        cases = {way: self.families.get(TRANSFER + way, []) for way in ("h2d", "d2h", "duplex")}
        # One kernel that reads and writes host memory can beat two transfers side by side.
        copies = [case for case in self.families.get("stream_copy", []) if not is_resident(case)]
        cases["duplex"] = cases["duplex"] + copies
        return {way: _best_rate(rivals) for way, rivals in cases.items()}

    @property
    def problems(self) -> list[str]:
        return [problem for launch in self.launches for problem in launch.problems]

    @cached_property
    def skipped_for_gpu(self) -> list[Case]:
        return [case for case in self.run.cases.values() if case.reason.startswith("no usable GPU")]

    @property
    def name(self) -> str:
        context = self.run.context
        known = context.gpu_name or context.get("cumem_cpu_name") or context.get("host_name")
        return shorten(known or "unknown machine", 48)

    @property
    def date(self) -> str:
        date = self.run.context.date
        return f"{date:%Y-%m-%d}" if date else ""

    @property
    def caption(self) -> str:
        context = self.run.context
        parts = [context.gpu_name or ("no GPU" if self.skipped_for_gpu else "GPU unknown")]
        for word, key in (
            ("driver ", "cumem_driver_version"),
            ("CUDA ", "cumem_runtime_version"),
            ("PCIe ", "cumem_pcie_link"),
        ):
            if not self.skipped_for_gpu and (value := context.get(key)):
                parts.append(word + value)
        launches = sum(1 for launch in self.launches if launch.cases)
        parts += [context.get("cumem_cpu_name") or "", self.date]
        parts.append(counted(launches, "launch", "launches") if launches > 1 else "")
        return " · ".join(shorten(part, 48) for part in parts if part)

    def _rate_from_time(self, case: Case) -> Case:
        """The median of rates is not the rate at the median time, and the two must agree."""
        for launch in self.launches if len(case.times) > 1 and is_drawable(case) else ():
            own = launch.cases.get(case.identity)
            if own and own.bytes_per_second and min(own.times) > 0:
                moved = own.bytes_per_second / median(1 / time for time in own.times)
                return replace(case, bytes_per_second=moved / median(case.times))
        return case


def group_launches(runs: Sequence[Run], *, separate: bool = False) -> list[Machine]:
    """Machines in the order of their first file. A doctor's file joins its machine's runs."""
    groups: list[list[Run]] = []
    for run in sorted(runs, key=_is_doctors):
        if _is_doctors(run):
            homes = [group for group in groups if _same_setup(group[0], run)]
        else:
            homes = [group for group in groups if not separate and _one_run(group[0], run)][:1]
        for group in homes:
            if run not in group:  # a file that is given twice would show a spread of zero
                group.append(run)
        if not homes:
            groups.append([run])
    return [Machine(tuple(group)) for group in groups]


def _best_rate(cases: Sequence[Case]) -> float | None:
    """None when there are only transfers that cannot fill the link: small or pageable ones."""
    points = [point for point in points_of(cases) if point.has_rate]
    if not any(p.size >= SATURATING_BYTES and p.case.name.memory != "pageable" for p in points):
        return None
    return max(point.rate.value for point in points)


def _is_doctors(run: Run) -> bool:
    return bool(run.doctor) and not run.cases


def _same_setup(one: Run, other: Run) -> bool:
    return all(one.context.get(key) == other.context.get(key) for key in _SAME_SETUP)


def _one_run(one: Run, other: Run) -> bool:
    first, second = one.context.date, other.context.date
    window = timedelta(hours=LAUNCH_WINDOW_HOURS)
    close = abs(first - second) <= window if first and second else first == second
    return close and _same_setup(one, other)
