import random

import pytest

from gate_nights import night_of, noisy_nights, replay_of


def verdicts(nights):
    return replay_of(nights).verdicts()


def verdict(nights):
    return verdicts(nights)[0].verdict.value


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([1], "new"),
        ([1, 1], "inconclusive"),
        ([1, 1, 1.2], "inconclusive"),
        ([1, 1.5], "slower"),
        ([1] + [1.5] * 40, "slower"),
        ([1, 1.5] + [1] * 12 + [1.1] * 2, "slower"),
        ([1] * 30, "same"),
        ([1] * 30 + [1.025], "same"),
        ([1] * 30 + [1.1], "slower"),
        ([1] * 6 + [1.1] * 100, "slower"),
        ([1] * 30 + [2] * 5 + [1], "same"),
        ([1] * 30 + [2] * 5 + [1.15], "slower"),
        ([1] * 30 + [3, 1, 1.1, 1.1], "slower"),
        ([1] * 30 + [0.5], "faster"),
        ([1] * 30 + [0.5] * 5 + [1], "same"),
        ([1] * 30 + [0.5] * 20, "same"),
        ([1] * 30 + [0.5] * 20 + [1], "slower"),
    ],
    ids=[
        "first night",
        "young",
        "young step",
        "young gross step",
        "young gross step does not age",
        "young outlier does not blind",
        "steady",
        "under the floor",
        "step",
        "step does not age",
        "mended",
        "half mended",
        "outlier does not blind",
        "speed-up",
        "brief speed-up ends",
        "lasting speed-up is normal",
        "lasting speed-up is lost",
    ],
)
def test_verdict_on_the_last_night(levels, expected):
    assert verdict(noisy_nights(levels)) == expected


def test_change_is_new_over_old_minus_one():
    assert verdicts(noisy_nights([2] * 20 + [3]))[0].change == pytest.approx(0.5, abs=0.02)


def test_noise_between_nights_counts_even_when_launches_agree():
    assert verdict(noisy_nights([1, 1.15] * 15 + [1.25], spread=0.001)) == "inconclusive"


def test_an_early_alarm_ends_when_the_case_turns_out_noisy():
    assert verdict(noisy_nights([1, 1.35])) == "slower"
    assert verdict(noisy_nights([1] + [1.35, 1.2, 1.45] * 8)) == "inconclusive"


def test_three_slow_launches_of_five_are_not_a_regression():
    assert verdict([*noisy_nights([1] * 30), night_of({"0": [1, 1, 1.4, 1.4, 1.4]})]) != "slower"


def test_a_drift_in_a_noisy_case_is_caught_before_12_percent():
    nights = noisy_nights([1] * 30 + [1 + 0.002 * night for night in range(58)], spread=0.04)
    assert verdict(nights) == "slower"


def test_a_slowdown_of_everything_shows_through_noise_and_ends_at_once():
    nights = noisy_nights([1] * 30 + [1.07] * 10 + [1], spread=0.04, cases=100)
    slower = [sum(f.verdict.is_regression for f in verdicts(nights[:n])) for n in (30, 33, 40, 41)]
    assert slower[0] == slower[3] == 0
    assert min(slower[1:3]) > 50


def test_an_alarm_outlasts_nights_that_leave_the_case_out():
    nights = noisy_nights([1] * 10 + [1.2] * 2)
    assert verdict([*nights[:-1], night_of({})]) == "missing"
    assert verdict([*nights[:-1], night_of({}), nights[-1]]) == "slower"


def test_one_launch_a_night_with_no_noise_at_all():
    nights = [night_of({"0": [time]}) for time in [1] * 10 + [1.1]]
    assert [verdict(nights[:-1]), verdict(nights)] == ["same", "slower"]


def single_launches(times, steady_cases=0):
    """Case `0` takes `times`, beside cases that keep within about 1%."""
    noise = random.Random(2)
    others = [str(case + 1) for case in range(steady_cases)]
    return [night_of({"0": [t]} | {n: [noise.gauss(1, 0.01)] for n in others}) for t in times]


def is_slower_by_night(nights, first):
    replay = replay_of(nights, keep=len(nights) - first)
    return [bool(night.slower[0]) for night in replay.assessments]


@pytest.mark.parametrize("order", [1, -1])
def test_a_noisy_case_that_takes_half_as_long_again_is_slower_by_the_fourth_night(order):
    nights = single_launches([90, 110][::order] * 5 + [135, 165][::order] * 6)
    slower = is_slower_by_night(nights, 0)
    assert not any(slower[:10])
    assert all(slower[13:])


@pytest.mark.parametrize("steady_cases", [0, 40])
@pytest.mark.parametrize("phase", [0, 3, 6])
def test_from_the_third_spike_on_a_lone_one_passes_and_two_in_a_row_fail(phase, steady_cases):
    noise = random.Random(phase)
    levels = [150 if night % 7 == phase else 100 for night in range(phase + 22)] + [150]
    nights = single_launches([level * noise.gauss(1, 0.01) for level in levels], steady_cases)
    assert is_slower_by_night(nights, phase + 14) == [False] * 8 + [True]


def test_where_spikes_are_common_a_first_one_waits_and_a_far_larger_change_does_not():
    def night(**factors):
        return night_of({name: [factors.get(name, 1)] for name in "0abc"})

    spiky = [night()] * 8 + [n for name in "abc" for n in (night(**{name: 1.4}), night())]
    assert verdict([*spiky, night(**{"0": 1.4})]) == "inconclusive"
    assert verdict([*spiky, night(**{"0": 2})]) == "slower"


@pytest.mark.parametrize(
    ("cases", "first", "lasts"), [(100, 0.6, False), (100, 0.4, True), (9, 0.6, True)]
)
def test_a_freak_first_night_among_many_noisy_cases_does_not_alarm_for_ever(cases, first, lasts):
    nights = noisy_nights([1] * 9, spread=0.03, cases=cases)
    nights[0].timings.seconds[0] *= first
    assert is_slower_by_night(nights, 3) == [True, True] + [lasts] * 4


def test_a_small_step_is_dated_by_its_first_night_and_not_by_its_alarm():
    nights = single_launches([0.98, 1, 1.02] * 10 + [1.06] * 6)
    assert verdict(nights[:31]) != "slower"
    assert verdicts(nights)[0].origin.since.startswith("2025-01-31")
