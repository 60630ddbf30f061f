"""What a review says in words, before it is set as HTML, Markdown or terminal text."""

from collections.abc import Sequence
from dataclasses import dataclass

from cumem.advice.findings import predicted_findings
from cumem.advice.grid import AdviceGrid, advice_grid
from cumem.analysis.comparison import comparisons_of
from cumem.analysis.findings import findings_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.statement import Statement
from cumem.analysis.trust import repeatability, unchecked, warnings_of
from cumem.report.facts import commands_of


@dataclass(frozen=True)
class RunReview:
    pooled: PooledRun
    label: str
    """Such as `Run 2`; empty when it is the only run."""
    advice: AdviceGrid
    findings: Sequence[Statement]
    warnings: Sequence[Statement]
    repeatability: str
    unchecked: Sequence[str]
    commands: Sequence[str]


@dataclass(frozen=True)
class Review:
    runs: Sequence[RunReview]
    comparisons: Sequence[Statement]
    note: str

    @property
    def pooled_runs(self) -> list[PooledRun]:
        return [run.pooled for run in self.runs]

    @property
    def title(self) -> str:
        names = dict.fromkeys(pooled.name for pooled in self.pooled_runs)
        return f"Host memory for a GPU: {' and '.join(names)}"


def review_of(pooled_runs: Sequence[PooledRun], note: str) -> Review:
    runs = []
    for number, pooled in enumerate(pooled_runs, start=1):
        advice = advice_grid(pooled)
        runs.append(
            RunReview(
                pooled=pooled,
                label=f"Run {number}" if len(pooled_runs) > 1 else "",
                advice=advice,
                findings=findings_of(pooled, list(predicted_findings(advice))),
                warnings=warnings_of(pooled),
                repeatability=repeatability(pooled),
                unchecked=unchecked(pooled),
                commands=commands_of(pooled),
            )
        )
    return Review(runs, comparisons_of(pooled_runs), note)
