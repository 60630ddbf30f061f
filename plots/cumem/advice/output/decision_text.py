"""A job's answer at a terminal: what to do and why, the calls, and then the whole field."""

from collections.abc import Callable

from cumem.analysis.points import grouped
from cumem.analysis.race import Contender, Decision, words
from cumem.text.plain import labelled, page, paragraph, table
from cumem.text.units import amount, duration

_ESTIMATE = (
    "This is an estimate from the run's copy rates. Race the job on the GPU with --bench PATH."
)
# Those for which no contender has a counter are left out.
_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "worst": ("latency_max_seconds", duration),
    "late": ("missed_deadline_share", words.share),
    "CPUs": ("busy_cpus", "{:.1f}".format),
    "pinned": ("pinned_bytes", amount),
}


def render_decision(decision: Decision) -> str:
    question = f"{decision.context.gpu_name or 'Unknown GPU'}: {decision.job.description}."
    answer = [*paragraph(words.headline(decision)), *paragraph(words.ties(decision))]
    if decision.is_estimate:
        answer += paragraph(_ESTIMATE)
    facts = [("Gain", words.gain(decision)), ("Price", words.price(decision))]
    facts += [("Caution", caution) for caution in words.cautions(decision)]
    return page(
        [
            paragraph(question),
            answer,
            [line for label, text in facts for line in labelled(f"{label:<12}", text)],
            _calls(decision),
            _field(decision) if decision.contenders else [],
            _left_out(decision),
        ]
    )


def _calls(decision: Decision) -> list[str]:
    way = decision.choice.way if decision.choice else None
    steps = {"Once": way.setup, "Each batch": way.batch} if way else {}
    return [
        line
        for when, calls in steps.items()
        for index, call in enumerate(calls)
        for line in labelled(f"{when * (index == 0):<12}- ", call)
    ]


def _field(decision: Decision) -> list[str]:
    columns = {
        head: column
        for head, column in _COLUMNS.items()
        if any(column[0] in each.counters for each in decision.contenders)
    }
    rows = [["", "strategy", words.measure(decision.job), *columns, ""]]
    for each in decision.contenders:
        figures = [
            shown(each.counters[key]) if key in each.counters else ""
            for key, shown in columns.values()
        ]
        mark = "use" if each is decision.choice else "tie" * (each in decision.ties)
        rows.append([mark, each.way.name, _time(decision, each), *figures, _flaws(decision, each)])
    return table(rows, "<<>" + ">" * len(columns) + "<")


def _time(decision: Decision, contender: Contender) -> str:
    time = contender.time
    spread = "" if decision.is_estimate else f" ±{time.relative_width / 2:<4.0%}"
    return duration(time.value) + spread


def _flaws(decision: Decision, contender: Contender) -> str:
    remarks = {
        "plain": contender.way.baseline,
        "stalls": contender.way.stalls,
        "falls behind": not decision.keeps_up(contender),
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _left_out(decision: Decision) -> list[str]:
    by_reason = grouped(decision.left_out, decision.left_out.__getitem__)
    return [
        line
        for reason, names in by_reason.items()
        for line in labelled("Left out    ", f"{', '.join(names)} ({reason})")
    ]
