"""JSON values of unknown type, made safe to use."""

import math
from collections.abc import Mapping
from typing import Any

from cumem.errors import InputError


def as_text(value: object) -> str:
    """A scalar as text that UTF-8 can encode: JSON may hold half of a surrogate pair."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # JSON has one kind of number
    return str(value).encode(errors="replace").decode()


def as_number(value: object) -> float | None:
    """A finite number, or None for anything else."""
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    try:
        return float(value) if math.isfinite(value) else None
    except OverflowError:
        return None


def finite_numbers(values: Mapping[str, object]) -> dict[str, float]:
    return {as_text(k): number for k, v in values.items() if (number := as_number(v)) is not None}


def as_objects(value: object, what: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f'"{what}" is not a list of objects')
    return value
