"""An experiment's results as the gate's verdicts, so that both have the same outputs."""

from math import log1p

from cumem.ab.measure import Experiment
from cumem.gate.causes import describe_changes, describe_method_change
from cumem.gate.verdicts import UNPROVEN, CaseVerdict, Judgement, Verdict
from cumem.reader.machine import machine_of
from cumem.text.units import counted
from cumem.turns import Answer, Change, Unmeasured

_TOO_WIDE_TO_TELL = 1e-6
_GPU_IS_TAKEN = "cudaErrorDevicesUnavailable"
_VERDICTS = {
    Answer.SLOWER: Verdict.SLOWER,
    Answer.FASTER: Verdict.FASTER,
    Answer.SAME: Verdict.SAME,
    Answer.UNKNOWN: Verdict.INCONCLUSIVE,
}


def judgement_of(experiment: Experiment) -> Judgement:
    cases = [
        *(
            _verdict(pair.a.case, experiment.results.get(pair), experiment.threshold)
            for pair in experiment.pairs
        ),
        *(CaseVerdict(name, Verdict.MISSING, detail="only in A") for name in experiment.only_in_a),
        *(CaseVerdict(name, Verdict.NEW, detail="only in B") for name in experiment.only_in_b),
    ]
    problems = [experiment.problem] if experiment.problem else []
    skipped = [case.detail for case in cases if case.skipped]
    if any(_GPU_IS_TAKEN in case.detail for case in cases):
        problems.append(
            "the GPU admits one process at a time, as in exclusive-process mode;"
            " run each command by itself, and use `cumem compare`"
        )
    elif any("no usable GPU" in detail for detail in skipped):
        problems.append("GPU cases were selected, and neither command has a usable GPU")
    elif len(skipped) == len(experiment.pairs):
        problems.append("every case was skipped")
    return Judgement(
        title=f"{experiment.b.label} against {experiment.a.label}",
        cases=cases,
        problems=problems,
        notes=_notes(experiment, cases),
        in_turns=True,
    )


def axis_reach(judgement: Judgement, threshold: float) -> float:
    """In the logarithm. It holds every change; a very wide interval runs off it."""
    changes = [abs(log1p(case.change or 0)) for case in judgement.cases]
    ends = [abs(log1p(end)) for case in judgement.cases for end in case.interval or ()]
    least = max(2 * log1p(threshold), *changes)
    return min(max([least, *ends]), 3 * least)


def _verdict(name: str, result: Change | Unmeasured | None, threshold: float) -> CaseVerdict:
    if result is None:
        return CaseVerdict(name, Verdict.INCONCLUSIVE, detail="not reached", comparable=False)
    if isinstance(result, Unmeasured):
        return _without_time(name, result)
    detail = counted(result.repeats, "repeat")
    if result.answer is Answer.UNKNOWN and result.high > 1 + threshold:
        detail = f"{UNPROVEN} after {detail}"
    interval = (result.low - 1, result.high - 1) if result.low > _TOO_WIDE_TO_TELL else None
    verdict = _VERDICTS[result.answer]
    return CaseVerdict(name, verdict, result.ratio - 1, detail, result.b_seconds, interval=interval)


def _without_time(name: str, result: Unmeasured) -> CaseVerdict:
    sides = [(letter, side) for letter, side in (("B", result.b), ("A", result.a)) if side]
    letter, side = max(sides, key=lambda each: each[1].failed)
    where = "both" if result.a == result.b else letter
    detail = f"{'failed' if side.failed else 'skipped'} in {where}: {side.reason}"
    if _GPU_IS_TAKEN in side.reason:
        return CaseVerdict(name, Verdict.FAILED, detail=detail)
    if not result.a:
        return CaseVerdict(name, Verdict.LOST, detail=detail)
    if side.failed:
        return CaseVerdict(name, Verdict.FAILED, detail=detail)
    if not result.b:
        return CaseVerdict(name, Verdict.NEW, detail=detail)
    return CaseVerdict(name, Verdict.SAME, detail=detail, skipped=True)


def _notes(experiment: Experiment, cases: list[CaseVerdict]) -> list[str]:
    notes = []
    if experiment.a.context and experiment.b.context:
        a, b = machine_of(experiment.a.context), machine_of(experiment.b.context)
        if changes := describe_changes(a, b):
            notes.append(f"From A to B: {changes}.")
        if method := describe_method_change(a, b):
            notes.append(f"{method}, which can move the times by itself.")
    if any(case.verdict is Verdict.INCONCLUSIVE for case in cases):
        notes.append(
            "An inconclusive case is neither proven to differ nor proven to be within"
            f" {100 * experiment.threshold:g}%. Fewer cases or a larger --time-budget tell more."
        )
    return notes
