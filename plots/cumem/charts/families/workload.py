"""A stated job on every strategy that suits it: its time, and what each one costs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256

from cumem.analysis.points import points_of
from cumem.analysis.race import Contender, Decision
from cumem.analysis.race.words import measure
from cumem.analysis.stated_jobs import conclusion_of
from cumem.analysis.view import View
from cumem.analysis.words import Label, Words, capitalised
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, plain_bar
from cumem.charts.marks.scales import Scale, bytes_scale, time_scale
from cumem.charts.notes import whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case
from cumem.text import units

_MOST_REASONS = 4


def workload_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    charts = [_chart(view.words, race, cases) for race in view.races]
    return [replace(charts[0], view="")] if len(charts) == 1 else charts


def _chart(words: Words, race: Decision, cases: Sequence[Case]) -> Chart:
    contenders = race.contenders[:MOST_BARS]
    identities = {contender.identity for contender in contenders}
    points = points_of(case for case in cases if case.identity in identities)
    spreads = {point.case.identity: point.spread for point in points}
    times = {c.way.name: replace(_bar(race, c), reading=spreads[c.identity]) for c in contenders}
    scale = time_scale("time", [contender.time.value for contender in contenders])
    panels = [
        Panel(scale, times, capitalised(measure(race.job))),
        *_worst_latency(race),
        *_counter(race, "busy_cpus", "Busy CPUs", Scale("CPUs", "{:g}".format), "{:.1f}".format),
        *_counter(
            race, "pinned_bytes", "Pinned", replace(bytes_scale(), label="MiB"), units.amount
        ),
    ]
    rows = [_label(words, contender) for contender in contenders]
    notes = [
        *["Stalls: every batch makes a call that waits for all running kernels."]
        * any(contender.way.stalls for contender in contenders),
        *(
            units.shorten(f"{name}: {why}.", 200)
            for name, why in list(race.left_out.items())[:_MOST_REASONS]
        ),
    ]
    stated = points[0].case.name.parameters
    return Chart(
        points[0].case.name.family,
        sha256(repr(sorted(stated.items())).encode(errors="replace")).hexdigest()[:8],
        race.job.description,
        conclusion_of(race),
        bars_body(rows, panels),
        notes,
        footer=f"Bold: tied for fastest, of those that are on time. {whisker_note(points)}",
    )


def _label(words: Words, contender: Contender) -> Label:
    label = words.label(contender.way.name)
    if label.is_baseline:
        return label
    return Label(
        label.name, units.shorten(contender.way.title, 64) or label.plain, contender.way.baseline
    )


def _bar(race: Decision, contender: Contender) -> Bar:
    remarks = {
        "use this": contender is race.choice,
        "stalls": contender.way.stalls,
        "falls behind": not race.keeps_up(contender),
    }
    text = ", ".join([units.duration(contender.time.value), *filter(remarks.get, remarks)])
    return Bar(contender.time, text, look_of(contender.way.route).colour, contender in race.leaders)


def _worst_latency(race: Decision) -> list[Panel]:
    deadline = race.job.deadline_seconds
    if not (race.job.rate or deadline):
        return []
    panels = _counter(
        race, "latency_max_seconds", "Worst latency", time_scale("time"), units.duration
    )
    limit = (deadline, f"Deadline: {units.round_duration(deadline)}") if deadline else None
    return [replace(panel, limit=limit) for panel in panels]


def _counter(
    race: Decision, counter: str, title: str, scale: Scale, text: Callable[[float], str]
) -> list[Panel]:
    bars = {
        contender.way.name: plain_bar(value, text(value))
        for contender in race.contenders
        if 0 <= (value := contender.counters.get(counter, -1)) < 2**63
    }
    gaps = {contender.way.name: "unknown" for contender in race.contenders}
    return [Panel(scale, bars, title, gaps=gaps, weight=0.55)] if bars else []
