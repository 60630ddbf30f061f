"""The `cumem_bench` flags that would measure what the advice lacks."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from cumem.advice.advisor import Advice
from cumem.advice.rows import ANY_MEMORY
from cumem.advice.workload import Cache, Source
from cumem.analysis.jobs import JOB
from cumem.text.sizes import format_size, round_up

_ELEMENT_BYTES = 4
_MOST_NAMED_IN_A_FAMILY = 3  # Beyond that, the whole family keeps the filter readable.


@dataclass(frozen=True)
class Measurement:
    filter: str
    size: int | None = None
    """None for the default sizes."""

    @property
    def command(self) -> str:
        sizes = [f"--cumem_sizes={format_size(self.size)}"] if self.size else []
        pattern = f"--benchmark_filter={shlex.quote(self.filter)}"
        return " ".join(["cumem_bench", pattern, *sizes, "--benchmark_out=more.json"])


def for_lacking(advice: Advice) -> Measurement | None:
    return Measurement(_filter(advice.lacking)) if advice.lacking else None


def for_extrapolated(advice: Advice) -> Measurement | None:
    size = round_up(advice.workload.size, _ELEMENT_BYTES)
    return Measurement(_filter(advice.extrapolated), size) if advice.extrapolated else None


def jobs_command(advice: Advice) -> str | None:
    """For small arrays, whose jobs are quick to time and hard to predict."""
    workload = advice.workload
    if not workload.is_small or workload.cache is Cache.COLD:
        return None
    source = f" --cumem_job_sources={workload.source.value}" * (workload.source is not Source.ANY)
    return (
        f"cumem_bench --benchmark_filter='^{JOB}/'"
        f" --cumem_sizes={format_size(round_up(workload.size, _ELEMENT_BYTES))}"
        f" --cumem_job_batches={workload.batches} --cumem_job_passes={workload.passes}{source}"
    )


def _filter(stems: Iterable[str]) -> str:
    families: dict[str, list[str]] = {}
    for stem in sorted(set(stems)):
        family, *parts = stem.split("/")
        families.setdefault(family, []).append("/".join(map(_pattern, parts)))
    wanted = [
        family if len(rests) > _MOST_NAMED_IN_A_FAMILY else f"{family}/{_either(rests)}"
        for family, rests in families.items()
    ]
    return f"^{_either(wanted)}/"


def _pattern(part: str) -> str:
    # A dot in place of any other character needs no escape, in any dialect.
    return "[^/]+" if part == ANY_MEMORY else re.sub(r"[^\w:]", ".", part, flags=re.ASCII)


def _either(patterns: list[str]) -> str:
    return patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})"
