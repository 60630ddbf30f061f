"""Where the winner changes as rows or blocks get longer."""

from collections.abc import Mapping, Sequence

from cumem.analysis.intervals import is_time
from cumem.analysis.points import Point, by_series, grouped, is_resident, points_of, series_of
from cumem.analysis.ranking import Ranking, rank_strategies
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import BASELINES, Words, capitalised
from cumem.model import Case
from cumem.text import units

_MOST_STRETCHES = 4


def crossovers(
    words: Words, panels: Mapping[str, Sequence[Case]], swept: str, *axes: str
) -> Conclusion:
    """Where the winner changes along the length `swept`. The last of the fullest panels leads."""
    by_panel = {
        where: _by_length(words, points_of(cases), swept)
        for where, cases in reversed(list(panels.items()))
    }
    by_panel = dict(sorted(by_panel.items(), key=lambda each: -len(each[1])))
    clauses = {where: _stretches(words, own, axes) for where, own in by_panel.items()}
    first, *others = (
        Conclusion(capitalised(clause)).under(
            " or ".join(where for where in panels if where in wheres) * (len(wheres) < len(panels))
        )
        for clause, wheres in grouped(clauses, clauses.__getitem__).items()
    )
    where, rankings = next(iter(by_panel.items()))
    shortest = " ".join(filter(None, (f"At {units.size_label(min(rankings))}", where)))
    unranked = {
        f"{words.said(series_of(point.case, *axes))} is not ranked: it needs even spacing."
        for ranking in rankings.values()
        for point in ranking.points
        if point not in ranking.candidates and not is_resident(point.case)
    }
    return first.adding(
        *(f"{other.headline}." for other in others[:3]),
        _at_stake(words, rankings[min(rankings)], shortest, axes),
        *sorted(unranked),
    )


def _at_stake(words: Words, ranking: Ranking, where: str, axes: Sequence[str]) -> str:
    """The best against the baseline, or else the slowest."""
    named = by_series(ranking.candidates, axes)
    other = next((series for series in named if series in BASELINES), list(named)[-1])
    if named[other] in ranking.leaders:
        return ""
    text = (
        f"{where}, the best gets {ranking.figure(ranking.best)} and {words.said(other)}"
        f" {ranking.figure(named[other])}"
    )
    calls = [point.case.counters.get("submit_seconds", 0) for point in (ranking.best, named[other])]
    if all(map(is_time, calls)):
        text += f"; submitting takes them {' and '.join(map(units.duration, calls))}"
    return f"{text}."


def _by_length(words: Words, points: Sequence[Point], swept: str) -> dict[int, Ranking]:
    lengths = grouped(points, lambda point: point.case.name.size_parameter(swept) or 0)
    return {n: rank_strategies(words.catalogue, own, by_rate=True) for n, own in lengths.items()}


def _stretches(words: Words, rankings: Mapping[int, Ranking], axes: Sequence[str]) -> str:
    """A clause for each run of lengths in which something stays among the fastest."""
    stretches: list[tuple[list[int], set[str], bool]] = []
    for length in sorted(rankings):
        leaders = set(by_series(rankings[length].leaders, axes))
        if stretches and stretches[-1][1] & leaders:
            lengths, common, is_clear = stretches.pop()
            stretches.append(([*lengths, length], common & leaders, is_clear and len(leaders) == 1))
        else:
            stretches.append(([length], leaders, len(leaders) == 1))
    clauses = []
    for lengths, common, is_clear in stretches[:_MOST_STRETCHES]:
        verb = "tie" if len(common) > 1 else "is fastest" if is_clear else "is fastest or tied"
        where = units.listed(list(map(units.size_label, lengths)), 8)
        clauses.append(f"{words.group(sorted(common))} {verb} at {where}")
    return "; ".join(clauses) + "; then it changes again" * (len(stretches) > _MOST_STRETCHES)
