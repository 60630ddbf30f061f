"""Writes that a reader, another writer or a kill never sees half done."""

import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree

_TEMPORARY = ".tmp-"
_ABANDONED_SECONDS = 24 * 3600


def write_output(path: Path, text: str) -> None:
    data = text.encode(errors="replace")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with _naming(path):
            path.write_bytes(data)  # such as /dev/stdout, which must not be replaced
    else:
        write_file(path, data)


def write_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _temporary_beside(path)
    try:
        with _naming(path):
            _write_through(temporary, data)
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    _sync_folder(path.parent)


def write_folder(path: Path, files: Mapping[str, bytes]) -> None:
    """A new folder appears with all its files; in one that exists, they are replaced in turn."""
    temporary = _temporary_beside(path)
    temporary.mkdir(parents=True)
    try:
        for name, data in files.items():
            _write_through(temporary / name, data)
        _sync_folder(temporary)
        try:
            temporary.rename(path)
        except OSError:
            if not path.is_dir():
                raise
            for name in files:
                (temporary / name).replace(path / name)
    finally:
        rmtree(temporary, ignore_errors=True)
    _sync_folder(path.parent)
    _remove_abandoned(path.parent)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or only a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _temporary_beside(path: Path) -> Path:
    # Not `tempfile`: its files are private, and a history is shared.
    return path.with_name(f"{_TEMPORARY}{uuid.uuid4().hex}")


def _write_through(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    with suppress(OSError):  # some network file systems cannot
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_abandoned(folder: Path) -> None:
    for leftover in folder.glob(f"{_TEMPORARY}*"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_SECONDS:
                rmtree(leftover)
