"""Cases that share a part of their names, such as a family or a strategy, and so move together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

SMALLEST_GROUP = 3
_LONGEST_LABEL = 3


def groups_of(names: Sequence[str]) -> dict[str, list[int]]:
    """The members' indices under a label such as `pageable/staged`; all cases have the empty one.

    The largest come first. Of labels that have the same members, the most specific is kept.
    """
    members = defaultdict(list)
    for at, name in enumerate(names):
        for label in labels_of(name):
            members[label].append(at)
    labels = {tuple(members[label]): label for label in sorted(members, key=len)}
    largest_first = sorted(labels, key=len, reverse=True)
    return {labels[group]: list(group) for group in largest_first if len(group) >= SMALLEST_GROUP}


@cache
def labels_of(name: str) -> list[str]:
    """Every run of up to three parts of the name, without `key:value` parts."""
    parts = name.split("/")
    runs = (
        parts[first : first + length]
        for length in range(_LONGEST_LABEL + 1)
        for first in range(len(parts) - length + 1)
    )
    labels = ("/".join(run) for run in runs)
    return [label for label in dict.fromkeys(labels) if ":" not in label.replace("::", "")]


def cover(names: Sequence[str], among: Sequence[str]) -> tuple[list[str], list[str]]:
    """Just `names`, more briefly: the labels of whole groups, and the names that those leave."""
    wanted, left, labels = set(names), set(names), []
    for label, members in groups_of(among).items():
        group = {among[at] for at in members}
        if label and group <= wanted and group & left:
            labels.append(label)
            left -= group
    return labels, [name for name in names if name in left]
