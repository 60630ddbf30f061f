"""One verdict for a fleet: the state of each GPU in service, by its last night."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum

from cumem.errors import ExitCode, InputError
from cumem.gate.health import stored_health
from cumem.gate.history.lineage import in_service, read_lineage
from cumem.gate.history.night_id import CLOCK_SLACK, date_label, time_of
from cumem.gate.history.series import Series
from cumem.gate.history.store import History
from cumem.gate.replay import Replay
from cumem.gate.rule.limits import MIN_NIGHTS
from cumem.gate.verdicts import TOO_EARLY, Judgement, Verdict
from cumem.text.units import listed


class Trouble(Enum):
    """The gravest first, in the order of the exit codes."""

    UNREADABLE = "unreadable"
    REGRESSED = "regressed"
    SICK = "sick"
    STALE = "stale"
    BROKEN = "broken"
    UNJUDGED = "unjudged"


_EXIT_CODES = {
    Trouble.UNREADABLE: ExitCode.BAD_INPUT,
    Trouble.REGRESSED: ExitCode.REGRESSION,
    Trouble.SICK: ExitCode.REGRESSION,
    Trouble.STALE: ExitCode.REGRESSION,
    Trouble.BROKEN: ExitCode.BROKEN,
    Trouble.UNJUDGED: ExitCode.BROKEN,
}


@dataclass(frozen=True)
class NodeStatus:
    series: Series
    gpu_name: str | None
    last_night: datetime
    judgement: Judgement
    troubles: dict[Trouble, str] = field(default_factory=dict)
    """Each with its reason."""

    @property
    def state(self) -> str:
        calm = "new" if self.judgement.doubt else "ok"
        return next((trouble.value for trouble in Trouble if trouble in self.troubles), calm)


def fleet_status(history: History, stale_after: timedelta, now: datetime) -> list[NodeStatus]:
    nodes = [_node(history, series) for series in in_service(history.all_series())]
    for node in nodes:
        if now - node.last_night > stale_after:
            node.troubles[Trouble.STALE] = f"no night since {date_label(node.last_night)}"
        elif node.last_night - now > CLOCK_SLACK:
            node.troubles[Trouble.STALE] = "its last night is dated in the future"
    return sorted(nodes, key=lambda node: not node.troubles)


def fleet_exit_code(nodes: list[NodeStatus]) -> ExitCode:
    found = {trouble for node in nodes for trouble in node.troubles}
    return next((_EXIT_CODES[trouble] for trouble in Trouble if trouble in found), ExitCode.OK)


def _node(history: History, series: Series) -> NodeStatus:
    lineage, last_id = read_lineage(history, series), series.night_ids()[-1]
    if last_id not in lineage.nights:
        reason = {Trouble.UNREADABLE: f"its last night in {series.path} is damaged"}
        return NodeStatus(series, None, time_of(last_id), Judgement("", [], 0), reason)
    replay, night = Replay(lineage.nights, lineage.acceptances), lineage.nights[last_id]
    troubles, health = {}, None
    try:
        health = stored_health(series, lineage)
    except InputError as error:
        troubles[Trouble.UNREADABLE] = str(error)
    judgement = Judgement(series.machine, replay.verdicts(), replay.baseline_nights, health=health)
    if lineage.damaged and len(lineage.nights) == 1:
        troubles[Trouble.UNREADABLE] = f"all earlier nights in {series.path} are damaged"
    if regressed := [case.name for case in judgement.regressions]:
        troubles[Trouble.REGRESSED] = listed(regressed, 3)
    if sick := judgement.sick_checks:
        troubles[Trouble.SICK] = " ".join(check.text for check in sick)
    if failed := [case.name for case in judgement.cases if case.verdict is Verdict.FAILED]:
        troubles[Trouble.BROKEN] = f"failed: {listed(failed, 3)}"
    elif night.cut_short:
        troubles[Trouble.BROKEN] = "a run was cut short"
    elif not night.ran:
        troubles[Trouble.BROKEN] = "no case ran"
    elif judgement.doubt and not (regressed or _is_new(judgement, len(lineage.nights))):
        troubles[Trouble.UNJUDGED] = judgement.doubt
    date = night.date or time_of(last_id)
    return NodeStatus(series, night.machine.gpu_name, date, judgement, troubles)


def _is_new(judgement: Judgement, nights: int) -> bool:
    """A node that has just joined cannot be judged yet, through no fault of its own."""
    too_early = sum(case.detail == TOO_EARLY for case in judgement.cases)
    return nights == 1 or (nights <= MIN_NIGHTS and 2 * too_early >= len(judgement.cases))
