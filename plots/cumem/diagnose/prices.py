"""What the cures' transfers would take, by the advice's model, and the cases that it needs."""

from collections.abc import Sequence
from functools import cache

from cumem.advice.model import Model
from cumem.advice.survey import Costs, Survey
from cumem.advice.workload import Workload
from cumem.diagnose.cures import PINNED_COPY, PREFETCH, Cure, Transfer
from cumem.launcher import Bench, Measurement
from cumem.text.sizes import round_up

_MOST_SIZES, _LARGEST_BYTES = 6, 2**28  # beyond that, the time is in proportion to the size
_BUDGET_SECONDS, _TIMEOUT_SECONDS = 10, 30
_FAMILIES = {
    PINNED_COPY: ("transfer_h2d", "transfer_d2h"),
    PREFETCH: ("stream_read", "stream_write"),
}
_FRESH_INPUTS = "vector_add/host_alloc/zero_copy"


class Prices:
    def __init__(self, survey: Survey | None) -> None:
        self._survey = survey
        listed = survey.catalogue.strategies_for("any", "reused", False) if survey else ()
        self._strategies = {strategy.name: strategy for strategy in listed}
        self.seconds = cache(self._seconds)

    def covers(self, cure: Cure) -> bool:
        return bool(self._survey) and all(self.seconds(each, "value") for each in _transfers(cure))

    def _seconds(self, transfer: Transfer, end: str) -> float:
        """Zero for what the run cannot price, which gives the most that a cure could save."""
        name, to_host, size = transfer
        if not (self._survey and name in self._strategies):
            return 0.0
        costs = Costs(self._survey, size, end)
        workload = Workload(out_bytes=size) if to_host else Workload(in_bytes=size)
        seconds = Model(costs, workload, self._strategies[name]).transfer_seconds()
        return 0.0 if costs.obstacle or costs.lacking else seconds


def measure(command: Sequence[str], cures: Sequence[Cure]) -> Measurement:
    """Just the cases that these cures need, at sizes that span theirs."""
    # With nothing to price, a run still names the GPU.
    transfers = _transfers(*cures) or {Transfer(PINNED_COPY, True, 2**20)}
    stems = {f"{_FAMILIES[name][to_host]}/{name}" for name, to_host, _ in transfers}
    stems |= {_FRESH_INPUTS for each in transfers if not each.to_host}
    sizes = sorted({round_up(min(each.size, _LARGEST_BYTES), 4096) for each in transfers})
    chosen = {sizes[i * (len(sizes) - 1) // (_MOST_SIZES - 1)] for i in range(_MOST_SIZES)}
    return Bench(command, _TIMEOUT_SECONDS).measure(
        "the measurement",
        f"--benchmark_filter=^({'|'.join(sorted(stems))})/",
        f"--cumem_sizes={','.join(f'{size}B' for size in sorted(chosen))}",
        f"--cumem_time_budget={_BUDGET_SECONDS}",
    )


def _transfers(*cures: Cure) -> set[Transfer]:
    return {part.transfer for cure in cures for part in cure.priced if part.transfer.size}
