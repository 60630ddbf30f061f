"""One thing that a report says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Statement:
    topic: str
    text: str
