"""Which chart goes where on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cumem.advice import Source
from cumem.charts.catalogue import charts_of, comparison_sheets, is_strategy_family, machine_sheets
from cumem.charts.chart import Chart
from cumem.charts.points import TRANSFER
from cumem.charts.render import Sheet
from cumem.report.break_even import break_even
from cumem.report.outlook import KERNEL
from cumem.report.review import Review, RunReview
from cumem.report.winner_map import winner_map

_SEVERAL_PASSES = 4
_CHOOSING, _BANDWIDTH, _OTHER = "Choosing", "Bandwidth", "Other cases"
_TOPICS = {
    _CHOOSING: ("winner", "break_even", "job"),
    _BANDWIDTH: (KERNEL,),
    "Hidden costs": (
        "lifecycle",
        "stall",
        "footprint",
        "working_set",
        "route_setup",
        "register_filled",
    ),
    "Files": ("file_load",),
    "Access": ("latency", "gather", "cpu_read", "cpu_write", "cpu_copy"),
    _OTHER: (),
}
_FOLDED = {"lifecycle", "working_set", "route_setup", "register_filled", "cpu_copy"}


@dataclass(frozen=True)
class Section:
    title: str
    shown: list[Sheet] = field(default_factory=list)
    folded: list[Sheet] = field(default_factory=list)


def first_maps(review: Review) -> list[Sheet | None]:
    """One for each run; None where the run has too few cases."""
    return [next(iter(_sheets(review, run, winner_map(run.outlook))), None) for run in review.runs]


def sections_of(review: Review) -> list[Section]:
    sections = {title: Section(title) for title in ("Run against run", *_TOPICS)}
    several = len(review.runs) > 1
    for sheet in comparison_sheets(review.machines, review.note) if several else ():
        section = sections["Run against run"]
        leading = sheet.chart.family in {KERNEL, f"{TRANSFER}h2d", "lifecycle", "job"}
        (section.shown if leading else section.folded).append(sheet)
    for run in review.runs:
        for sheet in _sheets(review, run, _charts(run)):
            section = sections[_topic(run, sheet.chart)]
            if _leads(run, sheet.chart) or not section.shown:
                section.shown.append(sheet)
            elif not several:  # they would multiply the page's size, and the comparisons cover them
                section.folded.append(sheet)
    return [section for section in sections.values() if section.shown or section.folded]


def _charts(run: RunReview) -> list[Chart]:
    """Within a topic, in the order of its families."""
    order = [family for families in _TOPICS.values() for family in families]
    charts = [
        *(winner_map(run.outlook, source=Source.PAGEABLE) if run.outlook.covers_pageable else ()),
        *winner_map(run.outlook, passes=_SEVERAL_PASSES),
        *break_even(run.outlook),
        *charts_of(run.machine),
    ]
    return sorted(charts, key=lambda c: order.index(c.family) if c.family in order else len(order))


def _sheets(review: Review, run: RunReview, charts: Sequence[Chart]) -> list[Sheet]:
    prefix = run.label.lower().replace(" ", "") + "_" if run.label else ""
    return machine_sheets(charts, run.machine, review.note, prefix)


def _topic(run: RunReview, chart: Chart) -> str:
    known = (title for title, families in _TOPICS.items() if chart.family in families)
    return next(known, _BANDWIDTH if is_strategy_family(run.machine, chart.family) else _OTHER)


def _leads(run: RunReview, chart: Chart) -> bool:
    if _topic(run, chart) == _BANDWIDTH:
        return chart.family == KERNEL or (chart.family, chart.view) == (f"{TRANSFER}h2d", "ranked")
    return chart.family not in _FOLDED or not chart.view
