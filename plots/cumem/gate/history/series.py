"""The nights of one GPU in one machine."""

import gzip
import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cumem.errors import InputError
from cumem.gate.history import ACCEPTED, NIGHTS
from cumem.gate.history.acceptance import Acceptance
from cumem.gate.history.night_id import digest, is_night_id
from cumem.gate.history.raw import RawRun, summarise_raw
from cumem.gate.history.summary import decode_summary, encode_summary
from cumem.gate.night import Night
from cumem.reader.machine import Machine
from cumem.system.files import write_file, write_folder
from cumem.text.console import warn

NO_GPU = "no-gpu"
DAMAGE = (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, RecursionError)
_SUMMARY = "summary.json"
_SUMMARY_COPY = "summary-copy.gz"
_COMMIT = "commit.txt"


def gpu_folder(machine: Machine) -> str:
    if not machine.gpu_name:
        return NO_GPU
    readable = "-".join(re.findall(r"[A-Za-z0-9]+", machine.gpu_name))[:60] or "gpu"
    return f"{readable}-{digest((machine.gpu_name + (machine.gpu_uuid or '')).encode())}"


def names_in(folder: Path) -> list[str]:
    """Without hidden ones. A folder that cannot be listed must not pass for an empty one."""
    try:
        return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"{folder}: the history cannot be read ({error.strerror})") from None


@dataclass(frozen=True)
class Series:
    machine: str
    path: Path

    @property
    def gpu_model(self) -> str:
        return self.path.name.rpartition("-")[0]

    def has_same_card(self, other: "Series") -> bool:
        """Without a UUID, all cards of a model have one folder name."""
        if self.path.name != other.path.name:
            return False
        night = next(filter(None, map(self.read_night, self.night_ids())), None)
        return night is not None and night.machine.gpu_uuid is not None

    def night_ids(self) -> list[str]:
        return list(filter(is_night_id, names_in(self.path / NIGHTS)))

    def raw_files(self, night_id: str) -> list[Path]:
        return sorted(self._folder(night_id).glob("[!.]*.json.gz"))

    def read_night(self, night_id: str) -> Night | None:
        folder = f"{self.path}/{NIGHTS}/{night_id}"  # pathlib would take longer than the reading
        try:
            with open(f"{folder}/{_SUMMARY}", "rb", buffering=0) as file:  # noqa: PTH123
                night = decode_summary(file.read())
        except FileNotFoundError:
            return self._rebuild(night_id)
        except DAMAGE as error:
            warn(f"{folder}/{_SUMMARY} is damaged ({error}); rebuilding it")
            return self._rebuild(night_id)
        for name, size in night.file_bytes.items():
            if _size(f"{folder}/{name}") != size and not _size(f"{folder}/{_SUMMARY_COPY}"):
                warn(f"{folder}/{name} is damaged or missing; using its summary")
        return night

    def run_paths(self, night_id: str, night: Night) -> list[Path]:
        """Those that it has and those that it should have. A pruned night has none."""
        folder = self._folder(night_id)
        if (folder / _SUMMARY_COPY).exists():
            return []
        return sorted({*self.raw_files(night_id), *(folder / name for name in night.file_bytes)})

    def write_night(
        self, night_id: str, night: Night, runs: Sequence[RawRun], commit: str = ""
    ) -> None:
        """`commit` is one that the runs do not hold."""
        files = {raw.file_name: raw.packed() for raw in runs}
        sizes = {name: len(files[name]) for name in sorted(files)}
        files[_SUMMARY] = encode_summary(replace(night, file_bytes=sizes))
        if commit:
            files[_COMMIT] = commit.encode()
        write_folder(self._folder(night_id), files)

    def has_sound_summary(self, night_id: str) -> bool:
        try:
            decode_summary((self._folder(night_id) / _SUMMARY).read_bytes())
        except DAMAGE:
            return False
        return True

    def drop_runs(self, night_id: str) -> None:
        """Its summary can then not be rebuilt, so a second copy takes their place."""
        folder = self._folder(night_id)
        write_file(folder / _SUMMARY_COPY, gzip.compress((folder / _SUMMARY).read_bytes(), mtime=0))
        for path in self.raw_files(night_id):
            path.unlink(missing_ok=True)

    def read_acceptances(self) -> list[Acceptance]:
        acceptances, folder = [], self.path / ACCEPTED
        for path in (folder / name for name in names_in(folder) if name.endswith(".json")):
            try:
                acceptances.append(Acceptance.decode(path.read_bytes()))
            except DAMAGE as error:  # noqa: PERF203
                warn(f"{path} is damaged ({error}); passed over")
        return acceptances

    def write_acceptance(self, acceptance: Acceptance) -> None:
        data = acceptance.encode()
        write_file(self.path / ACCEPTED / f"{acceptance.night}-{digest(data)}.json", data)

    def _folder(self, night_id: str) -> Path:
        return self.path / NIGHTS / night_id

    def _rebuild(self, night_id: str) -> Night | None:
        folder, paths, runs = self._folder(night_id), self.raw_files(night_id), []
        with suppress(*DAMAGE):
            return decode_summary(gzip.decompress((folder / _SUMMARY_COPY).read_bytes()))
        for path in paths:
            try:
                runs.append(RawRun.read_stored(path))
            except InputError as error:  # noqa: PERF203
                warn(f"{error}; this damaged file is passed over")
        if not runs:
            warn(f"{folder} has no readable run; passed over")
            return None
        night = replace(summarise_raw(runs), file_bytes={p.name: _size(p) for p in paths})
        with suppress(*DAMAGE):
            night = replace(night, commit=(folder / _COMMIT).read_text("utf-8"))
        summary = encode_summary(night)
        if len(runs) == len(paths):  # a partial summary would outlive the file's repair
            with suppress(OSError):  # the history may be read-only
                write_file(folder / _SUMMARY, summary)
        return decode_summary(summary)


def _size(path: Path | str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116
    except OSError:
        return 0
