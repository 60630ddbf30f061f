"""The parameters under which cases are compared, such as a warm or a cold page cache."""

from collections.abc import Sequence

from cumem.analysis.points import grouped
from cumem.model import Case


def conditions_of(cases: Sequence[Case]) -> list[str]:
    """Those that every case has, but for its size.

    One that only some have tells strategies apart, as do all where a name has nothing else.
    """
    return [
        axis
        for axis in cases[0].name.parameters
        if axis != "size" and all(axis in c.name.parameters and c.name.memory for c in cases)
    ]


def by_condition(cases: Sequence[Case], axes: Sequence[str]) -> dict[tuple[str, ...], list[Case]]:
    """Under the `key:value` parts of `axes`."""
    return grouped(cases, lambda c: tuple(f"{axis}:{c.name.parameters[axis]}" for axis in axes))


def panel_axes(cases: Sequence[Case], most: int) -> list[str]:
    """The last conditions, as many as give at most `most` panels."""
    axes = conditions_of(cases)
    while len(by_condition(cases, axes)) > most:
        axes.pop(0)
    return axes


def swept_axis(cases: Sequence[Case]) -> str | None:
    """A length other than the array's, such as that of a row or a block."""
    lengths = (
        axis
        for axis in conditions_of(cases)
        if all(c.name.parameters[axis].endswith("B") and c.name.size_parameter(axis) for c in cases)
    )
    return None if any(case.name.size for case in cases) else next(lengths, None)
