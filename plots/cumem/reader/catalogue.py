"""The catalogue that `cumem_bench --cumem_describe` prints and that its results carry."""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from cumem.errors import InputError
from cumem.model.catalogue import (
    BlockRoute,
    Calls,
    Catalogue,
    Family,
    Feature,
    Loader,
    Memory,
    MethodChange,
    Route,
    Strategy,
    WorkloadStrategy,
    Writer,
)
from cumem.reader.values import as_text

__all__ = ["Catalogue", "parse_catalogue", "parse_description"]

_Tables = dict[str, dict[str, dict[str, Any]]]
"""Checked values by table, entry and key."""
_ENTRY_TYPES = {
    "families": Family,
    "memories": Memory,
    "routes": Route,
    "strategies": Strategy,
    "loaders": Loader,
    "writers": Writer,
    "block_routes": BlockRoute,
    "features": Feature,
    "workload_strategies": WorkloadStrategy,
    "job_strategies": WorkloadStrategy,
    "methods": MethodChange,
}
_KEY_PARTS = ("name", "source", "buffers")


def parse_description(output: str | bytes) -> Catalogue:
    """What `--cumem_describe` printed. It is an error if that names no family."""
    try:
        tables = _tables(json.loads(output))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the catalogue is not valid JSON ({error})") from None
    if not tables["families"]:
        raise InputError("the catalogue names no family")
    return _catalogue(tables)


def parse_catalogue(carried: object) -> Catalogue:
    return _catalogue(_tables(carried))


def _catalogue(tables: _Tables) -> Catalogue:
    return Catalogue(
        **{
            table: {name: _ENTRY_TYPES[table](**entry) for name, entry in entries.items()}
            for table, entries in tables.items()
        }
    )


def _tables(document: object) -> _Tables:
    """An entry without a name is dropped, and so is a value of the wrong type."""
    tables: _Tables = {}
    for table, entry_type in _ENTRY_TYPES.items():
        listed = document.get(table) if isinstance(document, dict) else None
        entries = (
            _entry(item, entry_type) for item in (listed if isinstance(listed, list) else ())
        )
        tables[table] = {_key(table, entry): entry for entry in entries if entry.get("name")}
    return tables


def _key(table: str, entry: Mapping[str, Any]) -> str:
    parts = (*_KEY_PARTS, "output") if table == "job_strategies" else _KEY_PARTS
    return " ".join(entry[part] for part in parts if part in entry)


def _entry(item: object, entry_type: type) -> dict[str, Any]:
    given = item if isinstance(item, dict) else {}
    entry = {}
    for key in fields(entry_type):
        value = given.get(key.name)
        if (checked := _READERS[key.type](value)) is not None:
            entry[key.name] = checked
        elif key.name in given and value is None and key.default is None:
            entry[key.name] = None
    return entry


def _text(value: object) -> str | None:
    return as_text(value) if isinstance(value, str) else None


def _flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**63 else None


def _texts(value: object) -> Calls | None:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(map(as_text, value))
    return None


def _parts(value: object) -> dict[str, str] | None:
    return {as_text(k): as_text(v) for k, v in value.items()} if isinstance(value, dict) else None


_READERS: dict[object, Callable[[object], object]] = {
    str: _text,
    str | None: _text,
    int: _count,
    bool: _flag,
    bool | None: _flag,
    Calls: _texts,
    Mapping[str, str]: _parts,
}
