"""Every case on a line of its own, with its interval drawn on a common scale."""

import sys
from math import log1p
from time import monotonic

from cumem.ab.measure import Experiment
from cumem.ab.verdicts import axis_reach
from cumem.gate.output import wording
from cumem.gate.verdicts import CaseVerdict, Judgement
from cumem.text.console import printable, say
from cumem.text.units import counted, duration
from cumem.turns import Answer, Change

_CELLS_A_SIDE = 10
_SECONDS_BETWEEN_UPDATES, _SECONDS_BETWEEN_LOG_LINES = 0.5, 10


def render_table(judgement: Judgement, threshold: float) -> str:
    reach = axis_reach(judgement, threshold)
    scale = f"{'faster':<{_CELLS_A_SIDE}}0{'slower':>{_CELLS_A_SIDE}}"
    rows = [["case", "A", "B", "change", "95% interval", scale, "verdict"]]
    rows += [_row(case, reach) for case in judgement.cases]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join(
            f"{cell:{side}{width}}"
            for cell, side, width in zip(row, "<>>>><<", widths, strict=True)
        )
        for row in rows
    ]
    remarks = [
        *(f"{case.name}: {case.detail}" for case in judgement.cases if case.change is None),
        *(f"Broken: {problem}" for problem in judgement.problems),
        *judgement.notes,
    ]
    lines = [judgement.title, wording.headline(judgement), "", *table]
    lines += ["", *remarks] if remarks else []
    return "".join(f"{printable(line.rstrip())}\n" for line in lines)


def _row(case: CaseVerdict, reach: float) -> list[str]:
    times = [duration(time) if time else "" for time in (case.before_seconds, case.after_seconds)]
    figures = [*times, wording.percent(case.change), wording.interval(case), _bar(case, reach)]
    return [printable(case.name), *figures, wording.verdict(case)]


def _bar(case: CaseVerdict, reach: float) -> str:
    def cell(change: float) -> int:
        return round(_CELLS_A_SIDE * (1 + max(-1, min(1, log1p(change) / reach))))

    if case.change is None:
        return ""
    cells = [" "] * (2 * _CELLS_A_SIDE + 1)
    if case.interval:
        low, high = map(cell, case.interval)
        cells[low : high + 1] = "-" * (high + 1 - low)
    cells[_CELLS_A_SIDE] = "|"
    cells[cell(case.change)] = "o"
    return "".join(cells)


class Progress:
    """A terminal gets one line that is rewritten, and a log a new line now and then."""

    def __init__(self) -> None:
        self._began = monotonic()
        self._next_update = 0.0
        self._is_live = bool(sys.stderr and sys.stderr.isatty())

    def update(self, experiment: Experiment) -> None:
        if (seconds := monotonic() - self._began) < self._next_update:
            return
        pause = _SECONDS_BETWEEN_UPDATES if self._is_live else _SECONDS_BETWEEN_LOG_LINES
        self._next_update = seconds + pause
        decided = sum(
            not isinstance(result, Change) or result.answer is not Answer.UNKNOWN
            for result in experiment.results.values()
        )
        text = (
            f"{decided} of {counted(len(experiment.pairs), 'case')} decided"
            f" after {seconds:.0f} of {experiment.budget_seconds:g} s"
        )
        if self._is_live:
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
        else:
            say(text)

    def clear(self) -> None:
        if self._is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
