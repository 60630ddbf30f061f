"""Advice at a terminal: the answer first, then its evidence, then what is missing."""

from cumem.advice import measure
from cumem.advice.advisor import Advice
from cumem.advice.ranking import Prediction
from cumem.advice.workload import SMALL_ARRAYS_NOTE, Cache, Source, Workload
from cumem.text.plain import page, paragraph, table
from cumem.text.sizes import format_size
from cumem.text.units import amount, counted, duration, listed

_TIES_NAMED = 3
_STALLS = {True: "stalls", False: "no", None: "?"}


def render_advice(advice: Advice, gpu_name: str | None) -> str:
    sections = [paragraph(_question(advice.workload, gpu_name))]
    if advice.ranking:
        sections += [_answer(advice), _ranking(advice), _winners(advice), _calls(advice.ranking[0])]
    return page([*sections, _left_out(advice), _to_measure(advice)])


def _question(workload: Workload, gpu_name: str | None) -> str:
    cached = "in" if workload.cache is Cache.WARM else "not in"
    start = {
        Source.ANY: "can go in any buffer",
        Source.PAGEABLE: "start in pageable memory",
        Source.FILE: f"are files {cached} the page cache",
    }[workload.source]
    return (
        f"{gpu_name or 'Unknown GPU'}: vector_add on three {format_size(workload.size)} arrays,"
        f" {counted(workload.batches, 'batch', 'batches')},"
        f" {counted(workload.passes, 'pass', 'passes')}; inputs {start}."
        " For a job of your own, give --in and --out."
    )


def _answer(advice: Advice) -> list[str]:
    best, *rest = advice.ranking
    time = duration(best.seconds) + (" (extrapolated)" if best.extrapolated else "")
    if tied := advice.tied:
        names = listed([prediction.strategy for prediction in tied], _TIES_NAMED)
        verdict = f"A tie at about {time}: {names}."
    else:
        verdict = f"Use {best.strategy}: {time}."
    lines = paragraph(verdict)
    if rival := next((prediction for prediction in rest if not prediction.tied), None):
        lines += paragraph(f"Next is {rival.strategy}, which takes {rival.slower_by:,.0%} longer.")
    if unranked := sum(bool(left.lacking) for left in advice.left_out):
        count = counted(unranked, "strategy", "strategies")
        lines += paragraph(f"The run lacks cases for {count}, which might be faster; see below.")
    if advice.workload.is_small:
        lines += paragraph(f"{SMALL_ARRAYS_NOTE} Confirm a choice by timing it.")
    for caution in advice.cautions:
        lines += paragraph(f"Caution: {caution}")
    return lines


def _row(prediction: Prediction, is_best: bool) -> list[str]:
    pinned, ends = prediction.pinned_bytes, (prediction.low_seconds, prediction.high_seconds)
    return [
        prediction.strategy,
        "~" * prediction.extrapolated + duration(prediction.seconds),
        " ".join(f"{end / prediction.seconds - 1:+,.0%}" for end in ends),
        "best" if is_best else f"{prediction.slower_by:+,.0%}",
        "tie" * prediction.tied,
        "-" * (prediction.fixed_seconds < 0) + duration(abs(prediction.fixed_seconds)),
        duration(prediction.per_batch_seconds),
        f"{prediction.cpu_per_batch_seconds / prediction.per_batch_seconds:.0%}",
        "?" if pinned is None else amount(pinned) if pinned else "none",
        _STALLS[prediction.free_stalls],
    ]


def _ranking(advice: Advice) -> list[str]:
    head = [
        "strategy",
        "total",
        "range",
        "margin",
        "",
        "once",
        "per batch",
        "CPU",
        "pinned",
        "free",
    ]
    rows = [_row(prediction, place == 0) for place, prediction in enumerate(advice.ranking)]
    work = (
        "reading the output"
        if advice.workload.source is Source.FILE
        else ("filling the inputs and reading the output")
    )
    legend = [
        "range: for comparing; without the CPU time that all share, and the model's error.",
        "tie: no strategy's range lies wholly below its own.",
        f"CPU: the share of a batch that one thread spends {work}.",
        "free: whether freeing the host memory, not the device's, waits for running kernels.",
    ]
    if any(prediction.extrapolated for prediction in advice.ranking):
        legend.append("~: extrapolated beyond the measured sizes.")
    return [*table([head, *rows], "<>>><>>>><"), "", *(f"  {line}" for line in legend)]


def _winners(advice: Advice) -> list[str]:
    if len(advice.winners) == 1:
        return paragraph(f"{advice.winners[0].strategy} comes first at any number of batches.")
    rows = []
    for lead, following in zip(advice.winners, [*advice.winners[1:], None], strict=True):
        span = f"{lead.from_batches:,}"
        if following is None:
            span += " or more"
        elif following.from_batches > lead.from_batches + 1:
            span += f" to {following.from_batches - 1:,}"
        rows.append([span, lead.strategy, "never more than a tie with the one above" * lead.tied])
    return ["The winner by number of batches", *table(rows, "<<<")]


def _calls(best: Prediction) -> list[str]:
    rows = [
        [step.when * (index == 0), call]
        for step in best.steps
        for index, call in enumerate(step.calls)
    ]
    title = f" ({best.title})" if best.title else ""
    return [f"Calls for {best.strategy}{title}", *table(rows, "<<")] if rows else []


def _left_out(advice: Advice) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for left in advice.left_out:
        by_reason.setdefault(left.reason, []).append(left.strategy)
    lines = []
    for reason, names in by_reason.items():
        lines += [*paragraph(f"Not ranked ({reason})"), *paragraph(", ".join(names), "  ")]
    return lines


def _to_measure(advice: Advice) -> list[str]:
    lines = []
    for purpose, measurement in (
        ("To measure the lacking cases", measure.for_lacking(advice)),
        ("To measure this size", measure.for_extrapolated(advice)),
    ):
        if measurement:
            lines += [f"{purpose}, run this and add its file to the runs:"]
            lines += [f"  {measurement.command}"]
    if jobs := measure.jobs_command(advice):
        lines += ["To time this workload with each strategy:", f"  {jobs}"]
    return lines
