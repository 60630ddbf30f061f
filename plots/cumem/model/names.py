"""Case names: `family/memory/route/key:value...`, followed by Google Benchmark's suffixes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cumem.errors import InputError
from cumem.text.sizes import parse_size

_TIMING_SUFFIX = re.compile(
    r"(?:manual|real|process)_time|(?:iterations|repeats|min_time|min_warmup_time):[\d.e+-]+s?"
)


def identity(name: str) -> str:
    """`name` without the suffixes about timing. `threads:` changes the work, so it stays."""
    parts = name.split("/")
    kept: list[str] = []
    while len(parts) > 1:
        if parts[-1].startswith("threads:"):
            kept.insert(0, parts[-1])
        elif not _TIMING_SUFFIX.fullmatch(parts[-1]):
            break
        parts.pop()
    return "/".join(parts + kept)


@dataclass(frozen=True)
class CaseName:
    """The parts of an identity. Any text parses, so that other projects' names do."""

    identity: str
    family: str
    memory: str | None
    route: str | None
    parameters: Mapping[str, str] = field(hash=False)

    @property
    def strategy(self) -> str:
        """`memory/route`, or as much of it as the name has."""
        return "/".join(part for part in (self.memory, self.route) if part)

    @cached_property
    def size(self) -> int | None:
        return self.size_parameter("size")

    def size_parameter(self, key: str) -> int | None:
        """A parameter such as `size` or `row` in bytes; None when absent or not a size."""
        try:
            return parse_size(self.parameters.get(key, ""))
        except InputError:
            return None


def parse_name(name: str) -> CaseName:
    bare = identity(name)
    family, *parts = bare.split("/")
    memory, route, *_ = [part for part in parts if ":" not in part] + [None, None]
    parameters = dict(part.split(":", 1) for part in parts if ":" in part)
    return CaseName(bare, family, memory, route, parameters)
