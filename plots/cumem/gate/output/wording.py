"""The words and the grouping that all outputs share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from cumem.errors import ExitCode
from cumem.gate.health import PREFIX
from cumem.gate.verdicts import OTHER_METHOD, UNPROVEN, CaseVerdict, Judgement, Origin, Verdict
from cumem.text.units import counted, duration

_NOTABLE_RISE = 0.1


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
    calm = "Two machines" if judgement.across_machines else "No regression"
    if _cannot_tell(judgement):
        calm = "Cannot tell"
    if any(case.detail == OTHER_METHOD for case in cases):
        calm = "No time judged"
    alarm = "REGRESSION" if judgement.regressions else "SICK MACHINE"
    words = {ExitCode.REGRESSION: alarm, ExitCode.BROKEN: "BROKEN RUN"}
    word = words.get(judgement.exit_code, calm if judgement.judged else "Nothing judged")
    return f"{word}: {tally}"


def _cannot_tell(judgement: Judgement) -> bool:
    """Most times are undecided, or one that was measured in turns may still be a regression."""
    timed = [case for case in judgement.cases if case.change is not None]
    undecided = [case for case in timed if case.verdict is Verdict.INCONCLUSIVE]
    if judgement.in_turns:
        return any(case.detail.startswith(UNPROVEN) for case in undecided)
    return len(undecided) > len(timed) / 2 and not judgement.across_machines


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
    notable = _NOTABLE_RISE if _cannot_tell(judgement) else inf
    for case in worst_first(judgement.cases):
        if case.verdict.is_regression and not judgement.across_machines:
            grouped[cause_heading(case.origin), case.origin].append(case)
        elif case.verdict.rank < Verdict.NEW.rank:
            grouped[case.verdict.value.capitalize(), None].append(case)
        elif case.detail.startswith(UNPROVEN) or (case.change or 0) > notable:
            grouped["Worth a look", None].append(case)
    return [Group(heading, origin, cases) for (heading, origin), cases in grouped.items()]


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
    both = {"reproduce": remedies.reproduce(names), "accept": remedies.accept(names)}
    return {purpose: command for purpose, command in both.items() if command}


def left_out(cases: Sequence[CaseVerdict]) -> str:
    counts = Counter(case.verdict.value for case in cases)
    return "and " + ", ".join(f"{count} more {verdict}" for verdict, count in counts.items())
