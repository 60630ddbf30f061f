"""A night's health. It is judged from the runs, so a history holds nothing for it."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.pooling import PooledRun
from cumem.gate.history.lineage import Lineage
from cumem.gate.history.raw import RawRun
from cumem.gate.history.series import Series
from cumem.health import Check, Health, State, health_of

PREFIX = "health/"
"""Before a check's name, where it stands among cases."""


def health_of_night(runs: Sequence[RawRun], night_id: str, lineage: Lineage) -> Health | None:
    """None for a night without a GPU, or of another project."""
    by_name = {raw.file_name: raw.run for raw in runs if not raw.is_recheck}
    measured = tuple(run for _, run in sorted(by_name.items()) if run.cases)
    if not any(run.context.gpu_name for run in measured):
        return None
    reasons = {name: each.reason for each in sorted(lineage.acceptances) for name in each.cases}
    earlier = (night.machine for key, night in lineage.nights.items() if key < night_id)
    links = {machine.facts.get("cumem_pcie_link") for machine in earlier}
    checks = health_of(PooledRun(measured), links).checks
    return Health(tuple(_excused(check, reasons.get(PREFIX + check.name)) for check in checks))


def stored_health(series: Series, lineage: Lineage) -> Health | None:
    """Of the last night, whose runs `prune` keeps. Raises if one is damaged or missing."""
    night_id = max(lineage.nights)
    runs = series.read_runs(night_id, lineage.nights[night_id])
    return health_of_night(runs, night_id, lineage)


def _excused(check: Check, reason: str | None) -> Check:
    if check.state is not State.SICK or reason is None:
        return check
    return replace(check, state=State.NOTE, text=f"{check.text} Accepted: {reason}")
