"""The one rule of choice, for measured and for estimated times."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import floor, inf

from cumem.advice.frameworks import Framework
from cumem.advice.recipe import Recipe
from cumem.advice.workload import Workload
from cumem.analysis.intervals import Interval
from cumem.analysis.ranking import TIE_MARGIN, tied_and_undecided
from cumem.model import Context
from cumem.model.catalogue import Calls, WorkloadStrategy

WORTH_SIMPLICITY = 0.03
"""The most time that a simpler strategy may cost."""
_KEEPS_UP = 0.95
_MODEL_ERROR = 0.2
_ASSUMED_HOST_BYTES = 32 * 2**30
_MOST_BATCHES = 10**9


@dataclass(frozen=True)
class Candidate:
    strategy: WorkloadStrategy
    time: Interval
    """A whole program's time, a batch's mean latency at a rate, or the time between batches."""
    batch_seconds: float
    """What one more batch adds."""
    counters: Mapping[str, float] = field(hash=False)
    """Under the names that the `workload` family gives them."""
    complexity: int
    """Its place in the catalogue, which lists the simplest first."""
    identity: str = ""
    """Its case; empty for an estimate."""
    in_turns: bool = False
    """It was measured in turns with the other leaders, and its interval is relative to them."""
    extrapolated: frozenset[str] = frozenset()
    """The families whose measured sizes do not cover the workload's."""
    beyond_measured: float = 1.0
    """The workload's size over the largest that was measured."""
    free_stalls: bool | None = None
    """Releasing its host memory waits for all running kernels."""
    at_least: bool = False
    """The estimate is only a lower bound."""
    recipe: Recipe | None = None
    """The program to write, in a framework."""

    @property
    def name(self) -> str:
        return self.strategy.name

    @property
    def title(self) -> str:
        """Unlike its name, this says how it holds this workload's data."""
        return self.strategy.title or self.name

    @property
    def label(self) -> str:
        """A framework's users know what they write, and not the CUDA calls behind it."""
        return self.title if self.recipe else self.name

    @property
    def needs_library(self) -> bool:
        return self.recipe is not None and self.recipe.idiom.needs_library

    @property
    def fixed_seconds(self) -> float:
        return self.counters.get("setup_seconds", 0)

    @property
    def pinned_bytes(self) -> float:
        return self.counters.get("pinned_bytes", 0)

    @property
    def missed_share(self) -> float:
        return self.counters.get("missed_deadline_share", 0)

    @property
    def cpu_seconds(self) -> float:
        """The part of a batch in which the CPU writes the input and reads the output."""
        return self.counters.get("write_seconds", 0) + self.counters.get("read_seconds", 0)

    @property
    def steps(self) -> dict[str, Calls]:
        return {"once": self.strategy.setup, "each batch": self.strategy.batch}

    def seconds_for(self, batches: int) -> float:
        return self.fixed_seconds + batches * self.batch_seconds


@dataclass(frozen=True)
class Winner:
    """`strategy` is the fastest from `from_batches` until the next winner's."""

    from_batches: int
    strategy: str
    tied: bool
    """However many batches there are, it stays within a tie of the winner before it."""


