"""One process's findings, each priced by replaying the profile with its cure."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import hypot

import numpy as np

from cumem.advice.workload import LONGEST_KERNEL_SECONDS, Workload
from cumem.analysis.intervals import Interval
from cumem.analysis.ranking import TIE_MARGIN
from cumem.diagnose.breakdown import Part, breakdown
from cumem.diagnose.cures import Cure, find_cures
from cumem.diagnose.graph import Floats, Graph
from cumem.diagnose.prices import Prices
from cumem.diagnose.steps import Steps, find_steps, steady_steps
from cumem.diagnose.timeline import actions_of
from cumem.model.profile import D2H, H2D, PAGEABLE, Call, Operation, Process, Tag, Work

_NEGLIGIBLE = 0.01  # of a step
_DRIFT = 0.2  # by how much the CPU's work that a cure removes differs from run to run
_SHORTEST_STEP = 1e-9
_CALLS_LOCATED = 32
# Which end of the prices' intervals, and how many times the profiler's usual cost.
_LIKELY = ("value", 1.0)
_EXTREMES = [("low", 2.0), ("high", 0.0)]


@dataclass(frozen=True)
class Finding:
    kind: str
    count: int
    """In all the steady steps."""
    sizes: Sequence[int]
    """Of each copy."""
    calls: Sequence[str]
    """The longest first."""
    to_host: bool
    is_asynchronous: bool
    is_in_background: bool
    """Its calls are not in the thread that runs the steps."""
    operator: str | None
    source: str | None
    saved: float
    """In a step, beyond the findings before it. Without a price, the most that it can be."""
    speedup: Interval | None
    """None without a price."""
    total_speedup: Interval | None
    """Together with the findings before it."""


@dataclass(frozen=True)
class Diagnosis:
    process: str
    devices: Sequence[int]
    steps: Steps
    steady_steps: int
    profiled_seconds: float
    seconds: float
    """Without the profiler's own work."""
    outside_seconds: float
    parts: Sequence[Part]
    findings: Sequence[Finding]
    dismissed: Sequence[str]
    """The kinds that are present, but that the program hardly waits for."""
    speedup: Interval | None
    """With every priced cure; None if there are findings and none has a price."""
    workload: Workload
    """A steady step, as the advice would take it."""
    is_starved: bool
    lacks_sizes: bool

    @property
    def most_speedup(self) -> float:
        return self.seconds / max(self.seconds - sum(f.saved for f in self.findings), 1e-12)

    @property
    def is_worth_changing(self) -> bool:
        return self.most_speedup > 1 + TIE_MARGIN


