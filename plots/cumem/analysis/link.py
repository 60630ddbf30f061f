"""What the link between host and GPU can carry: as this run measured it, and on paper."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from cumem.analysis.points import PAYLOAD_COUNTERS, Point, is_resident, points_of
from cumem.analysis.pooling import PooledRun
from cumem.model import Context
from cumem.text.units import rate

SATURATING_BYTES = 16 * 2**20
H2D, D2H, DUPLEX = "transfer_h2d", "transfer_d2h", "transfer_duplex"
# One kernel that reads and writes host memory can beat two transfers side by side.
_DUPLEX_KERNEL = "stream_copy"
_OVER_MEASURED = 1.3  # on a slow host a zero-copy kernel beats the copies by a fifth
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

    @property
    def exists(self) -> bool:
        """An integrated GPU reads host memory itself, so no transfer bounds its kernels."""
        return self.pooled.context.get("cumem_integrated") != "1"

    def ceiling(self, point: Point) -> Ceiling | None:
        """A transfer is held against the link on paper, or the best would be its own ceiling."""
        if not self.exists:
            return None
        if self.is_transfer(point.case.name.family):
            return self.paper_ceiling(point)
        return self.measured_ceiling(point)

    def paper_ceiling(self, point: Point) -> Ceiling | None:
        one_way, limit = signalling_rate(self.negotiated), _limit_on(self.negotiated, point)
        if not one_way or not limit:
            return None
        basis = (
            f"The limit: PCIe {self.negotiated} signals {rate(one_way)} each way, before packet"
            " overhead."
        )
        return Ceiling(limit, f"PCIe limit {rate(limit)}", basis)

    @cached_property
    def negotiated(self) -> str | None:
        """The link that the run had, unless its transfers prove the reading wrong. A reading that
        was not taken under load gives only the width, as an idle link drops its generation."""
        context, best = self.pooled.context, self._best_link
        if not best:
            return None
        width = (context.get("cumem_pcie_link") or best).rpartition(" ")[2]
        reading = context.get("cumem_pcie_link_under_load") or f"{best.partition(' ')[0]} {width}"
        cases = (c for c in self.pooled.run.cases.values() if self.is_transfer(c.name.family))
        is_wrong = not signalling_rate(reading) or any(
            _beats(reading, point) and not _beats(best, point) for point in points_of(cases)
        )
        return best if is_wrong else reading

    @property
    def _best_link(self) -> str | None:
        """Only this can prove a rate impossible."""
        return self.pooled.context.get("cumem_pcie_link_max")

    def measured_ceiling(self, point: Point) -> Ceiling | None:
        """The busier direction cannot beat its one-way rate, nor both together the duplex rate."""
        h2d, d2h = payload(point)
        fewer, more = sorted((h2d, d2h))
        busier = H2D if h2d >= d2h else D2H
        one_way, duplex = self._best_rates[busier], self._best_rates[DUPLEX]
        if fewer < more / 1000:  # a reduction's few bytes of result
            fewer = 0
        if not one_way or (fewer and not duplex) or more <= 0:
            return None
        seconds = more / one_way
        used = f"{rate(one_way)} to the {'device' if busier == H2D else 'host'}"
        if fewer and duplex:
            seconds = max(seconds, (fewer + more) / duplex)
            used += f" and {rate(duplex)} in both directions at once"
        limit = point.bytes_moved / seconds
        basis = f"Ceiling: the kernel's bytes each way at this run's best transfer rates, {used}."
        return Ceiling(limit, f"ceiling {rate(limit)}", basis)

    def is_beaten_by(self, point: Point) -> bool:
        return point.has_rate and point.rate.value > self.highest_true_rate(point)

    def highest_true_rate(self, point: Point) -> float:
        """Infinite where nothing is known to bound it."""
        context, family = self.pooled.context, point.case.name.family
        if self.pooled.catalogue.family(family).all_to_device:
            return paper_rate(context) or math.inf
        if on_paper := _limit_on(self._best_link, point):
            return on_paper
        measured = self.ceiling(point)
        return measured.bytes_per_second * _OVER_MEASURED if measured else math.inf

    @cached_property
    def _best_rates(self) -> dict[str, float | None]:
        return {
            H2D: self._best_rate(H2D),
            D2H: self._best_rate(D2H),
            DUPLEX: self._best_rate(DUPLEX, _DUPLEX_KERNEL),
        }

    def _best_rate(self, *families: str) -> float | None:
        """None when there are only transfers that cannot fill the link: small or pageable ones."""
        cases = (case for family in families for case in self.pooled.families.get(family, []))
        points = [p for p in points_of(cases) if p.has_rate and not is_resident(p.case)]
        points = [p for p in points if not _beats(self._best_link, p)]
        if not any(p.size >= SATURATING_BYTES and not self._is_pageable(p) for p in points):
            return None
        return max(point.rate.value for point in points)

    def _is_pageable(self, point: Point) -> bool:
        memory = self.pooled.catalogue.memory(point.case.name.memory or "")
        return memory.home == "host" and memory.pinned is False


def impossible_cases(pooled: PooledRun) -> dict[str, str]:
    """The cases that are faster than the link, each with a clause that says so."""
    link = Link(pooled)
    return {
        point.case.identity: (
            f"{rate(point.rate.value)} cannot be true, as the PCIe link allows it"
            f" {rate(link.highest_true_rate(point))} at most"
        )
        for point in points_of(pooled.run.cases.values())
        if link.is_beaten_by(point)
    }


def payload(point: Point) -> tuple[float, float]:
    """Bytes to the device and to the host."""
    h2d, d2h = (point.case.counters.get(key, 0) for key in PAYLOAD_COUNTERS)
    return (h2d, d2h) if all(b == 0 or 1 <= b < 2**63 for b in (h2d, d2h)) else (0, 0)


def paper_rate(context: Context) -> float | None:
    """One direction of the PCIe link at its best. None where the data may take another path."""
    return signalling_rate(context.get("cumem_pcie_link_max"))


def _limit_on(link: str | None, point: Point) -> float | None:
    """The point's rate if its busier direction filled the link."""
    one_way, busier = signalling_rate(link), max(payload(point))
    return point.bytes_moved / (busier / one_way) if one_way and busier > 0 else None


def _beats(link: str | None, point: Point) -> bool:
    return point.has_rate and point.rate.value > (_limit_on(link, point) or math.inf)


def signalling_rate(link: str | None) -> float | None:
    """One direction of a link such as `Gen5 x16`."""
    parts = re.fullmatch(r"Gen([1-6]) x([1-9]\d?)", link or "")
    return _LANE_RATES[int(parts[1])] * int(parts[2]) if parts else None
