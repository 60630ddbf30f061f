"""Whether a machine moves data as its hardware should, judged with no history."""

from collections.abc import Iterable
from functools import lru_cache

from cumem.analysis.pooling import PooledRun
from cumem.analysis.view import View
from cumem.health.evidence import Evidence
from cumem.health.link import PciePath, link_check
from cumem.health.rates import rate_checks
from cumem.health.surroundings import surroundings_checks
from cumem.health.verdict import Check, Health, State, Verdict

__all__ = ["Check", "Health", "State", "Verdict", "health_of", "health_of_view"]


def health_of(pooled: PooledRun, earlier_links: Iterable[str | None] = ()) -> Health:
    """`earlier_links` are this GPU's readings of `cumem_pcie_link`, where it has a history."""
    path = PciePath(Evidence(pooled))
    surroundings = surroundings_checks(path.evidence)
    link = link_check(path, earlier_links)
    return Health((*rate_checks(path, surroundings), link, *surroundings))


@lru_cache(maxsize=16)  # every chart of a view asks
def health_of_view(view: View) -> Health | None:
    """None where no GPU ran."""
    return health_of(view.whole) if view.whole.context.gpu_name else None
