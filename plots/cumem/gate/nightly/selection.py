"""Filters for `--benchmark_filter`, which is a POSIX extended regular expression."""

from collections import defaultdict
from collections.abc import Sequence

from cumem.model.catalogue import Catalogue, Family
from cumem.model.patterns import any_of, exactly, literal

# std::regex compiles and matches recursively, so very long alternations overflow its stack.
_MAX_FILTER_LENGTH = 8_000


def default_filter(catalogue: Catalogue) -> str:
    """Every family of the catalogue, at its nightly point."""
    by_point = defaultdict(list)
    for family in catalogue.families.values():
        by_point[_point(family)].append(literal(family.name))
    return f"^{any_of(any_of(names) + point for point, names in by_point.items())}(/|$)"


def exact_filters(names: Sequence[str]) -> list[str]:
    """As few as select just `names` between them."""
    if len(names) > 1 and len(exactly(names)) > _MAX_FILTER_LENGTH:
        return exact_filters(names[: len(names) // 2]) + exact_filters(names[len(names) // 2 :])
    return [exactly(names)] if names else []


def _point(family: Family) -> str:
    """A name has its parts in the order of its family's axes."""
    keys = [key for key in dict.fromkeys([*family.axes, *family.nightly]) if key in family.nightly]
    return "".join(f"(/.*)?/{literal(f'{key}:{family.nightly[key]}')}" for key in keys)
