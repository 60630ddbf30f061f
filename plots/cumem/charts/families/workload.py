"""A stated workload on every strategy that suits it: its time, and what each one costs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256

from cumem.advice import Advisor, Candidate, Decision
from cumem.advice.summary import conclusion_of
from cumem.advice.words import measure
from cumem.analysis.points import points_of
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
    charts = [
        _chart(view.words, decision, cases)
        for decision in Advisor(view).measured
        if decision.choice
    ]
    return [replace(charts[0], view="")] if len(charts) == 1 else charts


def _chart(words: Words, decision: Decision, cases: Sequence[Case]) -> Chart:
    candidates = decision.candidates[:MOST_BARS]
    identities = {candidate.identity for candidate in candidates}
    points = points_of(case for case in cases if case.identity in identities)
    spreads = {point.case.identity: point.spread for point in points}
    times = {c.name: replace(_bar(decision, c), reading=spreads[c.identity]) for c in candidates}
    scale = time_scale("time", [candidate.time.value for candidate in candidates])
    panels = [
        Panel(scale, times, capitalised(measure(decision.workload))),
        *_worst_latency(decision),
        *_counter(
            decision, "busy_cpus", "Busy CPUs", Scale("CPUs", "{:g}".format), "{:.1f}".format
        ),
        *_counter(
            decision, "pinned_bytes", "Pinned", replace(bytes_scale(), label="MiB"), units.amount
        ),
    ]
    rows = [label_of(words, candidate) for candidate in candidates]
    notes = [
        *["Stalls: every batch makes a call that waits for all running kernels."]
        * any(candidate.strategy.stalls for candidate in candidates),
        *(
            units.shorten(f"{name}: {why}.", 200)
            for name, why in list(decision.left_out.items())[:_MOST_REASONS]
        ),
    ]
    stated = points[0].case.name.parameters
    return Chart(
        points[0].case.name.family,
        sha256(repr(sorted(stated.items())).encode(errors="replace")).hexdigest()[:8],
        decision.workload.description,
        conclusion_of(decision),
        bars_body(rows, panels),
        notes,
        footer=f"Bold: tied for fastest, of those that are on time. {whisker_note(points)}",
    )


def label_of(words: Words, candidate: Candidate) -> Label:
    label = words.label(candidate.name)
    if label.is_baseline:
        return label
    return Label(
        label.name,
        units.shorten(candidate.strategy.title, 64) or label.plain,
        candidate.strategy.baseline,
    )


def _bar(decision: Decision, candidate: Candidate) -> Bar:
    remarks = {
        "use this": candidate is decision.recommended,
        "stalls": candidate.strategy.stalls,
        "falls behind": not decision.keeps_up(candidate),
    }
    text = ", ".join([units.duration(candidate.time.value), *filter(remarks.get, remarks)])
    return Bar(
        candidate.time,
        text,
        look_of(candidate.strategy.route).colour,
        candidate in decision.leaders,
    )


def _worst_latency(decision: Decision) -> list[Panel]:
    deadline = decision.workload.deadline_seconds
    if not (decision.workload.rate or deadline):
        return []
    panels = _counter(
        decision, "latency_max_seconds", "Worst latency", time_scale("time"), units.duration
    )
    limit = (deadline, f"Deadline: {units.round_duration(deadline)}") if deadline else None
    return [replace(panel, limit=limit) for panel in panels]


def _counter(
    decision: Decision, counter: str, title: str, scale: Scale, text: Callable[[float], str]
) -> list[Panel]:
    bars = {
        candidate.name: plain_bar(value, text(value))
        for candidate in decision.candidates
        if 0 <= (value := candidate.counters.get(counter, -1)) < 2**63
    }
    gaps = {candidate.name: "unknown" for candidate in decision.candidates}
    return [Panel(scale, bars, title, gaps=gaps, weight=0.55)] if bars else []
