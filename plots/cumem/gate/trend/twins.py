"""Machines that lag others with the same GPU and CPU, which their own history cannot show."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import expm1, log

import numpy as np

from cumem.gate.arrays import Floats, count_of, quantile_of
from cumem.gate.replay import Replay
from cumem.gate.rule.limits import CLEAR_ERRORS, MIN_CHANGE

_RECENT_NIGHTS = 3
_CASE_MIN_CHANGE = log(1.10)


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


@dataclass(frozen=True)
class Levels:
    """What a machine's latest nights measured."""

    model: tuple[str | None, ...]
    """What twins share; empty when the hardware is unknown."""
    names: Sequence[str]
    times: Floats
    errors: Floats


def recent_levels(replay: Replay) -> Levels:
    machine = replay.nights[-1].machine
    hardware = (machine.gpu_name, machine.facts.get("cumem_cpu_name"))
    return Levels(
        (*hardware, machine.method) if any(hardware) else (),
        replay.names,
        quantile_of(np.log(replay.seconds(_RECENT_NIGHTS, replay.names))),
        replay.assessment.error if replay.assessment else np.empty(0),
    )


def lags_behind_twins(machines: Sequence[Levels]) -> list[Lag | None]:
    """For each machine; None where it has no twin."""
    names = list(dict.fromkeys(name for machine in machines for name in machine.names))
    rows = {name: at for at, name in enumerate(names)}
    times, errors = np.full((2, len(names), len(machines)), np.nan)
    for at, machine in enumerate(machines):
        own = [rows[name] for name in machine.names]
        times[own, at], errors[own, at] = machine.times, machine.errors

    def lag_of(at: int) -> Lag | None:
        model = machines[at].model
        twins = [i for i, other in enumerate(machines) if i != at and other.model == model]
        if not (model and twins):
            return None
        # Of two twins, the faster: the other may be the one that lags.
        others = np.sort(times[:, twins])
        gaps = times[:, at] - others[np.arange(len(names)), (count_of(others) - 1) // 2]
        if np.isnan(gaps).all():
            return None
        error = np.fmax(errors[:, at], quantile_of(errors[:, twins]))
        lags = gaps > np.fmax(_CASE_MIN_CHANGE, CLEAR_ERRORS * error)
        worst_first = {names[i]: expm1(gaps[i]) for i in np.argsort(-gaps) if lags[i]}
        return Lag(len(twins), expm1(np.nanmedian(gaps)), worst_first)

    return [lag_of(at) for at in range(len(machines))]
