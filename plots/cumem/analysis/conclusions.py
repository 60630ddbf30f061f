"""What a ranking, or a row of them, comes to. A tie never names a winner."""

from collections.abc import Mapping, Sequence

from cumem.analysis.link import Ceiling
from cumem.analysis.points import Point, by_series, grouped
from cumem.analysis.ranking import Ranking
from cumem.analysis.side_effects import busy_cpus
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import BASELINES, Words, capitalised
from cumem.text import units

_NEAR_THE_BEST = 0.9


def fastest(words: Words, ranking: Ranking, *axes: str) -> Conclusion:
    """`axes` are the parameters that all of its cases share."""
    named = by_series(ranking.candidates, axes)
    leaders = list(by_series(ranking.leaders, axes))
    best = ranking.figure(ranking.best)
    baseline = next((series for series in named if series in BASELINES), None)
    ends = (ranking.best, ranking.leaders[-1])
    if len(named) == 1:
        verb = "reaches" if ranking.by_rate else "takes"
        return Conclusion(capitalised(f"{words.said(leaders[0])} {verb} {best}"))
    if len(leaders) == 1:
        headline = (
            f"{words.said(leaders[0])} {'leads' if ranking.undecided else 'is fastest'}, at {best}"
        )
    elif baseline in leaders:
        own = ranking.figure(named[baseline])
        headline = f"Nothing clearly beats {words.said(baseline)}, at {own}"
    else:
        span = units.span(*map(ranking.figure, ends[:: -1 if ranking.by_rate else 1]))
        headline = f"{words.group(leaders)} tie for fastest, at {span}"
        if 2 < len(leaders) == len(named):
            return Conclusion(f"All {len(named)} tie, at {span}")
    slowest = list(named)[-1]
    if baseline and baseline not in leaders:
        gain = units.factors([ranking.gain(end, named[baseline]) for end in ends])
        headline += f": {gain} as fast as {words.said(baseline)}"
    elif slowest not in leaders:
        verb = "gets" if ranking.by_rate else "takes"
        headline += f"; {words.said(slowest)} {verb} {ranking.figure(named[slowest])}"
    is_vague = len(leaders) > 2 and (baseline in leaders or "kinds of" not in words.group(leaders))
    tied = f"Tied: {words.members(leaders)}." if is_vague else ""
    if undecided := list(by_series(ranking.undecided, axes)):
        tied = f"{tied} Not clearly slower: {words.members(undecided)}.".strip()
    aside = [words.said(name) for name in by_series(ranking.points, axes) if name not in named]
    scale = f"For scale only: {units.listed(aside, 3)}." if aside else ""
    return Conclusion(capitalised(headline), tied).adding(_cpu_price(words, ranking, axes), scale)


def by_panel(words: Words, rankings: Mapping[str, Ranking], *axes: str) -> Conclusion:
    """The first ranking's conclusion leads. The keys are phrases, such as `from the disk`."""
    first, *others = (fastest(words, own, *axes).under(where) for where, own in rankings.items())
    return first.adding(*(f"{other.headline}." for other in others[:3]))


def growth(points: Sequence[Point]) -> Conclusion:
    """The best rate at the smallest size, at the largest, and at a peak between them."""
    by_size = grouped(sorted(points, key=lambda point: point.size), lambda point: point.size)
    best = {size: max(point.rate.value for point in own) for size, own in by_size.items()}
    sizes = {min(best), max(best)}
    if best[max(best)] < _NEAR_THE_BEST * max(best.values()):
        sizes.add(max(best, key=best.__getitem__))
    rates = [f"{units.rate(best[size])} at {units.size_label(size)}" for size in sorted(sizes)]
    return Conclusion(f"The fastest strategy reaches {units.listed(rates, 3)}")


def in_context(best: Point, ceiling: Ceiling | None, resident: Sequence[Point]) -> str:
    """The best rate against what the PCIe link allows, and against data that need not cross it."""
    sentences = []
    if ceiling:
        share = best.rate.value / ceiling.bytes_per_second
        name = ceiling.label.removesuffix(f" {units.rate(ceiling.bytes_per_second)}")
        sentences.append(
            f"The best gets {share:.0%} of this run's {name}."
            if share <= 1
            else f"The best is level with this run's {name}, within the noise."
        )
    if resident:
        rate = max(point.rate.value for point in resident)
        sentences.append(f"Data already on the GPU runs at {units.rate(rate)}.")
    return " ".join(sentences)


def spread(points: Sequence[Point]) -> Conclusion:
    """For cases that may do different work."""
    least, most = (pick(points, key=lambda point: point.seconds) for pick in (min, max))
    ends = [
        f"{units.duration(point.seconds)} ({units.shorten(point.case.identity, 48)})"
        for point in (least, most)
    ]
    return Conclusion(
        f"The time is {ends[0]}" if least is most else f"Times run from {ends[0]} to {ends[1]}"
    )


def _cpu_price(words: Words, ranking: Ranking, axes: Sequence[str]) -> str:
    is_tied = len(ranking.leaders) > 1
    prices = [
        f"{words.said(series) if is_tied else 'The fastest'} keeps {cpus} CPUs busy."
        for series, point in by_series(ranking.leaders, axes).items()
        if (cpus := busy_cpus(point.case))
    ]
    return " ".join(prices[:2])
