"""Numbers and names as a reader sees them."""

import re

from cumem.text.console import printable
from cumem.text.sizes import format_size

GIGA = 1e9
_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
_BYTE_UNITS = ((2**40, "TiB"), (2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB"), (1, "B"))


def number(value: float) -> str:
    """Three significant digits, without an exponent for any everyday value."""
    rounded = abs(float(f"{value:.3g}"))
    if rounded and not 1e-3 <= rounded < 1e9:
        return f"{value:.3g}"
    return f"{value:,.0f}" if rounded >= 100 or not rounded else f"{value:#.3g}"


def time_unit(seconds: float) -> tuple[float, str]:
    return next((unit for unit in _TIME_UNITS if seconds >= 0.9995 * unit[0]), _TIME_UNITS[-1])


def duration(seconds: float) -> str:
    scale, unit = time_unit(seconds)
    return f"{number(seconds / scale)} {unit}"


def round_duration(seconds: float) -> str:
    """Without trailing zeros, for ticks."""
    scale, unit = time_unit(seconds)
    return f"{seconds / scale:g} {unit}" if seconds else "0"


def rate(bytes_per_second: float) -> str:
    return f"{number(bytes_per_second / GIGA)} GB/s"


def times(ratio: float) -> str:
    return f"{number(ratio)}\N{MULTIPLICATION SIGN}"


def factor(ratio: float) -> str:
    """A gain. Its third digit would not repeat."""
    rounded = float(f"{ratio:.2g}")
    return (f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}") + "\N{MULTIPLICATION SIGN}"


def factors(ratios: list[float]) -> str:
    return " to ".join(dict.fromkeys(map(factor, (min(ratios), max(ratios)))))


def span(low: str, high: str) -> str:
    """Two figures, with a unit that they share written once."""
    value, _, unit = low.partition(" ")
    return low if low == high else f"{value if high.endswith(f' {unit}') else low} to {high}"


def amount(size: float) -> str:
    """A measured number of bytes, rounded."""
    scale, unit = next((u for u in _BYTE_UNITS if abs(size) >= u[0]), _BYTE_UNITS[-1])
    return f"{float(f'{size / scale:.3g}'):g} {unit}" if size else "0"


def size_label(size: int) -> str:
    """A size as a case's name has it. One of many digits, such as a file's, is rounded."""
    exact = re.sub(r"(?<=\d)(?=\D)", " ", format_size(size))
    return exact if len(exact) <= len("1536 KiB") else amount(size)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shorten(text: str, limit: int) -> str:
    """One printable line of at most `limit` characters. Names differ at both ends, so both stay."""
    line = printable(text)
    if len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 1]}…{line[-tail:]}"


def listed(names: list[str], most: int, word: str = "and") -> str:
    shown = [shorten(name, 80) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most} more")
    return f" {word} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
