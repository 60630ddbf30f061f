"""A run as the history keeps it: the bytes that were given, packed, and named by them."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cumem.errors import InputError
from cumem.gate.history.night_id import digest
from cumem.gate.night import Night, summarise
from cumem.model import Run
from cumem.reader import parse_run, read_bytes


@dataclass(frozen=True)
class RawRun:
    data: bytes
    run: Run
    is_recheck: bool = False

    @classmethod
    def read(cls, path: Path, source: str = "", *, is_recheck: bool = False) -> "RawRun":
        data = read_bytes(path)
        return cls(data, parse_run(data, source or str(path)), is_recheck)

    @classmethod
    def read_stored(cls, path: Path) -> "RawRun":
        raw = cls.read(path, is_recheck=path.name.startswith("recheck-"))
        if raw.file_name != path.name:
            raise InputError(f"{path}: its content does not match its name")
        return raw

    @cached_property
    def file_name(self) -> str:
        return f"{'recheck' if self.is_recheck else 'launch'}-{digest(self.data)}.json.gz"

    def packed(self) -> bytes:
        return gzip.compress(self.data, compresslevel=6, mtime=0)


def summarise_raw(runs: Iterable[RawRun]) -> Night:
    """The same night whatever the order, and however often a run is given."""
    by_name = {raw.file_name: raw for raw in runs}
    ordered = [by_name[name] for name in sorted(by_name)]
    return summarise(
        [raw.run for raw in ordered if not raw.is_recheck],
        [raw.run for raw in ordered if raw.is_recheck],
    )
