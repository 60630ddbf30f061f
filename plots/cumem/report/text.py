"""The findings as Markdown, and the first screen for a terminal."""

import math
import textwrap
from collections.abc import Iterable

from cumem.analysis.overview import Overview, overview_of
from cumem.analysis.statement import Statement
from cumem.analysis.trust import gaps_of
from cumem.report.review import Review, RunReview
from cumem.text.console import printable
from cumem.text.markdown import escape
from cumem.text.plain import paragraph, table
from cumem.text.units import GIGA, number, size_label

_TERMINAL_WIDTH = 96
_MOST_COLUMNS = 5


def render_markdown(review: Review) -> str:
    blocks = [f"# {escape(review.title)}"]
    if review.note:
        blocks.append(f"**Note:** {escape(review.note)}")
    blocks.append(_bullets(review.comparisons))
    for run in review.runs:
        blocks += [f"## {escape(run.label or 'Findings')}", f"Machine: {escape(run.view.caption)}"]
        blocks.append(_bullets(_health(run)))
        if run.decision:
            blocks += [f"**{escape(run.decision.headline)}.**", _bullets(run.opening)]
        else:
            blocks.append(_bullets(gaps_of(run.pooled)))
        if run.otherwise:
            blocks += ["### In other situations", _bullets(run.otherwise)]
        if findings := run.findings + run.lesser_findings:
            blocks += ["### What was measured", _bullets(findings)]
        blocks.append(escape(run.repeatability))
        if run.warnings:
            blocks += ["### Warnings", _bullets(run.warnings)]
        if answers := [
            Statement(a.question, f"{a.answer} {a.why} {a.advice}") for a in run.pooled.run.doctor
        ]:
            blocks += ["### The doctor's answers", _bullets(answers, after_topic="")]
        if run.commands:
            code = "\n".join(f"    {printable(command)}" for command in run.commands)
            blocks += ["### To reproduce", code]
    return "\n\n".join(filter(None, blocks)) + "\n"


def render_summary(review: Review) -> str:
    lines = [printable(review.note)] if review.note else []
    lines += _wrapped(review.comparisons)
    for run in review.runs:
        if run.label:
            lines.append(printable(f"{run.label}: {run.view.caption}"))
        if overview := overview_of(run.view):
            lines += ["", *_overview_table(overview), ""]
        if run.decision:
            lines += paragraph(f"{run.decision.headline}.")
        lines += _wrapped([*run.opening, *_health(run)])
        if run.warnings:
            topics = dict.fromkeys(warning.topic for warning in run.warnings)
            lines += _wrapped([Statement("Warnings on the page", f"{', '.join(topics)}.")])
    return "\n".join(lines)


def _overview_table(overview: Overview) -> list[str]:
    step = math.ceil(len(overview.sizes) / _MOST_COLUMNS)
    sizes = overview.sizes[::-step][::-1]
    rows = [[f"{overview.family.label}, GB/s", *map(size_label, sizes)]]
    for strategy, points in overview.lines.items():
        rates = {point.size: number(point.rate.value / GIGA) for point in points}
        words = overview.view.words
        title = f"{words.plain(strategy.partition('/')[0])}, {overview.how(strategy)}"
        rows.append([title, *(rates.get(size, "-") for size in sizes)])
    return table(rows, "<" + ">" * len(sizes))


def _health(run: RunReview) -> list[Statement]:
    return [Statement("Health of this machine", run.health.headline)] if run.health else []


def _bullets(findings: Iterable[Statement], after_topic: str = ".") -> str:
    return "\n".join(f"- **{escape(f.topic)}{after_topic}** {escape(f.text)}" for f in findings)


def _wrapped(findings: Iterable[Statement]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _TERMINAL_WIDTH, "- ", "  ", break_long_words=False, break_on_hyphens=False
    )
    return [wrapper.fill(printable(f"{f.topic}: {f.text}")) for f in findings]
