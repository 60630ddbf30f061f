"""Decisions from the cases that measured a workload."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.advice.decision import Candidate, Decision
from cumem.advice.model import Stages
from cumem.advice.workload import Workload, workload_of
from cumem.analysis.intervals import Interval, interval_of, is_time
from cumem.analysis.link import paper_rate
from cumem.analysis.points import grouped, is_drawable
from cumem.analysis.view import SET_ASIDE, View
from cumem.model import Case
from cumem.model.catalogue import WorkloadStrategy

IN_TURNS = ("in_turns_seconds", "in_turns_low_seconds", "in_turns_high_seconds")
"""The counters of a case that was also measured in turns with the other leaders."""
_PAID_ONCE = ("acquire_seconds", "release_seconds")


def measured_decisions(view: View, family: str) -> list[Decision]:
    """Measurements of one workload that differ in their length are kept apart.

    A loader of `job` is in them once for each memory kind of its output.
    """
    groups = grouped(
        view.families.get(family, []),
        lambda case: (workload_of(case.name), case.name.parameters.get("batches")),
    )
    return [_decide(view, workload, cases) for (workload, _), cases in groups.items() if workload]


def stages_of(workload: Workload, measured: Candidate) -> Stages:
    """A measurement in the model's terms, so that the model can vary it."""
    gpu = min(workload.kernel_seconds, measured.batch_seconds)
    transfer = max(0.0, measured.batch_seconds - measured.cpu_seconds - gpu)
    return Stages(
        other_cpu=measured.cpu_seconds,
        transfer=transfer,
        transfer_overlapped=transfer,
        gpu=gpu,
        setup=measured.fixed_seconds / workload.lanes,
        pinned_bytes=measured.pinned_bytes,
    )


def _decide(view: View, workload: Workload, cases: Sequence[Case]) -> Decision:
    context, catalogue = view.whole.context, view.whole.catalogue
    listed = catalogue.strategies_for(workload.source, workload.buffers, bool(workload.size))
    order = list(dict.fromkeys([*(s.name for s in listed), *(c.name.strategy for c in cases)]))
    # The user's own kernel need not touch all of its arrays.
    pcie_rate = None if workload.code else paper_rate(context)
    least_seconds = workload.largest_array / pcie_rate if pcie_rate else 0
    candidates, left_out = [], {}
    for case in cases:
        name = case.name.strategy
        if not case.measured:
            status = "" if case.reason.startswith(SET_ASIDE) else f"{case.status.value}: "
            left_out[name] = status + case.reason
        elif not is_drawable(case) or (case.seconds or 0) < least_seconds:
            left_out[name] = "its time cannot be true: PCIe is not that fast"
        else:
            output = case.name.parameters.get("output")
            same = (s for s in listed if s.name == name and output in {None, s.output})
            strategy = workload.tailor(next(same, WorkloadStrategy(name)), catalogue)
            if workload.suits(strategy, catalogue):  # a job measures every loader
                candidates.append(_candidate(workload, strategy, case, order.index(name)))
            else:
                left_out[name] = "it does not suit this workload"
    candidates = sorted(_with_turns(workload, candidates), key=lambda each: each.time.value)
    return Decision(workload, tuple(candidates), left_out, context)


def _with_turns(workload: Workload, candidates: list[Candidate]) -> list[Candidate]:
    """The host may have drifted since the first look, so the rest keep their ratio to the best."""
    turns = {
        each: Interval(*ends)
        for each in candidates
        if all(map(is_time, ends := [each.counters.get(counter, 0) for counter in IN_TURNS]))
    }
    if not turns:
        return candidates
    drift = min(time.value for time in turns.values()) / min(each.time.value for each in turns)

    def updated(each: Candidate) -> Candidate:
        old = each.time
        new = turns.get(each) or old.scaled(drift)
        scale, counters = new.value / old.value, dict(each.counters)
        if workload.batches:  # its set-up is a part of the time
            counters["setup_seconds"] *= scale
        batch = each.batch_seconds * scale
        return replace(
            each, time=new, batch_seconds=batch, counters=counters, in_turns=each in turns
        )

    return list(map(updated, candidates))


def _candidate(workload: Workload, strategy: WorkloadStrategy, case: Case, place: int) -> Candidate:
    time, counters = interval_of(case), dict(case.counters)
    batch_seconds = time.value
    if workload.batches:  # a job's counters are sums over its batches
        counters["setup_seconds"] = sum(counters.get(key, 0) for key in _PAID_ONCE)
        for key in ("write_seconds", "read_seconds"):
            counters[key] = counters.get(key, 0) / workload.batches
        batch_seconds = max(0, time.value - counters["setup_seconds"]) / workload.batches
    return Candidate(strategy, time, batch_seconds, counters, place, case.identity)
