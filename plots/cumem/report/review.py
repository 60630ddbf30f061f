"""What a review says, before it is set as HTML, Markdown or terminal text."""

from collections.abc import Sequence
from dataclasses import dataclass

from cumem.advice.summary import Forecast, forecast_of, recommendation_of
from cumem.analysis.comparison import comparisons_of, run_names
from cumem.analysis.pooling import PooledRun
from cumem.analysis.statement import Recommendation, Statement
from cumem.analysis.trust import gaps_of, repeatability, warnings_of
from cumem.analysis.view import View
from cumem.charts.chart import Chart
from cumem.charts.sheets import is_main, measured_charts, overview_charts, predicted_charts
from cumem.health import Health, health_of_view
from cumem.model.catalogue import Family
from cumem.report.facts import commands_of
from cumem.text.units import shorten

_TOPIC_ORDER = (
    "jobs",
    "kernels",
    "transfers",
    "files",
    "blocks",
    "costs",
    "interference",
    "access",
)
_FIRST_FINDINGS = 4


@dataclass(frozen=True)
class RunReview:
    view: View
    label: str
    """Empty when it is the only run."""
    forecast: Forecast
    decision: Recommendation | None
    overviews: Sequence[Chart]
    predicted: Sequence[Chart]
    measured: Sequence[Chart]
    """The families that lead, then the others, each by topic."""
    warnings: Sequence[Statement]
    repeatability: str
    commands: Sequence[str]

    @property
    def health(self) -> Health | None:
        return health_of_view(self.view)

    @property
    def pooled(self) -> PooledRun:
        return self.view.chosen

    @property
    def findings(self) -> list[Statement]:
        """They are the charts' own titles, so the two cannot disagree."""
        featured = [chart for chart in self._main_charts if is_main(self.view, chart)]
        return list(map(_finding, [*self.overviews, *featured]))

    @property
    def lesser_findings(self) -> list[Statement]:
        return [_finding(c) for c in self._main_charts if not is_main(self.view, c)]

    @property
    def otherwise(self) -> list[Statement]:
        """The decision's other situations, and small blocks, which no workload can state."""
        if not self.decision:
            return []
        measured = [
            Statement(self._family(chart).label, f"{chart.conclusion.headline}.")
            for chart in self._main_charts
            if self._family(chart).leads and self._family(chart).topic == "blocks"
        ]
        return [*self.decision.otherwise, *measured[:1]]

    @property
    def opening(self) -> list[Statement]:
        """What the first screen says under the decision, or in place of one."""
        gaps = gaps_of(self.pooled)
        if self.decision:
            return [*gaps, *self.decision.grounds]
        unseen = self.findings[bool(self.overviews) :]  # the overview stands beside them
        return [*gaps, *[*unseen, *self.lesser_findings][:_FIRST_FINDINGS]]

    @property
    def first_chart(self) -> Chart | None:
        return next(iter((*self.overviews, *self._main_charts)), None)

    def _family(self, chart: Chart) -> Family:
        return self.view.words.catalogue.family(chart.family)

    @property
    def _main_charts(self) -> list[Chart]:
        return [chart for chart in self.measured if chart.is_finding]


@dataclass(frozen=True)
class Review:
    runs: Sequence[RunReview]
    comparisons: Sequence[Statement]
    note: str

    @property
    def views(self) -> list[View]:
        return [run.view for run in self.runs]

    @property
    def title(self) -> str:
        names = " and ".join(dict.fromkeys(view.label or view.whole.name for view in self.views))
        is_foreign = all(view.whole.is_foreign for view in self.views)
        return f"{'Benchmarks' if is_foreign else 'Getting data to the GPU'}: {shorten(names, 200)}"


def review_of(views: Sequence[View], note: str) -> Review:
    runs = []
    for name, view in zip(run_names(views), views, strict=True):
        forecast = forecast_of(view)
        runs.append(
            RunReview(
                view=view,
                label=name if len(views) > 1 else "",
                forecast=forecast,
                decision=recommendation_of(view, forecast),
                overviews=overview_charts(view),
                predicted=predicted_charts(view, forecast),
                measured=_in_order(view, measured_charts(view)),
                warnings=warnings_of(view.chosen, view.whole),
                repeatability=repeatability(view.chosen),
                commands=commands_of(view.whole),
            )
        )
    return Review(runs, comparisons_of(views), note)


def _finding(chart: Chart) -> Statement:
    return Statement(chart.subject, chart.conclusion.text)


def _in_order(view: View, charts: Sequence[Chart]) -> list[Chart]:
    catalogue = view.words.catalogue
    names = [*catalogue.families, *view.families]

    def place(chart: Chart) -> tuple[bool, int, int]:
        family = catalogue.family(chart.family)
        topic = (*_TOPIC_ORDER, family.topic).index(family.topic)
        return not family.leads, topic, names.index(family.name)

    return sorted(charts, key=place)
