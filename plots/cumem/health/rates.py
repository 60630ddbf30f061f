"""Each direction's rate against what the PCIe link should carry."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from cumem.analysis.link import D2H, DUPLEX, H2D, SATURATING_BYTES
from cumem.health.evidence import DIRECTIONS, Evidence
from cumem.health.link import INSPECT_PATH, PciePath
from cumem.health.verdict import Check, State
from cumem.text.units import counted, rate, size_label


@dataclass(frozen=True)
class _Direction:
    name: str
    title: str
    family: str
    usual_share: float
    """Of the signalling rate. Packet headers take about an eighth, and more in duplex."""
    least_share: float
    """In one direction, a link of half the speed or width stays just under it."""


_DIRECTIONS = (
    _Direction("to_device", "Host to device", H2D, 0.75, 0.45),
    _Direction("to_host", "Device to host", D2H, 0.75, 0.45),
    _Direction("duplex", "Both directions at once", DUPLEX, 0.55, 0.25),
)
_C2C, _C2C_RATE = "NVLink-C2C", 450e9
_C2C_LENIENCE = 0.5  # the CPU's memory holds its copies back before the PCIe link does
_ENCRYPTED_RATE = 4e9  # with confidential computing, the CPU's encryption sets the limit
_ENGINES_LAG = 1.5  # on sound hosts, copies are as fast as zero-copy kernels or faster
_FAR_BEHIND = 2
_SLOW_HOST = "a virtual machine, slow or busy host memory, or a PCIe switch that others use"


def rate_checks(path: PciePath, surroundings: Sequence[Check]) -> list[Check]:
    """The first of `surroundings` that names a cause is blamed for a low rate."""
    suspect = next((check for check in surroundings if check.cause), None)
    return [_rate_check(direction, path, suspect) for direction in _DIRECTIONS]


def _rate_check(direction: _Direction, path: PciePath, suspect: Check | None) -> Check:
    evidence, count = path.evidence, DIRECTIONS[direction.family]
    check = partial(Check, direction.name, direction.title, is_vital=count == 1)
    if (measured := evidence.pinned_rate(direction.family)) is None:
        return check(
            State.UNKNOWN,
            f"No usable {direction.family} case moved {size_label(SATURATING_BYTES)} or more of"
            " pinned memory.",
            remedy="measure it with `cumem health --bench PATH`",
        )
    if link := path.slowest:
        name, limit, least = str(link), count * link.rate, direction.least_share
    elif evidence.is_grace_hopper:
        name, limit, least = _C2C, count * _C2C_RATE, direction.least_share * _C2C_LENIENCE
    else:
        return check(State.UNKNOWN, f"{path.why_unknown}, so {rate(measured)} cannot be judged.")
    seen = f"{direction.title} gets {rate(measured)}"
    share = f"{measured / limit:.0%} of the {rate(limit)} limit of {name}"
    cause, remedy = _blame(direction, evidence, suspect)
    if measured < least * limit:
        if evidence.fact("confidential_computing") == "on" and measured >= least * _ENCRYPTED_RATE:
            return check(State.NOTE, f"{seen}, which is normal with confidential computing.", cause)
        return check(State.SICK, f"{seen}, only {share}.", cause, remedy)
    floor = min(least * limit, measured / _FAR_BEHIND)
    if found := _far_slower(evidence, direction.family, floor):
        cause = suspect.cause if suspect else "a disturbance, or a fault in what those cases share"
        return check(found[0], f"{seen} at best, but {found[1]}.", cause, "measure them again")
    is_usual = measured >= direction.usual_share * limit
    slowish = check(
        State.NOTE, f"{seen}, {share}: slower than most machines, but not faulty.", cause
    )
    return check(State.OK, f"{seen}, {share}.") if is_usual else slowish


def _far_slower(evidence: Evidence, family: str, floor: float) -> tuple[State, str] | None:
    """The pinned transfers that the best one would hide. It is sick if most copies are such."""
    copies = evidence.rates(family, "copy")
    rates = copies | evidence.rates(family, "zero_copy")
    if not (slow := [name for name in rates if rates[name] < floor]):
        return None
    worst = min(slow, key=rates.__getitem__)
    is_most = 2 * len(copies.keys() & slow) > len(copies) > 0
    return State.SICK if is_most else State.NOTE, (
        f"{len(slow)} of its {counted(len(rates), 'pinned transfer')} got far less,"
        f" such as {worst} with {rate(rates[worst])}"
    )


def _blame(direction: _Direction, evidence: Evidence, suspect: Check | None) -> tuple[str, str]:
    if direction.family == DUPLEX and evidence.fact("gpu_copy_engines") == "1":
        return "this GPU has one copy engine, so the directions take turns", ""
    one_way = {family: evidence.pinned_rate(family) or 0 for family in (H2D, D2H)}
    own = {f: copies for f, copies in one_way.items() if direction.family in {f, DUPLEX}}
    for family, copies in own.items():
        if (kernel := evidence.best_rate(family, "zero_copy") or 0) > _ENGINES_LAG * copies:
            cause = f"the copy engines, since a zero-copy kernel gets {rate(kernel)}"
            return cause, "look for Xid errors in `sudo dmesg`, and for other copies on this GPU"
    if suspect:
        return suspect.cause, suspect.remedy
    if direction.family != DUPLEX and one_way[direction.family] < max(one_way.values()) / 2:
        cause = "the other direction is far faster: packets are replayed, or the host delays them"
        remedy = "watch the replays in `nvidia-smi -q`; check the IOMMU and ACS in the BIOS"
        return cause, remedy
    other_nodes = "try each NUMA node with `cumem health --bench PATH`"
    if evidence.is_grace_hopper:
        return "slow or busy host memory, or that of another superchip", other_nodes
    return _SLOW_HOST, f"{INSPECT_PATH}; {other_nodes}"
