"""The history on disk. Tracking only adds files, so writers need no lock and git no merge."""

import os
from pathlib import Path

FORMAT_VERSION = 1
MARKER, NIGHTS, ACCEPTED = "cumem-history.json", "nights", "accepted"


def is_part_of_a_history(path: Path) -> bool:
    """The marker, and all in or under MACHINE/GPU/nights and MACHINE/GPU/accepted."""
    folders = (folder for folder in (path, *path.parents) if folder.name in {NIGHTS, ACCEPTED})
    markers = (folder.parent.parent.parent / MARKER for folder in folders)
    return path.name == MARKER or any(map(os.path.exists, markers))
