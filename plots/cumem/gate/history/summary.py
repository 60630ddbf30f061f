"""A night's `summary.json`, which spares later nights the reading of its raw runs."""

import json
import sys
from datetime import datetime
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
        "names": night.names,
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
    }
    members = json.dumps(fields, separators=(",", ":")).encode()[1:]
    return _checksum_member(members) + members


def decode_summary(data: bytes) -> Night:
    """The summaries of cumem 0.1.0 end with `failed`."""
    _, _, members = data.partition(b",")
    if data != _checksum_member(members) + members:
        raise ValueError("its checksum does not match")
    fields = json.loads(data)
    columns = fields["timings"] | {_TAILS: fields.get(_TAILS, [None] * len(fields["names"]))}
    return Night(
        names=list(map(sys.intern, fields["names"])),  # years of nights share one copy of each
        timings=Timings(**{key: np.array(values, float) for key, values in columns.items()}),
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
    )


def _rounded(column: Floats) -> list[float | None]:
    return [None if isnan(value) else float(f"{value:.7g}") for value in column]


def _checksum_member(members: bytes) -> bytes:
    return f'{{"checksum":"{digest(members)}",'.encode()
