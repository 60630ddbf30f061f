"""What the cures' copies would take: from the costs that the advice reads, measured on request."""

from collections.abc import Sequence
from functools import cache

from cumem.advice.survey import Costs, Survey
from cumem.diagnose.cures import Cure
from cumem.launcher import Bench, Measurement
from cumem.text.sizes import round_up

_MOST_SIZES, _LARGEST_BYTES = 6, 2**28  # beyond that, the time is in proportion to the size
_BUDGET_SECONDS, _TIMEOUT_SECONDS = 10, 30


class Prices:
    def __init__(self, survey: Survey | None) -> None:
        self._survey = survey
        self.seconds = cache(self._seconds)

    def covers(self, cure: Cure) -> bool:
        parts = {(part.stem, part.size) for part in cure.priced if part.size}
        return bool(self._survey) and all(self.seconds(*part, "value") for part in parts)

    def _seconds(self, stem: str, size: int, end: str) -> float:
        """Zero for what the run cannot price, which gives the most that a cure could save."""
        if not self._survey:
            return 0.0
        costs = Costs(self._survey, size, end)
        seconds = costs(stem, size)
        return 0.0 if costs.obstacle else seconds


def measure(command: Sequence[str], cures: Sequence[Cure]) -> Measurement:
    """Just the cases that these cures need, at sizes that span theirs."""
    parts = {(part.stem, part.size) for cure in cures for part in cure.priced if part.size}
    parts = parts or {("transfer_h2d/host_alloc/copy", 2**20)}  # it still names the GPU
    sizes = sorted({round_up(min(size, _LARGEST_BYTES), 4096) for _, size in parts})
    chosen = {sizes[i * (len(sizes) - 1) // (_MOST_SIZES - 1)] for i in range(_MOST_SIZES)}
    return Bench(command, _TIMEOUT_SECONDS).measure(
        "the measurement",
        f"--benchmark_filter=^({'|'.join(sorted({stem for stem, _ in parts}))})/",
        f"--cumem_sizes={','.join(f'{size}B' for size in sorted(chosen))}",
        f"--cumem_time_budget={_BUDGET_SECONDS}",
    )
