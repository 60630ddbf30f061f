"""The rule for all that is not a time: whether a case runs, footprints, the doctor's answers."""

from collections.abc import Iterable
from dataclasses import replace

from cumem.gate.night import DoctorOutcome, Footprint, Night
from cumem.gate.verdicts import CaseVerdict, Verdict

_MIB = 2**20
_FOOTPRINT_JITTER_BYTES = 16 * _MIB
_FOOTPRINT_JITTER_SHARE = 0.1


class FactRule:
    """An improvement becomes the baseline at once, and a loss only when it is accepted."""

    def __init__(self) -> None:
        self._had_gpu: dict[str, bool] = {}
        """For each case that has run, whether the machine had a GPU when it last did."""
        self._last_learnt: tuple[list[str], bool] | None = None
        self._footprints: dict[str, Footprint] = {}
        self._outcomes: dict[str, DoctorOutcome] = {}

    def learn(self, night: Night) -> None:
        for name, now in night.footprints.items():
            before = self._footprints.setdefault(name, now)
            if now.unreturned_bytes < before.unreturned_bytes - _jitter(now):
                self._footprints[name] = now
        for name, outcome in night.outcomes.items():
            if outcome.good or name not in self._outcomes:
                self._outcomes[name] = outcome
        ran, has_gpu = night.ran, night.machine.gpu_name is not None
        if (ran, has_gpu) != self._last_learnt:  # most nights run what the one before did
            self._had_gpu.update(dict.fromkeys(ran, has_gpu))
            self._last_learnt = ran, has_gpu

    def judge(self, night: Night) -> dict[str, CaseVerdict]:
        """A verdict for each case, except those that were timed without a failure."""
        ran = set(night.ran)
        verdicts = [
            *(self._footprint(*item) for item in night.footprints.items()),
            *(self._outcome(*item) for item in night.outcomes.items()),
            *(
                CaseVerdict(name, Verdict.INCONCLUSIVE, detail="no figure", comparable=False)
                for name in night.untimed
            ),
            *(self._skipped(*item) for item in night.skipped.items()),
        ]
        by_name = {case.name: case for case in verdicts}
        for name, reason in night.failed.items():
            lost = name in self._had_gpu and name not in ran
            failure = CaseVerdict(name, Verdict.LOST if lost else Verdict.FAILED, detail=reason)
            by_name[name] = worse(by_name.get(name, failure), failure)
        has_gpu = night.machine.gpu_name is not None
        for name in sorted(self._had_gpu.keys() - ran - by_name.keys()):
            lost = self._had_gpu[name] and not has_gpu
            by_name[name] = CaseVerdict(name, Verdict.LOST if lost else Verdict.MISSING)
        return by_name

    def accept(self, names: Iterable[str], latest: Night) -> None:
        ran = set(latest.ran)
        for name in names:
            self._footprints.pop(name, None)
            self._outcomes.pop(name, None)
            if name in latest.footprints:
                self._footprints[name] = latest.footprints[name]
            if name in latest.outcomes:
                self._outcomes[name] = latest.outcomes[name]
            if name not in ran:
                self._had_gpu.pop(name, None)

    def _skipped(self, name: str, reason: str) -> CaseVerdict:
        if name in self._had_gpu:
            return CaseVerdict(name, Verdict.LOST, detail=f"skipped: {reason}")
        return CaseVerdict(name, Verdict.SAME, detail=f"skipped: {reason}", skipped=True)

    def _footprint(self, name: str, now: Footprint) -> CaseVerdict:
        if name not in self._footprints:
            return CaseVerdict(name, Verdict.NEW)
        before = self._footprints[name].unreturned_bytes
        if now.unreturned_bytes > before + _jitter(now):
            detail = (
                f"{now.unreturned_bytes / _MIB:.0f} of {now.asked_bytes / _MIB:.0f} MiB"
                f" did not come back; it was {before / _MIB:.0f} MiB"
            )
            return CaseVerdict(name, Verdict.CHANGED, detail=detail)
        return CaseVerdict(name, Verdict.SAME)

    def _outcome(self, name: str, now: DoctorOutcome) -> CaseVerdict:
        before = self._outcomes.get(name)
        if before and now.token != before.token and not now.good:
            return CaseVerdict(name, Verdict.CHANGED, detail=f"{before.token} -> {now.token}")
        return CaseVerdict(name, Verdict.SAME if before else Verdict.NEW)


def _jitter(footprint: Footprint) -> float:
    return max(_FOOTPRINT_JITTER_BYTES, _FOOTPRINT_JITTER_SHARE * footprint.asked_bytes)


def worse(first: CaseVerdict, second: CaseVerdict) -> CaseVerdict:
    """The verdict to show for a case that has two."""
    chosen = min(first, second, key=lambda case: case.verdict.rank)
    return replace(chosen, change=first.change, after_seconds=first.after_seconds)


def merge_verdicts(
    timed: dict[str, CaseVerdict], facts: dict[str, CaseVerdict]
) -> dict[str, CaseVerdict]:
    return timed | {name: worse(timed.get(name, fact), fact) for name, fact in facts.items()}
