"""Which chart goes where on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cumem.analysis.pooling import catalogue_of_all
from cumem.analysis.ranking import compares_strategies
from cumem.charts.chart import Chart
from cumem.charts.render import Sheet
from cumem.charts.sheets import comparison_sheets, run_sheets
from cumem.model.catalogue import Family
from cumem.report.review import Review, RunReview
from cumem.text.units import shorten

_RUNS, _CHOOSING, _BANDWIDTH, _OTHER = "Run against run", "Choosing", "Bandwidth", "Other cases"
_SECTION_OF_TOPIC = {
    "jobs": _CHOOSING,
    "kernels": _BANDWIDTH,
    "transfers": _BANDWIDTH,
    "costs": "Hidden costs",
    "files": "Files",
    "access": "Access",
}
_SHOWN_IN_FULL = {"jobs", "kernels"}


@dataclass(frozen=True)
class Section:
    title: str
    shown: list[Sheet] = field(default_factory=list)
    folded: list[Sheet] = field(default_factory=list)


def first_sheets(review: Review) -> list[Sheet | None]:
    """What stands beside each run's decision."""
    return [
        _sheets(review, run, [chart])[0] if (chart := run.first_chart) else None
        for run in review.runs
    ]


def sections_of(review: Review) -> list[Section]:
    sections = {title: Section(title) for title in (_RUNS, *_SECTION_OF_TOPIC.values())}
    several = len(review.runs) > 1
    catalogue = catalogue_of_all([view.whole for view in review.views])
    for sheet in comparison_sheets(review.views, review.note) if several else ():
        leads = catalogue.family(sheet.chart.family).leads
        (sections[_RUNS].shown if leads else sections[_RUNS].folded).append(sheet)
    for run in review.runs:
        first = run.first_chart if run.decision else None
        predicted, measured = (
            [c for c in own if c is not first] for own in (run.predicted, run.measured)
        )
        sections[_CHOOSING].shown.extend(_sheets(review, run, predicted))
        for sheet in _sheets(review, run, measured):
            family = run.pooled.catalogue.family(sheet.chart.family)
            title = _section_title(run, family)
            section = sections.setdefault(title, Section(title))
            is_wanted = sheet.chart.is_finding or family.topic in _SHOWN_IN_FULL
            if (run.is_featured(sheet.chart) and is_wanted) or not section.shown:
                section.shown.append(sheet)
            elif not several:  # they would multiply the page's size, and the comparisons cover them
                section.folded.append(sheet)
    return [section for section in sections.values() if section.shown or section.folded]


def _sheets(review: Review, run: RunReview, charts: Sequence[Chart]) -> list[Sheet]:
    prefix = run.label.lower().replace(" ", "") + "_" if run.label else ""
    return run_sheets(charts, run.view, review.note, prefix)


def _section_title(run: RunReview, family: Family) -> str:
    if topic := family.topic:
        return _SECTION_OF_TOPIC.get(topic) or shorten(topic[0].upper() + topic[1:], 40)
    if run.pooled.is_foreign:
        return "Charts"
    return _BANDWIDTH if compares_strategies(family, run.view.families[family.name]) else _OTHER
