"""Gathers what the page shows. Tables are HTML; trend.js draws the charts from embedded data."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from cumem.errors import InputError
from cumem.gate.history.acceptance import Acceptance
from cumem.gate.history.lineage import read_lineage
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
from cumem.gate.trend.twins import lags_behind_twins
from cumem.gate.verdicts import Judgement


@dataclass(frozen=True)
class MachineTrend:
    name: str
    replay: Replay
    judgement: Judgement
    acceptances: list[Acceptance]

    @property
    def gpu(self) -> str:
        names = (night.machine.gpu_name for night in self.replay.nights)
        return next(filter(None, names), "no GPU")


def render_trend(history: History, nights_shown: int) -> str:
    machines = []
    for series in history.all_series():
        if (lineage := read_lineage(history, series)).nights:
            replay = Replay(lineage.nights, lineage.acceptances, keep=nights_shown)
            judgement = Judgement(series.machine, replay.verdicts(), replay.baseline_nights)
            machines.append(MachineTrend(series.machine, replay, judgement, lineage.acceptances))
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
    lags = lags_behind_twins([machine.replay for machine in machines])
    return templates.get_template("trend.html.j2").render(
        machines=list(zip(machines, lags, strict=True)), charts=list(map(_charts, machines))
    )


def _charts(machine: MachineTrend) -> dict[str, Any]:
    replay = machine.replay
    first = len(replay.ids) - len(replay.assessments)
    time, change, limit, slower = (
        np.array([getattr(night, field) for night in replay.assessments]).T
        for field in ("time", "change", "limit", "slower")
    )
    return {
        "nights": [replay.label(index) for index in range(first, len(replay.ids))],
        "upgrades": [replay.changes_before(index) for index in range(first, len(replay.ids))],
        "accepted": [
            {"night": replay.ids.index(a.night) - first, "reason": a.reason, "cases": a.cases}
            for a in machine.acceptances
            if a.night in replay.ids[first:]
        ],
        "cases": [
            {
                "name": case.name,
                "verdict": case.verdict.value,
                "summary": f"{case.verdict.value} {percent(case.change)}",
                "time": _thousandths(time[at]),
                "change": _thousandths(change[at]),
                "limit": _thousandths(limit[at]),
                "slower": np.flatnonzero(slower[at]).tolist(),
            }
            for case in worst_first(machine.judgement.cases)
            if not np.isnan(time[at := replay.positions[case.name]]).all()
        ],
    }


def _thousandths(logarithms: Iterable[float]) -> list[int | None]:
    return [round(1000 * value) if isfinite(value) else None for value in logarithms]
