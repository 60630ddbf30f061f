"""The `context` object."""

from contextlib import suppress
from datetime import datetime, timezone

from cumem.errors import InputError
from cumem.model import Context
from cumem.reader.values import as_number, as_text
from cumem.text.units import amount

_DATE_FORMATS = (
    *(
        f"%Y-%m-%d{separator}%H:%M:%S{fraction}{zone}"
        for separator in "T "
        for fraction in ("", ".%f")
        for zone in ("%z", "")
    ),
    "%Y/%m/%d-%H:%M:%S",
    "%m/%d/%y %H:%M:%S",  # old Windows builds
    "%Y-%m-%d",
)


def parse_context(context: object) -> Context:
    if not isinstance(context, dict):
        raise InputError('"context" is not an object')
    values = {
        as_text(key): as_text(value)
        for key, value in context.items()
        if not isinstance(value, (dict, list))
    }
    schema = values.get("cumem_schema", "1")
    if schema != "1":
        raise InputError(f"it has cumem_schema {schema}, and this cumem reads 1: upgrade cumem")
    return Context(
        _cache_sizes(context.get("caches")) | values, _parse_date(values.get("date", "").strip())
    )


def _cache_sizes(caches: object) -> dict[str, str]:
    """Such as {"l3_cache": "32 MiB"}. Where a level is split, that of its data."""
    return {
        f"l{cache.get('level')}_cache": amount(size)
        for cache in (caches if isinstance(caches, list) else [])
        if isinstance(cache, dict) and cache.get("type") != "Instruction"
        if cache.get("level") in (1, 2, 3) and (size := as_number(cache.get("size")))
    }


def _parse_date(text: str) -> datetime | None:
    """The moment in UTC. A date without a zone is taken as UTC, wherever it is read."""
    for date_format in _DATE_FORMATS:
        with suppress(ValueError, OverflowError):
            date = datetime.strptime(text, date_format)  # noqa: DTZ007
            return date.replace(tzinfo=date.tzinfo or timezone.utc).astimezone(timezone.utc)
    return None
