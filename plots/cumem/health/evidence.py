"""What a run tells of its machine: facts from its context, and the rates that test PCIe."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mode

from cumem.analysis.link import (
    D2H,
    DUPLEX,
    H2D,
    SATURATING_BYTES,
    impossible_cases,
    payload,
)
from cumem.analysis.points import Point, points_of
from cumem.analysis.pooling import PooledRun

DIRECTIONS = {H2D: 1, D2H: 1, DUPLEX: 2}
"""How many each family uses at once."""


@dataclass(frozen=True)
class Evidence:
    pooled: PooledRun

    def fact(self, key: str) -> str | None:
        """What most runs saw, so that one odd reading decides nothing."""
        runs = [run for run in self.pooled.runs if run.cases]
        seen = [value for run in runs if (value := run.context.get(f"cumem_{key}"))]
        return mode(seen) if seen else None

    @cached_property
    def impossible(self) -> dict[str, str]:
        return impossible_cases(self.pooled)

    @property
    def is_grace_hopper(self) -> bool:
        """Later superchips share NVLink-C2C between GPUs, so its rate does not judge them."""
        is_coherent = not self.pooled.context.uses_pcie and self.fact("integrated") != "1"
        return is_coherent and self.fact("gpu_compute_capability") == "9.0"

    def pinned_rate(self, family: str) -> float | None:
        """That of the copy engines, which a fast kernel must not hide; without copies, of any."""
        return self.best_rate(family, "copy") or self.best_rate(family)

    def best_rate(self, family: str, route: str | None = None) -> float | None:
        """The best, since a disturbance slows some cases and a sick link slows them all."""
        return max(self.rates(family, route).values(), default=None)

    def rates(self, family: str, route: str | None = None) -> dict[str, float]:
        """Of the transfers that only the PCIe link can hold back: large ones from pinned memory."""
        return {
            point.case.identity: _link_rate(point)
            for point in self._transfers(family)
            if point.size >= SATURATING_BYTES
            and route in {None, point.case.name.route}
            and self.pooled.catalogue.memory(point.case.name.memory or "").pinned
        }

    @cached_property
    def fastest_one_way(self) -> float:
        """Of any transfer at all; 0 without one."""
        rates = (
            _link_rate(point) / directions
            for family, directions in DIRECTIONS.items()
            for point in self._transfers(family)
        )
        return max(rates, default=0)

    def _transfers(self, family: str) -> list[Point]:
        points = points_of(self.pooled.families.get(family, []))
        return [p for p in points if p.has_rate and p.case.identity not in self.impossible]


def _link_rate(point: Point) -> float:
    return sum(payload(point)) / point.seconds or point.rate.value
