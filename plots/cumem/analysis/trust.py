"""Reasons to doubt a run's figures."""

from collections.abc import Iterable, Iterator
from statistics import median

from cumem import units
from cumem.analysis.link import Link
from cumem.analysis.points import Point, points_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.ranges import Basis, basis_of
from cumem.analysis.statement import Statement
from cumem.model import Case, Context, Run

NOISY, DISTURBED, ABOVE_THE_LINK = "noisy", "disturbed", "above the link"
_NOISY_WIDTH = 0.5
_DISTURBED_SHARE = 0.1
_TIME_SAYS_LITTLE = {"waiting", "counters"}
_UNCACHED_READS_TAKE = 3  # times as long, at the very least
_CHECKS = {
    "the link's speed": ("cumem_pcie_link", "cumem_pcie_link_max"),
    "NUMA placement": ("cumem_numa_node", "cumem_gpu_numa_node"),
    "other users of the GPU": ("cumem_gpu_other_processes",),
}


def doubtful_points(pooled: PooledRun) -> dict[str, list[Point]]:
    """Under the word that marks them in the table."""
    points, link = points_of(pooled.run.cases.values()), Link(pooled)
    disturbed = {case.identity for case in _launched(pooled) if _total([case], "disturbed_rounds")}
    return {
        NOISY: [point for point in points if _is_noisy(pooled, point)],
        DISTURBED: [point for point in points if point.case.identity in disturbed],
        ABOVE_THE_LINK: [point for point in points if link.is_beaten_by(point)],
    }


def warnings_of(pooled: PooledRun) -> list[Statement]:
    found = [Statement("Broken run", problem) for problem in pooled.problems]
    for launch in pooled.launches:
        found += _surroundings(launch.context)
    found += _cached_write_combining(pooled.run)
    doubtful = doubtful_points(pooled)
    if fast := doubtful[ABOVE_THE_LINK]:
        text = (
            f"{units.counted(len(fast), 'case')} moved host data faster than the link can, so some"
            f" of it may have been cached on the GPU. First: {fast[0].case.identity} at"
            f" {units.rate(fast[0].rate.value)}."
        )
        found.append(Statement("Rate above the link", text))
    disturbed, rounds = _round_counts(pooled)
    if disturbed > _DISTURBED_SHARE * rounds:
        text = (
            f"Something else disturbed {units.counted(disturbed, 'round')}, in"
            f" {units.counted(len(doubtful[DISTURBED]), 'case')}. To list them, filter the table"
            f" for: {DISTURBED}."
        )
        found.append(Statement("Busy machine", text))
    if noisy := doubtful[NOISY]:
        worst = max(noisy, key=lambda point: point.time.relative_width)
        text = (
            f"The range is wider than {_NOISY_WIDTH:.0%} of the time in {len(noisy):,} of the"
            f" {len(points_of(pooled.run.cases.values())):,} measured; the widest is"
            f" {worst.case.identity} ({worst.time.relative_width:,.0%}). To list them, filter the"
            f" table for: {NOISY}."
        )
        found.append(Statement(units.counted(len(noisy), "noisy case"), text))
    return list(dict.fromkeys(found))


def repeatability(pooled: PooledRun) -> str:
    """How far another run may land from this one; empty when nothing was measured."""
    points = points_of(pooled.run.cases.values())
    widths = [p.time.relative_width for p in points if basis_of(p.case) is Basis.ROUNDS]
    if not points:
        return ""
    if not widths:
        return "These rows do not say how well they repeat: another run may land outside a range."
    disturbed, rounds = _round_counts(pooled)
    return (
        f"The median range is {median(widths):.1%} of its case's time, over"
        f" {units.counted(len(widths), 'case')} and {units.counted(rounds, 'round')}."
        f" Disturbed rounds: {disturbed:,}."
    )


def unchecked(pooled: PooledRun) -> list[str]:
    """What the context does not tell, so that no warning is not taken for no trouble."""
    context = pooled.context
    absent = [what for what, keys in _CHECKS.items() if not all(map(context.get, keys))]
    return absent if context.gpu_name else []


def _is_noisy(pooled: PooledRun, point: Point) -> bool:
    measures = pooled.catalogue.family(point.case.name.family).measures
    return measures not in _TIME_SAYS_LITTLE and point.time.relative_width > _NOISY_WIDTH


def _launched(pooled: PooledRun) -> list[Case]:
    """Not pooled, since a median would hide one disturbed launch among three."""
    return [case for launch in pooled.launches for case in launch.cases.values()]


def _round_counts(pooled: PooledRun) -> tuple[int, int]:
    cases = _launched(pooled)
    return _total(cases, "disturbed_rounds"), _total(cases, "rounds")


def _total(cases: Iterable[Case], counter: str) -> int:
    """Over all repetitions, of which a case holds the median."""
    counts = ((case.counters.get(counter, 0), len(case.times)) for case in cases)
    return round(sum(count * repetitions for count, repetitions in counts if 0 < count < 2**31))


def _cached_write_combining(run: Run) -> Iterator[Statement]:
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
        yield Statement("No write-combining", text)


def _surroundings(context: Context) -> Iterator[Statement]:
    link, most = context.get("cumem_pcie_link"), context.get("cumem_pcie_link_max")
    if link and most and link != most:
        yield Statement("Slow link", f"PCIe ran at {link}, below its maximum of {most}.")
    node, gpu_node = context.get("cumem_numa_node"), context.get("cumem_gpu_numa_node")
    if node and gpu_node and node != gpu_node:
        text = f"Host memory was on node {node} and the GPU is on node {gpu_node}."
        yield Statement("Far NUMA node", text)
    if (others := context.get("cumem_gpu_other_processes")) not in {None, "0"}:
        yield Statement("Shared GPU", f"Other processes on the GPU: {others}.")
