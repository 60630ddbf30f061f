"""What a run says, in a few sentences. Each is left out when the run lacks its cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from cumem import units
from cumem.advice import Advice
from cumem.charts.catalogue import is_strategy_family
from cumem.charts.families.footprint import leaks
from cumem.charts.families.stall import waits
from cumem.charts.families.strategies import ranking
from cumem.charts.link import measured_ceiling
from cumem.charts.machines import Machine
from cumem.charts.points import (
    TRANSFER,
    Point,
    at_size,
    grouped,
    largest_size,
    points_of,
    series_of,
)
from cumem.charts.side_by_side import JUDGED_BY_COUNTERS
from cumem.report.outlook import KERNEL, PLAIN_WAY, Outlook

_MANY_BATCHES = 1000
_NEAR = 0.05


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str


def findings_of(machine: Machine, outlook: Outlook) -> list[Finding]:
    """The most useful first."""
    found = [
        *_without_gpu(machine),
        *_choices(outlook),
        *_kernel(machine),
        *_lifecycle(machine),
        *_stalls(machine),
        *_files(machine),
        *_leaks(machine),
    ]
    if len(found) < 4:
        found += _cpu_access(machine)
    return found or [_tally(machine)]


def comparison_findings(machines: Sequence[Machine]) -> list[Finding]:
    """Each run against the first, over the cases that both measured."""
    timed = (c for c in machines[0].run.cases.values() if c.name.family not in JUDGED_BY_COUNTERS)
    first = {point.case.identity: point.seconds for point in points_of(timed)}
    found = []
    for number, machine in enumerate(machines[1:], start=2):
        points = points_of(machine.run.cases.values())
        ratios = {n: p.seconds / first[n] for p in points if (n := p.case.identity) in first}
        text = "They have no measured case in common."
        if ratios:
            low, high = min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__)
            text = (
                f"Over {units.counted(len(ratios), 'case')} in common, run {number} takes a median"
                f" {units.times(median(ratios.values()))} the time of run 1, from"
                f" {units.times(ratios[low])} ({low}) to {units.times(ratios[high])} ({high})."
            )
        found.append(Finding(f"Run {number} against run 1", text))
    return found


def _largest(machine: Machine, family: str) -> list[Point]:
    """At the largest size, fastest first."""
    cases = machine.families.get(family, [])
    return sorted(points_of(at_size(cases, largest_size(cases))), key=lambda p: p.seconds)


def _tally(machine: Machine) -> Finding:
    cases = machine.run.cases.values()
    text = f"{len(points_of(cases)):,} of {units.counted(len(cases), 'case')} measured."
    if machine.run.doctor and not cases:
        text = "This run holds only the doctor's answers."
    return Finding("Cases", text)


def _without_gpu(machine: Machine) -> Iterator[Finding]:
    cases = machine.run.cases.values()
    if skipped := machine.skipped_for_gpu:
        count = f"{len(skipped):,} of {units.counted(len(cases), 'case')}"
        text = f"Skipped {count} ({skipped[0].reason}), so this run cannot rank strategies."
        yield Finding("No GPU", text)


def _choices(outlook: Outlook) -> Iterator[Finding]:
    for size in dict.fromkeys(outlook.sizes[-1:] + outlook.sizes[:1]):
        once, often = outlook.advise(size, 1), outlook.advise(size, _MANY_BATCHES)
        roughly = " roughly" * once.workload.is_small
        text = f"Predicted{roughly} for one batch: {_winner(once)}."
        change = next((lead for lead in once.leads[1:] if not lead.tied), None)
        if change:
            text += f" From {change.from_batches:,} batches {change.strategy} overtakes it."
        else:
            text += f" For {_MANY_BATCHES:,} batches: {_winner(often)}."
        if unranked := sum(bool(left.lacking) for left in once.left_out):
            text += f" The run lacks cases to rank {unranked} more."
        yield Finding(f"Arrays of {units.size_label(size)}", text)


def _winner(advice: Advice) -> str:
    best = advice.ranking[0]
    text = best.strategy
    if advice.tied:
        others = [prediction.strategy for prediction in advice.tied[1:]]
        text += f" (tied with {others[0] if len(others) == 1 else f'{len(others)} others'})"
    text += f", {units.duration(best.seconds)}" + " (extrapolated)" * best.extrapolated
    plain = next((p for p in advice.ranking[1:] if p.strategy == PLAIN_WAY and not p.tied), None)
    return text + (f" against {units.duration(plain.seconds)} for {PLAIN_WAY}" if plain else "")


def _kernel(machine: Machine) -> Iterator[Finding]:
    families = [family for family in machine.families if is_strategy_family(machine, family)]
    if not families:
        return
    family = min(families, key=lambda name: (name != KERNEL, name.startswith(TRANSFER)))
    crossing, resident = ranking(machine.families[family])
    best, *rest = crossing or resident
    top = best.rate.value
    text = f"{family} at {units.size_label(best.size)} reaches {units.rate(top)} with {best.series}"
    if not family.startswith(TRANSFER) and (ceiling := measured_ceiling(machine, best)):
        text += f", {top / ceiling.bytes_per_second:.0%} of the link's ceiling"
    if near := sum(point.rate.value >= top * (1 - _NEAR) for point in rest):
        text += f"; {near} more {'is' if near == 1 else 'are'} within {_NEAR:.0%}"
    text += "."
    if len(rest) > near:
        text += f" The slowest, {rest[-1].series}, gets {units.rate(rest[-1].rate.value)}."
    if crossing and resident:
        text += f" Data already on the GPU runs at {units.rate(resident[0].rate.value)}."
    yield Finding("Bandwidth", text)


def _lifecycle(machine: Machine) -> Iterator[Finding]:
    on_host = [p for p in _largest(machine, "lifecycle") if p.case.name.memory != "device"]
    if not on_host or not on_host[0].size:
        return
    ends = dict.fromkeys(
        f"{units.duration(point.seconds)} ({point.series})" for point in (on_host[0], on_host[-1])
    )
    span = "from " * (len(ends) > 1) + " to ".join(ends)
    size = units.size_label(on_host[0].size)
    yield Finding("Set-up", f"Getting, touching and releasing {size} of host memory takes {span}.")


def _stalls(machine: Machine) -> Iterator[Finding]:
    points = points_of(c for c in machine.families.get("stall", []) if "waited_share" in c.counters)
    sentences = []
    for call, group in grouped(points, lambda p: p.case.name.parameters.get("call")).items():
        free = [series_of(point.case, "call") for point in group if not waits(point)]
        if len(free) < len(group):
            verb = {"alloc": "Allocating", "free": "Freeing"}.get(call or "", f"The call {call}")
            count = f"{len(group) - len(free)} of {units.counted(len(group), 'kind')} of memory"
            but = f"; not for {units.listed(free, 3)}" if free else ""
            sentences.append(f"{verb} waits for an unrelated kernel for {count}{but}.")
    if points:
        yield Finding("Stalls", " ".join(sentences) or "No measured call waited for a kernel.")


def _files(machine: Machine) -> Iterator[Finding]:
    points = [point for point in _largest(machine, "file_load") if point.has_rate and point.size]
    by_cache = grouped(points, lambda point: point.case.name.parameters.get("cache", "any"))
    parts = [
        f"{units.rate(best.rate.value)} {cache} ({series_of(best.case, 'cache')})"
        for cache, (best, *_) in by_cache.items()
    ]
    if parts:
        size = units.size_label(points[0].size)
        yield Finding("Files", f"At best, a file of {size} loads at {units.listed(parts, 3)}.")


def _leaks(machine: Machine) -> Iterator[Finding]:
    kept = [
        f"{point.series} ({units.amount(point.case.counters['unreturned_bytes'])})"
        for point in _largest(machine, "footprint")
        if leaks(point)
    ]
    if kept:
        yield Finding("Footprint", f"Memory did not come back from {units.listed(kept, 4)}.")


def _cpu_access(machine: Machine) -> Iterator[Finding]:
    parts = [
        f"{verb} {units.size_label(best.size)} of {best.series} at {units.rate(best.rate.value)}"
        for family, verb in (("cpu_read", "reads"), ("cpu_write", "writes"))
        for best in _largest(machine, family)[:1]
        if best.has_rate and best.size
    ]
    if parts:
        yield Finding("CPU", f"One thread {' and '.join(parts)}.")
