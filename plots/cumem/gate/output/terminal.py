"""A short summary that reads as well in a cron mail as on a terminal."""

from cumem.gate.output import wording
from cumem.gate.verdicts import Judgement
from cumem.text.console import printable

_ROWS_IN_A_GROUP = 12


def render_terminal(judgement: Judgement) -> str:
    lines = [f"{wording.coverage(judgement)} ({judgement.title})", wording.headline(judgement)]
    for group in wording.groups(judgement):
        lines += ["", group.heading, *(f"  {line}" for line in _group_lines(judgement, group))]
    if health := wording.health_lines(judgement):
        lines += ["", health[0], *(f"  {line}" for line in health[1:])]
    if command := wording.accept_sickness(judgement):
        lines.append(f"  If the machine is built so: {command}")
    problems = [f"Broken: {problem}" for problem in judgement.problems]
    if remarks := [*problems, *wording.notes(judgement)]:
        lines += ["", *remarks]
    return "".join(f"{printable(line.rstrip())}\n" for line in lines)


def _group_lines(judgement: Judgement, group: wording.Group) -> list[str]:
    shown, rest = group.cases[:_ROWS_IN_A_GROUP], group.cases[_ROWS_IN_A_GROUP:]
    width = max(len(case.name) for case in shown)
    lines = [
        f"{case.verdict.value:<7} {wording.percent(case.change):>8}  {case.name:<{width}}  "
        + "; ".join(filter(None, [wording.before_and_after(case), case.detail]))
        for case in shown
    ]
    if rest:
        lines.append(wording.left_out(rest))
    if group.origin:
        lines += [wording.in_common(judgement, group.cases), wording.beginning(group.origin)]
        commands = wording.commands(judgement, group.cases)
        lines += [f"To {purpose}: {command}" for purpose, command in commands.items()]
    return list(filter(None, lines))
