"""Sizes as people type them and as case names spell them. Every unit is binary."""

import re
from fractions import Fraction
from typing import NamedTuple

from cumem.errors import InputError
from cumem.text.console import quoted

_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")
_SIZE = re.compile(
    r"\+?(?:(?P<base>2|10)(?:\^|\*\*)(?P<power>\d{1,2})"
    r"|(?=\.?\d)(?P<whole>\d{1,3}(?P<groups>[ _',]\d{3})+|\d*)"
    r"(?:\.(?P<decimals>\d*))?(?:e\+?(?P<exponent>\d{1,2}))?)"
    r" *(?P<unit>b|bytes?|[kmgt]i?(?:b|bytes?)?"
    r"|(?:kilo|kibi|mega|mebi|giga|gibi|tera|tebi)bytes?|)",
    re.ASCII,
)
_DECIMAL_UNIT = re.compile("[kmgt]b|kilo|mega|giga|tera")
_OTHER_SPACES = re.compile("[\t\n\r\u00a0\u2009\u202f]")
_MOST_DIGITS = 26
_LONGEST_SIZE = 64


class Amount(NamedTuple):
    bytes: Fraction
    may_surprise: bool
    """Its digits are grouped, or its unit is one that others take as decimal."""


def with_plain_spaces(text: str) -> str:
    return _OTHER_SPACES.sub(" ", text).strip(" ")


def amount_in(text: str) -> Amount:
    """Of `4k`, `13.48 GB`, `1,048,576 bytes`, `1e9` or `2^30`."""
    size = with_plain_spaces(text)
    match = _SIZE.fullmatch(size.removeprefix("-").lower()) if len(size) <= _LONGEST_SIZE else None
    if not match or not size.isascii():
        raise InputError(f"{quoted(text)} is not a size: write it like 4096, 4KiB or 1.5GiB")
    parts = match.groupdict("")
    digits = re.sub(r"\D", "", parts["whole"]) + parts["decimals"]
    if len(digits) > _MOST_DIGITS:
        raise InputError(f"size {quoted(text)} is too large or has too many digits")
    exponent = int(parts["power"] or parts["exponent"] or 0) - len(parts["decimals"])
    power = "bkmgt".index(parts["unit"][:1])
    amount = int(digits or 1) * Fraction(parts["base"] or 10) ** exponent * 1024**power
    if amount == 0 or size.startswith("-"):
        raise InputError(f"size {quoted(text)} must be positive")
    if power == 0 and amount.denominator != 1:  # most likely its unit was forgotten
        raise InputError(f"size {quoted(text)} is not a whole number of bytes")
    return Amount(amount, bool(parts["groups"] or _DECIMAL_UNIT.match(parts["unit"])))


def checked_size(size: Fraction, text: str) -> int:
    if size >= 2**63:
        raise InputError(f"size {quoted(text)} is too large: it must be below 2^63 bytes")
    if size.denominator != 1:
        raise InputError(f"size {quoted(text)} is not a whole number of bytes")
    return int(size)


def parse_size(text: str) -> int:
    """The exact bytes, as a case's name needs. `typed_sizes` rounds what people type."""
    return checked_size(amount_in(text).bytes, text)


def round_up(size: int, step: int) -> int:
    return size + -size % step


def format_size(size: int) -> str:
    """`size` bytes in the largest whole unit: 1.5 MiB is `1536KiB`."""
    power = 0
    while size and size % 1024 == 0 and power < len(_UNITS) - 1:
        size //= 1024
        power += 1
    return f"{size}{_UNITS[power]}"
