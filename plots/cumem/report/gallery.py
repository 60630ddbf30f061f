"""Which chart goes where on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cumem.advice import Source
from cumem.analysis.pooling import catalogue_of_all
from cumem.analysis.ranking import compares_strategies
from cumem.catalogue import Family
from cumem.charts.chart import Chart
from cumem.charts.render import Sheet
from cumem.charts.sheets import charts_of, comparison_sheets, run_sheets
from cumem.report.break_even import break_even_charts
from cumem.report.review import Review, RunReview
from cumem.report.winner_map import winner_map
from cumem.units import shorten

_SEVERAL_PASSES = 4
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


def first_maps(review: Review) -> list[Sheet | None]:
    """One for each run; None where the run has too few cases."""
    return [next(iter(_sheets(review, run, winner_map(run.advice))), None) for run in review.runs]


def sections_of(review: Review) -> list[Section]:
    sections = {title: Section(title) for title in (_RUNS, *_SECTION_OF_TOPIC.values())}
    several = len(review.runs) > 1
    catalogue = catalogue_of_all(review.pooled_runs)
    for sheet in comparison_sheets(review.pooled_runs, review.note) if several else ():
        leads = catalogue.family(sheet.chart.family).leads
        (sections[_RUNS].shown if leads else sections[_RUNS].folded).append(sheet)
    for run in review.runs:
        sections[_CHOOSING].shown.extend(_sheets(review, run, _predictions(run)))
        seen = set()
        for sheet in _sheets(review, run, _measurements(run)):
            family = run.pooled.catalogue.family(sheet.chart.family)
            title = _section_title(run, family)
            section = sections.setdefault(title, Section(title))
            is_featured = family.leads or title not in _SECTION_OF_TOPIC.values()
            is_wanted = family.name not in seen or family.topic in _SHOWN_IN_FULL
            if (is_featured and is_wanted) or not section.shown:
                section.shown.append(sheet)
            elif not several:  # they would multiply the page's size, and the comparisons cover them
                section.folded.append(sheet)
            seen.add(family.name)
    return [section for section in sections.values() if section.shown or section.folded]


def _predictions(run: RunReview) -> list[Chart]:
    return [
        *(winner_map(run.advice, source=Source.PAGEABLE) if run.advice.covers_pageable else ()),
        *winner_map(run.advice, passes=_SEVERAL_PASSES),
        *break_even_charts(run.advice),
    ]


def _measurements(run: RunReview) -> list[Chart]:
    """The families that lead, then the others, each in the catalogue's order."""
    families = sorted(run.pooled.catalogue.families.values(), key=lambda family: not family.leads)
    places = {family.name: place for place, family in enumerate(families)}
    return sorted(charts_of(run.pooled), key=lambda chart: places.get(chart.family, len(places)))


def _sheets(review: Review, run: RunReview, charts: Sequence[Chart]) -> list[Sheet]:
    prefix = run.label.lower().replace(" ", "") + "_" if run.label else ""
    return run_sheets(charts, run.pooled, review.note, prefix)


def _section_title(run: RunReview, family: Family) -> str:
    if topic := family.topic:
        return _SECTION_OF_TOPIC.get(topic) or shorten(topic[0].upper() + topic[1:], 40)
    return _BANDWIDTH if compares_strategies(family, run.pooled.families[family.name]) else _OTHER
