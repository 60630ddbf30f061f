"""The database that `nsys export --type sqlite` writes. Any table or column may be absent."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from cumem.errors import InputError
from cumem.model.profile import Call, Operation, Tag, Work
from cumem.reader.profile.events import Events

_NANOSECOND = 1e-9
_OPERATIONS = {"KERNEL": Work.KERNEL, "GRAPH_TRACE": Work.KERNEL, "MEMSET": None, "MEMCPY": None}
_BY_HOST_MEMORY = {  # copyKind, and the host side's srcKind or dstKind
    (1, 0): Work.PAGEABLE_H2D,
    (1, 1): Work.PINNED_H2D,
    (2, 0): Work.PAGEABLE_D2H,
    (2, 1): Work.PINNED_D2H,
}
_MIGRATIONS = {11: Work.FAULT_H2D, 12: Work.FAULT_D2H}
# Of migrationCause: a prefetch and an eviction. The driver's own prefetches serve a fault.
_NO_FAULTS = (1, 4)
_VERSION = re.compile(r"(_v\d+|_pt[sd][zs])+$")
_TORCH_COUNTERS = re.compile(r", (seq|op_id|sizes) = .*", re.DOTALL)


def read_database(path: Path, events: Events) -> None:
    try:
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            _read(database, events)
    except sqlite3.Error as error:
        raise InputError(f"the database is cut off or damaged ({error})") from None
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"a row cannot be read ({error})") from None


def _read(database: sqlite3.Connection, events: Events) -> None:
    tables = {n for (n,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def rows(table: str, columns: str) -> Iterator[tuple[Any, ...]]:
        if table in tables:
            present = {row[1] for row in database.execute(f"PRAGMA table_info({table})")}
            wanted = (f'"{name}"' if name in present else "NULL" for name in columns.split())
            yield from database.execute(f"SELECT {', '.join(wanted)} FROM {table}")

    strings = {key: str(text) for key, text in rows("StringIds", "id value")}
    events.profile.gpu_names = {key: str(name) for key, name in rows("TARGET_INFO_GPU", "id name")}
    events.profile.uses_torch = any("at::native::" in text for text in strings.values())
    for start, end, owner, correlation, name in rows(
        "CUPTI_ACTIVITY_KIND_RUNTIME", "start end globalTid correlationId nameId"
    ):
        (process, thread), called = _owner(owner), _VERSION.sub("", strings.get(name, ""))
        events.add_call(process, Call(called, *_span(start, end), thread, correlation or None))
    columns = "start end globalPid deviceId streamId correlationId shortName bytes"
    for table, work in _OPERATIONS.items():
        for start, end, owner, device, stream, correlation, name, size, *kinds in rows(
            f"CUPTI_ACTIVITY_KIND_{table}", f"{columns} copyKind srcKind dstKind migrationCause"
        ):
            operation = Operation(
                work or _copy_kind(*kinds),
                strings.get(name, table),
                *_span(start, end),
                device=int(device or 0),
                stream=int(stream or 0),
                correlation=correlation or None,
                size=max(0, int(size or 0)),
            )
            events.add_operation(None if owner is None else _owner(owner)[0], operation)
    for start, end, owner, text, key in rows("NVTX_EVENTS", "start end globalTid text textId"):
        if end is not None:
            name = _TORCH_COUNTERS.sub("", str(text or strings.get(key, "")))
            tag = Tag.OPERATOR if "::" in name else Tag.ANNOTATION
            events.add_range(_owner(owner), _span(start, end), tag, name)


def _span(start: float, end: float) -> tuple[float, float]:
    return start * _NANOSECOND, max(start, end) * _NANOSECOND


def _owner(packed: int | None) -> tuple[str, str]:
    """The process and the thread, which take 24 bits each."""
    process, thread = divmod(int(packed or 0) % 2**48, 2**24)
    return str(process), str(thread)


def _copy_kind(kind: int, source: int, target: int, cause: int) -> Work:
    if kind in _MIGRATIONS and cause not in _NO_FAULTS:
        return _MIGRATIONS[kind]
    return _BY_HOST_MEMORY.get((kind, source if kind == 1 else target), Work.OTHER_COPY)
