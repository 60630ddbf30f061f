"""Run against run. This describes differences; the gate judges them."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from cumem.analysis.points import Point, at_size, is_resident, points_of
from cumem.analysis.pooling import catalogue_of_all
from cumem.analysis.ranking import tied_and_undecided
from cumem.analysis.statement import Conclusion, Statement
from cumem.analysis.view import View
from cumem.model import Case
from cumem.model.catalogue import Family
from cumem.reader.machine import SETTINGS, machine_of
from cumem.text.units import counted, listed, shorten, times

_MOST_ROWS = 30


def run_names(views: Sequence[View]) -> list[str]:
    """The user's labels; else the machines' names if those differ; else numbers."""
    names = [shorten(view.label, 48) or view.whole.name for view in views]
    return names if len(set(names)) == len(names) else [f"Run {n + 1}" for n in range(len(names))]


def timed_families(views: Sequence[View]) -> list[Family]:
    """Those whose times are worth comparing."""
    names = dict.fromkeys(name for view in views for name in view.families)
    catalogue = catalogue_of_all([view.whole for view in views])
    return [family for family in map(catalogue.family, names) if family.measures != "counters"]


def comparable(runs: Sequence[Sequence[Case]]) -> list[list[Case]]:
    """Of one family, what a chart can hold; nothing when no two runs share a size.

    That is the largest size that most runs measured, and if need be one setting of the parameters.
    """
    crossing = [[p for p in points_of(cases) if not is_resident(p.case)] for cases in runs]
    sizes = Counter(size for own in crossing for size in {point.size for point in own})
    size = max(sizes, key=lambda size: (sizes[size], size), default=0)
    if sizes[size] < 2:
        return []
    shown = [at_size(cases, size) for cases in runs]
    if max(map(len, shown)) <= _MOST_ROWS:
        return shown
    settings = Counter(
        setting
        for own in crossing
        for setting in dict.fromkeys(_setting(p.case) for p in reversed(own) if p.size == size)
    )
    ((setting, _),) = settings.most_common(1)
    return [[case for case in cases if _setting(case) == setting] for cases in shown]


def _setting(case: Case) -> tuple[tuple[str, str], ...]:
    return tuple(case.name.parameters.items())


def comparisons_of(views: Sequence[View]) -> list[Statement]:
    """Each run against the first, over the cases that both measured."""
    families = timed_families(views)
    first, *others = (
        [case for family in families for case in view.families.get(family.name, [])]
        for view in views
    )
    found, settings, names = [], own_settings(views), run_names(views)
    for number, cases in enumerate(others, start=1):
        text = difference(first, cases, names[0], names[number]).text
        methods = {machine_of(views[n].whole.context).method for n in (0, number)} - {None}
        if len(methods) > 1:
            text += " They were measured by different methods, which moves some times by itself."
        if (own := settings[number]) != settings[0]:
            text += f" It has {listed(own, 2)}, and {names[0]} {listed(settings[0], 2)}."
        found.append(Statement(f"{names[number]} against {names[0]}", text))
    return found


def own_settings(views: Sequence[View]) -> list[list[str]]:
    """For each run, the settings in which the runs that record them differ."""
    contexts = [view.whole.context for view in views]
    differing = [key for key in SETTINGS if len({c.get(key) for c in contexts} - {None}) > 1]
    return [
        [f"{SETTINGS[key]} {shorten(context.get(key) or 'unknown', 80)}" for key in differing]
        for context in contexts
    ]


def likeness(one: Point, other: Point) -> str:
    """`tie`, `unsure`, or nothing where they clearly differ."""
    times = sorted((one.time, other.time), key=lambda time: time.value)
    tied, undecided = tied_and_undecided(times, lambda time: time)
    return "tie" if len(tied) > 1 else "unsure" if undecided else ""


def difference(
    first: Sequence[Case], other: Sequence[Case], first_name: str, name: str
) -> Conclusion:
    olds = {point.case.identity: point for point in points_of(first)}
    pairs = [(old, new) for new in points_of(other) if (old := olds.get(new.case.identity))]
    if not pairs:
        return Conclusion(f"{first_name} and {name} have no measured case in common")
    ratios = {new.case.identity: new.seconds / old.seconds for old, new in pairs}
    apart = [new.case.identity for old, new in pairs if not likeness(old, new)]
    common = f"{counted(len(pairs), 'case')} in common"
    if not apart:
        return Conclusion(f"{first_name} and {name} do not clearly differ in any of {common}")
    apart.sort(key=ratios.__getitem__)
    ends = dict.fromkeys(f"{times(ratios[name])} ({name})" for name in (apart[0], apart[-1]))
    span = "from " * (len(ends) > 1) + " to ".join(ends)
    return Conclusion(
        f"Over {common}, {name} takes a median {times(median(ratios.values()))} the time of"
        f" {first_name}",
        f"They clearly differ in {len(apart):,}: {span}.",
    )
