"""Reasons to doubt a run's figures."""

from collections.abc import Iterable
from statistics import median

from cumem.analysis.intervals import Basis, basis_of
from cumem.analysis.link import Link
from cumem.analysis.points import Point, points_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.statement import Statement
from cumem.model import Case, Run
from cumem.text import units

NOISY, DISTURBED, IMPOSSIBLE = "noisy", "disturbed", "impossible rate"
_NOISY_WIDTH = 0.5
_DISTURBED_SHARE = 0.1
_TIME_SAYS_LITTLE = {"waiting", "counters"}
_UNCACHED_READS_TAKE = 3  # times as long, at the very least
_COMBINED, _PINNED = "/host_alloc_wc", "/host_alloc"


def doubtful_points(pooled: PooledRun, whole: PooledRun) -> dict[str, list[Point]]:
    """Those of `pooled`, a part of `whole`, under the word that marks them in the table."""
    points, link = points_of(pooled.run.cases.values()), Link(whole)
    disturbed = {case.identity for case in _unpooled(pooled) if _total([case], "disturbed_rounds")}
    return {
        NOISY: [point for point in points if _is_noisy(pooled, point)],
        DISTURBED: [point for point in points if point.case.identity in disturbed],
        IMPOSSIBLE: [point for point in points if link.is_beaten_by(point)],
    }


def warnings_of(pooled: PooledRun, whole: PooledRun) -> list[Statement]:
    found = [Statement("Broken run", problem) for problem in pooled.problems]
    if cached_write_combined(pooled.run, whole.run):
        text = (
            "The CPU reads host_alloc_wc about as fast as host_alloc, so this host caches it. Its"
            " rows say nothing about write-combined memory, and are set aside."
        )
        found.append(Statement("No write-combining", text))
    doubtful = doubtful_points(pooled, whole)
    if fast := doubtful[IMPOSSIBLE]:
        text = (
            f"{units.counted(len(fast), 'case')} moved host data faster than the PCIe link can."
            f" No chart or finding uses such a case. First: {fast[0].case.identity} at"
            f" {units.rate(fast[0].rate.value)}."
        )
        found.append(Statement(units.counted(len(fast), "impossible rate"), text))
    disturbed, rounds = _round_counts(pooled)
    if is_busy(disturbed, rounds):
        text = (
            f"Something else disturbed {units.counted(disturbed, 'round')}, in"
            f" {units.counted(len(doubtful[DISTURBED]), 'case')}. To list them, filter the table"
            f" for: {DISTURBED}."
        )
        found.append(Statement("Busy machine", text))
    if noisy := doubtful[NOISY]:
        worst = max(noisy, key=lambda point: point.time.relative_width)
        text = (
            f"The interval is wider than {_NOISY_WIDTH:.0%} of the time in {len(noisy):,} of the"
            f" {len(points_of(pooled.run.cases.values())):,} measured; the widest is"
            f" {worst.case.identity} ({worst.time.relative_width:,.0%}). To list them, filter the"
            f" table for: {NOISY}."
        )
        found.append(Statement(units.counted(len(noisy), "noisy case"), text))
    return list(dict.fromkeys(found))


def is_busy(disturbed_rounds: float, rounds: float) -> bool:
    return disturbed_rounds > _DISTURBED_SHARE * rounds


def is_mostly_disturbed(pooled: PooledRun) -> bool:
    disturbed, rounds = _round_counts(pooled)
    return disturbed > rounds / 2


def gaps_of(pooled: PooledRun) -> list[Statement]:
    """Why there is little to conclude."""
    cases = pooled.run.cases.values()
    if skipped := pooled.skipped_for_gpu:
        count = f"{len(skipped):,} of {units.counted(len(cases), 'case')}"
        text = f"Skipped {count} ({skipped[0].reason}), so this run cannot rank strategies."
        return [Statement("No GPU", text)]
    if points_of(cases):
        return []
    if pooled.run.doctor and not cases:
        return [Statement("Cases", "This run holds only the doctor's answers.")]
    return [Statement("Cases", f"None of {units.counted(len(cases), 'case')} was measured.")]


def repeatability(pooled: PooledRun) -> str:
    """How far another run may land from this one; empty when nothing was measured."""
    points = points_of(pooled.run.cases.values())
    widths = [p.time.relative_width for p in points if basis_of(p.case) is Basis.ROUNDS]
    if not points:
        return ""
    if not widths:
        return "These rows do not say how well they repeat: another run may land elsewhere."
    disturbed, rounds = _round_counts(pooled)
    return (
        f"The median interval is {median(widths):.1%} of its case's time, over"
        f" {units.counted(len(widths), 'case')} and {units.counted(rounds, 'round')}."
        f" Disturbed rounds: {disturbed:,}."
    )


def _is_noisy(pooled: PooledRun, point: Point) -> bool:
    measures = pooled.catalogue.family(point.case.name.family).measures
    return measures not in _TIME_SAYS_LITTLE and point.time.relative_width > _NOISY_WIDTH


def _unpooled(pooled: PooledRun) -> list[Case]:
    """Not pooled, since a median would hide one disturbed run among three."""
    return [case for run in pooled.runs for case in run.cases.values()]


def _round_counts(pooled: PooledRun) -> tuple[int, int]:
    cases = _unpooled(pooled)
    return _total(cases, "disturbed_rounds"), _total(cases, "rounds")


def _total(cases: Iterable[Case], counter: str) -> int:
    """Over all repetitions, of which a case holds the median."""
    counts = ((case.counters.get(counter, 0), len(case.times)) for case in cases)
    return round(sum(count * repetitions for count, repetitions in counts if 0 < count < 2**31))


def cached_write_combined(chosen: Run, whole: Run) -> list[str]:
    """The cases that only repeat a pinned twin, since the host caches write-combined memory."""
    if not _caches_write_combined(whole):
        return []
    return [name for name in chosen.cases if _COMBINED in name and _twin(name) in chosen.cases]


def _caches_write_combined(run: Run) -> bool:
    slowdowns = [
        case.seconds / plain.seconds
        for name, case in run.cases.items()
        if name.startswith(f"cpu_read{_COMBINED}/")
        and (plain := run.cases.get(_twin(name)))
        and case.seconds
        and plain.seconds
    ]
    return bool(slowdowns) and max(slowdowns) < _UNCACHED_READS_TAKE


def _twin(name: str) -> str:
    return name.replace(_COMBINED, _PINNED)
