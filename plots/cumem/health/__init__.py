"""Whether a machine moves data as its hardware should, judged with no history."""

from functools import lru_cache

from cumem.analysis.pooling import PooledRun
from cumem.analysis.view import View
from cumem.health.evidence import Evidence
from cumem.health.rates import link_check, rate_checks
from cumem.health.surroundings import surroundings_checks
from cumem.health.verdict import Check, Health, State, Verdict

__all__ = ["Check", "Health", "State", "Verdict", "health_of", "health_of_view"]


def health_of(pooled: PooledRun) -> Health:
    evidence = Evidence(pooled)
    surroundings = surroundings_checks(evidence)
    return Health((*rate_checks(evidence, surroundings), link_check(evidence), *surroundings))


@lru_cache(maxsize=16)  # every chart of a view asks
def health_of_view(view: View) -> Health | None:
    """None where no GPU ran."""
    return health_of(view.whole) if view.whole.context.gpu_name else None
