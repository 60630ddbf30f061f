"""Each direction against what the link should carry, and the link against its maximum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from cumem.analysis.link import DUPLEX, INWARD, OUTWARD, SATURATING_BYTES, signalling_rate
from cumem.health.evidence import DIRECTIONS, Evidence
from cumem.health.verdict import Check, State
from cumem.text.units import rate, size_label


@dataclass(frozen=True)
class _Way:
    name: str
    title: str
    family: str
    usual_share: float
    """Of the signalling rate. Packet headers take about an eighth, and more both ways at once."""
    least_share: float
    """One way, a link of half the speed or width stays just under it."""


_WAYS = (
    _Way("to_device", "Host to device", INWARD, 0.75, 0.45),
    _Way("to_host", "Device to host", OUTWARD, 0.75, 0.45),
    _Way("duplex", "Both ways at once", DUPLEX, 0.55, 0.25),
)
_FRACTIONS = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth", 8: "an eighth", 10: "a tenth"}
_SOUND_SHARE = {1: 0.87, 2: 0.73}  # by directions in use, as on a sound H200
_SLOW_HOST = "a virtual machine, slow or busy host memory, or a PCIe switch that others use"
_INSPECT_PATH = "compare LnkSta with LnkCap in `sudo lspci -vv`, for the GPU and its bridges"


def rate_checks(evidence: Evidence, surroundings: Sequence[Check]) -> list[Check]:
    """The first of `surroundings` that names a cause is blamed for a low rate."""
    suspect = next((check for check in surroundings if check.cause), None)
    return [_rate_check(way, evidence, suspect) for way in _WAYS]


def link_check(evidence: Evidence) -> Check:
    check = partial(Check, "link", "PCIe link")
    reading, best = evidence.link_reading, evidence.best_link
    if not (reading and best):
        return check(State.UNKNOWN, f"{_no_link(evidence)}.")
    if _speed(reading) >= _speed(best):
        card = evidence.fact("pcie_link_gpu_max")
        if _speed(card) <= _speed(best):
            return check(State.OK, f"The link runs at {reading}, its maximum.")
        return check(
            State.NOTE,
            f"The link runs at {reading}, the most that its slot offers; the GPU can do {card}.",
            "an older slot, or one that the firmware holds back",
            "if the board has a faster slot, move the card or check the slot's speed in the BIOS",
        )
    if evidence.link_in_use == best:
        return check(
            State.NOTE,
            f"The reading of {reading} is doubtful: {rate(evidence.fastest_one_way)} crossed the"
            " link, which is more than that carries.",
            "an idle link slows down to save power",
        )
    if evidence.fact("pcie_link_under_load") or any(map(evidence.pinned_rate, DIRECTIONS)):
        return check(
            State.SICK,
            f"The PCIe link runs at {reading} under load, below its maximum of {best}.",
            "the link trained down: a badly seated card, a riser, or the slot's firmware settings",
            f"{_INSPECT_PATH}; reseat the card; check the slot's speed and lanes in the BIOS",
        )
    return check(
        State.UNKNOWN,
        f"The link read {reading}, below its maximum of {best}. An idle link slows down, and no"
        " large pinned transfer shows what it does under load.",
    )


def _rate_check(way: _Way, evidence: Evidence, suspect: Check | None) -> Check:
    directions = DIRECTIONS[way.family]
    check = partial(Check, way.name, way.title, is_vital=directions == 1)
    measured, link = evidence.pinned_rate(way.family), evidence.link_in_use
    if measured is None:
        return check(
            State.UNKNOWN,
            f"No sound {way.family} case moved {size_label(SATURATING_BYTES)} or more of pinned"
            " memory.",
            remedy="measure it with `cumem health --bench PATH`",
        )
    seen = f"{way.title} gets {rate(measured)}"
    if link is None:
        return check(State.UNKNOWN, f"{_no_link(evidence)}, so nothing judges {rate(measured)}.")
    share = measured / (directions * _speed(link))
    of_paper = f"{share:.0%} of the {rate(directions * _speed(link))} that {link} signals"
    if share >= way.usual_share:
        return check(State.OK, f"{seen}, {of_paper}.")
    cause, remedy = _blame(way, evidence, suspect)
    if share >= way.least_share:
        return check(State.NOTE, f"{seen}, {of_paper}: slower than most, but sound.", cause)
    sound = _SOUND_SHARE[directions]
    part = _FRACTIONS.get(round(sound / share), f"{share / sound:.0%}")
    expected = rate(sound * directions * _speed(link))
    text = f"{seen}, about {part} of the {expected} that {link} carries."
    return check(State.SICK, text, cause, remedy)


def _blame(way: _Way, evidence: Evidence, suspect: Check | None) -> tuple[str, str]:
    if way.family == DUPLEX and evidence.fact("gpu_copy_engines") == "1":
        return "this GPU has one copy engine, so the directions take turns", ""
    if suspect:
        return suspect.cause, suspect.remedy
    one_way = [evidence.pinned_rate(family) or 0 for family in (INWARD, OUTWARD)]
    if way.family != DUPLEX and (evidence.pinned_rate(way.family) or 0) < max(one_way) / 2:
        cause = "the other direction is far faster: packets are replayed, or the host delays them"
        remedy = "watch the replays in `nvidia-smi -q`; check the IOMMU and ACS in the BIOS"
        return cause, remedy
    return _SLOW_HOST, f"{_INSPECT_PATH}; try each NUMA node with `cumem health --bench PATH`"


def _no_link(evidence: Evidence) -> str:
    if not evidence.pooled.context.uses_pcie:
        return "This GPU does not reach host memory by PCIe"
    return "The run does not record its PCIe link"


def _speed(link: str | None) -> float:
    return signalling_rate(link) or 0
