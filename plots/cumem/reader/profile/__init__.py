"""A PyTorch profiler trace or an Nsight Systems database, as plain events."""

from collections.abc import Callable
from pathlib import Path

from cumem.errors import InputError
from cumem.model.profile import Profile
from cumem.reader.profile.events import Events
from cumem.reader.profile.nsys import read_database
from cumem.reader.profile.torch_trace import read_trace

_SQLITE_MAGIC, _REPORT_MAGIC = b"SQLite format 3", b"NVIDIA Tegra Profiler"


def read_profile(path: Path, progress: Callable[[float], None] = lambda _share: None) -> Profile:
    """`progress` is told now and then what share of a trace has been read."""
    events = Events()
    try:
        with path.open("rb") as file:
            if not (head := file.peek()):
                raise InputError("the file is empty")
            if head.startswith(_REPORT_MAGIC) or path.suffix in {".nsys-rep", ".qdrep"}:
                raise InputError(
                    "only Nsight Systems reads its reports. Run `nsys export --type sqlite` on it,"
                    " and give the .sqlite file"
                )
            if head.startswith(_SQLITE_MAGIC):
                read_database(path, events)
            else:
                read_trace(file, events, progress)
        return events.finish()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
