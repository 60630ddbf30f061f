"""The output of `--json`. Its keys are public, so each is spelt out here."""

import json

from cumem.advice import measure
from cumem.advice.advisor import Advice
from cumem.advice.check import Check, CheckedWorkload
from cumem.advice.ranking import Prediction
from cumem.advice.workload import Source, Workload

Document = dict[str, object]


def as_text(document: Document | list[Document]) -> str:
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _shape(workload: Workload) -> Document:
    return {
        "size_bytes": workload.size,
        "batches": workload.batches,
        "passes": workload.passes,
        "source": workload.source.value,
    }


def _prediction(prediction: Prediction) -> Document:
    return {
        "strategy": prediction.strategy,
        "title": prediction.title or None,
        "seconds": prediction.seconds,
        "low_seconds": prediction.low_seconds,
        "high_seconds": prediction.high_seconds,
        "output_memory": prediction.output,
        "fixed_seconds": prediction.fixed_seconds,
        "per_batch_seconds": prediction.per_batch_seconds,
        "cpu_per_batch_seconds": prediction.cpu_per_batch_seconds,
        "slower_by": prediction.slower_by,
        "tied": prediction.tied,
        "extrapolated": prediction.extrapolated,
        "pinned_bytes": prediction.pinned_bytes,
        "free_stalls": prediction.free_stalls,
        "steps": [{"when": step.when, "calls": step.calls} for step in prediction.steps],
    }


def advice_json(answers: list[Advice]) -> str:
    """An object for one size, and a list of them for several."""
    documents = [_advice(advice) for advice in answers]
    return as_text(documents[0] if len(documents) == 1 else documents)


def _advice(advice: Advice) -> Document:
    workload = advice.workload
    cache = workload.cache.value if workload.source is Source.FILE else None
    lacking, extrapolated = measure.for_lacking(advice), measure.for_extrapolated(advice)
    return {
        "workload": {**_shape(workload), "cache": cache},
        "ranking": [_prediction(prediction) for prediction in advice.ranking],
        "winners": [
            {"from_batches": lead.from_batches, "strategy": lead.strategy, "tied": lead.tied}
            for lead in advice.winners
        ],
        "not_ranked": [
            {"strategy": left.strategy, "reason": left.reason} for left in advice.left_out
        ],
        "cautions": advice.cautions,
        "lacking_filter": lacking.filter if lacking else None,
        "extrapolated_filter": extrapolated.filter if extrapolated else None,
    }


def _point(point: CheckedWorkload) -> Document:
    return {
        **_shape(point.workload),
        "advised": point.advised.strategy,
        "fastest": point.fastest,
        "fastest_was_offered": point.fastest_was_offered,
        "slower_by": point.loss,
        "jobs": [
            {
                "strategy": job.strategy,
                "predicted_seconds": job.predicted_seconds,
                "measured_seconds": job.measured_seconds,
            }
            for job in point.jobs
        ],
    }


def check_json(check: Check) -> str:
    return as_text(
        {
            "near_fastest_share": check.good_points / len(check.points),
            "median_error": check.median_error,
            "advised_median_error": check.advised_median_error,
            "unchecked_jobs": check.unchecked_jobs,
            "points": [_point(point) for point in check.points],
        }
    )
