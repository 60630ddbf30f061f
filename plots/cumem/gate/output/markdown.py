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
    if judgement.problems or judgement.notes:
        lines.append("")
    lines += [f"- **Broken:** {escape(problem)}" for problem in judgement.problems]
    lines += [f"- {escape(note)}" for note in judgement.notes]
    for group in wording.groups(judgement):
        shown, rest = group.cases[:_ROWS_IN_A_GROUP], group.cases[_ROWS_IN_A_GROUP:]
        lines += ["", f"### {escape(group.heading)}", ""]
        lines += ["| case | verdict | change | time | detail |", "|---|---|--:|---|---|"]
        lines += map(_row, shown)
        if group.origin:
            if beginning := wording.beginning(group.origin):
                lines += ["", f"{escape(beginning)}."]
            for purpose, command in wording.commands(judgement, shown).items():
                # Indented, since a name could close a fence.
                lines += ["", f"To {purpose} the cases above:", "", f"    {printable(command)}"]
        if rest:
            lines += ["", wording.left_out(rest)]
    return "\n".join(lines) + "\n"


def _row(case: CaseVerdict) -> str:
    name, times, detail = map(escape, (case.name, wording.before_and_after(case), case.detail))
    return f"| {name} | {wording.verdict(case)} | {wording.change(case)} | {times} | {detail} |"
