"""What `cumem ab` found: each case's change in time, with its interval."""

from math import expm1

from matplotlib.ticker import PercentFormatter

from cumem.ab.verdicts import axis_reach
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Label
from cumem.charts.chart import Area, Body, Chart
from cumem.charts.marks.bars import MOST_BARS
from cumem.charts.marks.labels import draw_row_labels
from cumem.charts.palette import ALERT, BASELINE, INK, MUTED, look_of
from cumem.gate.output import wording
from cumem.gate.verdicts import Judgement, Verdict

_COLOURS = {Verdict.SLOWER: ALERT, Verdict.FASTER: look_of("zero_copy").colour, Verdict.SAME: INK}
_AXIS_HEIGHT, _LEAST_ROW, _MOST_ROW, _TEXT_WIDTH = 0.7, 0.25, 0.85, 2.1


def changes_chart(judgement: Judgement, threshold: float) -> Chart:
    cases = wording.worst_first(judgement.cases)[:MOST_BARS]
    reach = 1.05 * axis_reach(judgement, threshold)

    def paint(area: Area) -> None:
        area = draw_row_labels(area.inset(bottom=_AXIS_HEIGHT), [Label(c.name) for c in cases])
        axes = area.inset(right=_TEXT_WIDTH).axes()
        axes.set(xlim=(expm1(-reach), expm1(reach)), ylim=(len(cases) - 0.5, -0.5), yticks=[])
        axes.set_xlabel("Change in time from A to B")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=6)
        axes.axvspan(1 / (1 + threshold) - 1, threshold, color=BASELINE)
        axes.axvline(0, color=MUTED, linewidth=1)
        for y, (case, band) in enumerate(zip(cases, area.rows(len(cases)), strict=True)):
            colour = _COLOURS.get(case.verdict, MUTED)
            if case.interval:
                axes.plot(case.interval, [y, y], color=colour, linewidth=2.5)
            if case.change is not None:
                axes.plot(case.change, y, "o", color=colour, markersize=9)
            text = f"{wording.percent(case.change)} {wording.verdict(case)}".strip()
            band.write(band.width - _TEXT_WIDTH + 0.1, band.height / 2, text, color=colour)

    heights = (_AXIS_HEIGHT + row * len(cases) for row in (_LEAST_ROW, _MOST_ROW))
    footer = f"Lines are 95% intervals. The band is the threshold of {100 * threshold:g}%."
    if len(cases) < len(judgement.cases):
        footer += f" The first {len(cases)} of {len(judgement.cases):,} cases are drawn."
    found = Conclusion(wording.headline(judgement))
    return Chart("ab", "", judgement.title, found, Body(paint, *heights), footer=footer)
