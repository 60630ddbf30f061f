"""Where the steps of an application's loop begin and end, and which of them are steady."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from math import inf, nextafter
from statistics import median
from typing import NamedTuple

from cumem.diagnose.timeline import Action, Role, Span
from cumem.model.profile import D2H, H2D, Label, Process, Tag, Work

_STEP_WORDS = re.compile(r"(step|iter|iteration|batch|frame)[\W\d_]*$", re.IGNORECASE)
_CONTIGUOUS = 0.9
_OUTLIER = 1.5  # times the median step


@dataclass(frozen=True)
class Steps:
    boundaries: Sequence[float]
    thread: str
    marked_by: str | None = None
    is_profilers: bool = False
    """The marks are the profiler's own, which take time."""
    is_loop: bool = True
    """If not, the one step is all from the first GPU operation on."""


class _Place(NamedTuple):
    place: int
    work: float
    """The kernels' time before it."""
    time: float


def find_steps(process: Process, actions: Sequence[Action]) -> Steps:
    issuing = [action for action in actions if action.operations]
    if steps := _marked(process, issuing[0].time, issuing[-1].time) or _repeated(actions):
        return steps
    end = max([nextafter(actions[-1].time, inf), *(call.end for call in process.calls)])
    thread = next((action.call.thread for action in reversed(issuing) if action.call), "")
    return Steps([issuing[0].time, end], thread, is_loop=False)


def _marked(process: Process, first: float, last: float) -> Steps | None:
    """By the profiler's own steps, or else by the longest ranges with a name like `step 7`."""

    @cache
    def series(label: Label) -> Label | None:
        is_named = label.tag is Tag.ANNOTATION and _STEP_WORDS.search(label.name)
        stem = re.sub(r"[\W_]*\d+", "", label.name)
        return Label(label.tag, stem) if label.tag is Tag.STEP or is_named else None

    found: dict[tuple[Label, str], list[Span]] = defaultdict(list)
    for thread, ranges in process.ranges.items():
        for start, end, label in zip(ranges.starts, ranges.ends, ranges.labels, strict=True):
            if (key := series(label)) and end > first and start <= last:
                found[key, thread].append((start, end))
    weights = {
        (label, thread): (label.tag is Tag.STEP, sum(end - start for start, end in spans))
        for (label, thread), spans in found.items()
        if label.tag is Tag.STEP or len(spans) > 1
    }
    if not weights:
        return None
    label, thread = key_of_best = max(weights, key=weights.__getitem__)
    spans = sorted(found[key_of_best])
    boundaries = [start for start, _ in spans]
    # A range that covers only a part of its step does not show where the last step ends.
    if weights[key_of_best][1] >= _CONTIGUOUS * (spans[-1][1] - spans[0][0]):
        boundaries.append(spans[-1][1])
    return Steps(boundaries, thread, label.name, label.tag is Tag.STEP)


def _repeated(actions: Sequence[Action]) -> Steps | None:
    """By the transfer or wait that recurs, at a like distance, over the most kernel time.

    Launches alone, such as those of a model's layers, are no steps. Nor is loading its weights.
    """
    actions = [action for action in actions if action.call] or actions
    has_kernels = any(op.work is Work.KERNEL for each in actions for op in each.operations)
    places: dict[tuple[str, str, str], list[_Place]] = defaultdict(list)
    previous: dict[str, str] = {}
    work = 0.0
    for index, action in enumerate(actions):
        thread, first = action.call.thread if action.call else "", action.operations[:1]
        name = first[0].name + first[0].work.value if first else action.role.name
        if first[0].work in H2D + D2H if first else action.role is not Role.STREAM_WAIT:
            places[thread, previous.get(thread, ""), name].append(_Place(index, work, action.time))
        previous[thread] = name
        counted = (op for op in action.operations if op.work is Work.KERNEL or not has_kernels)
        work += sum(op.end - op.start for op in counted)
    best, most = None, 0.0
    for (thread, _, _), seen in places.items():
        for run in _regular_runs(seen):
            covered = (len(run) - 1) * median(b.work - a.work for a, b in pairwise(run))
            if covered > max(most, (work - run[0].work) / 3):
                best, most = Steps([place.time for place in run], thread), covered
    return best


def _regular_runs(seen: Sequence[_Place]) -> Iterator[Sequence[_Place]]:
    """Three or more in a row, each within a factor of two of the usual distance from the last."""
    distances = [later.place - earlier.place for earlier, later in pairwise(seen)]
    usual, first = median(distances or [0]), 0
    for is_regular, group in groupby(distances, lambda distance: usual / 2 < distance < 2 * usual):
        count = len(list(group))
        if is_regular and count > 1:
            yield seen[first : first + count + 1]
        first += count


def steady_steps(seconds: Sequence[float], work: Sequence[object]) -> list[int]:
    """Without the warm-up, and without steps that took far longer than others for the same work."""
    steps = range(len(seconds) > 2, len(seconds))  # the profiler and the queues start in the first
    if len(seconds) > 2 and seconds[-1] < min(seconds[:-1]) / 10:  # the profile ended within it
        steps = steps[:-1]
    alike = defaultdict(list)
    for step in steps:
        alike[work[step]].append(seconds[step])
    usual = {key: median(times) for key, times in alike.items()}
    limit = _OUTLIER * median(seconds[step] for step in steps)
    first = next(step for step in steps if seconds[step] <= limit)
    return [s for s in range(first, steps.stop) if seconds[s] <= _OUTLIER * usual[work[s]]]
