"""What a case's counters say besides its time: whether a call waits, and where memory shows."""

from cumem.analysis.intervals import is_time
from cumem.model import Case

_MOST_SAMPLES = 0.5
_NOTABLE_SHARE = 0.02
_NOISE_BYTES = 2**20
_NOTABLE_CPUS = 1.5  # the caller spins on one while it waits


def waits(case: Case) -> bool | None:
    """Whether an unrelated kernel had ended before the call returned; None if it does not say."""
    share = case.counters.get("waited_share")
    return None if share is None else share > _MOST_SAMPLES


def idle_seconds(case: Case) -> float | None:
    """Its time with nothing running beside it."""
    seconds = case.counters.get("idle_seconds", 0)
    return seconds if is_time(seconds) else None


def busy_cpus(case: Case) -> int:
    """Zero unless it takes more than the caller's."""
    cpus = case.counters.get("busy_cpus", 0)
    return round(cpus) if _NOTABLE_CPUS <= cpus < 2**16 else 0


def share_seen(case: Case, counter: str) -> float:
    """A counter of bytes over the bytes asked for; zero when it is too small to mean anything."""
    asked = case.counters.get("asked_bytes") or case.name.size
    share = case.counters.get(counter, 0) / asked if asked else 0
    return share if share > _NOTABLE_SHARE else 0


def leaks(case: Case) -> bool:
    unreturned = case.counters.get("unreturned_bytes", 0)
    return unreturned > _NOISE_BYTES and share_seen(case, "unreturned_bytes") > 0
