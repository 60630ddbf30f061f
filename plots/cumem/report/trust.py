"""Reasons to doubt a run's figures."""

from collections.abc import Iterator

from cumem import units
from cumem.charts.link import measured_ceiling, paper_ceiling, paper_rate
from cumem.charts.machines import Machine
from cumem.charts.points import TRANSFER, Point, points_of
from cumem.model import Context, Run
from cumem.report.findings import Finding

NOISY_SPREAD = 0.5
_SPREAD_SAYS_NOTHING = {"stall", "footprint"}
_ALL_TO_THE_DEVICE = {"gather", "file_load"}
_OVER_MEASURED = 1.1  # the transfers that give the ceiling have noise of their own
_UNCACHED_READS_TAKE = 3  # times as long, at the very least
_CHECKS = {
    "the link's speed": ("cumem_pcie_link", "cumem_pcie_link_max"),
    "NUMA placement": ("cumem_numa_node", "cumem_gpu_numa_node"),
    "other users of the GPU": ("cumem_gpu_other_processes",),
}


def warnings_of(machine: Machine) -> list[Finding]:
    found = [Finding("Broken run", problem) for problem in machine.problems]
    for launch in machine.launches:
        found += _surroundings(launch.context)
    found += _cached_write_combining(machine.run)
    points = points_of(machine.run.cases.values())
    if fast := [point for point in points if beats_link(machine, point)]:
        text = (
            f"{units.counted(len(fast), 'case')} moved host data faster than the link can, so some"
            f" of it may have been cached on the GPU. First: {fast[0].case.identity} at"
            f" {units.rate(fast[0].rate.value)}."
        )
        found.append(Finding("Rate above the link", text))
    if noisy := [point for point in points if is_noisy(point)]:
        worst = max(noisy, key=spread)
        text = (
            f"The spread is over {NOISY_SPREAD:.0%} of the time in {len(noisy):,} of the"
            f" {len(points):,} measured; the widest is {worst.case.identity}"
            f" ({spread(worst):,.0%}). To list them, filter the table for: noisy."
        )
        found.append(Finding(units.counted(len(noisy), "noisy case"), text))
    return list(dict.fromkeys(found))


def unchecked(machine: Machine) -> list[str]:
    """What the context does not tell, so that no warning is not taken for no trouble."""
    context = machine.run.context
    absent = [what for what, keys in _CHECKS.items() if not all(map(context.get, keys))]
    return absent if context.gpu_name else []


def spread(point: Point) -> float:
    time = point.time
    return (time.high - time.low) / time.value


def is_noisy(point: Point) -> bool:
    return point.case.name.family not in _SPREAD_SAYS_NOTHING and spread(point) > NOISY_SPREAD


def beats_link(machine: Machine, point: Point) -> bool:
    context, family = machine.run.context, point.case.name.family
    if not point.has_rate or context.get("cumem_integrated") == "1":
        return False
    if family in _ALL_TO_THE_DEVICE:
        limit = paper_rate(context)
    elif paper := paper_ceiling(machine, point):
        limit = paper.bytes_per_second
    else:
        measured = None if family.startswith(TRANSFER) else measured_ceiling(machine, point)
        limit = measured.bytes_per_second * _OVER_MEASURED if measured else None
    return limit is not None and point.rate.value > limit


def _cached_write_combining(run: Run) -> Iterator[Finding]:
    slowdowns = [
        case.seconds / plain.seconds
        for name, case in run.cases.items()
        if name.startswith("cpu_read/host_alloc_wc/")
        and (plain := run.cases.get(name.replace("_wc/", "/")))
        and case.seconds
        and plain.seconds
    ]
    if slowdowns and max(slowdowns) < _UNCACHED_READS_TAKE:
        text = (
            "The CPU reads host_alloc_wc about as fast as host_alloc, so this host caches it. Its"
            " rows say nothing about write-combined memory elsewhere."
        )
        yield Finding("No write-combining", text)


def _surroundings(context: Context) -> Iterator[Finding]:
    link, most = context.get("cumem_pcie_link"), context.get("cumem_pcie_link_max")
    if link and most and link != most:
        yield Finding("Slow link", f"PCIe ran at {link}, below its maximum of {most}.")
    node, gpu_node = context.get("cumem_numa_node"), context.get("cumem_gpu_numa_node")
    if node and gpu_node and node != gpu_node:
        text = f"Host memory was on node {node} and the GPU is on node {gpu_node}."
        yield Finding("Far NUMA node", text)
    if (others := context.get("cumem_gpu_other_processes")) not in {None, "0"}:
        yield Finding("Shared GPU", f"Other processes on the GPU: {others}.")
