"""Case names in plain words, from the run's catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cumem.analysis.points import grouped
from cumem.model.catalogue import Catalogue
from cumem.model.names import parse_name
from cumem.text.units import listed, shorten, size_label

PLAIN_COPY = "pageable/copy"
BASELINES = {
    PLAIN_COPY: "plain cudaMemcpy",
    "host_alloc/loop": "a cudaMemcpyAsync loop",
    "mmap_copy": "mmap and cudaMemcpy",
    "copy_write": "cudaMemcpy and write",
    "file/mmap_copy": "mmap and cudaMemcpy",
}
"""What a program does when nobody has thought about it, so the yardstick of its family."""
_PARAMETERS = {
    "cpus:idle": "with idle CPUs",
    "cpus:busy": "with half the CPUs busy",
    "cpus:two": "with two CPUs",
    "cache:warm": "from the page cache",
    "cache:cold": "from the disk",
    "call:alloc": "allocating",
    "call:free": "freeing",
    "call:launch": "a launch",
    "call:malloc": "a cudaMalloc",
    "from:thread": "beside another thread",
    "from:process": "beside another process",
    "act:pin": "being allocated",
    "act:free": "being freed",
    "act:register": "being registered",
    "act:copy": "being copied",
    "large:whole": "behind one piece",
    "large:chunks": "behind queued chunks",
    "large:paced": "behind paced chunks",
    "kernel:memory": "a memory-bound kernel",
    "kernel:arithmetic": "an arithmetic kernel",
    "direction:h2d": "with data going H2D",
    "direction:d2h": "with data going D2H",
    "pool:warm": "already warm",
    "pages:device": "pages on the GPU",
}
_CALLS = {
    PLAIN_COPY: "malloc (pageable) and cudaMemcpy",
    "pageable": "malloc (pageable)",
    "managed_host": "cudaMallocManaged (cudaMemAttachHost)",
    "managed_global": "cudaMallocManaged (cudaMemAttachGlobal)",
}
"""Where a title names no call."""
_LENGTHS = ("row", "block", "read")
_LONGEST_LABEL = 64


@dataclass(frozen=True)
class Label:
    name: str
    """As a filter takes it."""
    plain: str = ""
    """Empty when the catalogue has no words for it."""
    is_baseline: bool = False

    @property
    def text(self) -> str:
        return self.plain or shorten(self.name, _LONGEST_LABEL)


@dataclass(frozen=True)
class Words:
    """A `series` is a part of a case's name, such as `host_pool/pool:warm`."""

    catalogue: Catalogue
    are_blocks: bool = False
    """The routes are those of scattered blocks, where `zero_copy` is a kernel that copies."""

    def of(self, family: str) -> "Words":
        return replace(self, are_blocks=self.catalogue.family(family).topic == "blocks")

    def label(self, series: str) -> Label:
        if series in BASELINES:
            return Label(series, f"Baseline: {BASELINES[series]}", is_baseline=True)
        parts = series.split("/")
        names = [part for part in parts if ":" not in part]
        titles = [self.catalogue.strategy("/".join(names)).title]
        if self.are_blocks:
            titles = [self.catalogue.block_route(_part(series, 1)).title]
        if not titles[0]:
            titles = [self._title(name) or name for name in names]
        if titles == names and not any(
            p in _PARAMETERS or p.partition(":")[0] in _LENGTHS for p in parts
        ):
            return Label(series)
        titles += [_parameter(part) for part in parts if ":" in part]
        plain = ", ".join([*titles[:1], *map(lowered, titles[1:])])
        return Label(series, shorten(plain, _LONGEST_LABEL))

    def plain(self, series: str) -> str:
        return self.label(series).text

    def said(self, series: str) -> str:
        """Within a sentence. A title has commas of its own, so it is quoted."""
        if series in self.catalogue.families:  # its cases have no other name
            return "it"
        plain = self.plain(series)
        is_one_call = plain.startswith("cuda") and "," not in plain
        return BASELINES.get(series) or (plain if is_one_call else f"“{plain}”")

    def call(self, strategy: str) -> str:
        """Its memory kind, by the call that allocates it."""
        memory = _part(strategy, 0)
        return _CALLS.get(strategy) or _CALLS.get(memory) or self.plain(memory)

    def route(self, name: str) -> str:
        entry = self.catalogue.block_route(name) if self.are_blocks else self.catalogue.route(name)
        return entry.title or self.catalogue.loader(name).title or name

    def group(self, tied: Sequence[str]) -> str:
        """Several series by what they have in common, with none put first."""
        memories, routes = ({_part(series, index) for series in tied} for index in (0, 1))
        kinds = [self.catalogue.memories.get(memory) for memory in memories]
        pinned = "pinned " * all(kind and kind.pinned for kind in kinds)
        if len(tied) > 2 and all(kinds) and len(memories) == len(tied) and len(routes) == 1:
            route = routes.pop()
            how = f" ({lowered(self.route(route))})" if route else ""
            return f"{len(tied)} kinds of {pinned}memory{how}"
        if len(tied) > 2:
            return f"{len(tied)} strategies" + " with pinned memory" * bool(
                pinned and len(kinds) > 1
            )
        return " and ".join(sorted(map(self.said, tied)))

    def members(self, tied: Sequence[str]) -> str:
        """Several series in full, those of one route together."""
        parts: list[str] = []
        for route, own in grouped(sorted(tied), lambda series: _part(series, 1)).items():
            is_shared = route in self.catalogue.routes and len(own) > 2
            shared = f"{len(own)} kinds of memory ({lowered(self.route(route))})"
            parts += [shared] if is_shared else map(self.said, own)
        return listed(parts, 8)

    def meaning(self, strategy: str) -> str:
        memory, route = (_part(strategy, index) for index in (0, 1))
        summaries = (self.catalogue.memory(memory).summary, self.catalogue.route(route).summary)
        return " ".join(shorten(summary, 200) for summary in summaries if summary)

    def _title(self, name: str) -> str:
        catalogue = self.catalogue
        entries = (
            catalogue.memory(name),
            catalogue.route(name),
            catalogue.loader(name),
            catalogue.writer(name),
        )
        return next((entry.title for entry in entries if entry.title), "")


def condition(parts: Sequence[str]) -> str:
    """Some `key:value` parts of a case's name, as a phrase."""
    return ", ".join(map(_parameter, parts))


def _parameter(part: str) -> str:
    key, _, value = part.partition(":")
    if key == "size" and (size := parse_name(f"/{part}").size):
        return f"at {size_label(size)}"
    if key in _LENGTHS and (size := parse_name(f"/{part}").size_parameter(key)):
        return f"in {key}s of {size_label(size)}"
    if key == "count" and value.isdecimal() and len(value) < 19:
        return f"with {int(value):,} at a time"
    return _PARAMETERS.get(part) or shorten(f"{key}: {value}", 32)


def lowered(title: str) -> str:
    """`CPU` and `cudaMemcpy` stay as they are."""
    word = title.partition(" ")[0]
    return title[:1].lower() + title[1:] if word[1:] == word[1:].lower() else title


def capitalised(text: str) -> str:
    word = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if word.islower() else text


def _part(series: str, index: int) -> str:
    return [*(part for part in series.split("/") if ":" not in part), "", ""][index]
