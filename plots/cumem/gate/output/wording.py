"""The words and the grouping that all outputs share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import expm1, inf

from cumem.gate.health import PREFIX
from cumem.gate.rule.groups import cover, labels_of
from cumem.gate.rule.limits import NOTABLE_CHANGE
from cumem.gate.verdicts import UNPROVEN, CaseVerdict, Judgement, Origin, Verdict
from cumem.text.units import counted, duration

_MOST_NAMES_SPELT_OUT = 12


@dataclass(frozen=True)
class Group:
    heading: str
    origin: Origin | None
    """That of a group of regressions."""
    cases: list[CaseVerdict]


def coverage(judgement: Judgement) -> str:
    """What every summary opens with, so that a gate that has judged nothing says so."""
    nights = judgement.baseline_nights
    reference = "1 run" if nights is None else counted(nights, "night")
    cases = counted(len(judgement.cases), "case")
    how = "in turns" if judgement.in_turns else f"against {reference}"
    return f"Judged {judgement.judged:,} of {cases} {how}"


def headline(judgement: Judgement) -> str:
    cases = sorted(judgement.cases, key=lambda case: (case.skipped, case.verdict.rank))
    counts = Counter(map(verdict, cases))
    tally = ", ".join(f"{count} {word}" for word, count in counts.items()) or "no case"
    words = {
        "REGRESSION": judgement.regressions,
        "SICK MACHINE": judgement.sick_checks,
        "BROKEN RUN": judgement.is_broken,
        "Nothing judged": not judgement.judged,
        "Two machines": judgement.across_machines,
        "Cannot tell": judgement.doubt,
    }
    return f"{next((word for word in words if words[word]), 'No regression')}: {tally}"


def doubt(judgement: Judgement) -> str:
    """A sentence on what the gate could not judge, unless it has found a regression anyway."""
    why = "" if judgement.regressions or judgement.across_machines else judgement.doubt
    return why and f"It could not rule out a regression: {why}."


def notes(judgement: Judgement) -> list[str]:
    is_said = judgement.in_turns or judgement.fails_for_doubt
    return judgement.notes if is_said else list(filter(None, [doubt(judgement), *judgement.notes]))


def health_lines(judgement: Judgement) -> list[str]:
    """The verdict, and under it what is known of each sickness."""
    if not judgement.health:
        return []
    sick = judgement.sick_checks
    details = [check.text for check in sick[1:]]
    details += dict.fromkeys(sentence for check in sick for sentence in check.explanation)
    return [f"Health: {judgement.health.headline}", *details]


def accept_sickness(judgement: Judgement) -> str:
    names = [PREFIX + check.name for check in judgement.sick_checks]
    return judgement.remedies.accept(names) if names else ""


def verdict(case: CaseVerdict) -> str:
    return "skipped" if case.skipped else case.verdict.value


def percent(change: float | None) -> str:
    return "" if change is None else f"{change:+.1%}"


def interval(case: CaseVerdict) -> str:
    return " to ".join(map(percent, case.interval or ()))


def change(case: CaseVerdict) -> str:
    return f"{percent(case.change)} ({interval(case)})" if case.interval else percent(case.change)


def before_and_after(case: CaseVerdict) -> str:
    if case.before_seconds is None or case.after_seconds is None:
        return ""
    return f"{duration(case.before_seconds)} -> {duration(case.after_seconds)}"


def worst_first(cases: Sequence[CaseVerdict]) -> list[CaseVerdict]:
    return sorted(cases, key=lambda case: (case.verdict.rank, -abs(case.change or 0), case.name))


def groups(judgement: Judgement) -> list[Group]:
    """What deserves a look: regressions by origin, then other news."""
    if judgement.in_turns:
        return [Group("Every case", None, worst_first(judgement.cases))]
    grouped: dict[tuple[str, Origin | None], list[CaseVerdict]] = defaultdict(list)
    notable = expm1(NOTABLE_CHANGE) if doubt(judgement) else inf
    for case in worst_first(judgement.cases):
        if case.verdict.is_regression and not judgement.across_machines:
            grouped[cause_heading(case.origin), case.origin].append(case)
        elif case.verdict.rank < Verdict.NEW.rank:
            grouped[case.verdict.value.capitalize(), None].append(case)
        elif case.detail.startswith(UNPROVEN) or (case.change or 0) > notable:
            grouped["Worth a look", None].append(case)
    return [Group(heading, origin, cases) for (heading, origin), cases in grouped.items()]


def in_common(judgement: Judgement, cases: Sequence[CaseVerdict]) -> str:
    """What the names of these cases share, and how many of the judged cases share it too."""
    first, *others = (labels_of(case.name) for case in cases)
    if not (others and (label := max(set(first).intersection(*others), key=lambda x: (len(x), x)))):
        return ""
    alike = sum(label in labels_of(case.name) for case in judgement.cases if case.was_judged)
    return f"All are {label}: {len(cases):,} of the {counted(alike, 'such case')}"


def cause_heading(origin: Origin) -> str:
    return f"Likely cause: {origin.cause}" if origin.cause else "No known change on the machine"


def beginning(origin: Origin) -> str:
    parts = {
        "since": origin.since,
        "last good commit": origin.last_good_commit,
        "first bad commit": origin.first_bad_commit,
    }
    text = ", ".join(f"{label} {value}" for label, value in parts.items() if value)
    return text[:1].upper() + text[1:]


def commands(judgement: Judgement, cases: Sequence[CaseVerdict]) -> dict[str, str]:
    """What to type about these regressions, by its purpose."""
    names, remedies = [case.name for case in cases], judgement.remedies
    labels: list[str] = []
    if len(names) > _MOST_NAMES_SPELT_OUT:
        # The doctor's cases stay spelt out, since no filter selects them.
        among = [case.name for case in judgement.cases]
        labels, left = cover([name for name in names if name not in remedies.doctors_cases], among)
        names = [*left, *sorted(remedies.doctors_cases.intersection(names))]
    both = {
        "reproduce": remedies.reproduce(names, labels),
        "accept": remedies.accept(names, labels),
    }
    return {purpose: command for purpose, command in both.items() if command}


def left_out(cases: Sequence[CaseVerdict]) -> str:
    counts = Counter(case.verdict.value for case in cases)
    return "and " + ", ".join(f"{count} more {verdict}" for verdict, count in counts.items())
