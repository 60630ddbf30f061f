"""Filters for `--benchmark_filter`, which is a POSIX extended regular expression."""

from collections import defaultdict

from cumem.model.catalogue import Catalogue, Family
from cumem.model.patterns import any_of, literal


def default_filter(catalogue: Catalogue) -> str:
    """Every family of the catalogue, at its nightly point."""
    by_point = defaultdict(list)
    for family in catalogue.families.values():
        by_point[_point(family)].append(literal(family.name))
    return f"^{any_of(any_of(names) + point for point, names in by_point.items())}(/|$)"


def _point(family: Family) -> str:
    """A name has its parts in the order of its family's axes."""
    keys = [key for key in dict.fromkeys([*family.axes, *family.nightly]) if key in family.nightly]
    return "".join(f"(/.*)?/{literal(f'{key}:{family.nightly[key]}')}" for key in keys)
