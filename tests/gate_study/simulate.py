"""How often the rule of `cumem track` raises a false alarm, and what it catches, on seeded noise.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/simulate.py
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cumem.gate.night import Night
from cumem.gate.replay import Replay
from cumem.gate.timings import Timings, reduce_runs

CASES, RUNS, SLOW_RUN_CHANCE = 500, 5, 0.02
NAMES = tuple(
    f"family{case % 20}/memory{case // 20 % 5}/route{case // 100}" for case in range(CASES)
)


def slower_cases(nights):
    """On the last of them."""
    replay = Replay({f"{at:06}": night for at, night in enumerate(nights)})
    return {replay.names[at] for at in np.flatnonzero(replay.assessment.slower)}


@dataclass(frozen=True)
class Noise:
    heavy_tails: bool = False
    spike_chance: float = 0.0
    """That a case takes 20% to 100% longer for a whole night."""


NOISES = {
    "normal night offsets": Noise(),
    "heavy-tailed night offsets": Noise(heavy_tails=True),
    "one night in 1,000 of each case is a spike": Noise(spike_chance=0.001),
}


class Machine:
    """A case's runs spread by 0.3% to 5%, and its nights by half of that."""

    def __init__(self, seed, noise):
        self.random = np.random.default_rng(seed)
        self.noise = noise
        self.spread = self.random.uniform(0.003, 0.05, CASES)
        self.nights = []

    def measure(self, factor=1.0):
        random, noise, shape = self.random, self.noise, (CASES, RUNS)
        draw = random.standard_t(4, CASES) if noise.heavy_tails else random.normal(size=CASES)
        spike = (random.random(CASES) < noise.spike_chance) * random.uniform(0.2, 1, CASES)
        offset = draw * self.spread / 2 + np.log(factor * (1 + spike))
        logs = random.normal(size=shape) * self.spread[:, None] + offset[:, None]
        slow = (random.random(shape) < SLOW_RUN_CHANCE) * random.uniform(0.1, 0.5, shape)
        runs = (np.exp(logs) * (1 + slow))[:, :, None].tolist()
        self.nights.append(Night(NAMES, Timings.of(dict(enumerate(map(reduce_runs, runs))))))

    def night(self, factor=1.0):
        """Which cases are `slower`."""
        self.measure(factor)
        return np.isin(NAMES, list(slower_cases(self.nights)))

    def step(self, factor, stepping):
        """For three nights, which cases have been caught so far. The history is left as it was."""
        before = list(self.nights)
        caught = [self.night(np.where(stepping, factor, 1))[stepping] for _ in range(3)]
        self.nights = before
        return np.logical_or.accumulate(caught)


def false_alarms(seeds, noise):
    """Over histories that each start empty."""
    machines = (Machine(seed, noise) for seed in seeds)
    alarms = [machine.night().any() for machine in machines for _ in range(50)]
    return f"{sum(alarms)} of {len(alarms)} nights"


def steps_caught(machines, factor, together, trials):
    """In each trial on each machine, `together` cases step while the others stay put."""
    groups = [np.arange(CASES) // together == trial for trial in range(trials)]
    caught = np.hstack([machine.step(factor, group) for machine in machines for group in groups])
    return " / ".join(f"{share:.0%}" for share in caught.mean(axis=1)) + f" of {caught.shape[1]}"


def main():
    seeds = range(800_000, 800_010)
    for name, noise in NOISES.items():
        print(f"false alarms with {name}: {false_alarms(seeds, noise)}", flush=True)
    machines = [Machine(seed, Noise()) for seed in seeds[:2]]
    for machine, _ in product(machines, range(30)):
        machine.measure()
    for factor, (together, trials) in product((1.1, 1.05), ((50, 10), (1, 30))):
        caught = steps_caught(machines, factor, together, trials)
        print(f"{factor - 1:.0%} in {together} case(s), by night 1 / 2 / 3: {caught}", flush=True)


if __name__ == "__main__":
    main()
