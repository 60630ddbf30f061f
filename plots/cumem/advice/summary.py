"""A run's general answer, for the report and its maps. Each is what `cumem advise --size` says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

from cumem.advice import words
from cumem.advice.advisor import Advisor
from cumem.advice.decision import Decision
from cumem.advice.workload import Workload
from cumem.analysis.points import grouped, points_of
from cumem.analysis.statement import Conclusion, Recommendation, Statement
from cumem.analysis.view import View
from cumem.text.units import counted, factor, size_label

BATCHES = (1, 10, 100, 1000, 10_000)
_TYPICAL_SIZE, _TYPICAL_BATCHES = 16 * 2**20, 1000
_SEVERAL_PASSES = 4
_MOST_SIZES = 9
_PAGEABLE_COSTS = {"register_filled", "cpu_copy"}
_STATING_FLAGS = ("--cumem_workload", "--cumem_kernel")


@dataclass(frozen=True)
class ChoiceMap:
    decisions: Mapping[tuple[int, int], Decision]
    """For each size, every count of BATCHES. Each has at least two candidates."""

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({size for size, _ in self.decisions})

    @property
    def typical_size(self) -> int:
        return min(self.sizes, key=lambda size: abs(log(size / _TYPICAL_SIZE)))

    @property
    def typical(self) -> Decision:
        """The one that stands for the map."""
        return self.typical_at(self.typical_size)

    def typical_at(self, size: int) -> Decision:
        return self.decisions[size, _TYPICAL_BATCHES]

    @cached_property
    def choices(self) -> dict[str, str]:
        """Their titles by name. The typical one comes first."""
        decisions = (self.typical, *reversed(list(self.decisions.values())))
        return {each.choice.name: each.choice.title for each in decisions if each.choice}


@dataclass(frozen=True)
class Forecast:
    advisor: Advisor
    maps: Sequence[ChoiceMap] = ()
    """For any buffer, then for pageable data and for several passes, where the run allows."""
    command_for_more: str = ""
    """What would measure the cases that the first one lacks."""


def forecast_of(view: View) -> Forecast:
    """Among the strategies and sizes whose vector add the view shows, at the whole run's costs."""
    advisor = Advisor(view)
    shown = grouped(points_of(view.families.get("vector_add", [])), lambda point: point.size)
    sizes = sorted(shown.keys() - {0})
    sizes = sizes[:: -1 - (len(sizes) - 1) // _MOST_SIZES] if sizes else []

    def decide(workload: Workload) -> Decision:
        decision = advisor.best_known(workload)
        names = {point.series for point in shown[workload.largest_array]}
        kept = (each for each in decision.candidates if not view.asked or each.name in names)
        return replace(decision, candidates=tuple(kept))

    def choices(passes: int = 1, source: str = "any") -> ChoiceMap:
        decisions = {
            (size, batches): decide(Workload.vector_add(size, batches, passes, source))
            for size in sorted(sizes)
            for batches in BATCHES
        }
        lone = {size for (size, _), each in decisions.items() if len(each.candidates) < 2}
        return ChoiceMap({at: each for at, each in decisions.items() if at[0] not in lone})

    general = advisor.estimate(Workload.vector_add(_TYPICAL_SIZE))
    is_worth_measuring = view.whole.context.gpu_name and not view.asked
    command = words.command_for(general.lacking_filter) if is_worth_measuring else ""
    if view.whole.is_foreign or not (first := choices()).decisions:
        return Forecast(advisor, (), command)
    others = (choices(source="pageable"), choices(_SEVERAL_PASSES))
    # Without the cost of pinning or copying pageable data, whatever does neither would win.
    whole = (m for m in others if m.decisions and not m.typical.lacking & _PAGEABLE_COSTS)
    return Forecast(advisor, (first, *whole), command)


def instruction(decision: Decision) -> str:
    """For vector add, in a sentence without its full stop."""
    workload = decision.workload
    uses = "once" if workload.batches == 1 else counted(workload.batches or 0, "time")
    size = size_label(workload.largest_array)
    return f"For arrays of {size} that are filled {uses}, {verdict(decision)}"


def verdict(decision: Decision) -> str:
    if decision.choice and not decision.recommended:
        return f"only “{decision.choice.title}” was measured"
    if not (choice := decision.choice) or choice is decision.baseline:
        return "plain cudaMemcpy is enough: nothing is clearly faster"
    gain = f": {factor(decision.speedup)} as fast as plain cudaMemcpy" if decision.speedup else ""
    return f"use “{choice.title}”{gain}"


def conclusion_of(decision: Decision) -> Conclusion:
    return Conclusion(words.headline(decision).removesuffix(".")).adding(words.gain(decision))


def own_decisions(view: View) -> list[Decision]:
    """Those that the user stated: not every full run's example, unless nothing else is shown."""
    stated = {
        name
        for run in view.chosen.runs
        if any(flag in (run.context.get("cumem_command_line") or "") for flag in _STATING_FLAGS)
        for name in run.cases
    }
    advisor = Advisor(view)
    return [
        advisor.or_estimate(each)
        for each in advisor.measured
        if each.choice and (len(view.families) == 1 or each.choice.identity in stated)
    ]


def recommendation_of(view: View, forecast: Forecast) -> Recommendation | None:
    """For the user's own workload if the run has one, and else for a typical one."""
    own, general = own_decisions(view), [each.typical for each in forecast.maps[:1]]
    if not (own or general):
        return None
    # The report has the machine's health in a place of its own.
    decision = forecast.advisor.explain((own or general)[0], with_health=False)
    if own:
        headline = conclusion_of(decision).headline
        grounds = {
            "Your job": f"{decision.workload.description}.",
            "The gain": words.gain(decision),
        }
        otherwise = [Statement(e.workload.description, words.headline(e)) for e in own[1:]]
        otherwise += [Statement("Other jobs", f"{instruction(e)}.") for e in general]
    else:
        headline = instruction(decision)
        grounds = {
            "The job": "The CPU fills two arrays, a light kernel adds them, and the CPU reads the"
            " sum. The estimate includes the CPU's work and the set-up, so the gain is less than"
            " the kernel's alone. For your own job, run “cumem advise”."
        }
        otherwise = list(_other_situations(forecast.maps))
    only = f" Only the cases of {view.asked} were compared." * bool(view.asked)
    standing = words.standing(decision, by_count=True)
    grounds |= {"Other strategies": standing + only, "The price": words.price(decision)}
    statements = [Statement(topic, text) for topic, text in grounds.items() if text]
    steps = decision.choice.steps if decision.choice else {}
    return Recommendation(
        headline,
        [*statements, *(Statement("Caution", text) for text in words.cautions(decision))],
        [line for when, calls in steps.items() if calls for line in (f"// {when}", *calls)],
        otherwise,
    )


def _other_situations(maps: Sequence[ChoiceMap]) -> Iterator[Statement]:
    first = maps[0]
    situations = {
        "The arrays are used once": first.decisions[first.typical_size, 1],
        "Small arrays": first.typical_at(first.sizes[0]),
    }
    for other in (each.typical for each in maps[1:]):
        topic = f"The kernel reads each batch {other.workload.passes} times"
        is_pageable = other.workload.source == "pageable"
        situations["The data is in pageable memory already" if is_pageable else topic] = other
    for topic, decision in situations.items():
        if decision is not first.typical:
            yield Statement(topic, f"{instruction(decision)}.")
