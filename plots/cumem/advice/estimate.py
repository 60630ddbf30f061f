"""Decisions from the cost model, for workloads that were not measured."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import inf

from cumem.advice.decision import Candidate, Decision
from cumem.advice.in_framework import InFramework
from cumem.advice.model import Model, Stages, pace_of
from cumem.advice.survey import ANY_MEMORY, Costs, Survey
from cumem.advice.workload import Workload
from cumem.analysis.intervals import Interval, is_time
from cumem.analysis.ranking import TIE_MARGIN
from cumem.analysis.side_effects import waits
from cumem.model import Case
from cumem.model.catalogue import WorkloadStrategy
from cumem.text.units import amount

LACKING = "the run lacks cases for it"
TOO_LARGE = "its arrays do not fit the GPU's memory"
UNBOUNDED = "it may be the fastest, but only --bench can time it for arrays this small"


class Estimator:
    def __init__(self, survey: Survey, in_framework: InFramework | None = None) -> None:
        self._survey, self._in_framework = survey, in_framework
        self._stages = cache(self._read_stages)

    def __call__(self, workload: Workload) -> Decision:
        candidates, left_out, lacking, warnings = [], {}, set[str](), []
        # A batch's stages depend on whether batches follow it, but not on how many.
        one = replace(workload, batches=workload.batches and min(workload.batches, 2))
        context = self._survey.context
        gpu_bytes = context.amount("cumem_gpu_memory_bytes") or inf
        host_bytes = context.amount("cumem_host_memory_bytes") or inf
        for place, strategy in enumerate(self._strategies(workload)):
            if workload.device_bytes(strategy) > gpu_bytes:
                left_out[strategy.name] = TOO_LARGE
                continue
            costs, stages = self._stages(one, strategy)
            if costs.obstacle or costs.lacking:
                left_out[strategy.name] = costs.obstacle or LACKING
                lacking |= set() if costs.obstacle else costs.lacking
                continue
            candidate = self._candidate(workload, strategy, stages, place, costs)
            if self._in_framework:
                candidate = self._in_framework.with_recipe(workload, candidate)
            if failure := self._failed_pin(candidate):
                left_out[strategy.name] = f"the run could not pin {amount(failure.name.size or 0)}"
                warnings.append(
                    f"Strategies that pin {amount(failure.name.size or 0)} or more are left out,"
                    f" as the run could not pin that much: {failure.reason}."
                )
            elif candidate.pinned_bytes > host_bytes:
                left_out[strategy.name] = "it would pin more memory than the machine has"
            else:
                candidates.append(candidate)
        # A lower bound shows that a strategy loses, but never that it wins or ties.
        best = min((each.time.value for each in candidates if not each.at_least), default=inf)
        unsure = [e for e in candidates if e.at_least and e.time.value <= best * (1 + TIE_MARGIN)]
        left_out |= {each.name: UNBOUNDED for each in unsure}
        return Decision(
            workload,
            tuple(each for each in candidates if each not in unsure),
            left_out,
            context,
            True,
            frozenset(lacking),
            (*warnings[:1],),
            framework=self._in_framework.framework if self._in_framework else None,
        ).ranked()

    def release_seconds(self, workload: Workload, strategy: WorkloadStrategy) -> float | None:
        """For one lane's arrays; None if the run lacks cases for the strategy."""
        costs, ends = self._stages(workload, strategy)
        return None if costs.lacking else ends[0].release

    def _strategies(self, workload: Workload) -> Iterator[WorkloadStrategy]:
        catalogue = self._survey.catalogue
        copied_to = self._survey.cases(f"transfer_d2h/{ANY_MEMORY}/copy")
        measured = {case.name.memory for case in copied_to if case.measured}
        unmeasured = {s for s in catalogue.job_strategies.values() if s.output not in measured}
        for strategy in catalogue.strategies_for(
            workload.source, workload.buffers, bool(workload.size)
        ):
            is_offered = not self._in_framework or self._in_framework.idiom(workload, strategy)
            if is_offered and workload.suits(strategy, catalogue) and strategy not in unmeasured:
                yield workload.tailor(strategy, catalogue)

    def _read_stages(
        self, workload: Workload, strategy: WorkloadStrategy
    ) -> tuple[Costs, list[Stages]]:
        """From the cases' times, and from the two ends of their intervals."""
        ends = [Costs(self._survey, workload.largest_array, e) for e in ("value", "low", "high")]
        stages = [Model(costs, workload, strategy).stages() for costs in ends]
        if self._in_framework:
            stages = [self._in_framework.stages(workload, strategy, each) for each in stages]
        if not (ends[0].lacking or all(is_time(each.alone) for each in stages)):
            ends[0].obstacle = ends[0].obstacle or "its cases do not add up to a time"
        return ends[0], stages

    def _candidate(
        self,
        workload: Workload,
        strategy: WorkloadStrategy,
        ends: list[Stages],
        place: int,
        costs: Costs,
    ) -> Candidate:
        paces = [pace_of(workload, strategy, each) for each in ends]
        stages, pace, times = ends[0], paces[0], [each.seconds for each in paces]
        per_second = pace.per_second
        # A thread that has a batch under way is busy: it spins while it waits for the GPU.
        callers = min(workload.threads, pace.mean_latency * per_second)
        cpus = self._survey.context.amount("cumem_usable_cpus") or inf
        counters = {
            "batches_per_second": per_second,
            "busy_cpus": min(cpus, callers + stages.helper_seconds * per_second),
            "pinned_bytes": round(stages.pinned_bytes * workload.lanes + stages.ring_bytes),
            "device_bytes": workload.device_bytes(strategy),
            "setup_seconds": pace.fixed,
            "write_seconds": stages.write,
            "read_seconds": stages.read,
        }
        # The model has no jitter: it can tell that batches will be late, but not that none will.
        if pace.late_share:
            counters["missed_deadline_share"] = pace.late_share
        return Candidate(
            strategy,
            Interval(times[0], min(times), max(times)),
            pace.period,
            counters,
            place,
            extrapolated=frozenset(costs.extrapolated),
            beyond_measured=costs.beyond_measured,
            free_stalls=strategy.stalls or bool(stages.ring_bytes) or self._free_waits(strategy),
            at_least=stages.may_thrash,
        )

    def _free_waits(self, strategy: WorkloadStrategy) -> bool | None:
        cases = self._survey.cases(f"stall/{strategy.output}/call:free")
        return next(map(waits, cases), None)

    def _failed_pin(self, candidate: Candidate) -> Case | None:
        """The smallest pin that the machine refused, if the candidate needs as much."""
        pins = self._survey.cases(f"large_pin/{candidate.strategy.memory}")
        pins = pins or self._survey.cases(f"large_pin/{ANY_MEMORY}")
        most = max((case.name.size or 0 for case in pins if case.measured), default=0)
        refused = (case for case in pins if most < (case.name.size or 0) <= candidate.pinned_bytes)
        return min(refused, key=lambda case: case.name.size or 0, default=None)
