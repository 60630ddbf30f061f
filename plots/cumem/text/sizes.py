"""Sizes and rates as people type them, and sizes as case names spell them. Every unit is binary.

Lists and ranges are read as bench/platform/size_list.cpp reads them. Where the result may be a
surprise, `notes` gets what was taken.
"""

import re
from contextlib import suppress
from fractions import Fraction
from math import prod
from string import ascii_letters

from cumem.errors import InputError
from cumem.text.console import quoted

_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")
_SIZE = re.compile(
    r"(?=.{1,64}$)\+?(?:(?P<base>2|10)(?:\^|\*\*)(?P<power>\d\d?)"
    r"|(?=\.?\d)(?P<number>(?:\d{1,3}(?:[ _',]\d{3})+|\d*)(?:\.\d*)?(?:e\+?\d\d?)?))"
    r" *(?P<unit>(?:[kmgt]i?)?(?:b|bytes?)?|(?:kilo|kibi|mega|mebi|giga|gibi|tera|tebi)bytes?)",
    re.ASCII | re.IGNORECASE,
)
_GROUPED_OR_DECIMAL = re.compile(r"\d[ _',]\d|[kmgt]b|kilo|mega|giga|tera", re.IGNORECASE)
_COMMA_GROUPS = re.compile(r"(\d{1,3}(?:,\d{3})+)(?:\.\d*)? *([a-zA-Z]*)", re.ASCII)
_RANGE = re.compile(r"(.+?)(?:\.\.\.?|[-\N{EN DASH}\N{HORIZONTAL ELLIPSIS}]| to )(.*)")
_SHAPE = re.compile(r"((?:[1-9][0-9]{0,18} *[xX\N{MULTIPLICATION SIGN}] *){1,16})(.+)")
_RATE = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) *(?:fps|hz|/s)?", re.IGNORECASE)
_ELEMENT_BYTES = 4
_MOST_SIZES = 1000
_COMMA_RULE = "a comma separates sizes, and each needs its own unit"


def parse_size(text: str) -> int:
    """The exact bytes, as a case's name needs."""
    return _whole(_bytes_in(_plain(text)), text)


def parse_array_sizes(text: str, notes: list[str]) -> list[int]:
    """Of arrays of floats, in rising order: `4k,1M..1G`."""
    sizes: list[int] = []
    for item in _split_list(_plain(text), notes):
        ends = _RANGE.fullmatch(item)
        sizes += _doubling(ends[1].strip(), ends[2].strip(), notes) if ends else [_one(item, notes)]
        if len(sizes) > _MOST_SIZES:
            raise InputError(f"too many sizes: the limit is {_MOST_SIZES}")
    return sorted(set(sizes))


def parse_array_size(text: str, notes: list[str]) -> int:
    """One size, which may be zero, or a shape such as `32x1080x1920x3` or `32x6MiB`."""
    if re.fullmatch(r"0+ *(?:[kmgt]i?)?b?", text := _plain(text), re.IGNORECASE):
        return 0
    if shape := _SHAPE.fullmatch(text):
        count = prod(map(int, re.findall("[0-9]+", shape[1])))
        size = _whole(Fraction(round_up(count * parse_size(shape[2]), _ELEMENT_BYTES)), text)
        hint = ", at one byte an element; add x4 for float32" if shape[2].isdecimal() else ""
        notes.append(f"took {quoted(text)} as {format_size(size)}{hint}")
        return size
    size, *others = parse_array_sizes(text, notes)
    if others:
        raise InputError(f"{quoted(text)} is more than one size")
    return size


def parse_rate(text: str) -> float:
    """Events a second: `30`, `0.5`, `30fps`, `30 Hz` or `30/s`."""
    if not (match := _RATE.fullmatch(_plain(text))) or not float(match[1]):
        raise InputError(f"{quoted(text)} is not a rate above 0, such as 30, 30fps or 0.5")
    return float(match[1])


def round_up(size: int, step: int) -> int:
    return size + -size % step


def format_size(size: int) -> str:
    """`size` bytes in the largest whole unit: 1.5 MiB is `1536KiB`."""
    power = max(n for n in range(len(_UNITS)) if size % 1024**n == 0) if size else 0
    return f"{size // 1024**power}{_UNITS[power]}"


def _plain(text: str) -> str:
    return re.sub(r"\s", " ", text).strip()


def _bytes_in(text: str) -> Fraction:
    """Of `4k`, `13.48 GB`, `1,048,576 bytes`, `1e9` or `2^30`."""
    if match := _SIZE.fullmatch(text):
        number = match["number"] or str(int(match["base"]) ** int(match["power"]))
        power = "bkmgt".index(match["unit"][:1].lower())
        if amount := Fraction(re.sub("[ _',]", "", number)) * Fraction(1024**power):
            # A fraction of a byte has most likely lost its unit.
            return amount if power else Fraction(_whole(amount, text))
    raise InputError(f"{quoted(text)} is not a size: write a positive one like 4KiB or 1.5GiB")


def _whole(size: Fraction, text: str) -> int:
    if size >= 2**63:
        raise InputError(f"size {quoted(text)} is too large: it must be below 2^63 bytes")
    if size.denominator != 1:
        raise InputError(f"size {quoted(text)} is not a whole number of bytes")
    return int(size)


def _one(text: str, notes: list[str]) -> int:
    amount = _bytes_in(text)
    elements = max(1, (amount + _ELEMENT_BYTES // 2) // _ELEMENT_BYTES)
    size = _whole(Fraction(elements * _ELEMENT_BYTES), text)
    if size != amount or _GROUPED_OR_DECIMAL.search(text):
        how = f", the nearest multiple of {_ELEMENT_BYTES}B" if size != amount else ""
        notes.append(f"took {quoted(text)} as {format_size(size)}{how}; units are binary")
    return size


def _split_list(text: str, notes: list[str]) -> list[str]:
    """Commas group digits only where they cannot separate sizes, as they can in `128,256,512`."""
    items = [item.strip() for item in text.split(",")]
    if number := _COMMA_GROUPS.fullmatch(text):
        *groups, last = number[1].split(",")
        if any(map(_is_fragment, groups if number[2] and last[0] != "0" else [*groups, last])):
            return [text]
    bare = [item for item in items[:-1] if re.fullmatch("[0-9]{1,3}", item)]
    if part := next(filter(_is_fragment, bare), None):
        raise InputError(f"'{part}' is no size by itself: {_COMMA_RULE}; decimals take a point")
    notes += [f"took '{item}' as {item}B: {_COMMA_RULE}" for item in bare[:1]]
    return items


def _is_fragment(digits: str) -> bool:
    """`13` or `096`: part of a longer number rather than an array's size."""
    return bool(re.fullmatch("0..", digits)) or int(digits) % _ELEMENT_BYTES != 0


def _doubling(start: str, end: str, notes: list[str]) -> list[int]:
    last = _one(end, notes)
    # "1-64 MiB" has one unit for both ends, but "64..1M" cannot mean that.
    with_unit = start + end[len(end.rstrip(ascii_letters)) :]
    with suppress(InputError):
        start = with_unit if not start[-1].isalpha() and _one(with_unit, []) < last else start
    if (first := _one(start, notes)) > last:
        raise InputError(f"the range from {quoted(start)} to {quoted(end)} runs backwards")
    notes.append(f"took a range as {format_size(first)} to {format_size(last)}, doubling")
    return [first << n for n in range(last.bit_length()) if first << n < last] + [last]
