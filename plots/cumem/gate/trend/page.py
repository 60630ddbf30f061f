"""Gathers what the page shows. Tables are HTML; trend.js draws the charts from embedded data."""

from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from cumem.errors import InputError
from cumem.gate.accept import choose_series
from cumem.gate.arrays import Floats
from cumem.gate.history.acceptance import Acceptance
from cumem.gate.history.lineage import Lineage, read_lineage
from cumem.gate.history.night_id import date_label, time_of
from cumem.gate.history.store import History
from cumem.gate.output.wording import (
    before_and_after,
    beginning,
    coverage,
    groups,
    headline,
    percent,
    worst_first,
)
from cumem.gate.replay import Replay
from cumem.gate.trend.twins import Levels, lags_behind_twins, recent_levels
from cumem.gate.verdicts import Judgement

_MOST_POINTS = 2_000_000
"""About 8 MB. Beyond it, each machine gets charts of its worst cases only."""


@dataclass(frozen=True)
class MachineTrend:
    """It keeps none of the nights, so that a whole fleet fits in memory."""

    judgement: Judgement
    gpu: str
    driver: str
    nights: int
    last_night: str
    acceptances: list[Acceptance]
    levels: Levels
    charts: dict[str, Any]


def render_trend(history: History, nights_shown: int, machine: str | None = None) -> str:
    """Twins are those on the page, so one `machine` has none."""
    chosen = history.all_series() if machine is None else choose_series(history, machine)
    machines = [
        _trend(series.machine, lineage, nights_shown, _MOST_POINTS // len(chosen))
        for series in chosen
        if (lineage := read_lineage(history, series)).nights
    ]
    if not machines:
        raise InputError(f"{history.path}: it has no readable night")
    machines.sort(key=lambda machine: not machine.judgement.regressions)
    templates = Environment(
        loader=PackageLoader("cumem.gate.trend", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    filters = (
        before_and_after,
        beginning,
        coverage,
        date_label,
        groups,
        headline,
        percent,
        time_of,
    )
    templates.filters.update({function.__name__: function for function in filters})
    lags = lags_behind_twins([machine.levels for machine in machines])
    return templates.get_template("trend.html.j2").render(
        machines=list(zip(machines, lags, strict=True)), charts=[each.charts for each in machines]
    )


def _trend(name: str, lineage: Lineage, nights_shown: int, points: int) -> MachineTrend:
    replay = Replay(lineage.nights, lineage.acceptances)
    judgement = Judgement(name, replay.verdicts(), replay.baseline_nights)
    first = max(len(replay.ids) - nights_shown, 0)
    shown = range(first, len(replay.ids))
    rows = {name: at for at, name in enumerate(replay.names)}
    lost = [case.name for case in judgement.cases if case.name not in rows and not case.skipped]
    rows |= {name: at for at, name in enumerate(lost, len(rows))}
    times = np.log(replay.seconds(nights_shown, list(rows)))
    timed = [
        case
        for case in worst_first(judgement.cases)
        if case.name in rows and not np.isnan(times[rows[case.name]]).all()
    ]
    drawn = timed[: max(points // len(shown), 1)]
    charts = {
        "nights": [replay.label(index) for index in shown],
        "upgrades": [replay.changes_before(index) for index in shown],
        "accepted": [
            {"night": replay.ids.index(a.night) - first, "reason": a.reason, "cases": a.cases}
            for a in lineage.acceptances
            if a.night in replay.ids[first:]
        ],
        "cases": [
            {
                "name": case.name,
                "verdict": case.verdict.value,
                "summary": f"{case.verdict.value} {percent(case.change)}",
                "steps": _steps(times[rows[case.name]]),
                **_band(replay, rows[case.name], first),
            }
            for case in drawn
        ],
        "undrawn": len(timed) - len(drawn),
    }
    gpu = next(filter(None, (night.machine.gpu_name for night in replay.nights)), "no GPU")
    return MachineTrend(
        judgement,
        gpu,
        driver=replay.nights[-1].machine.facts.get("cumem_driver_version", ""),
        nights=len(replay.ids),
        last_night=replay.label(-1),
        acceptances=lineage.acceptances,
        levels=recent_levels(replay),
        charts=charts,
    )


def _band(replay: Replay, at: int, first: int) -> dict[str, int]:
    """Nights count from `first`. Empty for a case that has no baseline, or no time tonight."""
    assessment = replay.assessment
    if not assessment or at >= len(replay.names) or isnan(assessment.baseline[at]):
        return {}
    return {
        "baseline": round(1000 * assessment.baseline[at]),
        "limit": round(1000 * assessment.limit[at]),
        "since": max(int(assessment.baseline_start[at]) - first, 0),
        "onset": (assessment.onset(at) if assessment.slower[at] else len(replay.ids)) - first,
    }


def _steps(logarithms: Floats) -> list[int | None]:
    """In thousandths, each from the one before, which takes the fewest digits."""
    timed = ~np.isnan(logarithms)
    steps = iter(np.diff(np.rint(1000 * logarithms[timed]).astype(int), prepend=0).tolist())
    return [next(steps) if is_timed else None for is_timed in timed.tolist()]
