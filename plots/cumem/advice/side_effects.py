"""What holding host memory costs besides time. None means that the run does not say."""

from collections.abc import Iterable

from cumem.advice.names import FOOTPRINT, STALL
from cumem.advice.rows import Rows
from cumem.analysis.side_effects import shows_as_pinned, waits
from cumem.model.catalogue import Route


def absent_stall_stems(rows: Rows) -> set[str]:
    on_host = (name for name, kind in rows.catalogue.memories.items() if kind.home != "device")
    return {stem for stem in map(_stall_stem, on_host) if not rows.has(stem)}


def pinned_bytes(rows: Rows, memories: Iterable[str], size: int) -> int | None:
    """For one array of `size` bytes in each of `memories`."""
    pinned = [_is_pinned(rows, memory) for memory in memories]
    return None if None in pinned else size * pinned.count(True)


def free_stalls(rows: Rows, memories: Iterable[str]) -> bool | None:
    """Whether freeing any of them waits for unrelated kernels."""
    stalls = [_waits(rows, memory) for memory in memories]
    if any(stalls):
        return True
    return None if None in stalls else False


def unregisters_each_batch(route: Route) -> bool:
    """Then every batch waits for unrelated kernels, and what it pins is in no row."""
    return any("cudaHostUnregister" in call for call in route.batch)


def _is_pinned(rows: Rows, memory: str) -> bool | None:
    if (known := rows.catalogue.memory(memory).pinned) is not None:
        return known
    # The OS does not see what the driver pins by itself, so a footprint can only prove a yes.
    return any(map(shows_as_pinned, rows.measured(f"{FOOTPRINT}/{memory}"))) or None


def _stall_stem(memory: str) -> str:
    return f"{STALL}/{memory}/call:free"


def _waits(rows: Rows, memory: str) -> bool | None:
    return next(map(waits, rows.measured(_stall_stem(memory))), None)
