"""Where the steps of an application's loop begin and end, and which of them are steady."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from math import inf, nextafter
from statistics import median

from cumem.diagnose.timeline import Action, Role, Span
from cumem.model.profile import D2H, H2D, Label, Process, Tag, Work

_STEP_WORDS = re.compile(r"step|iter|batch|frame", re.IGNORECASE)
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


def find_steps(process: Process, actions: Sequence[Action]) -> Steps:
    issuing = [action for action in actions if action.operations]
    if steps := _marked(process, issuing[0].time, issuing[-1].time):
        return steps
    steps = _repeated([action for action in issuing if action.call] or issuing)
    if steps and _involves_the_host(steps, actions):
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


def _repeated(issuing: Sequence[Action]) -> Steps | None:
    """By the pair of operations that recurs, every so many kernels, over the most kernels."""
    counts_copies = not any(each.operations[0].work is Work.KERNEL for each in issuing)
    places: dict[tuple[str, object, object], list[tuple[int, float]]] = defaultdict(list)
    previous: dict[str, object] = {}
    total = 0
    for action in issuing:
        operation = action.operations[0]
        thread = action.call.thread if action.call else ""
        signature = operation.name, operation.size
        places[thread, previous.get(thread), signature].append((total, action.time))
        previous[thread] = signature
        total += counts_copies or operation.work is Work.KERNEL
    best, most = None, total / 2 - 0.5
    for (thread, _, _), seen in places.items():
        for period, group in groupby(pairwise(seen), lambda pair: pair[1][0] - pair[0][0]):
            pairs = list(group)
            if len(pairs) > 1 and period * len(pairs) > most:
                best = Steps([pairs[0][0][1], *(later[1] for _, later in pairs)], thread)
                most = period * len(pairs)
    return best


def _involves_the_host(steps: Steps, actions: Sequence[Action]) -> bool:
    """A loop of launches alone, such as a model's layers, is a part of one step."""
    first, last = steps.boundaries[0], steps.boundaries[-1]
    involved = sum(
        action.role not in {Role.OTHER, Role.COPY, Role.STREAM_WAIT}
        or any(operation.work in H2D + D2H for operation in action.operations)
        for action in actions
        if first <= action.time < last
    )
    return involved >= len(steps.boundaries) - 1


def steady_steps(seconds: Sequence[float], work: Sequence[object]) -> list[int]:
    """Without the warm-up, and without steps that took far longer than others for the same work."""
    steps = range(len(seconds) > 2, len(seconds))  # the profiler and the queues start in the first
    alike = defaultdict(list)
    for step in steps:
        alike[work[step]].append(seconds[step])
    usual = {key: median(times) for key, times in alike.items()}
    limit = _OUTLIER * median(seconds[step] for step in steps)
    first = next(step for step in steps if seconds[step] <= limit)
    return [s for s in range(first, len(seconds)) if seconds[s] <= _OUTLIER * usual[work[s]]]
