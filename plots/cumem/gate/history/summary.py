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
from cumem.reader.migrate import migrated_summary, summary_with_tails

# In this format, the one column that stands beside "timings" and not within it.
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
        "own_seconds": night.own_seconds,
        "undecided": night.undecided,
        "method_changes": night.method_changes,
        "references": night.references,
        "health": night.health,
    }
    members = json.dumps(fields, separators=(",", ":")).encode()[1:]
    return _checksum_member(members) + members


def decode_summary(data: bytes) -> Night:
    if not data.startswith(_checksum_member(memoryview(data)[data.find(b",") + 1 :])):
        raise ValueError("its checksum does not match")
    data = summary_with_tails(data)
    # The long lists are cut out, to be parsed only if needed. No JSON string holds a bare quote.
    names = data.index(b'"names":[')
    timings = data.index(b',"timings":{', names)
    timings_end = data.index(b"}", timings) + 1
    tails = data.index(b',"%s":[' % _TAILS.encode(), timings_end)
    tails_end = data.index(b"]", tails) + 1
    rest = data[:names] + data[timings_end + 1 : tails] + data[tails_end:]
    fields = migrated_summary(json.loads(rest))
    return Night(
        names=_names(data[names:timings]),
        timings=_StoredTimings(data[timings:timings_end] + data[tails:tails_end]),
        machine=Machine(fields["environment"]),
        footprints={name: Footprint(*values) for name, values in fields["footprints"].items()},
        outcomes={name: DoctorOutcome(*values) for name, values in fields["outcomes"].items()},
        untimed=fields["untimed"],
        skipped=fields["skipped"],
        failed=fields["failed"],
        date=datetime.fromisoformat(fields["date"]) if fields["date"] else None,
        commit=fields["commit"],
        program=tuple(fields["program"]),
        cut_short=fields["cut_short"],
        file_bytes=fields["file_bytes"],
        own_seconds=fields["own_seconds"],
        undecided=fields["undecided"],
        method_changes=fields["method_changes"],
        references=fields["references"],
        health=fields["health"],
    )


class _StoredTimings(Timings):
    """Parses a column when it is asked for. Of most nights, the rule needs only one or two."""

    _text: bytes

    def __init__(self, text: bytes) -> None:
        object.__setattr__(self, "_text", text)

    def __getattr__(self, column: str) -> Floats:
        key = b'"%s":' % column.encode()
        start = self._text.index(key) + len(key)
        return np.array(json.loads(self._text[start : self._text.index(b"]", start) + 1]), float)


@lru_cache(maxsize=16)
def _names(text: bytes) -> tuple[str, ...]:
    """Years of nights share one copy."""
    return tuple(json.loads(b"{%s}" % text)["names"])


def _rounded(column: Floats) -> list[float | None]:
    return [None if isnan(value) else float(f"{value:.7g}") for value in column]


def _checksum_member(members: bytes | memoryview) -> bytes:
    return f'{{"checksum":"{digest(members)}",'.encode()
