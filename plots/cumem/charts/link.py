"""What the link between host and GPU can carry: as this run measured it, and on paper."""

import re
from dataclasses import dataclass

from cumem.charts.machines import Machine
from cumem.charts.points import PAYLOAD_COUNTERS, TRANSFER, Point
from cumem.model import Context
from cumem.units import rate

# Bytes a second in one lane and one direction, after line coding.
_LANE_RATES = {1: 0.25e9, 2: 0.5e9, 3: 0.9846e9, 4: 1.9692e9, 5: 3.9385e9, 6: 7.5625e9}


@dataclass(frozen=True)
class Ceiling:
    bytes_per_second: float
    label: str
    basis: str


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


def paper_ceiling(machine: Machine, point: Point) -> Ceiling | None:
    one_way = paper_rate(machine.run.context)
    if not one_way or max(payload(point)) <= 0:
        return None
    limit = point.bytes_moved / (max(payload(point)) / one_way)
    link = machine.run.context.get("cumem_pcie_link_max")
    basis = f"Link limit: PCIe {link} signals {rate(one_way)} each way, before packet overhead."
    return Ceiling(limit, f"link limit {rate(limit)}", basis)


def measured_ceiling(machine: Machine, point: Point) -> Ceiling | None:
    """The busier direction cannot beat its one-way rate, nor both together the duplex rate."""
    inward, outward = payload(point)
    fewer, more = sorted((inward, outward))
    busier = "h2d" if inward >= outward else "d2h"
    one_way, duplex = machine.best_transfers[busier], machine.best_transfers["duplex"]
    if fewer < more / 1000:  # a reduction's few bytes of result
        fewer = 0
    if not one_way or (fewer and not duplex) or more <= 0:
        return None
    seconds = more / one_way
    used = f"{rate(one_way)} to the {'device' if busier == 'h2d' else 'host'}"
    if fewer and duplex:
        seconds = max(seconds, (fewer + more) / duplex)
        used += f" and {rate(duplex)} both ways at once"
    limit = point.bytes_moved / seconds
    basis = f"Ceiling: the kernel's bytes each way at this run's best transfer rates, {used}."
    return Ceiling(limit, f"ceiling {rate(limit)}", basis)


def ceiling_of(machine: Machine, point: Point) -> Ceiling | None:
    """A transfer is held against the link on paper, since the best one would be its own ceiling."""
    if point.case.name.family.startswith(TRANSFER):
        return paper_ceiling(machine, point)
    return measured_ceiling(machine, point)
