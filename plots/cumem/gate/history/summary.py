"""A night's `summary.json`, which spares later nights the reading of its raw runs."""

import json
from datetime import datetime
from functools import lru_cache
from math import isnan
from typing import Any

import numpy as np

from cumem.gate.arrays import Floats
from cumem.gate.history import FORMAT_VERSION
from cumem.gate.history.night_id import digest
from cumem.gate.night import DoctorOutcome, Footprint, Night
from cumem.gate.timings import Timings
from cumem.reader.machine import Machine

# cumem 0.1.0 refuses any more columns under "timings", so this one stands beside them.
_TAILS = "tail_seconds"


def measured_fields(night: Night) -> dict[str, Any]:
    """What tells one night's results from another's."""
    return {
        "names": list(night.names),
        "timings": {k: _rounded(v) for k, v in night.timings.columns().items() if k != _TAILS},
        "footprints": night.footprints,
        "outcomes": night.outcomes,
        "untimed": night.untimed,
        "skipped": night.skipped,
        "failed": night.failed,
    }


def encode_summary(night: Night) -> bytes:
    """One line of JSON, so that git's line-ending conversion has nothing to change."""
    fields = {
        "format": FORMAT_VERSION,
        "file_bytes": night.file_bytes,
        "environment": night.machine.facts,
        **measured_fields(night),
        _TAILS: _rounded(night.timings.tail_seconds),
        "date": night.date and night.date.isoformat(),
        "commit": night.commit,
        "program": night.program,
        "cut_short": night.cut_short,
        "remeasured": night.remeasured,
        "method_changes": night.method_changes,
        "references": night.references,
        "health": night.health,
    }
    members = json.dumps(fields, separators=(",", ":")).encode()[1:]
    return _checksum_member(members) + members


def decode_summary(data: bytes) -> Night:
    """The summaries of cumem 0.1.0 end with `failed`."""
    if not data.startswith(_checksum_member(data.partition(b",")[2])):
        raise ValueError("its checksum does not match")
    columns, data = _cut(data, b'"timings":{', b"}")
    names, data = _cut(data, b'"names":[', b'],"timings":{')
    tails, data = _cut(data, b'},"%s":[' % _TAILS.encode(), b"]")
    fields = json.loads(data)
    return Night(
        names=_names(names),
        timings=_StoredTimings(columns, tails or b",".join([b"null"] * len(_names(names)))),
        machine=Machine(fields["environment"]),
        footprints={name: Footprint(*values) for name, values in fields["footprints"].items()},
        outcomes={name: DoctorOutcome(*values) for name, values in fields["outcomes"].items()},
        untimed=fields["untimed"],
        skipped=fields["skipped"],
        failed=fields["failed"],
        date=datetime.fromisoformat(fields["date"]) if fields.get("date") else None,
        commit=fields.get("commit", ""),
        program=tuple(fields.get("program", ())),
        cut_short=fields.get("cut_short", False),
        file_bytes=fields["file_bytes"],
        remeasured=fields.get("remeasured", ()),
        method_changes=fields.get("method_changes", {}),
        references=fields.get("references", {}),
        health=fields.get("health", ()),
    )


class _StoredTimings(Timings):
    """Parses a column when it is asked for. Of most nights, the rule needs only one or two."""

    _text: bytes

    def __init__(self, columns: bytes, tails: bytes) -> None:
        object.__setattr__(self, "_text", b'%s,"%s":[%s]' % (columns, _TAILS.encode(), tails))

    def __getattr__(self, column: str) -> Floats:
        start = self._text.index(b"[", self._text.index(b'"%s"' % column.encode()))
        return np.array(json.loads(self._text[start : self._text.index(b"]", start) + 1]), float)


def _cut(data: bytes, opening: bytes, closing: bytes) -> tuple[bytes, bytes]:
    """What lies between the two, and the rest. No JSON string holds `opening`'s bare quotes."""
    before, found, rest = data.partition(opening)
    inside, closed, after = rest.partition(closing)
    return inside, before + found + closed + after


@lru_cache(maxsize=16)
def _names(text: bytes) -> tuple[str, ...]:
    """Years of nights share one copy."""
    return tuple(json.loads(b"[%s]" % text))


def _rounded(column: Floats) -> list[float | None]:
    return [None if isnan(value) else float(f"{value:.7g}") for value in column]


def _checksum_member(members: bytes) -> bytes:
    return f'{{"checksum":"{digest(members)}",'.encode()
