"""The application to advise on: `vector_add` over two inputs and one output."""

from dataclasses import dataclass
from enum import Enum

from cumem.errors import InputError

INPUTS = 2
ARRAYS = INPUTS + 1
LARGEST_COUNT = 10**12
_SMALL_BYTES = 2 * 2**20
_MARGIN, _SMALL_ARRAYS_MARGIN = 0.05, 0.4
SMALL_ARRAYS_NOTE = "Under 2 MiB predictions are rough: caches and the driver's blocks decide."


class Source(Enum):
    """Where the inputs start."""

    ANY = "any"
    PAGEABLE = "pageable"
    FILE = "file"


class Cache(Enum):
    """Whether input files are in the page cache."""

    WARM = "warm"
    COLD = "cold"


@dataclass(frozen=True)
class Workload:
    size: int
    """Bytes in each array."""
    batches: int = 1
    passes: int = 1
    source: Source = Source.ANY
    cache: Cache = Cache.WARM

    def __post_init__(self) -> None:
        if self.size < 1:
            raise InputError(f"size must be positive, not {self.size}")
        for name, count in (("batches", self.batches), ("passes", self.passes)):
            if not 1 <= count <= LARGEST_COUNT:
                raise InputError(f"{name} must be from 1 to {LARGEST_COUNT:,}, not {count}")

    @property
    def is_small(self) -> bool:
        return self.size < _SMALL_BYTES

    @property
    def smallest_margin(self) -> float:
        """A sum of separately measured parts cannot resolve less, however quiet its rows are."""
        return _SMALL_ARRAYS_MARGIN if self.is_small else _MARGIN
