"""What to do on this machine, why and at what price, for a reader who has never seen the suite."""

from collections.abc import Iterator
from dataclasses import replace

from cumem.analysis import stated_jobs
from cumem.analysis.choices import ChoiceMap, Forecast, Option, Rule
from cumem.analysis.jobs import JOB, rank_jobs, source_of, strategy_of, workload_of
from cumem.analysis.points import Point, at_size, by_series, grouped, points_of
from cumem.analysis.ranges import beats
from cumem.analysis.ranking import rank_rivals
from cumem.analysis.statement import Conclusion, Recommendation, Statement
from cumem.analysis.view import View
from cumem.analysis.words import PLAIN_COPY, Words
from cumem.text import units

KERNEL, _LIFECYCLE = "vector_add", "lifecycle"
_JOB = (
    "A program that can choose its memory fills two arrays, a light kernel adds them, and the CPU"
    " reads the sum. A heavier kernel gains less: the command “cumem advise” races yours."
)
_MUCH_MORE = 1.25


def recommendation_of(view: View, forecast: Forecast) -> Recommendation | None:
    """For the user's own job if the run has one, else for jobs in general."""
    general = _in_general(view, forecast)
    if not (races := stated_jobs.own_races(view)):
        return general
    otherwise = [
        Statement(race.job.description, f"{stated_jobs.conclusion_of(race).headline}.")
        for race in races[1:]
    ]
    otherwise += [Statement("Other jobs", f"{general.headline}.")] if general else []
    return replace(stated_jobs.recommendation_of(view, races[0]), otherwise=otherwise)


def _in_general(view: View, forecast: Forecast) -> Recommendation | None:
    if not (choices := forecast.any_buffer):
        return None
    rule, words = choices.rules[0], view.words
    grounds = (
        Statement("The job", _JOB),
        Statement("What that is", words.meaning(rule.strategy)),
        Statement("Why", " ".join(_reasons(view, choices, rule))),
        Statement(
            "How sure", " ".join([_certainty(view, choices, rule), *_limits(view, forecast)])
        ),
        Statement("The price", _price(choices.option(rule), rule.sizes[-1])),
    )
    return Recommendation(
        conclusion_of(words, choices).headline,
        [ground for ground in grounds if ground.text],
        words.catalogue.strategy(rule.strategy).recipe.splitlines(),
        list(_otherwise(words, forecast, choices)),
    )


def conclusion_of(words: Words, choices: ChoiceMap) -> Conclusion:
    """The map's first rule, and the others for its largest size."""
    first, *others = (
        _instruction(words, choices, rule)
        for rule in choices.rules
        if rule.sizes[-1] == choices.sizes[-1]
    )
    return Conclusion(first).adding(*(f"{other}." for other in others))


def _instruction(words: Words, choices: ChoiceMap, rule: Rule) -> str:
    scope = f"For {_scope(choices, rule)}"
    if rule.strategy == PLAIN_COPY:
        return f"{scope}, {words.said(PLAIN_COPY)} is enough: nothing is clearly faster"
    text = f"{scope}, use {words.said(rule.strategy)}"
    if gains := choices.gains(rule):
        text += f": {units.factors(gains)} as fast as {words.said(PLAIN_COPY)}"
    return text


def _scope(choices: ChoiceMap, rule: Rule) -> str:
    sizes = " to ".join(map(units.size_label, dict.fromkeys((rule.sizes[0], rule.sizes[-1]))))
    least, most = rule.batches[0], rule.batches[-1]
    if len(rule.batches) == len(choices.batches):
        return f"arrays of {sizes}"
    if most == choices.batches[-1]:
        uses = f"{least:,} times or more"
    elif least == 1 < most:
        uses = f"up to {most:,} times"
    else:
        uses = (
            "once"
            if most == 1
            else " to ".join(dict.fromkeys((f"{least:,}", f"{most:,}"))) + " times"
        )
    return f"arrays of {sizes} that are filled {uses}"


