"""Judges nights in order. Verdicts follow from the nights and acceptances; none is stored."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from cumem.gate.causes import describe_changes, describe_method_change, method_of
from cumem.gate.history.acceptance import Acceptance
from cumem.gate.history.night_id import date_label, time_of
from cumem.gate.night import Night
from cumem.gate.rule.assessment import Assessment
from cumem.gate.rule.facts import FactRule, merge_verdicts
from cumem.gate.rule.tails import TailRule, describe_tail
from cumem.gate.rule.times import TimeRule
from cumem.gate.verdicts import CaseVerdict, Origin, Verdict


class Replay:
    """The state of one machine's GPU after the last of `nights`, which are keyed by their ids."""

    def __init__(
        self, nights: Mapping[str, Night], acceptances: Sequence[Acceptance] = (), keep: int = 1
    ) -> None:
        self.ids = sorted(nights)
        self.nights = [nights[night_id] for night_id in self.ids]
        names = dict.fromkeys(name for night in self.nights for name in night.all_names)
        self.positions = {name: at for at, name in enumerate(names)}
        self.assessments: deque[Assessment] = deque(maxlen=keep)
        """Those of the last `keep` nights."""
        # Times say nothing of those that another method measured.
        self._times: dict[str, TimeRule] = defaultdict(lambda: TimeRule(len(names)))
        self._tails: dict[str, TailRule] = defaultdict(lambda: TailRule(len(names)))
        self._facts = FactRule()
        self._fact_verdicts: dict[str, CaseVerdict] = {}
        self._fact_onsets: dict[str, int] = {}
        self._accepted: dict[str, str] = {}
        self._ran_on = cache(lambda index: set(self.nights[index].ran))

        pending = deque(sorted(acceptances))
        for index, night_id in enumerate(self.ids):
            while pending and pending[0].night < night_id:
                self._accept(pending.popleft(), index - 1)
            self._observe(index)
        while pending and pending[0].night == self.ids[-1]:
            self._accept(pending.popleft(), len(self.ids) - 1)

    @property
    def baseline_nights(self) -> int:
        """How many earlier nights measured as the last one did."""
        return sum(self._method(at) == self._method(-1) for at in range(len(self.nights) - 1))

    def verdicts(self) -> list[CaseVerdict]:
        """Those of the last night."""
        night, tonight = self.nights[-1], self.assessments[-1]
        tails, onsets = self._tails[self._method(-1)], dict(self._fact_onsets)
        timed = tonight.verdicts({name: self.positions[name] for name in night.names})
        for name, tail in zip(night.names, night.timings.tail_seconds, strict=True):
            if tonight.slower[at := self.positions[name]]:
                onsets[name] = tonight.onset[at]
            elif tails.grown[at]:
                onsets[name] = tails.onset[at]
                detail = describe_tail(tails.usual[at], tail)
                timed[name] = replace(timed[name], verdict=Verdict.SLOWER, detail=detail)
        return [
            self._explain(case, onsets[name]) if case.verdict.is_regression else case
            for name, case in merge_verdicts(timed, self._fact_verdicts).items()
        ]

    def label(self, index: int) -> str:
        """A night's date, for people."""
        return date_label(self.nights[index].date or time_of(self.ids[index]))

    def changes_before(self, index: int) -> str:
        """What changed between a night and the one before it, as a sentence."""
        if index < 1:
            return ""
        before, after = self.nights[index - 1].machine, self.nights[index].machine
        if method := describe_method_change(before, after):
            return f"{method}: times are judged only against nights that share it."
        changes = describe_changes(before, after)
        return changes and f"Changed since the night before: {changes}."

    def _method(self, index: int) -> str:
        return method_of(self.nights[index].machine)

    def _observe(self, index: int) -> None:
        night = self.nights[index]
        timed = np.array([self.positions[name] for name in night.names], np.intp)
        timings = night.timings.placed(timed, len(self.positions))
        self.assessments.append(self._times[self._method(index)].observe(index, timings))
        self._tails[self._method(index)].observe(index, timings.tail_seconds)
        self._fact_verdicts = self._facts.observe(night)
        self._fact_onsets = {
            name: self._fact_onsets.get(name, index)
            for name, case in self._fact_verdicts.items()
            if case.verdict.is_regression
            or (case.verdict is Verdict.MISSING and name in self._fact_onsets)
        }
        self._accepted = {}

    def _accept(self, acceptance: Acceptance, index: int) -> None:
        if index < 0:
            return
        names = [name for name in acceptance.cases if name in self.positions]
        cases = np.zeros(len(self.positions), dtype=bool)
        cases[[self.positions[name] for name in names]] = True
        self._times[self._method(index)].accept(cases)
        self._tails[self._method(index)].accept(cases)
        self._facts.accept(names, self.nights[index])
        self._accepted.update(dict.fromkeys(names, acceptance.reason))
        self._fact_onsets.update(dict.fromkeys(self._fact_onsets.keys() & names, index + 1))

    def _explain(self, case: CaseVerdict, onset: int) -> CaseVerdict:
        if case.name in self._accepted:
            if case.name in self.nights[-1].failed:
                return replace(case, verdict=Verdict.FAILED)
            detail = f"accepted: {self._accepted[case.name]}"
            return replace(case, verdict=Verdict.SAME, detail=detail)
        last_good = next(at for at in reversed(range(onset)) if case.name in self._ran_on(at))
        good, bad = self.nights[last_good], self.nights[onset]
        cause = describe_changes(good.machine, bad.machine)
        return replace(case, origin=Origin(cause, self.label(onset), good.commit, bad.commit))
