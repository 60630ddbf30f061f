"""The findings as Markdown, and the first few of them for a terminal."""

import textwrap
from collections.abc import Iterable

from cumem.analysis.statement import Statement
from cumem.console import printable
from cumem.markdown import escape
from cumem.report.review import Review

_TOP_FINDINGS = 4
_TERMINAL_WIDTH = 96


def render_markdown(review: Review) -> str:
    blocks = [f"# {escape(review.title)}"]
    if review.note:
        blocks.append(f"**Note:** {escape(review.note)}")
    blocks.append(_bullets(review.comparisons))
    for run in review.runs:
        blocks += [f"## {run.label or 'Findings'}", f"Machine: {escape(run.pooled.caption)}"]
        blocks += [_bullets(run.findings), escape(run.repeatability)]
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
            lines.append(f"{run.label}: {run.pooled.caption}")
        lines += _wrapped(run.findings[:_TOP_FINDINGS])
        if run.warnings:
            topics = dict.fromkeys(warning.topic for warning in run.warnings)
            lines += _wrapped([Statement("Warnings on the page", f"{', '.join(topics)}.")])
    return "\n".join(lines)


def _bullets(findings: Iterable[Statement], after_topic: str = ".") -> str:
    return "\n".join(f"- **{escape(f.topic)}{after_topic}** {escape(f.text)}" for f in findings)


def _wrapped(findings: Iterable[Statement]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _TERMINAL_WIDTH, "- ", "  ", break_long_words=False, break_on_hyphens=False
    )
    return [wrapper.fill(printable(f"{f.topic}: {f.text}")) for f in findings]