def _otherwise(words: Words, forecast: Forecast, choices: ChoiceMap) -> Iterator[Statement]:
    if rest := conclusion_of(words, choices).detail:
        yield Statement("Other numbers of batches", rest)
    if plain := choices.widest_rule(PLAIN_COPY, below=choices.sizes[-1]):
        yield Statement("Small arrays", f"{_instruction(words, choices, plain)}.")
    for other in forecast.maps[1:]:
        topic = f"The kernel reads each batch {other.passes} times"
        if other.starts_pageable:
            topic = "The data is in ordinary memory already"
        rule = other.rules[0]
        sentences = [f"{_instruction(words, other, rule)}."]
        route = words.catalogue.route(rule.strategy.partition("/")[2])
        if other.starts_pageable and route.has_setup and rule.strategy != PLAIN_COPY:
            sentences.append(units.shorten(route.summary, 200))
        if cpus := other.option(rule).busy_cpus:
            sentences.append(f"It keeps {cpus} CPUs busy.")
        yield Statement(topic, " ".join(filter(None, sentences)))


def _reasons(view: View, choices: ChoiceMap, rule: Rule) -> Iterator[str]:
    size, words = rule.sizes[-1], view.words
    kernels = _measured(view, KERNEL, size)
    own, plain = kernels.get(rule.strategy), kernels.get(PLAIN_COPY)
    if own and plain and own is not plain and own.has_rate and plain.has_rate:
        yield (
            f"At {units.size_label(size)} it feeds a kernel at {units.rate(own.rate.value)}, in and"
            f" out together, and {words.said(PLAIN_COPY)} at {units.rate(plain.rate.value)}."
        )
        if own.rate.value > _MUCH_MORE * plain.rate.value * max(choices.gains(rule), default=0):
            yield "A whole job gains less, as the CPU still fills and reads the arrays."
    costs = _measured(view, _LIFECYCLE, size)
    if cost := costs.get(rule.strategy.partition("/")[0]):
        slowest = rank_rivals(words.catalogue, costs.values()).rivals[-1]
        if beats(cost.time, slowest.time):
            yield (
                f"Getting and releasing an array takes {units.duration(cost.seconds)}, against"
                f" {units.duration(slowest.seconds)} for {words.call(slowest.series)}."
            )


def _certainty(view: View, choices: ChoiceMap, rule: Rule) -> str:
    """The prediction, held against the whole jobs that the run timed within its scope."""
    text = "Predicted from measured parts: nothing is clearly faster"
    is_tied = any(len(choices.contests[spot].leaders) > 1 for spot in rule.spots)
    text += ", though others tie with it." if is_tied else "."
    jobs = [
        case
        for case in view.families.get(JOB, [])
        if case.name.size in rule.sizes
        and workload_of(case).endswith(" 1 pass")
        and not source_of(case)
    ]
    timed = [
        (point, ranking)
        for own in grouped(jobs, lambda case: case.name.size).values()
        for ranking in rank_jobs(own).by_workload.values()
        for point in ranking.points
        if strategy_of(point.case) == rule.strategy
    ]
    behind = [
        (point.seconds / ranking.best.seconds - 1) * (point not in ranking.leaders)
        for point, ranking in timed
    ]
    unproven = sum(
        not beats(point.time, plain.time)
        for point, ranking in timed
        for plain in ranking.points
        if strategy_of(plain.case) == PLAIN_COPY != rule.strategy
    )
    if behind:
        place = (
            f"at most {max(behind):.0%} behind the fastest" if any(behind) else "fastest or tied"
        )
        text += f" In {units.counted(len(behind), 'such job')} timed whole, it was {place}."
    if unproven:
        text += f" In {unproven} it was not clearly faster than {view.words.said(PLAIN_COPY)}."
    return text


def _limits(view: View, forecast: Forecast) -> Iterator[str]:
    if view.asked:
        yield f"Only the cases of {view.asked} were compared."
    if forecast.command_for_more:
        yield "The run lacks cases for some strategies, which might be faster."


def _measured(view: View, family: str, size: int) -> dict[str, Point]:
    return by_series(points_of(at_size(view.families.get(family, []), size)))


def _price(option: Option, size: int) -> str:
    parts = []
    if option.pinned_bytes:
        pinned = f"{units.amount(option.pinned_bytes)}, which nothing else can use"
        parts.append(f"For three arrays of {units.size_label(size)} it pins {pinned}.")
    if option.busy_cpus:
        parts.append(f"It keeps {option.busy_cpus} CPUs busy.")
    if option.free_stalls:
        parts.append("Releasing it waits for every running kernel, so get it once and keep it.")
    return " ".join(parts)
