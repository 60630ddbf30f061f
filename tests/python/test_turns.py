"""The comparison in turns, on a simulated host that drifts, stalls and biases each process."""

from collections import Counter
from contextlib import nullcontext
from itertools import groupby
from math import exp, sin
from random import Random

import pytest

from cumem.turns import Answer, BudgetError, NoTime, Pair, Side, Unmeasured
from cumem.turns.comparison import Comparison
from cumem.turns.program import Turn
from cumem.turns.sequential import Evidence, judge


class Host:
    """Its speed drifts by 60% and jumps by 30%. Going second gains 4%."""

    def __init__(self, seed, noise=0.06, bias=0.03, turn_seconds=0.1):
        self.random, self.seed = Random(seed), seed
        self.noise, self.bias, self.turn_seconds = noise, bias, turn_seconds
        self.now, self.jump, self.turns = 0.0, 0.0, []

    def slowness(self):
        self.now += self.turn_seconds
        if self.random.random() < 0.05:
            self.jump = self.random.choice([0, 0.3])
        stall = self.random.uniform(0.5, 3) * (self.random.random() < 0.04)
        warmth = -0.04 * (len(self.turns) % 2)
        drift = 0.25 * sin(self.now / 7 + self.seed) + self.jump
        return exp(drift + stall + warmth + self.random.gauss(0, self.noise))

    def process_bias(self):
        is_odd = self.random.random() < 0.03
        return exp(self.random.gauss(0, self.bias * (8 if is_odd else 1)))

    def compare(self, pairs, threshold=0.03, budget=60, at_a_time=None):
        def clock():
            return self.now

        return Comparison(pairs, threshold, budget, lambda _: 0, clock, self.seed, at_a_time).run()


class SimulatedProgram:
    context = None

    def __init__(self, host, seconds):
        self.host, self.seconds, self.starts = host, seconds, 0

    def start(self, _timeout):
        self.host.now += 0.4
        self.starts += 1
        self.biases = {case: self.host.process_bias() for case in self.seconds}
        return nullcontext(self)

    def take_turn(self, case, _earlier_turns, cpu):
        self.host.turns.append((self, case))
        if isinstance(seconds := self.seconds[case], NoTime):
            return seconds
        return Turn(seconds * self.biases[case] * self.host.slowness(), cpu)

    def wait_until_ready(self):
        pass

    ask_to_end = wait_until_ended = wait_until_ready


def changes(host, ratios, **options):
    a = SimulatedProgram(host, dict.fromkeys(range(len(ratios)), 1.0))
    b = SimulatedProgram(host, dict(enumerate(ratios)))
    pairs = [Pair(Side(a, case), Side(b, case)) for case in a.seconds]
    results = host.compare(pairs, **options)
    return [results[pair] for pair in pairs]


def is_alarm(change):
    return change.answer in {Answer.SLOWER, Answer.FASTER}


def test_early_looks_keep_the_error_rate_under_drift_and_outliers():
    # With no threshold to speak of, only the test itself stands between noise and an alarm.
    runs = [changes(Host(seed), [1], threshold=1e-6)[0] for seed in range(400)]
    assert sum(map(is_alarm, runs)) <= 0.06 * len(runs)
    misses = sum(not run.low <= 1 <= run.high for run in runs)
    assert 0.01 * len(runs) <= misses <= 0.06 * len(runs)


def test_many_cases_bring_no_more_false_alarms():
    runs = [changes(Host(seed), [1] * 12, threshold=1e-6, budget=30) for seed in range(100)]
    assert sum(any(map(is_alarm, run)) for run in runs) <= 7


def test_five_percent_is_found_and_its_interval_holds_the_truth():
    hosts = (Host(seed, turn_seconds=0.025) for seed in range(25))
    found = [change for host in hosts for change in changes(host, [1.05] * 4)]
    assert sum(change.answer is Answer.SLOWER for change in found) >= 75
    assert sum(change.low <= 1.05 <= change.high for change in found) >= 90
    assert Answer.FASTER not in {change.answer for change in found}


