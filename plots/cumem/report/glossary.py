"""The names on the page in the catalogue's words, for a reader who has never seen the suite."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cumem.analysis.pooling import PooledRun, catalogue_of_all
from cumem.model.catalogue import Calls


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str = ""
    calls: Calls = ()


def glossary(pooled_runs: Sequence[PooledRun]) -> dict[str, list[Entry]]:
    """Only the names that were measured and that the catalogue has words for."""
    catalogue = catalogue_of_all(pooled_runs)
    names = [c.name for pooled in pooled_runs for c in pooled.run.cases.values() if c.measured]
    used = {part for n in names for part in (n.family, n.memory, n.route, n.strategy)}
    tables: dict[str, Iterable[Entry]] = {
        "Memory": (Entry(m.name, m.title, m.summary) for m in catalogue.memories.values()),
        "Route": (Entry(r.name, r.title, r.summary) for r in catalogue.routes.values()),
        "Strategy": (
            Entry(s.name, s.title, calls=tuple(s.recipe.splitlines()))
            for s in catalogue.strategies.values()
        ),
        "Family": (Entry(f.name, f.title, f.summary) for f in catalogue.families.values()),
        "File loader": (Entry(f.name, f.title, calls=f.calls) for f in catalogue.loaders.values()),
        "File writer": (Entry(w.name, w.title) for w in catalogue.writers.values()),
    }
    return {
        heading: entries
        for heading, table in tables.items()
        if (entries := [e for e in table if e.name in used and (e.title or e.summary or e.calls)])
    }