class Analysis:
    def __init__(self, name: str, process: Process) -> None:
        self._name, self._process = name, process
        actions = actions_of(process)
        self._steps = find_steps(process, actions)
        self._graph = graph = Graph(process, actions, self._steps)
        self.cures = find_cures(process, graph, self._steps)
        self._ends = list(accumulate((graph.times[moment] for moment in graph.step_ends), max))
        self._issued: dict[int, list[Operation]] = defaultdict(list)
        for action in actions:
            self._issued[self._step_at(action.time)] += action.operations
        # What makes two steps alike: their operations, their bytes and their wait for a loader.
        work = [
            (
                len(self._issued[step]),
                sum(operation.size for operation in self._issued[step]).bit_length(),
                graph.starved.within(*self._steps.boundaries[step : step + 2]),
            )
            for step in range(len(self._ends) - 1)
        ]
        self._steady = steady_steps(np.diff(self._ends).tolist(), work)
        self._is_starved = any(work[step][2] for step in self._steady)

    def diagnose(self, prices: Prices) -> Diagnosis:
        @cache
        def replay(cures: frozenset[Cure], case: tuple[str, float] = _LIKELY) -> Floats:
            weights = np.array(self._graph.weights)
            for cure in cures:
                weights[list(cure.weights)] = list(cure.weights.values())
                for edge, now, transfer, share in cure.priced:
                    weights[edge] += min(now, share * prices.seconds(transfer, case[0]))
            weights *= 1 - np.minimum(case[1] * self._graph.profiler_shares, 0.8)
            return np.maximum(self._graph.replay(weights)[self._steady], _SHORTEST_STEP)

        def seconds(*cures: Cure) -> float:
            return float(replay(frozenset(cures), _LIKELY).mean())

        def speedup(done: Sequence[Cure], added: Sequence[Cure]) -> Interval:
            ends: list[float] = []
            for case in (_LIKELY, *_EXTREMES) if added else (_LIKELY,):
                now, before, after = (
                    replay(frozenset(c), case) for c in ((), done, [*done, *added])
                )
                ends += _ratio(now, now - (before - after))
            return Interval(ends[0], min(ends), max(ends))

        present = [cure for cure in self.cures if self._steady_events(cure)]
        kept = sorted(present, key=lambda cure: (not prices.covers(cure), seconds(cure)))
        for cure in kept[::-1]:
            others = [other for other in kept if other is not cure]
            if seconds(*others) - seconds(*kept) < _NEGLIGIBLE * seconds():
                kept = others
        before = {cure: kept[:i] for i, cure in enumerate(kept)}
        saved = {cure: seconds(*done) - seconds(*done, cure) for cure, done in before.items()}
        kept.sort(key=lambda cure: (not prices.covers(cure), -saved[cure]))
        findings = [
            self._finding(
                cure,
                max(0.0, saved[cure]),
                speedup(before[cure], [cure]) if prices.covers(cure) else None,
                speedup([], kept[: i + 1]) if prices.covers(cure) else None,
            )
            for i, cure in enumerate(kept)
        ]
        priced = [cure for cure in kept if prices.covers(cure)]
        spans = [(self._ends[step], self._ends[step + 1]) for step in self._steady]
        parts, outside = breakdown(self._process, self._graph, spans)
        return Diagnosis(
            process=self._name,
            devices=sorted({device for device, _ in self._graph.streams}),
            steps=self._steps,
            steady_steps=len(spans),
            profiled_seconds=max(sum(b - a for a, b in spans) / len(spans), _SHORTEST_STEP),
            seconds=seconds(),
            outside_seconds=outside,
            parts=parts,
            findings=findings,
            dismissed=[cure.kind for cure in present if cure not in kept],
            speedup=speedup([], priced) if priced or not kept else None,
            workload=self._workload(),
            is_starved=self._is_starved,
            lacks_sizes=any(op and not op.size for cure in present for _, op in cure.events),
        )

    def _workload(self) -> Workload:
        operations = [operation for step in self._steady for operation in self._issued[step]]
        h2d, d2h, pageable = (
            sum(each.size for each in operations if each.work in kinds) // len(self._steady)
            for kinds in (H2D, D2H, PAGEABLE)
        )
        kernels = sum(each.end - each.start for each in operations if each.work is Work.KERNEL)
        return Workload(
            in_bytes=h2d,
            out_bytes=d2h,
            source="pageable" if 2 * pageable > h2d + d2h else "any",
            kernel_seconds=min(kernels / len(self._steady), LONGEST_KERNEL_SECONDS),
        )

    def _step_at(self, time: float) -> int:
        return bisect_right(self._steps.boundaries, time) - 1

    def _steady_events(self, cure: Cure) -> list[int]:
        steady = set(self._steady)
        events = (call or operation for call, operation in cure.events)
        return [
            i for i, event in enumerate(events) if event and self._step_at(event.start) in steady
        ]

    def _finding(
        self, cure: Cure, saved: float, speedup: Interval | None, total: Interval | None
    ) -> Finding:
        events = [cure.events[index] for index in self._steady_events(cure)]
        calls = sorted((call for call, _ in events if call), key=lambda c: c.start - c.end)
        operations = [operation for _, operation in events if operation]
        places = Counter(map(self._place, calls[:_CALLS_LOCATED])).most_common(1)
        operator, source = places[0][0] if places else (None, None)
        return Finding(
            kind=cure.kind,
            count=len(events),
            is_in_background=any(call.thread != self._steps.thread for call in calls),
            is_asynchronous=cure.is_asynchronous,
            sizes=[operation.size for operation in operations if operation.size],
            calls=list(dict.fromkeys(call.name for call in calls)),
            to_host=2 * sum(operation.work in D2H for operation in operations) > len(operations),
            operator=operator,
            source=source,
            saved=saved,
            speedup=speedup,
            total_speedup=total,
        )

    def _place(self, call: Call) -> tuple[str | None, str | None]:
        """The outermost operator or else the innermost named range, and the user's own function."""
        ranges, middle = self._process.ranges[call.thread], (call.start + call.end) / 2
        starts, ends = np.asarray(ranges.starts), np.asarray(ranges.ends)
        around = np.flatnonzero((starts <= middle) & (ends >= middle))
        inner_first = [ranges.labels[i] for i in sorted(around, key=lambda i: ends[i] - starts[i])]
        outermost = {label.tag: label.name for label in inner_first}
        innermost = {label.tag: label.name for label in inner_first[::-1]}
        return outermost.get(Tag.OPERATOR, innermost.get(Tag.ANNOTATION)), innermost.get(Tag.SOURCE)


def _ratio(before: Floats, after: Floats) -> list[float]:
    """The ratio of the means, and its ends from the steps' scatter and the host's drift."""
    mean = max(float(after.mean()), _SHORTEST_STEP)
    ratio = float(before.mean()) / mean
    residuals = before / ratio - after
    error = float(residuals.std(ddof=1)) / len(after) ** 0.5 / mean if len(after) > 1 else 0
    reach = 1 + hypot(2 * error, _DRIFT * (1 - 1 / ratio))
    return [ratio, ratio / reach, ratio * reach]
