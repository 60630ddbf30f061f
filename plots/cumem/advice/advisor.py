"""From a run and a workload to a decision, with all that the run knows about it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import inf

from cumem.advice.decision import Candidate, Decision
from cumem.advice.estimate import Estimator
from cumem.advice.frameworks import Framework
from cumem.advice.in_framework import InFramework
from cumem.advice.measured import measured_decisions, stages_of
from cumem.advice.model import pace_of
from cumem.advice.survey import Survey
from cumem.advice.workload import JOB, WORKLOAD, Workload
from cumem.analysis.harm import slowdown
from cumem.analysis.intervals import Interval
from cumem.analysis.points import points_of
from cumem.analysis.view import View
from cumem.health import Verdict, health_of_view
from cumem.text.units import amount

_SICK = "Fix that first, as it can change the choice; `cumem health` gives the likely cause."
_NO_RELEASE = "The times leave out releasing the arrays, because the run lacks the cases for that."


class Advisor:
    def __init__(self, view: View, framework: Framework | None = None) -> None:
        self.view, survey = view, Survey(view.believed.run)
        self._in_framework = InFramework(framework, survey) if framework else None
        self.estimate = Estimator(survey, self._in_framework)

    @cached_property
    def measured(self) -> list[Decision]:
        """The `workload` family's measurements, as they are."""
        return self._measured(WORKLOAD)

    @cached_property
    def jobs(self) -> list[Decision]:
        """The `job` family's."""
        return [decision.ranked() for decision in self._measured(JOB)]

    def _measured(self, family: str) -> list[Decision]:
        found = measured_decisions(self.view, family)
        return list(map(self._in_framework.decision, found)) if self._in_framework else found

    def decide(self, workload: Workload) -> Decision:
        host_bytes = self.view.whole.context.amount("cumem_host_memory_bytes") or inf
        if workload.source != "file" or workload.cache == "cold" or workload.in_bytes < host_bytes:
            return self.explain(self.best_known(workload))
        decision = self.decide(replace(workload, cache="cold"))
        why = f"The files come from the disk: {amount(host_bytes)} of RAM cannot cache them."
        return (
            replace(decision, warnings=(*decision.warnings, why)) if decision.choice else decision
        )

    def best_known(self, workload: Workload) -> Decision:
        """The measurement of that very workload if it compared strategies, and else an estimate."""
        same = (e for e in (*self.measured, *self.jobs) if e.workload == workload and e.choice)
        measured = next(same, None) or self._from_steady_state(workload)
        return self.or_estimate(measured) if measured else self.estimate(workload)

    def or_estimate(self, measured: Decision) -> Decision:
        """Itself, unless it timed a single strategy and an estimate can compare several."""
        if measured.recommended or not measured.choice:
            return measured
        estimate = self.estimate(measured.workload)
        return estimate if len(estimate.candidates) > 1 else measured

    def _from_steady_state(self, workload: Workload) -> Decision | None:
        """A count of batches, from a measurement of one batch among many and of its set-up."""
        steady = replace(workload, batches=None)
        found = next((each for each in self.measured if each.workload == steady), None)
        # Only batches that follow one another show how long one takes by itself.
        if not (found and found.choice) or workload.rate or workload.lanes > 1:
            return None
        releases = {e: self.estimate.release_seconds(steady, e.strategy) for e in found.candidates}
        # To charge only some strategies for their release would favour the others.
        warnings = (_NO_RELEASE,) if None in releases.values() else ()
        counted = tuple(
            _counted(workload, each, 0 if warnings else seconds or 0)
            for each, seconds in releases.items()
        )
        return replace(found, workload=workload, candidates=counted, warnings=warnings).ranked()

    def measured_answers(self) -> list[Decision]:
        """One for each measured workload. Files from the disk go with the same ones cached."""
        decisions = self.measured or self.jobs
        by_workload = {decision.workload: decision for decision in decisions if decision.choice}

        def is_covered(decision: Decision) -> bool:
            is_cold = decision.workload.cache == "cold"
            twin = replace(decision.workload, cache="warm" if is_cold else "cold")
            return twin in by_workload and (is_cold or not decision.choice)

        return [self.explain(self.or_estimate(each)) for each in decisions if not is_covered(each)]

    def explain(self, decision: Decision, *, with_health: bool = True) -> Decision:
        """Adds the machine's health, the harm to other kernels, and the similar workloads."""
        decision = self.with_estimate(decision)
        health = health_of_view(self.view) if with_health else None
        sick = [f"{health.headline} {_SICK}"] if health and health.verdict is Verdict.SICK else []
        variants = {name: other for name, other in self._variants(decision).items() if other.choice}
        return replace(
            decision,
            warnings=(*sick, *decision.warnings, *self._pinned_as_one_file(decision)),
            kernel_slowdown=self._kernel_slowdown(decision.choice) if decision.choice else None,
            variants=variants,
        )

    def _pinned_as_one_file(self, decision: Decision) -> Iterator[str]:
        """The program imitates a large input with several files, whereas the user may have one."""
        choice, whole = decision.choice, decision.workload.in_bytes * decision.workload.lanes
        if choice and choice.strategy.is_loader and not decision.workload.size:
            loader = self.view.whole.catalogue.loader(choice.strategy.route)
            if loader.pins_file and 0 < choice.pinned_bytes < whole:
                yield (
                    "This strategy pins one whole file at a time, and the input was measured as"
                    f" several files. If yours is a single file, it pins {amount(whole)}."
                )

    def with_estimate(self, job: Decision) -> Decision:
        """A job's cases do not say what memory it holds, or what other counts of batches take."""
        if job.is_estimate or not job.workload.size:
            return job
        estimate = self.estimate(job.workload)
        estimates = {e.name: e for e in estimate.candidates if e.name not in job.left_out}
        estimate = replace(estimate, candidates=tuple(estimates.values()))

        def completed(each: Candidate) -> Candidate:
            known = estimates.get(each.name)
            if not known or known.strategy.output != each.strategy.output:
                return each
            held = {key: known.counters[key] for key in ("pinned_bytes", "device_bytes")}
            return replace(each, counters={**held, **each.counters}, free_stalls=known.free_stalls)

        return replace(job, candidates=tuple(map(completed, job.candidates)), estimate=estimate)

    def _variants(self, decision: Decision) -> dict[str, Decision]:
        workload, variants = decision.workload, {}
        if workload.source == "file" and workload.cache == "warm":
            variants["cold"] = self.best_known(replace(workload, cache="cold"))
        if workload.batches or workload.code:
            return variants
        if (workload.source, workload.buffers) in {("file", "reused"), ("pageable", "new")}:
            kept = replace(workload, source="pageable", buffers="reused", cache="warm")
            variants["pinned"] = self.best_known(kept)
        if "kernel" not in workload.features(self.view.whole.catalogue) and not workload.rate:
            once = replace(workload, batches=1, threads=1, in_flight=1, deadline_seconds=None)
            variants["once"] = self.best_known(once)
        return variants

    def _kernel_slowdown(self, choice: Candidate) -> float | None:
        """The `overlap` family has one kind of pinned memory, which stands for the others."""
        run, strategy = self.view.believed, choice.strategy
        route = "zero_copy" if strategy.is_zero_copy else strategy.route
        is_pinned = strategy.is_zero_copy or run.catalogue.memory(strategy.memory).pinned
        points = [
            point
            for point in points_of(run.families.get("overlap", []))
            if point.case.name.route == route
            and run.catalogue.memory(point.case.name.memory or "").pinned == is_pinned
        ]
        return max(map(slowdown, points), default=None)


def _counted(workload: Workload, candidate: Candidate, release_seconds: float) -> Candidate:
    """The model's time for a count of batches, from the measured stages and its own release."""
    stages = replace(stages_of(workload, candidate), release=release_seconds)
    time, pace = candidate.time, pace_of(workload, candidate.strategy, stages)
    ends = (
        pace.seconds + (workload.batches or 1) * (e - time.value) for e in (time.low, time.high)
    )
    counters = {**candidate.counters, "setup_seconds": pace.fixed}
    return replace(candidate, time=Interval(pace.seconds, *ends), counters=counters)
