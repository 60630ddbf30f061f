"""The families that measure a limit by itself, as the ceilings of those that they bound."""

from cumem.analysis.link import Ceiling, payload
from cumem.analysis.points import Point, at_size, points_of
from cumem.analysis.view import View
from cumem.text.units import rate

_NOISE = 1.05


def link_ceiling(view: View, point: Point) -> Ceiling | None:
    """The copy engines moving the same bytes, if the run timed that; else what transfers imply."""
    bound = _best(view, "link_bound", point.size)
    if not (view.link.exists and bound and payload(bound) == payload(point)) or (
        point.rate.value > bound.rate.high  # on some hosts a kernel outruns the copy engines
    ):
        implied = view.link.ceiling(point)
        # Slow transfers, such as those of a small grid, bound nothing.
        is_passed = implied and point.rate.value > _NOISE * implied.bytes_per_second
        return None if is_passed else implied
    basis = (
        "The copy-engine rate: link_bound, the copy engines moving the same bytes with no kernel."
    )
    return Ceiling(bound.rate.value, f"copy-engine rate {rate(bound.rate.value)}", basis)


def disk_ceiling(view: View, point: Point) -> Ceiling | None:
    """For a case that reads a cold file."""
    bound = _best(view, "disk_bound", point.size)
    if not bound or point.case.name.parameters.get("cache") != "cold":
        return None
    basis = "The disk: disk_bound, direct reads on every CPU that keep nothing."
    return Ceiling(bound.rate.value, f"The disk: {rate(bound.rate.value)}", basis)


def _best(view: View, family: str, size: int) -> Point | None:
    points = points_of(at_size(view.believed.families.get(family, []), size))
    return max((p for p in points if p.has_rate), key=lambda p: p.rate.value, default=None)
