"""A history folder: `MACHINE/GPU/` for each series, and the format's version."""

import json
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from cumem.errors import InputError
from cumem.gate.history import FORMAT_VERSION, MARKER
from cumem.gate.history.night_id import content_of, start_of
from cumem.gate.history.series import DAMAGE, NO_GPU, Series, gpu_folder, names_in
from cumem.reader.machine import Machine
from cumem.system.files import write_file
from cumem.text.console import warn

_MAX_FOLDER_NAME = 200


class History:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: a history is a folder, and this is not one")
        try:
            version = json.loads((path / MARKER).read_bytes())["format"]
        except FileNotFoundError:
            return
        except DAMAGE as error:
            warn(f"{path / MARKER} is damaged ({error}); taking the format as {FORMAT_VERSION}")
            return
        if version != FORMAT_VERSION:
            raise InputError(
                f"{path} has history format {version}, and this cumem reads {FORMAT_VERSION}:"
                " upgrade cumem"
            )

    def prepare_for_writing(self) -> None:
        try:
            if not (self.path / MARKER).exists():
                write_file(self.path / MARKER, b'{"format": %d}\n' % FORMAT_VERSION)
        except OSError as error:
            raise InputError(f"{self.path}: cannot write there ({error.strerror})") from None
        if not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path}: cannot write there")

    def all_series(self) -> list[Series]:
        everything = [series for name in self._machines() for series in self.series_of(name)]
        if not any(series.night_ids() for series in everything):
            raise InputError(f"{self.path}: no night has been tracked there")
        return everything

    def series_of(self, name: str) -> list[Series]:
        folder = self.path / machine_folder(name)
        return [Series(name, folder / gpu) for gpu in names_in(folder) if _is_folder(folder / gpu)]

    def night_ids_of(self, name: str) -> list[str]:
        return [night_id for series in self.series_of(name) for night_id in series.night_ids()]

    def machine_with(self, machine: Machine, host: str) -> str:
        """The machine that tracked this very GPU: `host` before others, and if none has."""
        gpu = gpu_folder(machine)

        def last_night(name: str) -> str:
            return max(Series(name, self.path / machine_folder(name) / gpu).night_ids(), default="")

        if not (machine.gpu_name and machine.gpu_uuid) or last_night(host):
            return host
        return max([host, *self._machines()], key=last_night)

    def series_for(self, name: str, machine: Machine, night_id: str) -> Series:
        """Where a night belongs. One without a GPU goes to the GPU that the machine last had."""
        own = Series(name, self.path / machine_folder(name) / gpu_folder(machine))
        if machine.gpu_name:
            return own
        ids = {series: series.night_ids() for series in self.series_of(name)}
        for series, known in ids.items():
            if content_of(night_id) in map(content_of, known):
                return series
        with_gpu = {n: s for s, known in ids.items() for n in known if s.path.name != NO_GPU}
        earlier = [other for other in with_gpu if start_of(other) <= start_of(night_id)]
        return with_gpu[max(earlier or with_gpu)] if with_gpu else own

    def _machines(self) -> list[str]:
        """Folders that no name would give, such as lost+found, are not the history's."""
        folders = (name for name in names_in(self.path) if _is_folder(self.path / name))
        return [unquote(folder) for folder in folders if _encoded(unquote(folder)) == folder]


def machine_folder(name: str) -> str:
    """One harmless path component from which the name can be read back."""
    if not 0 < len(folder := _encoded(name)) <= _MAX_FOLDER_NAME:
        raise InputError(f"a machine's name must have 1 to {_MAX_FOLDER_NAME} plain characters")
    return folder


def _encoded(name: str) -> str:
    return re.sub(r"^\.|\.(?=json$)", "%2E", quote(name, safe="", errors="replace"))


def _is_folder(path: Path) -> bool:
    """Or something that cannot be examined, so that listing it names the cause."""
    return not os.path.isfile(path)  # noqa: PTH113
