"""Which chart goes where on the page."""

from collections.abc import Sequence

from cumem.analysis.ranking import compares_strategies
from cumem.charts.chart import Chart
from cumem.charts.render import Sheet
from cumem.charts.sheets import comparison_sheets, is_main, run_sheets
from cumem.model.catalogue import Family
from cumem.report.review import Review, RunReview
from cumem.text.units import shorten

_RUNS, _CHOOSING = "Run against run", "Choosing a strategy"
_BANDWIDTH, _OTHER = "Bandwidth", "Other cases"
_SECTION_OF_TOPIC = {
    "jobs": _CHOOSING,
    "kernels": _BANDWIDTH,
    "transfers": _BANDWIDTH,
    "costs": "Hidden costs",
    "files": "Files",
    "access": "Access",
}


def first_sheets(review: Review) -> list[Sheet | None]:
    """What stands beside each run's decision."""
    return [
        _sheets(review, run, [chart])[0] if (chart := run.first_chart) else None
        for run in review.runs
    ]


def sections_of(review: Review) -> dict[str, list[Sheet]]:
    """The other charts, under their headings."""
    sections: dict[str, list[Sheet]] = {title: [] for title in (_RUNS, *_SECTION_OF_TOPIC.values())}
    several = len(review.runs) > 1
    if several:
        sections[_RUNS] = comparison_sheets(review.views, review.note)
    for run in review.runs:
        sections[_CHOOSING] += _sheets(review, run, run.predicted)
        sections[_BANDWIDTH] += _sheets(review, run, run.overviews[1:])
        # All charts of several runs would multiply the page's size, and the comparisons cover them.
        wanted = [c for c in run.measured if not several or is_main(run.view, c)]
        for sheet in _sheets(review, run, [c for c in wanted if c is not run.first_chart]):
            title = _section_title(run, run.pooled.catalogue.family(sheet.chart.family))
            sections.setdefault(title, []).append(sheet)
    return {title: sheets for title, sheets in sections.items() if sheets}


def _sheets(review: Review, run: RunReview, charts: Sequence[Chart]) -> list[Sheet]:
    prefix = f"run{review.views.index(run.view) + 1}_" if run.label else ""
    return run_sheets(charts, run.view, review.note, prefix)


def _section_title(run: RunReview, family: Family) -> str:
    if topic := family.topic:
        return _SECTION_OF_TOPIC.get(topic) or shorten(topic[0].upper() + topic[1:], 40)
    if run.pooled.is_foreign:
        return "Charts"
    return _BANDWIDTH if compares_strategies(family, run.view.families[family.name]) else _OTHER
