"""A summary for a CI job's page."""

from cumem.gate.output import wording
from cumem.gate.verdicts import CaseVerdict, Judgement
from cumem.text.console import printable
from cumem.text.markdown import escape

_ROWS_IN_A_GROUP = 100


def render_markdown(judgement: Judgement) -> str:
    heading = f"## {wording.coverage(judgement)}. {wording.headline(judgement)}"
    lines = [heading, "", escape(judgement.title)]
    if health := wording.health_lines(judgement):
        lines += ["", escape(" ".join(health))]
    if command := wording.accept_sickness(judgement):
        lines += ["", "If the machine is built so:", "", f"    {printable(command)}"]
    notes = wording.notes(judgement)
    if judgement.problems or notes:
        lines.append("")
    lines += [f"- **Broken:** {escape(problem)}" for problem in judgement.problems]
    lines += [f"- {escape(note)}" for note in notes]
    for group in wording.groups(judgement):
        shown, rest = group.cases[:_ROWS_IN_A_GROUP], group.cases[_ROWS_IN_A_GROUP:]
        lines += ["", f"### {escape(group.heading)}", ""]
        lines += ["| case | verdict | change | time | detail |", "|---|---|--:|---|---|"]
        lines += map(_row, shown)
        if rest:
            lines += ["", wording.left_out(rest)]
        if group.origin:
            sentences = [wording.in_common(judgement, group.cases), wording.beginning(group.origin)]
            for sentence in filter(None, sentences):
                lines += ["", f"{escape(sentence)}."]
            for purpose, command in wording.commands(judgement, group.cases).items():
                # Indented, since a name could close a fence.
                lines += ["", f"To {purpose} these cases:", "", f"    {printable(command)}"]
    return "\n".join(lines) + "\n"


def _row(case: CaseVerdict) -> str:
    name, times, detail = map(escape, (case.name, wording.before_and_after(case), case.detail))
    return f"| {name} | {wording.verdict(case)} | {wording.change(case)} | {times} | {detail} |"
