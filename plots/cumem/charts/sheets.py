"""Every chart that some runs give, each under its file's name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from cumem.advice.summary import Forecast
from cumem.advice.workload import JOB, WORKLOAD
from cumem.analysis.comparison import own_settings, run_names
from cumem.analysis.overview import overview_of, streaming_overviews
from cumem.analysis.points import points_of
from cumem.analysis.pooling import catalogue_of_all
from cumem.analysis.ranking import compares_strategies
from cumem.analysis.trust import is_mostly_disturbed
from cumem.analysis.view import View
from cumem.charts.break_even import break_even_charts
from cumem.charts.chart import Chart
from cumem.charts.families.counters import counter_charts
from cumem.charts.families.files import file_charts
from cumem.charts.families.foreign import foreign_chart
from cumem.charts.families.harm import harm_charts
from cumem.charts.families.job import job_charts
from cumem.charts.families.lifecycle import lifecycle_charts
from cumem.charts.families.plain import plain_charts
from cumem.charts.families.stall import stall_charts
from cumem.charts.families.strategies import strategy_charts
from cumem.charts.families.sweep import sweep_charts
from cumem.charts.families.workload import workload_charts
from cumem.charts.overview import overview_chart, streaming_chart
from cumem.charts.render import Sheet
from cumem.charts.side_by_side import side_by_side_charts
from cumem.charts.winner_map import winner_map
from cumem.health import Verdict, health_of_view
from cumem.model import Case
from cumem.model.catalogue import Family
from cumem.text.units import counted, shorten

_Shape = Callable[[View, Sequence[Case]], list[Chart]]
"""Gives nothing for cases that do not fit it."""
_SHAPE_OF_FAMILY: dict[str, _Shape] = {
    "lifecycle": lifecycle_charts,
    JOB: job_charts,
    WORKLOAD: workload_charts,
}
_SHAPE_OF_MEASURE: dict[str, _Shape] = {"waiting": stall_charts, "counters": counter_charts}
_SHAPE_OF_TOPIC: dict[str, _Shape] = {"files": file_charts, "interference": harm_charts}


def overview_charts(view: View) -> list[Chart]:
    main, streaming = overview_of(view), streaming_overviews(view)
    return ([overview_chart([main])] if main else []) + (
        [streaming_chart(streaming)] if streaming else []
    )


def measured_charts(view: View) -> list[Chart]:
    return [
        _described(chart, family)
        for family in map(view.words.catalogue.family, view.families)
        for chart in _family_charts(view, family)
    ]


def predicted_charts(view: View, forecast: Forecast) -> list[Chart]:
    maps = [winner_map(choices) for choices in forecast.maps]
    return maps + break_even_charts(view.words, forecast)


def is_main(view: View, chart: Chart) -> bool:
    """A finding of a family that leads its topic, or of any family where none leads."""
    own, families = view.words.catalogue.family(chart.family), view.words.catalogue.families
    is_led = any(family.leads and family.topic == own.topic for family in families.values())
    return chart.is_finding and (own.leads or not is_led)


def _family_charts(view: View, family: Family) -> list[Chart]:
    cases = view.families[family.name]
    if not points_of(cases):
        return []
    if view.whole.is_foreign:
        return [foreign_chart(family.name, cases)]
    shape = (
        _SHAPE_OF_FAMILY.get(family.name)
        or _SHAPE_OF_MEASURE.get(family.measures)
        or _SHAPE_OF_TOPIC.get(family.topic)
        or (strategy_charts if compares_strategies(family, cases) else sweep_charts)
    )
    charts = shape(view, cases)
    # A workload that gives no chart has only times that cannot be true.
    return charts if charts or shape is workload_charts else plain_charts(view, cases)


def _described(chart: Chart, family: Family) -> Chart:
    """The family's name, which a filter takes, moves to the notes when it has a title."""
    about = f"{family.name}: {shorten(chart.summary or family.summary or family.title, 400)}"
    notes = [about, *chart.notes] if family.title or family.summary else chart.notes
    return replace(chart, subject=f"{shorten(family.label, 80)}: {chart.subject}", notes=notes)


