"""What the link between host and GPU can carry: as this run measured it, and on paper."""

import re
from dataclasses import dataclass
from functools import cached_property

from cumem.analysis.points import PAYLOAD_COUNTERS, Point, is_resident, points_of
from cumem.analysis.pooling import PooledRun
from cumem.model import Context
from cumem.units import rate

SATURATING_BYTES = 16 * 2**20
_INWARD, _OUTWARD, _DUPLEX = "transfer_h2d", "transfer_d2h", "transfer_duplex"
# One kernel that reads and writes host memory can beat two transfers side by side.
_DUPLEX_KERNEL = "stream_copy"
_OVER_MEASURED = 1.1  # the transfers that give the ceiling have noise of their own
# Bytes a second in one lane and one direction, after line coding.
_LANE_RATES = {1: 0.25e9, 2: 0.5e9, 3: 0.9846e9, 4: 1.9692e9, 5: 3.9385e9, 6: 7.5625e9}


@dataclass(frozen=True)
class Ceiling:
    bytes_per_second: float
    label: str
    basis: str


@dataclass(frozen=True)
class Link:
    pooled: PooledRun

    def is_transfer(self, family: str) -> bool:
        return self.pooled.catalogue.family(family).topic == "transfers"

    def ceiling(self, point: Point) -> Ceiling | None:
        """A transfer is held against the link on paper, or the best would be its own ceiling."""
        if self.is_transfer(point.case.name.family):
            return self.paper_ceiling(point)
        return self.measured_ceiling(point)

    def paper_ceiling(self, point: Point) -> Ceiling | None:
        one_way = paper_rate(self.pooled.context)
        if not one_way or max(payload(point)) <= 0:
            return None
        limit = point.bytes_moved / (max(payload(point)) / one_way)
        link = self.pooled.context.get("cumem_pcie_link_max")
        basis = f"Link limit: PCIe {link} signals {rate(one_way)} each way, before packet overhead."
        return Ceiling(limit, f"link limit {rate(limit)}", basis)

    def measured_ceiling(self, point: Point) -> Ceiling | None:
        """The busier direction cannot beat its one-way rate, nor both together the duplex rate."""
        inward, outward = payload(point)
        fewer, more = sorted((inward, outward))
        busier = _INWARD if inward >= outward else _OUTWARD
        one_way, duplex = self._best_rates[busier], self._best_rates[_DUPLEX]
        if fewer < more / 1000:  # a reduction's few bytes of result
            fewer = 0
        if not one_way or (fewer and not duplex) or more <= 0:
            return None
        seconds = more / one_way
        used = f"{rate(one_way)} to the {'device' if busier == _INWARD else 'host'}"
        if fewer and duplex:
            seconds = max(seconds, (fewer + more) / duplex)
            used += f" and {rate(duplex)} both ways at once"
        limit = point.bytes_moved / seconds
        basis = f"Ceiling: the kernel's bytes each way at this run's best transfer rates, {used}."
        return Ceiling(limit, f"ceiling {rate(limit)}", basis)

    def is_beaten_by(self, point: Point) -> bool:
        context, family = self.pooled.context, point.case.name.family
        if not point.has_rate or context.get("cumem_integrated") == "1":
            return False
        if self.pooled.catalogue.family(family).all_to_device:
            limit = paper_rate(context)
        elif paper := self.paper_ceiling(point):
            limit = paper.bytes_per_second
        else:
            measured = self.ceiling(point)
            limit = measured.bytes_per_second * _OVER_MEASURED if measured else None
        return limit is not None and point.rate.value > limit

    @cached_property
    def _best_rates(self) -> dict[str, float | None]:
        return {
            _INWARD: self._best_rate(_INWARD),
            _OUTWARD: self._best_rate(_OUTWARD),
            _DUPLEX: self._best_rate(_DUPLEX, _DUPLEX_KERNEL),
        }

    def _best_rate(self, *families: str) -> float | None:
        """None when there are only transfers that cannot fill the link: small or pageable ones."""
        cases = (case for family in families for case in self.pooled.families.get(family, []))
        points = [p for p in points_of(cases) if p.has_rate and not is_resident(p.case)]
        if not any(p.size >= SATURATING_BYTES and not self._is_pageable(p) for p in points):
            return None
        return max(point.rate.value for point in points)

    def _is_pageable(self, point: Point) -> bool:
        memory = self.pooled.catalogue.memory(point.case.name.memory or "")
        return memory.home == "host" and memory.pinned is False


def payload(point: Point) -> tuple[float, float]:
    """Bytes to the device and to the host."""
    inward, outward = (point.case.counters.get(key, 0) for key in PAYLOAD_COUNTERS)
    return (inward, outward) if all(b == 0 or 1 <= b < 2**63 for b in (inward, outward)) else (0, 0)


def paper_rate(context: Context) -> float | None:
    """One direction of the PCIe link at its best. None where the data may take another path."""
    coherent = ("cumem_integrated", "cumem_pageable_memory_access_uses_host_page_tables")
    link = re.fullmatch(r"Gen([1-6]) x([1-9]\d?)", context.get("cumem_pcie_link_max") or "")
    if not link or any(context.get(key) == "1" for key in coherent):
        return None
    return _LANE_RATES[int(link[1])] * int(link[2])
