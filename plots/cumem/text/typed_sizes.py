"""Lists and ranges of array sizes, read as bench/platform/size_list.cpp reads them.

Where the result may be a surprise, `notes` gets what was taken.
"""

import re
from contextlib import suppress
from fractions import Fraction
from string import ascii_letters

from cumem.errors import InputError
from cumem.text.console import quoted
from cumem.text.sizes import amount_in, checked_size, format_size, with_plain_spaces

_ELEMENT_BYTES = 4
_MOST_SIZES = 1000
_SMALL_NUMBER = re.compile("[0-9]{1,3}")
_GROUPED = re.compile(r"(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]*)? *(?P<unit>[a-zA-Z]*)")
_RANGE_MARKS = ("...", "..", "\N{HORIZONTAL ELLIPSIS}", "\N{EN DASH}", "-", " to ")
_COMMA_RULE = "a comma separates sizes, and each needs its own unit"


def parse_array_sizes(text: str, notes: list[str]) -> list[int]:
    """Of arrays of floats, in rising order: `4k,1M..1G`."""
    text = with_plain_spaces(text)
    items = [text] if _is_one_number(text) else list(map(with_plain_spaces, text.split(",")))
    _check_commas(items, notes)
    sizes: list[int] = []
    for item in items:
        sizes += _sizes_in(item, notes)
        if len(sizes) > _MOST_SIZES:
            raise InputError(f"too many sizes: the limit is {_MOST_SIZES}")
    return sorted(set(sizes))


def parse_array_size(text: str, notes: list[str]) -> int:
    """One size, which may be zero."""
    if re.fullmatch(r"0+ *(?:[kmgt]i?)?b?", with_plain_spaces(text), re.IGNORECASE):
        return 0
    size, *others = parse_array_sizes(text, notes)
    if others:
        raise InputError(f"{quoted(text)} is more than one size")
    return size


def _nearest(text: str, notes: list[str]) -> int:
    amount, may_surprise = amount_in(text)
    elements = max(1, (amount + _ELEMENT_BYTES // 2) // _ELEMENT_BYTES)
    size = checked_size(Fraction(elements * _ELEMENT_BYTES), text)
    if size != amount or may_surprise:
        how = f", the nearest multiple of {_ELEMENT_BYTES}B" if size != amount else ""
        notes.append(f"took {quoted(text)} as {format_size(size)}{how}; units are binary")
    return size


def _is_fragment(digits: str) -> bool:
    """`13` or `096`: part of a longer number rather than an array's size."""
    return bool(re.fullmatch("0..", digits)) or int(digits) % _ELEMENT_BYTES != 0


def _is_one_number(text: str) -> bool:
    """Commas group digits only where they cannot separate sizes, as they can in `128,256,512`."""
    if not (match := _GROUPED.fullmatch(text)):
        return False
    groups = match["whole"].split(",")
    if match["unit"] and not groups[-1].startswith("0"):  # then any last group is a size
        groups.pop()
    return any(map(_is_fragment, groups))


def _check_commas(items: list[str], notes: list[str]) -> None:
    bare = list(filter(_SMALL_NUMBER.fullmatch, items[:-1]))
    if fragment := next(filter(_is_fragment, bare), None):
        raise InputError(
            f"'{fragment}' is no size by itself: {_COMMA_RULE}; write decimals with a point"
        )
    if bare:
        notes.append(f"took '{bare[0]}' as {bare[0]}B: {_COMMA_RULE}")


def _sizes_in(item: str, notes: list[str]) -> list[int]:
    for mark in _RANGE_MARKS:
        if (at := item.find(mark, 1)) > 0:
            start, end = map(with_plain_spaces, (item[:at], item[at + len(mark) :]))
            return _doubling(start, end, notes)
    return [_nearest(item, notes)]


def _doubling(start: str, end: str, notes: list[str]) -> list[int]:
    last = _nearest(end, notes)
    # "1-64 MiB" has one unit for both ends, but "64..1M" cannot mean that.
    if not _unit_of(start):
        with suppress(InputError):
            if _nearest(start + _unit_of(end), []) < last:
                start += _unit_of(end)
    first = _nearest(start, notes)
    if first > last:
        raise InputError(f"the range from {quoted(start)} to {quoted(end)} runs backwards")
    notes.append(f"took a range as {format_size(first)} to {format_size(last)}, doubling")
    return [first << n for n in range(last.bit_length()) if first << n < last] + [last]


def _unit_of(size: str) -> str:
    return size[len(size.rstrip(ascii_letters)) :]
