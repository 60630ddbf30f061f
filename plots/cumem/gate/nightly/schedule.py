"""The course of a night: runs of the program, the doctor, a second look at suspects, tracking."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cumem.errors import CumemError, InputError
from cumem.gate.history.raw import RawRun
from cumem.gate.history.store import History
from cumem.gate.nightly.selection import default_filter, exact_filters
from cumem.gate.track import Tonight, TrackOptions
from cumem.gate.verdicts import Judgement
from cumem.launcher import Bench, BenchExit, NoResultError
from cumem.model.names import identity
from cumem.text.console import say, warn

_RECHECK_RUNS = 2
_NO_GPU = "GPU cases were selected, and this machine has no usable GPU"


@dataclass
class Nightly:
    bench: Bench
    history: History
    options: TrackOptions
    _problems: list[str] = field(default_factory=list, init=False)

    def run(self, case_filter: str | None, runs: int, *, doctor: bool) -> Judgement:
        case_filter = default_filter(self.bench.catalogue()) if case_filter is None else case_filter
        names = self.bench.list_cases(case_filter)
        measured = []
        for number in range(1, runs + 1):
            measured += self._measure(case_filter, f"run {number} of {runs}")
        if not measured:
            raise CumemError(f"nothing was measured: {'; '.join(self._problems)}")
        if doctor and any(raw.run.context.get("cumem_schema") for raw in measured):
            measured += self._ask_doctor()
        judgement = self._recheck_and_track(names, measured)
        judgement.problems[:0] = dict.fromkeys(self._problems)
        return judgement

    def _recheck_and_track(self, names: Sequence[str], measured: list[RawRun]) -> Judgement:
        tonight = Tonight(self.history, measured, self.options)
        try:
            judgement = tonight.judge()
            suspects = {case.name for case in judgement.regressions}
            if rechecks := self._recheck(suspects, names, measured):
                tonight = Tonight(self.history, measured + rechecks, self.options)
        finally:
            # Neither a damaged history nor an interruption may cost the night.
            self._problems += tonight.record()
        if rechecks:
            judgement = tonight.judge()
            cleared = len(suspects - {case.name for case in judgement.regressions})
            judgement.notes.append(f"Measured {len(suspects)} suspect(s) again; {cleared} cleared.")
        return judgement

    def _recheck(
        self, suspects: set[str], names: Sequence[str], measured: Sequence[RawRun]
    ) -> list[RawRun]:
        rechecks = []
        filters = exact_filters([name for name in names if suspects & {name, identity(name)}])
        for number in range(1, _RECHECK_RUNS + 1):
            for case_filter in filters:
                rechecks += self._measure(case_filter, f"recheck {number} of {_RECHECK_RUNS}")
        answers = (answer for raw in measured for answer in raw.run.doctor)
        if suspects & {experiment.name for answer in answers for experiment in answer.experiments}:
            rechecks += self._ask_doctor()
        return [replace(raw, is_recheck=True) for raw in rechecks]

    def _measure(self, case_filter: str, label: str) -> list[RawRun]:
        """One run, as far as it got; none if it wrote nothing."""
        say(label)
        try:
            done = self.bench.measure(label, f"--benchmark_filter={case_filter}", needs_gpu=False)
        except NoResultError as error:
            has_no_gpu = error.result.status == BenchExit.NO_GPU
            self._problems.append(_NO_GPU if has_no_gpu else str(error))
            return []
        status = done.result.status
        if status == BenchExit.NO_GPU:
            self._problems.append(_NO_GPU)
        elif status != BenchExit.OK and not (status == BenchExit.FAILED_CASE and done.run.failed):
            self._problems.append(f"{label} {done.result}")
        return [RawRun(done.data, done.run)]

    def _ask_doctor(self) -> list[RawRun]:
        say("doctor")
        try:
            done = self.bench.measure("doctor", "--cumem_doctor", needs_gpu=False)
            if done.run.doctor:
                return [RawRun(done.data, done.run)]
            result = done.result
        except NoResultError as error:
            result = error.result
        except InputError as error:
            warn(f"the doctor gave no answers: {error}")
            return []
        if result.status in {BenchExit.OK, BenchExit.NO_GPU}:
            warn(f"the doctor gave no answers; it {result}")
        else:
            self._problems.append(f"the doctor {result}")
        return []
