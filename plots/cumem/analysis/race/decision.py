"""Which strategy to use for a job, from the times of all that suit it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from cumem.analysis.race.job import Job
from cumem.analysis.ranges import Range, beats, is_unbeaten
from cumem.model import Context
from cumem.model.catalogue import WorkloadStrategy

WORTH_SIMPLICITY = 0.03
"""The most time that a simpler strategy may cost. A noisy race ties far slower ones."""
_KEEPS_UP = 0.95
_ASSUMED_HOST_BYTES = 32 * 2**30


def much_to_pin(context: Context) -> float:
    return (context.amount("cumem_host_memory_bytes") or _ASSUMED_HOST_BYTES) / 2


@dataclass(frozen=True)
class Contender:
    way: WorkloadStrategy
    time: Range
    """With an arrival rate, a batch's mean latency; without, the time between batches."""
    counters: Mapping[str, float] = field(hash=False)
    """Under the names that the `workload` family gives them."""
    complexity: int
    """Its place in the catalogue, which lists the simplest first."""
    identity: str = ""
    """Its case; empty for an estimate."""
    beyond_measured: float = 1.0
    """For an estimate, a size over the largest that was measured."""

    @property
    def label(self) -> str:
        return self.way.title or self.way.name

    @property
    def setup_seconds(self) -> float:
        return self.counters.get("setup_seconds", 0)

    @property
    def missed_share(self) -> float:
        return self.counters.get("missed_deadline_share", 0)


@dataclass(frozen=True)
class Decision:
    job: Job
    contenders: tuple[Contender, ...]
    """Fastest first."""
    left_out: Mapping[str, str]
    context: Context
    is_estimate: bool = False

    def keeps_up(self, contender: Contender) -> bool:
        wanted = (self.job.rate or 0) * self.job.threads
        return contender.counters.get("batches_per_second", wanted) >= _KEEPS_UP * wanted

    def is_often_late(self, contender: Contender) -> bool:
        """One hiccup of the host makes a batch late in each thread, whatever the strategy."""
        missed = contender.missed_share * contender.counters.get("batches", inf)
        return missed > self.job.threads + 0.5

    @cached_property
    def leaders(self) -> tuple[Contender, ...]:
        """Of those that do the job on time, each that no other is clearly faster than."""
        able = [each for each in self.contenders if self.keeps_up(each)] or self.contenders
        able = [each for each in able if not self.is_often_late(each)] or able
        times = [each.time for each in able]
        return tuple(each for each in able if is_unbeaten(each.time, times))

    @cached_property
    def choice(self) -> Contender | None:
        calm = [each for each in self.leaders if not each.way.stalls] or self.leaders
        calm = [each for each in calm if not self.pins_much(each)] or calm
        calm = [each for each in calm if self.beats_baseline(each)] or calm
        near = (c for c in calm if c.time.value <= calm[0].time.value * (1 + WORTH_SIMPLICITY))
        return min(near, key=lambda each: each.complexity, default=None)

    def beats_baseline(self, contender: Contender) -> bool:
        return self.baseline is not None and beats(contender.time, self.baseline.time)

    def pins_much(self, contender: Contender) -> bool:
        return contender.counters.get("pinned_bytes", 0) > much_to_pin(self.context)

    @property
    def ties(self) -> tuple[Contender, ...]:
        return tuple(each for each in self.leaders if each is not self.choice)

    @property
    def baseline(self) -> Contender | None:
        """Plain cudaMemcpy."""
        return next((each for each in self.contenders if each.way.baseline), None)

    @property
    def speedup(self) -> float | None:
        """None for a baseline that falls behind, whose latency depends on how long it ran."""
        baseline, choice = self.baseline, self.choice
        if not (baseline and choice and self.keeps_up(baseline)):
            return None
        return baseline.time.value / choice.time.value
