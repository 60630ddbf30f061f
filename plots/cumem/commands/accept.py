"""Take an intended change as the new baseline.

The last tracked night becomes the baseline of every case that PATTERN matches.
"""

import argparse

from cumem.commands._gate import add_history_option
from cumem.errors import ExitCode, InputError
from cumem.text.console import printable, show


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pattern",
        metavar="PATTERN",
        help="a case's name, or a regular expression to search for in the names",
    )
    add_history_option(parser)
    parser.add_argument("--reason", default="", metavar="TEXT", help="kept in the history")
    parser.add_argument(
        "--dry-run", action="store_true", help="only list the cases; it needs no reason"
    )
    machines = parser.add_mutually_exclusive_group()
    machines.add_argument(
        "--machine", metavar="NAME", help="default: the history's only machine, or else this host"
    )
    machines.add_argument("--all-machines", action="store_true", help="for a whole fleet")


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.accept import choose_series, plan_resets
    from cumem.gate.history.store import History
    from cumem.gate.output.wording import percent, worst_first

    if not (args.dry_run or args.reason.strip()):
        raise InputError("--reason must say why the change is intended")
    history = History(args.history)
    chosen = history.all_series() if args.all_machines else choose_series(history, args.machine)
    for reset in plan_resets(history, chosen, args.pattern):
        if not args.dry_run:
            reset.record(args.pattern, args.reason)
        where = f"{reset.series.machine}/{reset.series.path.name}"
        done = "would accept" if args.dry_run else "accepted"
        lines = [f"{where}: {done} {len(reset.cases)} case(s)"]
        for case in worst_first(reset.cases):
            was = f"{case.verdict.value} {percent(case.change)}".strip()
            lines.append(f"  {case.name} (was {was})")
        show("".join(f"{printable(line)}\n" for line in lines))
    return ExitCode.OK
