"""The course of a night: runs of the program, the doctor, a second look at suspects, tracking."""

from dataclasses import dataclass, field, replace

from cumem.errors import CumemError, InputError
from cumem.gate.history.raw import RawRun
from cumem.gate.history.store import History
from cumem.gate.nightly.second_look import SecondLook
from cumem.gate.nightly.selection import default_filter
from cumem.gate.track import Tonight, TrackOptions
from cumem.gate.verdicts import Judgement
from cumem.launcher import Bench, BenchExit, NoResultError
from cumem.text.console import say, warn
from cumem.turns import Program

_NO_GPU = "GPU cases were selected, and this machine has no usable GPU"


@dataclass
class Nightly:
    bench: Bench
    history: History
    options: TrackOptions
    budget_seconds: float
    """For the second look."""
    _problems: list[str] = field(default_factory=list, init=False)

    def run(self, case_filter: str | None, runs: int, *, doctor: bool) -> Judgement:
        case_filter = default_filter(self.bench.catalogue()) if case_filter is None else case_filter
        names = self.bench.list_cases(case_filter)
        measured = []
        for number in range(1, runs + 1):
            measured += self._measure(case_filter, f"run {number} of {runs}")
        if not measured:
            raise CumemError(f"nothing was measured: {'; '.join(self._problems)}")
        # Another project's program has no doctor.
        if doctor and any(raw.run.context.is_cumem_bench for raw in measured):
            measured += self._ask_doctor()
        program = Program([*self.bench.command, f"--benchmark_filter={case_filter}"], "the program")
        look = SecondLook(program, names, self._measure, self.budget_seconds)
        judgement = self._recheck_and_track(look, measured)
        judgement.problems[:0] = dict.fromkeys(self._problems)
        return judgement

    def _recheck_and_track(self, look: SecondLook, measured: list[RawRun]) -> Judgement:
        tonight = Tonight(self.history, measured, self.options)
        try:
            judgement = tonight.judge()
            look.measure(judgement, tonight.replay)
            regressed = {case.name for case in judgement.regressions}
            if not regressed.isdisjoint(tonight.replay.nights[-1].outcomes):
                look.runs += self._ask_doctor()
            if rechecks := [replace(raw, is_recheck=True) for raw in look.runs]:
                tonight = Tonight(self.history, measured + rechecks, self.options)
        finally:
            # Neither a damaged history nor an interruption may cost the night.
            self._problems += tonight.record()
        judgement = tonight.judge()
        judgement.notes += look.outcome(judgement)
        return judgement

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
