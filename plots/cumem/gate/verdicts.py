"""What the gate concludes."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from math import expm1

from cumem.errors import ExitCode
from cumem.gate.remedies import Remedies
from cumem.gate.rule.limits import MIN_NIGHTS, NOTABLE_CHANGE
from cumem.health import Check, Health, State
from cumem.text.units import counted, listed

UNPROVEN = "not significant"
"""The detail of an inconclusive case that is worth a look."""
UNDECIDED = f"{UNPROVEN}: its second look ended with no answer"
"""The detail of a case that would be slower by the night's own runs."""
OTHER_METHOD = "by another method"
"""The detail of a case whose times cannot be compared."""
STILL_OPEN = "it had regressed when it was last measured"
"""The detail of a missing case."""
TOO_EARLY = f"fewer than {MIN_NIGHTS} earlier nights"
_LARGE_RISE = 0.2
"""In a history. Two runs have no next night to settle a doubt, so there any notable rise is one."""


class Verdict(Enum):
    """In the order in which they are shown."""

    SLOWER = "slower"
    LOST = "lost"
    CHANGED = "changed"
    FAILED = "failed"
    FASTER = "faster"
    MISSING = "missing"
    NEW = "new"
    INCONCLUSIVE = "inconclusive"
    SAME = "same"

    @property
    def is_regression(self) -> bool:
        return self in {Verdict.SLOWER, Verdict.LOST, Verdict.CHANGED}

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Origin:
    """Where a regression came from. What is unknown is empty."""

    cause: str = ""
    """What changed on the machine when it began."""
    since: str = ""
    last_good_commit: str = ""
    first_bad_commit: str = ""


@dataclass(frozen=True)
class CaseVerdict:
    name: str
    verdict: Verdict
    change: float | None = None
    """New time / old time - 1."""
    detail: str = ""
    after_seconds: float | None = None
    origin: Origin = Origin()
    skipped: bool = False
    """It was skipped, and that is no loss."""
    comparable: bool = True
    """False for a case that gave no figure, or one by another method."""
    interval: tuple[float, float] | None = None
    """Of the change, where that was measured in turns."""

    @property
    def before_seconds(self) -> float | None:
        if self.change is None or self.after_seconds is None or self.change <= -1:
            return None
        return self.after_seconds / (1 + self.change)

    @property
    def was_judged(self) -> bool:
        has_no_reference = self.verdict in {Verdict.NEW, Verdict.MISSING, Verdict.FAILED}
        return self.comparable and not (self.skipped or has_no_reference)


@dataclass
class Judgement:
    title: str
    cases: list[CaseVerdict]
    baseline_nights: int | None = None
    """None when the reference is another run."""
    remedies: Remedies = field(default_factory=Remedies)
    problems: list[str] = field(default_factory=list)
    """Why the run is broken, apart from failed cases."""
    notes: list[str] = field(default_factory=list)
    across_machines: bool = False
    """Another machine that is slower has not regressed."""
    health: Health | None = None
    in_turns: bool = False
    """Both sides were measured in turns, by `cumem ab`."""
    fails_for_doubt: bool = False
    """`--require-baseline` is not met, and one of `problems` says so."""

    @property
    def judged(self) -> int:
        return sum(case.was_judged for case in self.cases)

    @property
    def regressions(self) -> list[CaseVerdict]:
        return [] if self.across_machines else [c for c in self.cases if c.verdict.is_regression]

    @property
    def doubt(self) -> str:
        """Why "no regression" would say more than is known; empty if it would not."""
        cases = [case for case in self.cases if not case.skipped]
        if not self.judged or 2 * self.judged < len(cases):
            unjudged = (case for case in cases if not case.was_judged)
            whys = (c.detail if c.detail == OTHER_METHOD else c.verdict.value for c in unjudged)
            return f"{self.judged:,} of {counted(len(cases), 'case')} could be judged" + "".join(
                f"; {count:,} {why}" for why, count in Counter(whys).most_common(1)
            )
        if still_open := [case.name for case in cases if case.detail == STILL_OPEN]:
            return f"{listed(still_open, 3)} had regressed, and then went missing"
        return self._doubt_of_times([c for c in cases if c.was_judged and c.change is not None])

    def _doubt_of_times(self, timed: list[CaseVerdict]) -> str:
        undecided = [case for case in timed if case.verdict is Verdict.INCONCLUSIVE]
        unproven = [case for case in undecided if case.detail.startswith(UNPROVEN)]
        if self.in_turns:
            return f"{listed([c.name for c in unproven], 3)} may be slower" if unproven else ""
        least = expm1(NOTABLE_CHANGE) if self.baseline_nights is None else _LARGE_RISE
        if large := [case.name for case in unproven if (case.change or 0) > least]:
            return f"a rise of over {least:.0%} is unproven in {listed(large, 3)}"
        if unsettled := [case.name for case in unproven if case.detail == UNDECIDED]:
            return f"{listed(unsettled, 3)} may be slower, and --time-budget ran out before proof"
        if 2 * len(undecided) > len(timed):
            return f"{len(undecided):,} of {counted(len(timed), 'time')} could not be decided"
        return ""

    @property
    def sick_checks(self) -> list[Check]:
        return self.health.having(State.SICK) if self.health else []

    @property
    def is_broken(self) -> bool:
        has_failed = any(case.verdict is Verdict.FAILED for case in self.cases)
        return has_failed or len(self.problems) > self.fails_for_doubt

    @property
    def exit_code(self) -> ExitCode:
        if self.regressions or self.sick_checks:
            return ExitCode.REGRESSION
        return ExitCode.BROKEN if self.is_broken or self.fails_for_doubt else ExitCode.OK
