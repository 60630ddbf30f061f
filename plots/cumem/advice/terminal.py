"""A decision at a terminal: what to do and why, the calls, and then every strategy."""

from collections.abc import Callable, Iterable

from cumem.advice import words
from cumem.advice.check import NEAR_FASTEST, Check, CheckedWorkload
from cumem.advice.decision import Candidate, Decision
from cumem.analysis.points import grouped
from cumem.text.plain import labelled, page, paragraph, table
from cumem.text.sizes import format_size
from cumem.text.units import amount, counted, duration

_ESTIMATE = "This is an estimate from the run's cases. Measure it on the GPU with --bench PATH."
# Those for which no candidate has a counter are left out.
_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "worst": ("latency_max_seconds", duration),
    "late": ("missed_deadline_share", words.share),
    "set-up": ("setup_seconds", duration),
    "CPUs": ("busy_cpus", "{:.1f}".format),
    "pinned": ("pinned_bytes", amount),
}
_WORST_SHOWN = 5


def render_decision(decision: Decision) -> str:
    question = f"{decision.context.gpu_name or 'Unknown GPU'}: {decision.workload.description}."
    is_estimate = decision.is_estimate and bool(decision.choice)
    answer = [
        words.headline(decision),
        words.standing(decision),
        words.library(decision),
        _ESTIMATE * is_estimate,
    ]
    facts = [("Gain", words.gain(decision)), ("Price", words.price(decision))]
    facts += [("Otherwise", text) for text in words.otherwise(decision)]
    facts += [("Assumed", words.assumptions(decision))]
    facts += [("Caution", text) for text in words.cautions(decision)[len(decision.warnings) :]]
    by_reason = grouped(decision.left_out, decision.left_out.__getitem__)
    return page(
        [
            paragraph(question),
            _labelled(("Caution", text) for text in decision.warnings),
            [line for text in answer for line in paragraph(text)],
            _labelled(facts),
            _calls(decision.choice) if decision.choice else [],
            _ranking(decision) if decision.candidates else [],
            _winners(decision) if decision.winners else [],
            _labelled(("Left out", f"{', '.join(own)} ({why})") for why, own in by_reason.items()),
            _to_measure(decision),
        ]
    )


def _labelled(facts: Iterable[tuple[str, str]]) -> list[str]:
    return [line for label, text in facts for line in labelled(f"{label:<12}", text)]


def _calls(choice: Candidate) -> list[str]:
    if choice.recipe:  # neither wrapped nor indented, so that it can be pasted
        return ["```python", *choice.recipe.text.splitlines(), "```"]
    return [
        line
        for when, calls in choice.steps.items()
        for index, call in enumerate(calls)
        for line in labelled(f"{when.capitalize() * (index == 0):<12}- ", call)
    ]


def _ranking(decision: Decision) -> list[str]:
    columns = {
        head: column
        for head, column in _COLUMNS.items()
        if any(column[0] in each.counters for each in decision.candidates)
    }
    marks = {"use": (decision.recommended,), "tie": decision.ties, "?": decision.undecided}
    rows = [["", "strategy", words.measure(decision.workload), "", *columns, ""]]
    for each in decision.candidates:
        # An estimate's interval leaves out the model's error, which is the larger part.
        has_interval = bool(each.time.relative_width) and not decision.is_estimate
        remarks = {
            "plain": each.strategy.baseline and not each.recipe,
            "in turns": each.in_turns,
            "stalls": each.strategy.stalls,
            "falls behind": not decision.keeps_up(each),
            f"output in {each.strategy.output}": decision.workload.size
            and each.strategy.is_loader
            and not each.recipe,
        }
        rows.append(
            [
                next((mark for mark, own in marks.items() if each in own), ""),
                each.label,
                (">" if each.at_least else "~" * bool(each.extrapolated))
                + duration(each.time.value),
                f"±{each.time.relative_width / 2:.0%}" * has_interval,
                *(
                    f(each.counters[key]) if key in each.counters else ""
                    for key, f in columns.values()
                ),
                ", ".join(filter(remarks.get, remarks)),
            ]
        )
    return table(rows, "<<><" + ">" * len(columns) + "<")


def _winners(decision: Decision) -> list[str]:
    labels = {each.name: each.label for each in decision.scalable.candidates}
    rows = [
        [
            f"from {lead.from_batches:,}",
            labels[lead.strategy],
            "a tie with the one above" * lead.tied,
        ]
        for lead in decision.winners
    ]
    return ["The fastest by number of batches, estimated", *table(rows, "<<<")]


def _to_measure(decision: Decision) -> list[str]:
    size = f"--cumem_sizes={format_size(decision.workload.largest_array)}"
    commands = {
        "the lacking cases": words.command_for(decision.lacking_filter),
        "the times marked ~ at this size": words.command_for(decision.extrapolated_filter, size),
    }
    return [
        line
        for what, command in commands.items()
        if command
        for line in (f"To measure {what}, run this and add its file to the runs:", f"  {command}")
    ]


def _fastest(point: CheckedWorkload) -> str:
    fastest = point.fastest
    is_same = fastest.name == point.advised.strategy
    return f"itself with its output in {fastest.strategy.output}" if is_same else fastest.name


def render_check(check: Check) -> str:
    count = len(check.points)
    offered = sum(point.fastest_was_offered for point in check.points)
    figures = [
        [
            f"advised strategy within {NEAR_FASTEST:.0%} of the fastest",
            f"{check.near_fastest} of {count}",
        ],
        ["fastest strategy advised, or in its tie", f"{offered} of {count}"],
        ["median error of the predicted time, all cases", f"{check.median_error:.1%}"],
        ["the same, advised strategies only", f"{check.advised_median_error:.1%}"],
        ["cases that could not be checked", str(check.unchecked)],
    ]
    worst = [
        line
        for point in sorted(check.points, key=lambda point: -point.loss)[:_WORST_SHOWN]
        if point.loss > 0
        for line in labelled(
            f"  {point.loss:>+5.0%}  ",
            f"{point.advised.strategy} against {_fastest(point)}, for"
            f" {point.estimate.workload.description}",
        )
    ]
    return page(
        [
            [f"The model against {counted(count, 'measured workload')}", *table(figures, "<<")],
            ["Worst advice", *worst] if worst else [],
        ]
    )
