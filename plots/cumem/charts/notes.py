"""A slide's footer, and the notes that the report prints under it."""

from collections.abc import Iterable, Mapping, Sequence

from cumem.analysis.points import Point, grouped, is_drawable, series_of
from cumem.analysis.side_effects import busy_cpus
from cumem.analysis.view import SET_ASIDE
from cumem.model import Case, Status
from cumem.text.units import listed, shorten, size_label

BOLD = "Bold: tied for fastest."
_MOST_NAMES = 24
_MOST_REASONS = 4


def whisker_note(points: Iterable[Point]) -> str:
    spread = [point.case for point in points if point.spread.low < point.spread.high]
    parts = {
        "10th to 90th percentile of the samples": any("p90_seconds" in c.counters for c in spread),
        "all repetitions": any(len(case.times) > 1 for case in spread),
    }
    return f"Whiskers: {', and '.join(filter(parts.get, parts))}." if spread else ""


def ranking_note(points: Sequence[Point]) -> str:
    """Says what bold values, whiskers and brackets are."""
    brackets = "In brackets: busy CPUs." * any(busy_cpus(point.case) for point in points)
    return " ".join(filter(None, (BOLD, brackets, whisker_note(points))))


def absence(case: Case) -> str:
    """Why a case has no mark, in a word or two."""
    if case.reason.startswith(SET_ASIDE):
        return "set aside"
    return "no time" if case.measured else case.status.value


def _reason(case: Case) -> str:
    return case.reason.removeprefix(SET_ASIDE)


def absence_notes(cases: Sequence[Case], *axes: str) -> list[str]:
    """Names each case that has no mark, with its reason. Failures come first.

    A series that is absent all along its sizes and `axes` is named once.
    """
    absent = sorted(
        (case for case in cases if not is_drawable(case)),
        key=lambda case: case.status is not Status.FAILED,
    )
    by_series = grouped(cases, lambda case: series_of(case, *axes))
    notes = []
    groups = list(grouped(absent, lambda case: (absence(case), _reason(case))).items())
    for (word, reason), group in groups[:_MOST_REASONS]:
        names = [
            name
            for series, own in grouped(group, lambda case: series_of(case, *axes)).items()
            for name in ([series] if len(own) == len(by_series[series]) else _with_sizes(own))
        ]
        cause = f" ({shorten(reason, 160)})" if reason else ""
        notes.append(f"{word.capitalize()}{cause}: {listed(names, _MOST_NAMES)}.")
    if rest := [series_of(case) for _, group in groups[_MOST_REASONS:] for case in group]:
        names = list(dict.fromkeys(rest))
        notes.append(f"Skipped or failed for other reasons: {listed(names, _MOST_NAMES)}.")
    return notes


def unreached_note(family: Sequence[Case], shown: Sequence[Case]) -> list[str]:
    """Names the series that the run has at other sizes only."""
    present = {series_of(case) for case in shown}
    names = [series for series in grouped(family, series_of) if series not in present]
    return [f"Not run at this size: {listed(names, _MOST_NAMES)}."] if names else []


def uncharted_notes(families: Mapping[str, Sequence[Case]]) -> list[str]:
    """Names the families without one measured case, by their first case's reason."""
    empty = [cases[0] for cases in families.values() if not any(map(is_drawable, cases))]
    return [
        f"No chart for {listed([case.name.family for case in group], _MOST_NAMES)}: {cause}"
        for cause, group in grouped(empty, lambda c: f"{absence(c)} ({_reason(c)})").items()
    ]


def _with_sizes(cases: Sequence[Case]) -> list[str]:
    names = []
    for series, own in grouped(cases, series_of).items():
        sizes = [size_label(case.name.size) for case in own if case.name.size]
        names.append(f"{series} at {' / '.join(sizes)}" if sizes else series)
    return names