def all_sheets(
    forecasts: Mapping[View, Forecast], note: str, *, brief: bool = False
) -> list[Sheet]:
    """With several runs, each has a folder, and the charts that compare them lie above those."""
    several = len(forecasts) > 1
    sheets = comparison_sheets(list(forecasts), note) if several else []
    for number, (view, forecast) in enumerate(forecasts.items(), start=1):
        measured, predicted = measured_charts(view), predicted_charts(view, forecast)
        if brief:
            measured = [chart for chart in measured if is_main(view, chart)]
        charts = overview_charts(view) + measured + predicted[: 1 if brief else None]
        sheets += run_sheets(charts, view, note, f"run{number}/" * several)
    return sheets


def run_sheets(charts: Iterable[Chart], view: View, note: str, prefix: str = "") -> list[Sheet]:
    caption = " · ".join(filter(None, (shorten(view.label, 48), view.whole.caption)))
    return _sheets(charts, prefix, caption, [note, *_alerts(view, "This run")])


def comparison_sheets(views: Sequence[View], note: str) -> list[Sheet]:
    names = run_names(views)
    captions = [
        f"{name}: {', '.join([*_hardware(view, name), *settings])}"
        for name, view, settings in zip(names, views, own_settings(views), strict=True)
    ]
    alerts = [note, *(text for pair in zip(views, names, strict=True) for text in _alerts(*pair))]
    catalogue = catalogue_of_all([view.whole for view in views])
    charts = [_described(c, catalogue.family(c.family)) for c in side_by_side_charts(views)]
    if first := overview_of(views[0]):
        runs = [own for view in views if (own := overview_of(view, first.family.name))]
        charts = [overview_chart(runs, names), *charts] if len(runs) == len(views) else charts
    return _sheets(charts, "", " · ".join(captions), alerts)


def _hardware(view: View, name: str) -> list[str]:
    """Less than a run's own caption, as all runs share one line."""
    context = view.whole.context
    date = f"{context.date:%Y-%m-%d}" if context.date else ""
    driver = context.get("cumem_driver_version")
    facts = (view.whole.name, driver and f"driver {driver}", date)
    return [fact for fact in facts if fact and fact != name]


def _sheets(
    charts: Iterable[Chart], prefix: str, caption: str, alerts: Sequence[str]
) -> list[Sheet]:
    sheets: dict[str, Sheet] = {}
    for chart in charts:
        name = "_".join(filter(None, (_file_stem(chart.family), chart.view)))
        while name in sheets:  # a family may be named like another one's chart
            name += "_"
        sheets[name] = Sheet(prefix + name, chart, caption, [text for text in alerts if text])
    return list(sheets.values())


def _file_stem(family: str) -> str:
    """A name that had to change gets a digest, so that two families never share a file."""
    stem = re.sub(r"[^a-z0-9_]+", "_", family.lower())[:60]
    if stem and stem == family:
        return stem
    return f"{stem}-{sha256(family.encode(errors='replace')).hexdigest()[:8]}".lstrip("-")


def _alerts(view: View, subject: str) -> Iterator[str]:
    """A chart is passed on without the report, so it says itself what spoils it."""
    pooled = view.chosen
    faults = ["it was cut short"] if any(run.cut_short for run in pooled.runs) else []
    if failed := pooled.run.failed:
        faults.append(f"{counted(len(failed), 'case')} failed")
    if faults:
        yield f"{subject} is broken: {' and '.join(faults)}."
    if is_mostly_disturbed(pooled):
        yield f"{subject} is from a busy machine: something else disturbed most of its rounds."
    if (health := health_of_view(view)) and health.verdict is Verdict.SICK:
        yield f"{subject} is from a machine in trouble. {shorten(health.headline, 240)}"
