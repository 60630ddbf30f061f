"""What a benchmark program says of its cases. Nothing here says how fast anything is.

Every key but `name` may be absent from a file, so each has a default that claims nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cumem.model.names import CaseName

Calls = tuple[str, ...]


@dataclass(frozen=True)
class Family:
    name: str
    title: str = ""
    summary: str = ""
    axes: tuple[str, ...] = ()
    topic: str = ""
    """`kernels`, `transfers`, `jobs`, `costs`, `files`, `access`, or any other word."""
    measures: str = ""
    """What its cases are judged by: `rate`, `time`, `waiting` or `counters`."""
    leads: bool = False
    """Its topic opens with it."""
    all_to_device: bool = False
    """Every byte of its rate goes from host to device."""
    nightly: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The `key:value` parts that its nightly cases have."""

    @property
    def label(self) -> str:
        return self.title or self.name

    def is_nightly(self, case: CaseName) -> bool:
        return case.family == self.name and self.nightly.items() <= case.parameters.items()


@dataclass(frozen=True)
class Memory:
    name: str
    title: str = ""
    summary: str = ""
    home: str = "host"
    """`host`, `device` or `managed`."""
    pinned: bool | None = None
    shares_blocks: bool = False
    """The driver serves small arrays from one block."""
    huge_pages: bool = False
    get: Calls = ()


@dataclass(frozen=True)
class Route:
    name: str
    title: str = ""
    summary: str = ""
    crosses_link: bool = True
    has_setup: bool = False
    migrates: bool | None = None
    """The inputs' own pages move to the GPU and stay there."""


@dataclass(frozen=True)
class Strategy:
    name: str
    """`memory/route`."""
    title: str = ""
    recipe: str = ""
    """All of the calls, a line each."""


@dataclass(frozen=True)
class Loader:
    name: str
    title: str = ""
    pins_file: bool | None = None
    window_bytes: int = 0
    """The most pinned memory that it reads a file through."""
    calls: Calls = ()


@dataclass(frozen=True)
class Writer:
    name: str
    title: str = ""


@dataclass(frozen=True)
class BlockRoute:
    name: str
    title: str = ""
    needs_even_rows: bool = False
    """It cannot take blocks from just anywhere."""


@dataclass(frozen=True)
class WorkloadStrategy:
    """A strategy as the `workload` family runs it, for one source and one kind of buffers."""

    name: str
    memory: str = ""
    route: str = ""
    """A loader's memory is `file`, and its route is its name."""
    output: str = ""
    """The memory kind that holds the output."""
    source: str = "any"
    buffers: str = "reused"
    title: str = ""
    baseline: bool = False
    stalls: bool = False
    """Every batch makes a call that waits for all running kernels."""
    splits: bool = False
    in_place: bool = False
    bounces: bool = False
    """The application's arrays are copied through ones that the strategy keeps."""
    threaded: bool = False
    """Many threads make those copies."""
    requires: tuple[str, ...] = ()
    """It suits only workloads that have all of these features."""
    setup: Calls = ()
    batch: Calls = ()
    only_with: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The calls that are made only for workloads with a feature."""

    @property
    def pair(self) -> str:
        """Its name in the families that time a memory kind and a route alone."""
        return f"{self.memory}/{self.route}"

    @property
    def is_zero_copy(self) -> bool:
        return self.in_place  # the catalogue's key

    @property
    def is_loader(self) -> bool:
        """It reads files into device arrays."""
        return self.memory == "file"


@dataclass(frozen=True)
class Feature:
    """Something that a strategy or a call can require of a workload."""

    name: str
    when: str = ""
    """Alternatives such as `a|b+c`. The workload must state every key of one of them."""

    def follows_from(self, stated: set[str]) -> bool:
        return any(stated.issuperset(keys.split("+")) for keys in self.when.split("|"))


@dataclass(frozen=True)
class MethodChange:
    name: str
    """The `cumem_method` that it began."""
    cases: tuple[str, ...] = ("*",)
    """Shell patterns for the cases whose times it moved."""


@dataclass(frozen=True)
class Catalogue:
    """Each table is keyed by name, in the program's order. The look-ups take any name."""

    families: Mapping[str, Family] = field(default_factory=dict)
    memories: Mapping[str, Memory] = field(default_factory=dict)
    routes: Mapping[str, Route] = field(default_factory=dict)
    strategies: Mapping[str, Strategy] = field(default_factory=dict)
    loaders: Mapping[str, Loader] = field(default_factory=dict)
    writers: Mapping[str, Writer] = field(default_factory=dict)
    block_routes: Mapping[str, BlockRoute] = field(default_factory=dict)
    features: Mapping[str, Feature] = field(default_factory=dict)
    workload_strategies: Mapping[str, WorkloadStrategy] = field(default_factory=dict)
    """Keyed by name, source and buffers."""
    job_strategies: Mapping[str, WorkloadStrategy] = field(default_factory=dict)
    """Those that only a job adds, as it times the buffers that are kept. Keyed by output too."""
    methods: Mapping[str, MethodChange] = field(default_factory=dict)

    def family(self, name: str) -> Family:
        return self.families.get(name) or Family(name)

    def memory(self, name: str) -> Memory:
        return self.memories.get(name) or Memory(name)

    def route(self, name: str) -> Route:
        return self.routes.get(name) or Route(name)

    def strategy(self, name: str) -> Strategy:
        return self.strategies.get(name) or Strategy(name)

    def loader(self, name: str) -> Loader:
        return self.loaders.get(name) or Loader(name)

    def writer(self, name: str) -> Writer:
        return self.writers.get(name) or Writer(name)

    def block_route(self, name: str) -> BlockRoute:
        return self.block_routes.get(name) or BlockRoute(name)

    def strategies_for(
        self, source: str, buffers: str, is_job: bool = False
    ) -> list[WorkloadStrategy]:
        """Simplest first."""
        listed = [
            *self.workload_strategies.values(),
            *(self.job_strategies.values() if is_job else ()),
        ]
        return [each for each in listed if (each.source, each.buffers) == (source, buffers)]

    def __or__(self, other: "Catalogue") -> "Catalogue":
        """The entries of both; `other`'s where both have one."""
        return Catalogue(**{key: {**own, **vars(other)[key]} for key, own in vars(self).items()})
