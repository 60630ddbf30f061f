"""The output of `--json`. Its keys are public, so each is spelt out here."""

import json

from cumem.advice import words
from cumem.advice.check import Check, CheckedWorkload
from cumem.advice.decision import Candidate, Decision
from cumem.advice.workload import Workload

_Document = dict[str, object]
_WORKLOAD_KEYS = (
    "in_bytes out_bytes source buffers passes kernel_seconds code threads in_flight rate arrivals"
    " deadline_seconds split batches"
)
_COUNTERS = (
    "batches_per_second latency_p50_seconds latency_p99_seconds latency_max_seconds"
    " missed_deadline_share busy_cpus pinned_bytes device_bytes setup_seconds"
)


def decisions_json(decisions: list[Decision]) -> str:
    """An object for one workload, and a list of them for several."""
    documents = [_decision(decision) for decision in decisions]
    return _text(documents[0] if len(documents) == 1 else documents)


def check_json(check: Check) -> str:
    return _text(
        {
            "near_fastest_share": check.near_fastest / len(check.points),
            "median_error": check.median_error,
            "advised_median_error": check.advised_median_error,
            "unchecked_jobs": check.unchecked,
            "points": [_point(point) for point in check.points],
        }
    )


def _text(document: object) -> str:
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _workload(workload: Workload) -> _Document:
    return {
        **{key: getattr(workload, key) for key in _WORKLOAD_KEYS.split()},
        "size_bytes": workload.size,
        "cache": workload.cache if workload.source == "file" else None,
    }


def _decision(decision: Decision) -> _Document:
    choice, baseline = decision.choice, decision.baseline
    low, high = decision.speedup_interval or (None, None)
    return {
        "workload": _workload(decision.workload),
        "framework": decision.framework.name if decision.framework else None,
        "estimate": decision.is_estimate,
        "choice": choice.name if choice else None,
        "ties": [each.name for each in decision.ties],
        "undecided": [each.name for each in decision.undecided],
        "baseline": baseline.name if baseline else None,
        "speedup": decision.speedup,
        "speedup_low": low,
        "speedup_high": high,
        "kernel_slowdown": decision.kernel_slowdown,
        "cautions": words.cautions(decision),
        "otherwise": {
            name: {"choice": other.choice.name, "seconds": other.choice.time.value}
            for name, other in decision.variants.items()
            if other.choice
        },
        "ranking": [_candidate(decision, each) for each in decision.candidates],
        "winners": [
            {"from_batches": lead.from_batches, "strategy": lead.strategy, "tied": lead.tied}
            for lead in decision.winners
        ],
        "not_ranked": [{"strategy": name, "reason": r} for name, r in decision.left_out.items()],
        "lacking_filter": decision.lacking_filter,
        "extrapolated_filter": decision.extrapolated_filter,
    }


def _candidate(decision: Decision, candidate: Candidate) -> _Document:
    strategy, time = candidate.strategy, candidate.time
    return {
        "strategy": strategy.name,
        "title": strategy.title or None,
        "seconds": time.value,
        "low_seconds": time.low,
        "high_seconds": time.high,
        "fixed_seconds": candidate.fixed_seconds,
        "per_batch_seconds": candidate.batch_seconds,
        "cpu_per_batch_seconds": candidate.cpu_seconds,
        "slower_by": time.value / decision.candidates[0].time.value - 1,
        "tied": candidate in decision.leaders and len(decision.leaders) > 1,
        "extrapolated": bool(candidate.extrapolated),
        "at_least": candidate.at_least,
        "output_memory": strategy.output if decision.workload.source == "file" else None,
        "stalls": strategy.stalls,
        "free_stalls": candidate.free_stalls,
        "in_turns": candidate.in_turns,
        "keeps_up": decision.keeps_up(candidate),
        **{key: candidate.counters.get(key) for key in _COUNTERS.split()},
        "steps": [{"when": when, "calls": calls} for when, calls in candidate.steps.items()],
        "recipe": candidate.recipe.text if candidate.recipe else None,
        "needs_cumem_memory": candidate.needs_library if candidate.recipe else None,
    }


def _point(point: CheckedWorkload) -> _Document:
    workload = point.estimate.workload
    return {
        **_workload(workload),
        "size_bytes": workload.largest_array,
        "batches": workload.batches or 1,
        "advised": point.advised.strategy,
        "fastest": point.fastest.name,
        "fastest_was_offered": point.fastest_was_offered,
        "slower_by": point.loss,
        "jobs": [
            {
                "strategy": each.strategy,
                "predicted_seconds": each.predicted_seconds,
                "measured_seconds": each.measured_seconds,
            }
            for each in point.predictions
        ],
    }
