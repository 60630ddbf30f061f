"""The record of an intended change."""

import json
from dataclasses import asdict, dataclass

from cumem.gate.history.night_id import is_night_id


@dataclass(frozen=True, order=True)
class Acceptance:
    night: str
    """The id of the night that became the baseline."""
    date: str
    pattern: str
    reason: str
    cases: tuple[str, ...]

    def encode(self) -> bytes:
        return (json.dumps(asdict(self), indent=1) + "\n").encode()

    @classmethod
    def decode(cls, data: bytes) -> "Acceptance":
        record = json.loads(data)
        if not is_night_id(record["night"]):
            raise ValueError("it names no night")
        date, pattern, reason = (str(record[key]) for key in ("date", "pattern", "reason"))
        return cls(record["night"], date, pattern, reason, tuple(map(str, record["cases"])))
