"""Machines that lag others with the same GPU and CPU, which their own history cannot show."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import expm1, log
from statistics import median, median_low
from typing import NamedTuple

import numpy as np

from cumem.gate.causes import method_of
from cumem.gate.replay import Replay
from cumem.gate.rule.limits import CLEAR_ERRORS, MIN_CHANGE

_RECENT_NIGHTS = 3
_CASE_MIN_CHANGE = log(1.10)


class Level(NamedTuple):
    time: float
    error: float


@dataclass(frozen=True)
class Lag:
    twins: int
    typical: float
    """The median over cases of this machine's time / its twins' time - 1."""
    cases: dict[str, float]
    """The cases that clearly lag, worst first."""

    @property
    def lags(self) -> bool:
        return bool(self.cases) or self.typical > expm1(MIN_CHANGE)


def lags_behind_twins(replays: Sequence[Replay]) -> list[Lag | None]:
    """For each replay; None where it has no twin."""
    levels = [_recent_levels(replay) for replay in replays]
    models = [_model(replay) for replay in replays]
    return [
        _lag(own, [other for j, other in enumerate(levels) if j != i and models[j] == models[i]])
        if models[i]
        else None
        for i, own in enumerate(levels)
    ]


def _model(replay: Replay) -> tuple[str | None, ...]:
    """What twins share; empty when the hardware is unknown."""
    machine = replay.nights[-1].machine
    hardware = (machine.gpu_name, machine.facts.get("cumem_cpu_name"))
    return (*hardware, method_of(machine)) if any(hardware) else ()


def _recent_levels(replay: Replay) -> dict[str, Level]:
    recent = list(replay.assessments)[-_RECENT_NIGHTS:]
    times, errors = np.array([night.time for night in recent]), recent[-1].error
    levels = {}
    for name in replay.nights[-1].names:
        at = replay.positions[name]
        levels[name] = Level(median(t for t in times[:, at] if not np.isnan(t)), errors[at])
    return levels


def _lag(own: dict[str, Level], twins: list[dict[str, Level]]) -> Lag | None:
    gaps, lagging = [], {}
    for name, level in own.items():
        if others := [twin[name] for twin in twins if name in twin]:
            # Of two twins, the faster: the other may be the one that lags.
            gaps.append(gap := level.time - median_low(other.time for other in others))
            error = max(level.error, median(other.error for other in others))
            if gap > max(_CASE_MIN_CHANGE, CLEAR_ERRORS * error):
                lagging[name] = expm1(gap)
    if not gaps:
        return None
    return Lag(len(twins), expm1(median(gaps)), dict(sorted(lagging.items(), key=lambda x: -x[1])))
