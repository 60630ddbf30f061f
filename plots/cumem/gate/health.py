"""A night's health. It is judged from its runs, the earlier nights' links and the acceptances."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.gate.history.lineage import Lineage
from cumem.gate.history.raw import RawRun, health_checks, stored_bytes
from cumem.gate.history.series import Series
from cumem.health import Check, Health, State

PREFIX = "health/"
"""Before a check's name, where it stands among cases."""
_LINK = "cumem_pcie_link"


def health_of_night(runs: Sequence[RawRun], night_id: str, lineage: Lineage) -> Health | None:
    """None for a night without a GPU, or of another project."""
    return _with_acceptances(health_checks(runs, _links_before(night_id, lineage)), lineage)


def stored_health(series: Series, lineage: Lineage) -> Health | None:
    """Of the last night, whose runs `prune` keeps. Raises if one is damaged or missing."""
    night_id = max(lineage.nights)
    night = lineage.nights[night_id]
    paths = series.run_paths(night_id, night)
    if not night.health or _links_before(night_id, lineage) - {night.machine.facts.get(_LINK)}:
        return health_of_night(list(map(RawRun.read_stored, paths)), night_id, lineage)
    for path in paths:
        stored_bytes(path)
    checks = [replace(Check(**fields), state=State(fields["state"])) for fields in night.health]
    return _with_acceptances(checks, lineage)


def _links_before(night_id: str, lineage: Lineage) -> set[str | None]:
    nights = lineage.nights.items()
    return {night.machine.facts.get(_LINK) for key, night in nights if key < night_id} - {None}


def _with_acceptances(checks: Sequence[Check], lineage: Lineage) -> Health | None:
    reasons = {name: each.reason for each in sorted(lineage.acceptances) for name in each.cases}
    excused = tuple(_excused(check, reasons.get(PREFIX + check.name)) for check in checks)
    return Health(excused) if excused else None


def _excused(check: Check, reason: str | None) -> Check:
    if check.state is not State.SICK or reason is None:
        return check
    return replace(check, state=State.NOTE, text=f"{check.text} Accepted: {reason}")
