"""What a run tells of its machine: facts from its context, and the rates that test the link."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mode

from cumem.analysis.link import (
    DUPLEX,
    INWARD,
    OUTWARD,
    SATURATING_BYTES,
    impossible_cases,
    paper_rate,
    payload,
    signalling_rate,
)
from cumem.analysis.points import Point, points_of
from cumem.analysis.pooling import PooledRun

DIRECTIONS = {INWARD: 1, OUTWARD: 1, DUPLEX: 2}
"""How many each family uses at once."""


@dataclass(frozen=True)
class Evidence:
    pooled: PooledRun

    def fact(self, key: str) -> str | None:
        """What most runs saw, so that one odd reading decides nothing."""
        runs = [run for run in self.pooled.launches if run.cases]
        seen = [value for run in runs if (value := run.context.get(f"cumem_{key}"))]
        return mode(seen) if seen else None

    @cached_property
    def impossible(self) -> dict[str, str]:
        return impossible_cases(self.pooled)

    def pinned_rate(self, family: str) -> float | None:
        """The best of the transfers that only the link can hold back: large ones, from pinned
        memory. The best, since a disturbance slows some cases and a sick link slows them all."""
        rates = (
            _link_rate(point)
            for point in self._transfers(family)
            if point.size >= SATURATING_BYTES
            and self.pooled.catalogue.memory(point.case.name.memory or "").pinned
        )
        return max(rates, default=None)

    @cached_property
    def fastest_one_way(self) -> float:
        """Of any transfer at all; 0 without one."""
        rates = (
            _link_rate(point) / directions
            for family, directions in DIRECTIONS.items()
            for point in self._transfers(family)
        )
        return max(rates, default=0)

    @property
    def best_link(self) -> str | None:
        """None also where the data does not travel by PCIe."""
        return self.pooled.context.get("cumem_pcie_link_max") if self._has_paper_rate else None

    @property
    def link_reading(self) -> str | None:
        reading = self.fact("pcie_link_under_load") or self.fact("pcie_link")
        return reading if signalling_rate(reading) else None

    @property
    def link_in_use(self) -> str | None:
        """The reading, unless it is no slower than the maximum or the rates prove it wrong."""
        read, best = signalling_rate(self.link_reading), signalling_rate(self.best_link)
        is_degraded = read and best and self.fastest_one_way <= read < best
        return self.link_reading if is_degraded else self.best_link

    @property
    def _has_paper_rate(self) -> bool:
        return paper_rate(self.pooled.context) is not None

    def _transfers(self, family: str) -> list[Point]:
        points = points_of(self.pooled.families.get(family, []))
        return [p for p in points if p.has_rate and p.case.identity not in self.impossible]


def _link_rate(point: Point) -> float:
    return sum(payload(point)) / point.seconds or point.rate.value
