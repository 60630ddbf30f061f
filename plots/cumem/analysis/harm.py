"""Families that time one thing beside another: how much longer it takes than alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cumem.analysis.conditions import by_condition, conditions_of
from cumem.analysis.intervals import is_time
from cumem.analysis.points import Point, points_of, series_of
from cumem.analysis.ranking import rank
from cumem.analysis.side_effects import idle_seconds
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Words, capitalised, condition
from cumem.model import Case
from cumem.text import units

_VICTIM_AXES = ("call:", "kernel:")
_VICTIM_OF_FAMILY = {"queueing": "a small copy"}
_CHOICES = {"large": "large_seconds"}
"""Parameters that a program can change, each with the counter that has the price."""
_HARMLESS = 1.1
_OWN_IDLE = "_idle_seconds"


def slowdown(point: Point) -> float:
    return point.seconds / (idle_seconds(point.case) or point.seconds)


def _is_harmed(point: Point) -> bool:
    return slowdown(point) >= _HARMLESS and point.time.low > (idle_seconds(point.case) or 0)


def scene(parts: Sequence[str]) -> list[str]:
    """Some `key:value` parts in words, the one that names what is timed first."""
    ordered = sorted(parts, key=lambda part: not part.startswith(_VICTIM_AXES))
    return [condition([part]) for part in ordered]


def worst_harm(
    words: Words, cases: Sequence[Case], axes: Sequence[str], side: str = ""
) -> Conclusion:
    """`axes` tell the panels apart. `side` is one of the `neighbours`."""
    worst = max(filter(_is_harmed, points_of(cases)), key=slowdown, default=None)
    if not worst:
        return Conclusion(f"No case clearly takes {_HARMLESS - 1:.0%} longer than it does alone")
    parts = [f"{axis}:{worst.case.name.parameters[axis]}" for axis in axes]
    who = scene(parts)
    if side:
        who = [f"the {side}", *["beside"] * any(p.startswith(_VICTIM_AXES) for p in parts), *who]
    elif not any(part.startswith(_VICTIM_AXES) for part in parts):
        who.insert(0, _VICTIM_OF_FAMILY.get(worst.case.name.family, "a case"))
    headline = (
        f"{' '.join(who)} takes up to {units.factor(slowdown(worst))} as long as alone:"
        f" {units.duration(worst.seconds)} with {words.said(series_of(worst.case, *axes))}"
    )
    if side:  # without an interval there is no telling which remedy is best
        return Conclusion(
            capitalised(headline), "These times have no interval: a small factor may be noise."
        )
    return Conclusion(capitalised(headline)).adding(*_remedies(words, cases, worst, axes))


def neighbours(cases: Sequence[Case]) -> Iterator[tuple[str, list[Case]]]:
    """The cases as the other side sees them, for each `X_seconds` with an `X_idle_seconds`."""
    keys = dict.fromkeys(key for case in cases for key in case.counters if key.endswith(_OWN_IDLE))
    for side in (key.removesuffix(_OWN_IDLE) for key in keys):
        own = [
            replace(case, times=(seconds,), counters={"idle_seconds": idle})
            for case in cases
            if is_time(seconds := case.counters.get(f"{side}_seconds", 0))
            and is_time(idle := case.counters.get(side + _OWN_IDLE, 0))
        ]
        if own and side.isascii() and side.isidentifier():
            yield side[:24], own


def _remedies(
    words: Words, cases: Sequence[Case], worst: Point, axes: Sequence[str]
) -> Iterator[str]:
    """The best that one change achieves: another strategy, or another value of a choice."""
    conditions = conditions_of(cases)
    for changed in ("", *(axis for axis in conditions if axis in _CHOICES)):
        same = by_condition(cases, [axis for axis in conditions if axis != changed]).values()
        peers = next(own for own in same if worst.case in own)
        if changed:
            peers = [case for case in peers if case.name.strategy == worst.case.name.strategy]
        ranking = rank(points_of(peers))
        if worst in ranking.leaders:
            if changed and len(ranking.points) > 1:
                yield f"Sending the {changed} one differently does not help."
            continue
        shown = [axis for axis in axes if axis != changed]
        best = words.members([series_of(point.case, *shown) for point in ranking.leaders])
        text = f"With {best} it takes {units.duration(ranking.best.seconds)}"
        price = _CHOICES.get(changed, "")
        prices = [point.case.counters.get(price, 0) for point in (ranking.best, worst)]
        if all(map(is_time, prices)):
            text += f", and the {changed} one {' in place of '.join(map(units.duration, prices))}"
        yield f"{text}."
