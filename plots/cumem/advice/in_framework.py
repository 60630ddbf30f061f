"""Turns the candidates of a decision into those that a framework's user has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cumem.advice.decision import Candidate, Decision
from cumem.advice.frameworks import Framework, Idiom
from cumem.advice.measured import stages_of
from cumem.advice.model import NEW_ARRAY, Stages, new_output_seconds, new_output_sizes, pace_of
from cumem.advice.recipe import Recipe
from cumem.advice.survey import Costs, Survey
from cumem.advice.workload import JOB, WORKLOAD, Workload
from cumem.analysis.intervals import Interval
from cumem.model.catalogue import WorkloadStrategy
from cumem.text.sizes import format_size


@dataclass(frozen=True)
class InFramework:
    framework: Framework
    survey: Survey

    def idiom(self, workload: Workload, strategy: WorkloadStrategy) -> Idiom | None:
        same = (
            idiom
            for idiom in self.framework.idioms_for(workload)
            if idiom.strategy == strategy.name and idiom.output in {"", strategy.output}
        )
        return next(same, None)

    def decision(self, measured: Decision) -> Decision:
        workload = measured.workload
        names = {idiom.strategy for idiom in self.framework.idioms_for(workload)}
        offered = (each for each in measured.candidates if self.idiom(workload, each.strategy))
        return replace(
            measured,
            candidates=tuple(
                self.with_recipe(workload, self._corrected(workload, each)) for each in offered
            ),
            left_out={name: why for name, why in measured.left_out.items() if name in names},
            framework=self.framework,
        ).ranked()

    def stages(self, workload: Workload, strategy: WorkloadStrategy, own: Stages) -> Stages:
        """The strategy's own stages, with what the framework adds to them."""
        idiom, growth = self.idiom(workload, strategy), 1.0
        assert idiom
        if idiom.rounds_up:
            sizes = filter(None, (workload.in_bytes, workload.out_bytes))
            growth = sum(1 << (size - 1).bit_length() for size in sizes) / workload.total_bytes
        costs = Costs(self.survey, workload.out_bytes)
        faults = new_output_seconds(costs, workload) if idiom.new_output else 0
        return replace(
            own,
            other_cpu=own.other_cpu + faults,
            setup=own.setup * growth,
            release=own.release * growth,
            pinned_bytes=own.pinned_bytes * growth,
        )

    def with_recipe(self, workload: Workload, candidate: Candidate) -> Candidate:
        idiom = self.idiom(workload, candidate.strategy)
        assert idiom
        strategy = replace(
            candidate.strategy, title=idiom.title, baseline=idiom.baseline, setup=(), batch=()
        )
        return replace(
            candidate,
            strategy=strategy,
            complexity=self.framework.idioms.index(idiom),
            free_stalls=candidate.free_stalls and idiom.frees,
            recipe=Recipe(self.framework, idiom, workload, strategy),
        )

    def _corrected(self, workload: Workload, measured: Candidate) -> Candidate:
        """The program measures the CUDA calls alone. The model says what the framework adds."""
        strategy, time, counters = measured.strategy, measured.time, dict(measured.counters)
        own = stages_of(workload, measured)
        full = self.stages(workload, strategy, own)
        if full == own or not own.alone:
            return measured
        before, after = (pace_of(workload, strategy, each) for each in (own, full))
        added, added_once = after.seconds - before.seconds, after.fixed - before.fixed
        corrections = {
            "pinned_bytes": full.pinned_bytes,
            "setup_seconds": measured.fixed_seconds + added_once,
            "batches_per_second": counters.get("batches_per_second", 0)
            * (after.per_second / before.per_second),
            "missed_deadline_share": min(
                1, measured.missed_share + after.late_share - before.late_share
            ),
        }
        counters |= {key: value for key, value in corrections.items() if key in counters}
        each_batch = after.period - before.period if workload.batches else added
        return replace(
            measured,
            time=Interval(time.value + added, time.low + added, time.high + added),
            batch_seconds=measured.batch_seconds + each_batch,
            counters=counters,
        )


def measuring_flags(framework: Framework, workload: Workload, flags: Sequence[str]) -> list[str]:
    """The workload's flags, changed to select just the cases that the framework's advice reads."""
    idioms = framework.idioms_for(workload)
    values = dict(flag.split("=", 1) for flag in flags)
    pattern = f"^{JOB if workload.size else WORKLOAD}/({'|'.join(i.strategy for i in idioms)})/"
    if any(idiom.new_output for idiom in idioms) and (sizes := new_output_sizes(workload)):
        if workload.size:
            pattern += f"(.*/)?size:{format_size(workload.size)}/"
        if len(wanted := [size for size in (*sizes, workload.size) if size]) > 1:
            values["--cumem_sizes"] = ",".join(f"{size}B" for size in wanted)
        pattern += f"|^{NEW_ARRAY}/size:({'|'.join(map(format_size, sizes))})/"
    values["--benchmark_filter"] = pattern
    return [f"{flag}={value}" for flag, value in values.items()]