@dataclass(frozen=True)
class Decision:
    workload: Workload
    candidates: tuple[Candidate, ...]
    """Fastest first."""
    left_out: Mapping[str, str]
    """Why each other strategy has no time."""
    context: Context
    is_estimate: bool = False
    lacking: frozenset[str] = frozenset()
    """The families that would let more strategies be estimated."""
    warnings: tuple[str, ...] = ()
    """What the run shows about the machine that bears on the answer."""
    kernel_slowdown: float | None = None
    """How many times as long a kernel takes while the choice moves data beside it."""
    variants: Mapping[str, "Decision"] = field(default_factory=dict)
    """The answers for similar workloads: `cold`, `once` and `pinned`."""
    framework: Framework | None = None
    """The candidates are just those that it has."""
    estimate: "Decision | None" = None
    """For a measured job, the estimate of the same job."""
    unranked_baseline: Candidate | None = None
    """The plain loader, where the ranking has that loader with a faster memory for its output."""

    def ranked(self) -> "Decision":
        """Fastest first, and each strategy once: with the output's memory that suits it best."""

        def order(each: Candidate) -> tuple[float, int]:
            return each.time.value, each.complexity

        best: dict[str, Candidate] = {}
        for each in sorted(self.candidates, key=order):
            best.setdefault(each.name, each)
        plain = self.baseline
        if plain and plain.time.value <= best[plain.name].time.value * (1 + TIE_MARGIN):
            best[plain.name], plain = plain, None
        return replace(
            self,
            candidates=tuple(sorted(best.values(), key=order)),
            left_out={name: why for name, why in self.left_out.items() if name not in best},
            unranked_baseline=plain,
        )

    def keeps_up(self, candidate: Candidate) -> bool:
        wanted = (self.workload.rate or 0) * self.workload.threads
        return candidate.counters.get("batches_per_second", wanted) >= _KEEPS_UP * wanted

    def is_often_late(self, candidate: Candidate) -> bool:
        """One hiccup of the host makes a batch late in each thread, whatever the strategy."""
        missed = candidate.missed_share * candidate.counters.get("batches", inf)
        return missed > self.workload.threads + 0.5

    def pins_much(self, candidate: Candidate) -> bool:
        host_bytes = self.context.amount("cumem_host_memory_bytes") or _ASSUMED_HOST_BYTES
        return candidate.pinned_bytes > host_bytes / 2

    @cached_property
    def _front(self) -> tuple[tuple[Candidate, ...], tuple[Candidate, ...]]:
        able = _prefer(self.candidates, self.keeps_up)
        able = _prefer(able, lambda each: not self.is_often_late(each))
        return tied_and_undecided(able, lambda each: each.time)

    @property
    def leaders(self) -> tuple[Candidate, ...]:
        """Of those that do the job on time, the fastest and its ties."""
        return self._front[0]

    @cached_property
    def choice(self) -> Candidate | None:
        # An estimated gain that may not be there is no reason to change a program.
        plain = self.baseline if self.is_estimate and self.baseline in self._front[1] else None
        if plain and plain.time.value <= self.leaders[0].time.value * (1 + _MODEL_ERROR):
            return plain
        best = _prefer(self.leaders, lambda each: not each.strategy.stalls)
        best = _prefer(best, lambda each: not self.pins_much(each))
        best = _prefer(best, lambda each: not each.needs_library)
        best = _prefer(best, lambda each: each.in_turns)
        near = (each for each in best if not _is_behind(each, best[0]))
        return min(near, key=lambda each: each.complexity, default=None)

    @property
    def ties(self) -> tuple[Candidate, ...]:
        choice = self.choice
        return tuple(e for e in self.leaders if e is not choice and choice in self.leaders)

    @property
    def undecided(self) -> tuple[Candidate, ...]:
        """Those that do not tie with the choice, but cannot yet be told from it."""
        tied, undecided = self._front
        return tuple(e for e in tied + undecided if e is not self.choice and e not in self.ties)

    @cached_property
    def baseline(self) -> Candidate | None:
        """Plain cudaMemcpy, or what a framework's user writes first."""
        return next((e for e in self.candidates if e.strategy.baseline), self.unranked_baseline)

    @property
    def speedup(self) -> float | None:
        """None for a baseline that falls behind, whose latency depends on how long it ran."""
        baseline, choice = self.baseline, self.choice
        if not (baseline and choice and self.keeps_up(baseline)):
            return None
        return baseline.time.value / choice.time.value

    @property
    def speedup_interval(self) -> tuple[float, float] | None:
        """Only for a measurement. An estimate's own error is not in its interval."""
        baseline, choice = self.baseline, self.choice
        if self.is_estimate or not (baseline and choice and self.speedup):
            return None
        if baseline is choice:
            return 1, 1
        return baseline.time.low / choice.time.high, baseline.time.high / choice.time.low

    @property
    def recommended(self) -> Candidate | None:
        """The choice, unless it was the only strategy that was measured."""
        return self.choice if self.is_estimate or len(self.candidates) > 1 else None

    @property
    def scalable(self) -> "Decision":
        """What prices any count of batches. A measured job has the time of only its own."""
        if self.is_estimate or not self.workload.size:
            return self
        return self.estimate or Decision(self.workload, (), {}, self.context)

    @property
    def payback_batches(self) -> int | None:
        """From how many batches on the choice beats the baseline, set-up included."""
        if self.choice is self.baseline or not self.choice:
            return None
        scalable = self.scalable
        choice = next((each for each in scalable.candidates if each.name == self.choice.name), None)
        baseline = scalable.baseline
        if not (choice and baseline) or choice.batch_seconds >= baseline.batch_seconds:
            return None
        return _overtakes_at(choice, baseline)

    @property
    def lacking_filter(self) -> str | None:
        return _filter(self.lacking)

    @property
    def extrapolated_filter(self) -> str | None:
        return _filter({family for each in self.candidates for family in each.extrapolated})

    @cached_property
    def winners(self) -> tuple[Winner, ...]:
        """The lower envelope of a whole program's times, from one batch on."""
        if not self.workload.batches:
            return ()
        found: list[Winner] = []
        batches, rest, previous = 1, list(self.scalable.candidates), inf
        while rest and batches <= _MOST_BATCHES:
            leader = min(rest, key=lambda each: each.seconds_for(batches))
            step = leader.batch_seconds
            found.append(Winner(batches, leader.name, previous <= step * (1 + TIE_MARGIN)))
            rest, previous = [each for each in rest if each.batch_seconds < step], step
            batches = max(batches + 1, min((_overtakes_at(e, leader) for e in rest), default=0))
        return tuple(found)


def _is_behind(tie: Candidate, fastest: Candidate) -> bool:
    """Turns must prove it, or the choice between two equals would change from run to run."""
    own, best = (
        (tie.time.low, fastest.time.high) if tie.in_turns else (tie.time.value, fastest.time.value)
    )
    return own > best * (1 + WORTH_SIMPLICITY)


def _overtakes_at(faster: Candidate, other: Candidate) -> int:
    saved = other.batch_seconds - faster.batch_seconds
    return floor(min(max(0, faster.fixed_seconds - other.fixed_seconds) / saved, _MOST_BATCHES)) + 1


def _prefer(
    candidates: tuple[Candidate, ...], is_good: Callable[[Candidate], bool]
) -> tuple[Candidate, ...]:
    return tuple(filter(is_good, candidates)) or candidates


def _filter(families: Collection[str]) -> str | None:
    return f"^({'|'.join(sorted(families))})/" if families else None
