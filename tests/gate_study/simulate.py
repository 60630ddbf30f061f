"""How often the rule of `cumem track` cries wolf, and what it catches, on seeded noise.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/simulate.py
"""

import argparse
import copy
from dataclasses import dataclass

import numpy as np

from cumem.gate.night import Night
from cumem.gate.replay import Replay
from cumem.gate.timings import Timings, reduce_runs

CASES = 500
NAMES = tuple(
    f"family{case % 20}/memory{case // 20 % 5}/route{case // 100}" for case in range(CASES)
)


def slower_cases(nights):
    """On the last of them."""
    replay = Replay({f"{at:06}": night for at, night in enumerate(nights)})
    return {replay.names[at] for at in np.flatnonzero(replay.assessment.slower)}


@dataclass(frozen=True)
class Noise:
    runs: int = 5
    night_offset: float = 0.5
    """As a share of the case's spread between runs."""
    slow_run_chance: float = 0.02
    shared_offset: float = 0.0
    """The deviation of an offset that all cases of a night have in common."""
    heavy_tails: bool = False
    offsets_follow_runs: bool = True
    spike_chance: float = 0.0
    """That a case takes 20% to 100% longer for a whole night."""


REFERENCE = Noise()
NOISES = {
    "a shared night offset of 1.5%": Noise(shared_offset=0.015),
    "one run in ten slow": Noise(slow_run_chance=0.1),
    "night offsets twice the run spread": Noise(night_offset=2),
    "heavy-tailed night offsets (t, 4 degrees)": Noise(heavy_tails=True),
    "night offsets unrelated to the run spread": Noise(offsets_follow_runs=False),
    "one run a night, never slow": Noise(runs=1, slow_run_chance=0),
    "one night in 1,000 of each case is a spike": Noise(spike_chance=0.001),
}


class Machine:
    def __init__(self, seed, noise=REFERENCE):
        self.random = np.random.default_rng(seed)
        self.noise = noise
        self.spread = self.random.uniform(0.003, 0.05, CASES)
        self.offset = noise.night_offset * self.spread[:: 1 if noise.offsets_follow_runs else -1]
        self.quiet = self.spread <= 0.02
        self.nights = []

    def measure(self, factor):
        random, noise, shape = self.random, self.noise, (CASES, self.noise.runs)
        draw = random.standard_t(4, CASES) if noise.heavy_tails else random.normal(size=CASES)
        offset = draw * self.offset + random.normal() * noise.shared_offset
        spike = (random.random(CASES) < noise.spike_chance) * random.uniform(0.2, 1, CASES)
        offset += np.log(factor * (1 + spike))
        logs = random.normal(size=shape) * self.spread[:, None] + offset[:, None]
        slow = (random.random(shape) < noise.slow_run_chance) * random.uniform(0.1, 0.5, shape)
        runs = (np.exp(logs) * (1 + slow))[:, :, None].tolist()
        return Timings.of(dict(enumerate(map(reduce_runs, runs))))

    def night(self, factor=1.0):
        """Which cases are `slower`."""
        self.nights.append(Night(NAMES, self.measure(factor)))
        return np.isin(NAMES, list(slower_cases(self.nights)))

    def aged(self, nights):
        self.nights += [Night(NAMES, self.measure(1.0)) for _ in range(nights)]
        return self

    def step(self, factor, nights, stepping):
        """For each night, which cases have been caught so far. The history is left as it was."""
        before = list(self.nights)
        caught = [self.night(np.where(stepping, factor, 1)) & stepping for _ in range(nights)]
        self.nights = before
        return np.logical_or.accumulate(caught)


def false_alarms(seeds, noise, nights):
    """Over histories that each start empty."""
    machines = (Machine(seed, noise) for seed in seeds)
    alarms = [machine.night().any() for machine in machines for _ in range(nights)]
    return f"{sum(alarms)} of {len(alarms)} nights ({np.mean(alarms):.2%})"


def steps_caught(machines, factor, nights, together=CASES // 10, trials=10):
    """In each trial on each machine, `together` cases step while the others stay put."""
    caught, quiet = [], []
    for machine in machines:
        for trial in range(trials):
            stepping = np.arange(CASES) // together == trial
            caught.append(machine.step(factor, nights, stepping)[:, stepping])
            quiet.append(machine.quiet[stepping])
    return shares(np.hstack(caught), np.hstack(quiet))


def drifts_caught(machines, rate):
    """One case in ten drifts by `rate` a night."""
    drifting = np.arange(CASES) % 10 == 0
    sizes = np.arange(rate, 0.12 - rate / 2, rate)
    caught = [
        np.any([machine.night(np.where(drifting, 1 + size, 1)) for size in sizes], axis=0)[drifting]
        for machine in copy.deepcopy(machines)
    ]
    return shares([np.hstack(caught)], np.hstack([m.quiet[drifting] for m in machines]))


def shares(caught_by_night, quiet):
    def listed(cases):
        return " / ".join(f"{caught[cases].mean():.1%}" for caught in caught_by_night)

    return (
        f"{listed(quiet)} of {quiet.sum()} cases that spread by 2% or less;"
        f" {listed(...)} of all {len(quiet)}"
    )


def suite_slowdowns(machines, factor, nights=10):
    failing = recovered = 0
    for machine in copy.deepcopy(machines):
        failing += sum(machine.night(factor).any() for _ in range(nights))
        recovered += not machine.night().any()
    return (
        f"fails {failing} of {nights * len(machines)} nights;"
        f" passes on the night it is fixed in {recovered} of {len(machines)} histories"
    )


def show(what, figure):
    print(f"{what}: {figure}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=800_000)
    parser.add_argument("--histories", type=int, default=100)
    args = parser.parse_args()
    many = range(args.seed, args.seed + args.histories)
    few = many[: max(1, len(many) // 5)]

    for name, noise in {"reference": REFERENCE, **NOISES}.items():
        show(f"false alarms, nights 1 to 50, {name}", false_alarms(many, noise, 50))
    show("false alarms, nights 1 to 365, reference", false_alarms(few[::2], REFERENCE, 365))
    aged = [Machine(seed).aged(30) for seed in few]
    show("a 10% step after 30 nights, by night 1 / 2 / 3", steps_caught(aged, 1.1, 3))
    show("the same in one case alone", steps_caught(aged, 1.1, 3, together=1, trials=30))
    show("a 5% step after 30 nights, by night 1 / 2 / 3", steps_caught(aged, 1.05, 3))
    show("the same in one case alone", steps_caught(aged, 1.05, 3, together=1, trials=30))
    for nights, factor in [(10, 1.1), (1, 1.5)]:
        machines = [Machine(seed).aged(nights) for seed in few]
        show(f"a {factor - 1:.0%} step after {nights} nights", steps_caught(machines, factor, 2))
    for rate in (0.002, 0.01):
        show(f"drifts of {rate:.1%} a night, before 12%", drifts_caught(aged, rate))
    show("everything 5% slower", suite_slowdowns(aged, 1.05))


if __name__ == "__main__":
    main()