def test_clear_cases_stop_early():
    host = Host(1, noise=0.003, bias=0.002, turn_seconds=0.02)
    answers = [change.answer for change in changes(host, [1.5, 1, 0.5], budget=600)]
    assert answers == [Answer.SLOWER, Answer.SAME, Answer.FASTER]
    assert host.now < 60


def suspects(host, ratios, suspected):
    program = SimulatedProgram(host, dict(enumerate(ratios)) | {"control": 1})
    control = Side(program, "control")
    return [Pair(control, Side(program, case), 1, suspected) for case in range(len(ratios))]


def test_a_suspicion_ends_as_soon_as_it_is_refuted():
    def seconds_taken(suspected):
        host = Host(5, bias=0.1)
        host.compare(suspects(host, [0.99], suspected), threshold=0.04, budget=300)
        return host.now

    assert seconds_taken(suspected=1.5) < 60
    assert seconds_taken(suspected=0) > 290


def test_a_queue_reaches_those_behind_a_stubborn_pair_and_then_gives_it_the_rest_of_the_time():
    host = Host(6, noise=0.01, bias=0.01)
    pairs = suspects(host, [1, 2, 2], suspected=0)
    results = host.compare(pairs, threshold=1e-6, budget=120, at_a_time=1)
    assert [results[pair].answer for pair in pairs] == [Answer.UNKNOWN, *[Answer.SLOWER] * 2]
    order = [case for case, _ in groupby(case for _, case in host.turns if case != "control")]
    assert order == [0, 1, 2, 0]
    assert host.now > 115


def test_noise_is_never_called_the_same_and_the_budget_holds():
    for seed in range(20):
        host = Host(seed, noise=0.5, bias=0.3)
        assert changes(host, [1])[0].answer is not Answer.SAME
        assert host.now < 61


def test_a_proven_change_within_the_threshold_is_the_same():
    evidence = Evidence([0.0100, 0.0101, 0.0099, 0.0100, 0.0102], [1] * 5)
    change = judge({0: evidence}, 0.03)[0]
    assert (change.answer, change.low > 1) == (Answer.SAME, True)
    assert judge({0: evidence}, 0.005)[0].answer is Answer.SLOWER


def test_all_looks_together_spend_the_error_rate_once():
    early = sum(Evidence([0] * count).error_rate for count in range(1, 2000))
    assert early + Evidence(is_last_look=True).error_rate == pytest.approx(0.05, abs=1e-4)


def test_each_side_goes_first_as_often_and_in_no_fixed_order():
    host = Host(2, noise=0.5)
    changes(host, [1])
    firsts = [program for program, _ in host.turns[::2]]
    assert min(Counter(firsts).values()) > 0.45 * len(firsts)
    assert len(set(firsts[::2])) == 2


def test_strategies_of_one_program_share_a_process_and_the_baselines_turns():
    host = Host(3, noise=0.01, bias=0.005)
    refusal = NoTime(failed=True, reason="it crashed")
    program = SimulatedProgram(host, {"base": 2, "fast": 1, "as usual": 6, "broken": refusal})
    base, fast, usual, broken = (Side(program, case) for case in program.seconds)
    pairs = [Pair(base, fast), Pair(base, usual, usual_ratio=3), Pair(base, broken)]
    results = host.compare(pairs, threshold=0.2)
    assert results[pairs[0]].answer is Answer.FASTER
    assert results[pairs[0]].low < 0.5 < results[pairs[0]].high
    assert results[pairs[1]].answer is Answer.SAME
    assert results[pairs[2]] == Unmeasured(None, refusal)
    assert sorted(case for _, case in host.turns[:4]) == sorted(program.seconds)
    assert program.starts == max(results[pair].repeats for pair in pairs[:2])


@pytest.mark.parametrize(("cases", "turn_seconds"), [(1500, 0.02), (1, 15)])
def test_what_cannot_fit_the_budget_is_refused_long_before_it_is_spent(cases, turn_seconds):
    host = Host(4, turn_seconds=turn_seconds)
    with pytest.raises(BudgetError):
        changes(host, [1] * cases)
    assert len(host.turns) <= 10
