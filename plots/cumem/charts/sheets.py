"""Every chart that some runs give, each under its file's name."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from cumem.analysis.jobs import JOB
from cumem.analysis.points import points_of
from cumem.analysis.pooling import PooledRun, catalogue_of_all
from cumem.analysis.ranking import compares_strategies
from cumem.catalogue import Family
from cumem.charts.chart import Chart
from cumem.charts.families.counters import counter_charts
from cumem.charts.families.file_load import file_load_charts
from cumem.charts.families.gather import gather_charts
from cumem.charts.families.job import job_charts
from cumem.charts.families.lifecycle import lifecycle_charts
from cumem.charts.families.plain import plain_charts
from cumem.charts.families.stall import stall_charts
from cumem.charts.families.strategies import strategy_charts
from cumem.charts.render import Sheet
from cumem.charts.side_by_side import side_by_side_charts
from cumem.model import Case
from cumem.units import counted, shorten

_Shape = Callable[[Sequence[Case]], list[Chart]]
_SHAPE_OF_FAMILY: dict[str, _Shape] = {
    "lifecycle": lifecycle_charts,
    "file_load": file_load_charts,
    "gather": gather_charts,
    JOB: job_charts,
}
_SHAPE_OF_MEASURE: dict[str, _Shape] = {"waiting": stall_charts, "counters": counter_charts}


def charts_of(pooled: PooledRun) -> list[Chart]:
    return [
        _titled(chart, family)
        for family in map(pooled.catalogue.family, pooled.families)
        for chart in _family_charts(pooled, family)
    ]


def _family_charts(pooled: PooledRun, family: Family) -> list[Chart]:
    cases = pooled.families[family.name]
    if not points_of(cases):
        return []
    if shape := _SHAPE_OF_FAMILY.get(family.name) or _SHAPE_OF_MEASURE.get(family.measures):
        return shape(cases) or plain_charts(family, cases)
    if compares_strategies(family, cases):
        return strategy_charts(pooled, cases)
    return plain_charts(family, cases)


def _titled(chart: Chart, family: Family) -> Chart:
    """The family's name, which a filter takes, moves to the notes when it has a title."""
    about = f"{family.name}: {shorten(family.summary or family.title, 400)}"
    notes = [about, *chart.notes] if family.title or family.summary else chart.notes
    return replace(chart, title=f"{shorten(family.label, 80)}: {chart.title}", notes=notes)


def all_sheets(pooled_runs: Sequence[PooledRun], note: str) -> list[Sheet]:
    """With several runs, each has a folder, and the charts that compare them lie above those."""
    if len(pooled_runs) == 1:
        return run_sheets(charts_of(pooled_runs[0]), pooled_runs[0], note)
    sheets = comparison_sheets(pooled_runs, note)
    for number, pooled in enumerate(pooled_runs, start=1):
        sheets += run_sheets(charts_of(pooled), pooled, note, f"run{number}/")
    return sheets


def run_sheets(
    charts: Iterable[Chart], pooled: PooledRun, note: str, prefix: str = ""
) -> list[Sheet]:
    return _sheets(charts, prefix, [pooled.caption], [note, _damage(pooled, "This run")])


def comparison_sheets(pooled_runs: Sequence[PooledRun], note: str) -> list[Sheet]:
    numbered = list(enumerate(pooled_runs, start=1))
    captions = [f"run {number}: {pooled.caption}" for number, pooled in numbered]
    alerts = [note, *(_damage(pooled, f"Run {number}") for number, pooled in numbered)]
    catalogue = catalogue_of_all(pooled_runs)
    charts = [_titled(c, catalogue.family(c.family)) for c in side_by_side_charts(pooled_runs)]
    return _sheets(charts, "", captions, alerts)


def _sheets(
    charts: Iterable[Chart], prefix: str, captions: Sequence[str], alerts: Sequence[str]
) -> list[Sheet]:
    sheets: dict[str, Sheet] = {}
    for chart in charts:
        name = "_".join(filter(None, (_file_stem(chart.family), chart.view)))
        while name in sheets:  # a family may be named like another one's chart
            name += "_"
        sheets[name] = Sheet(prefix + name, chart, captions, [text for text in alerts if text])
    return list(sheets.values())


def _file_stem(family: str) -> str:
    """A name that had to change gets a digest, so that two families never share a file."""
    stem = re.sub(r"[^a-z0-9_]+", "_", family.lower())[:60]
    if stem and stem == family:
        return stem
    return f"{stem}-{sha256(family.encode(errors='replace')).hexdigest()[:8]}".lstrip("-")


def _damage(pooled: PooledRun, subject: str) -> str:
    faults = ["it was cut short"] if any(launch.cut_short for launch in pooled.launches) else []
    if failed := pooled.run.failed:
        faults.append(f"{counted(len(failed), 'case')} failed")
    return f"{subject} is broken: {' and '.join(faults)}." if faults else ""
