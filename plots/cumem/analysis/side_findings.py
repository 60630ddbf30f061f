"""What the families about side effects come to: who waits, and which figure sees the memory."""

from collections.abc import Mapping, Sequence

from cumem.analysis.points import Point, grouped, series_of
from cumem.analysis.side_effects import leaks, share_seen, waits
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Words, capitalised
from cumem.text import units

_MOST_EXCEPTIONS = 3
_SEEN = 0.5


def who_waits(words: Words, by_call: Mapping[str, Sequence[Point]], *axes: str) -> Conclusion:
    """The call that waits most often leads."""
    sentences = []
    for call, points in sorted(by_call.items(), key=lambda each: -_waiting(each[1])):
        free = [words.said(series_of(p.case, *axes)) for p in points if not waits(p.case)]
        text = f"{capitalised(call) or 'The call'} waits for unrelated kernels"
        if len(free) == len(points):
            text = f"{capitalised(call) or 'The call'} never waits for a kernel"
        elif len(free) > _MOST_EXCEPTIONS:
            text += f" with {_waiting(points)} of {len(points)} kinds of memory"
        elif free:
            text += f", except with {units.listed(free, _MOST_EXCEPTIONS)}"
        sentences.append(text)
    return Conclusion(sentences[0]).adding(*(f"{text}." for text in sentences[1:4]))


def who_sees(words: Words, points: Sequence[Point], figures: Mapping[str, str]) -> Conclusion:
    """`figures` gives the OS's name for each counter."""
    counters = grouped(figures, lambda c: "RSS" if c.startswith("held_rss_") else figures[c])
    on_host = [p for p in points if words.catalogue.memory(p.series).home != "device"]
    seen = {
        name: sum(sum(share_seen(point.case, part) for part in parts) > _SEEN for point in on_host)
        for name, parts in counters.items()
    }
    most, total = max(seen.values()), units.counted(len(on_host), "kind")
    best = [name for name, count in seen.items() if count == most]
    if not most:
        headline = "This memory shows in none of the OS's figures"
    else:
        verb = "counts" if len(best) == 1 else "each count"
        headline = f"Watch {units.listed(best, 4)}, which {verb} {most} of {total} of host memory"
        if rest := [count for count in seen.values() if count < most]:
            headline += f"; no other figure counts more than {max(rest)}"
    kept = [
        f"{words.said(point.series)} ({units.amount(point.case.counters['unreturned_bytes'])})"
        for point in points
        if leaks(point.case)
    ]
    if kept:
        return Conclusion(f"Memory did not come back from {units.listed(kept, 3)}", f"{headline}.")
    return Conclusion(headline)


def _waiting(points: Sequence[Point]) -> int:
    return sum(bool(waits(point.case)) for point in points)
