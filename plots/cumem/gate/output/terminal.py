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
    if remarks := [*(f"Broken: {problem}" for problem in judgement.problems), *judgement.notes]:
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
    if group.origin:
        lines.append(wording.beginning(group.origin))
        those = f" those {len(shown)}" if rest else ""
        commands = wording.commands(judgement, shown)
        lines += [f"To {purpose}{those}: {command}" for purpose, command in commands.items()]
    if rest:
        lines.append(wording.left_out(rest))
    return list(filter(None, lines))
