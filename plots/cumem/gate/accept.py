"""Takes an intended change as the new baseline."""

import socket
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from cumem.errors import InputError
from cumem.gate.health import PREFIX, stored_health
from cumem.gate.history.acceptance import Acceptance
from cumem.gate.history.lineage import Lineage, in_service, read_lineage
from cumem.gate.history.series import Series
from cumem.gate.history.store import History
from cumem.gate.replay import Replay
from cumem.gate.verdicts import CaseVerdict, Verdict
from cumem.health import State
from cumem.model.patterns import matching, nearest_hint
from cumem.text.console import quoted


@dataclass(frozen=True)
class Reset:
    """The cases of one series that would start a new baseline, with the verdicts that they have."""

    series: Series
    night_id: str
    cases: list[CaseVerdict]

    def record(self, pattern: str, reason: str) -> None:
        date = datetime.now(timezone.utc).isoformat(timespec="seconds")
        names = tuple(case.name for case in self.cases)
        self.series.write_acceptance(Acceptance(self.night_id, date, pattern, reason, names))


def choose_series(history: History, machine: str | None) -> list[Series]:
    """Those of `machine`; by default of the history's only machine, or else of this host."""
    everything = history.all_series()
    if machine is None:
        active = {series.machine for series in in_service(everything)}
        machine = active.pop() if len(active) == 1 else socket.gethostname()
    if not (chosen := [series for series in everything if series.machine == machine]):
        machines = ", ".join(sorted({series.machine for series in everything}))
        raise InputError(f"no history for '{machine}'; give --machine: {machines}")
    return chosen


def plan_resets(history: History, chosen: list[Series], pattern: str) -> list[Reset]:
    resets = []
    tracked: set[str] = set()
    for series in in_service(chosen):
        lineage = read_lineage(history, series)
        if not lineage.nights:
            continue
        cases = Replay(lineage.nights, lineage.acceptances).verdicts()
        if PREFIX in pattern:  # so that a broad pattern, meant for times, excuses no sickness
            cases += _sick_checks(series, lineage)
        tracked.update(case.name for case in cases)
        if names := matching([case.name for case in cases], pattern):
            matches = [case for case in cases if case.name in names]
            resets.append(Reset(series, max(lineage.nights), matches))
    if not resets:
        hint = nearest_hint(tracked, pattern)
        raise InputError(f"the regular expression {quoted(pattern)} matches no tracked case{hint}")
    return resets


def _sick_checks(series: Series, lineage: Lineage) -> list[CaseVerdict]:
    health = stored_health(series, replace(lineage, acceptances=[]))
    sick = health.having(State.SICK) if health else []
    return [CaseVerdict(PREFIX + check.name, Verdict.FAILED) for check in sick]
