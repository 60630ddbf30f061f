"""A strategy has its route's colour and marker; its memory kind is always written beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from cumem.analysis.words import PLAIN_COPY

INK = "#1b1f24"
MUTED = "#59636e"
FAINT = "#e3e6ea"
REFERENCE = "#c2c8cf"
BASELINE = "#eceef1"
ALERT = "#a33a00"
SHADES = "Purples"  # a hue that no route has
PHASES = ("#332288", "#88ccee", "#117733", "#ddcc77", "#882255", "#999933", "#44aa99")
LIMIT_STYLE: dict[str, Any] = {"color": INK, "linestyle": (0, (4, 3)), "linewidth": 1}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str


# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_ROUTES = {
    "zero_copy": Look("#0072b2", "o"),
    "copy": Look("#e69f00", "s"),
    "pipelined": Look("#009e73", "D"),
    "staged": Look("#cc79a7", "^"),
    "fault": Look("#d55e00", "v"),
    "prefetch": Look("#56b4e9", "P"),
    "advised": Look("#d9cb2a", "X"),
    "register_chunks": Look("#882255", "p"),
    "loop": Look("#e69f00", "s"),
    "batch": Look("#009e73", "D"),
    "packed": Look("#cc79a7", "^"),
    "pitched": Look("#56b4e9", "P"),
    "resident": Look("#2b2b2b", "h"),
}
_NO_ROUTE = Look("#66788a", "o")
_SPARE_COLOURS = ("#332288", "#882255", "#117733", "#8c6d31", "#aa4499")
_SPARE_MARKERS = "<>p*d"
_SECOND_LOOKS = list(map(Look, ("#88ccee", "#882255", "#117733", "#332288", "#999933"), "D^p<>*"))


def look_of(route: str | None) -> Look:
    """A route that is not in the table gets a look from its name, so the same in every chart."""
    if route is None:
        return _NO_ROUTE
    marker, colour = divmod(crc32(route.encode(errors="replace")), len(_SPARE_COLOURS))
    spare = Look(_SPARE_COLOURS[colour], _SPARE_MARKERS[marker % len(_SPARE_MARKERS)])
    return _ROUTES.get(route, spare)


def distinct_looks(strategies: Sequence[str]) -> dict[str, Look]:
    """Each has its route's look, unless an earlier one has taken that. The baseline is grey."""
    looks: dict[str, Look] = {}
    for name in dict.fromkeys(strategies):
        own = Look(MUTED, "s") if name == PLAIN_COPY else look_of(name.partition("/")[2])
        taken = {look.colour for look in looks.values()}
        looks[name] = next(
            (look for look in (own, *_SECOND_LOOKS) if look.colour not in taken), own
        )
    return looks
