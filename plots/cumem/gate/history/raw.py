"""A run as the history keeps it: the bytes that were given, packed, and named by them."""

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cumem.analysis.pooling import PooledRun
from cumem.errors import InputError
from cumem.gate.history.night_id import digest
from cumem.gate.night import Night, summarise
from cumem.health import Check, health_of
from cumem.model import Run
from cumem.reader import parse_run, read_bytes


@dataclass(frozen=True)
class RawRun:
    data: bytes
    run: Run
    is_recheck: bool = False

    @classmethod
    def read(cls, path: Path) -> "RawRun":
        data = read_bytes(path)
        return cls(data, parse_run(data, str(path)))

    @classmethod
    def read_stored(cls, path: Path) -> "RawRun":
        data = stored_bytes(path)
        return cls(data, parse_run(data, str(path)), path.name.startswith("recheck-"))

    @cached_property
    def file_name(self) -> str:
        return f"{'recheck' if self.is_recheck else 'launch'}-{digest(self.data)}.json.gz"

    def packed(self) -> bytes:
        return gzip.compress(self.data, compresslevel=6, mtime=0)


def stored_bytes(path: Path) -> bytes:
    data = read_bytes(path)
    if path.name.partition("-")[2] != f"{digest(data)}.json.gz":
        raise InputError(f"{path}: its content does not match its name")
    return data


def summarise_raw(runs: Sequence[RawRun]) -> Night:
    """The same night whatever the order, and however often a run is given."""
    night = summarise(_in_order(runs, is_recheck=False), _in_order(runs, is_recheck=True))
    checks = [vars(check) | {"state": check.state.value} for check in health_checks(runs)]
    return replace(night, health=checks)


def health_checks(runs: Sequence[RawRun], earlier_links: Iterable[str | None] = ()) -> list[Check]:
    """None for a night without a GPU, or of another project."""
    measured = tuple(run for run in _in_order(runs, is_recheck=False) if run.cases)
    if not any(run.context.gpu_name for run in measured):
        return []
    return list(health_of(PooledRun(measured), earlier_links).checks)


def _in_order(runs: Sequence[RawRun], *, is_recheck: bool) -> list[Run]:
    by_name = {raw.file_name: raw.run for raw in runs if raw.is_recheck == is_recheck}
    return [by_name[name] for name in sorted(by_name)]
