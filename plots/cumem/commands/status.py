"""Give one verdict for every machine in a history.

It fails for a machine whose last night has a regression or shows it to be sick, and for one that
has stopped reporting.
"""

import argparse
from datetime import datetime, timedelta, timezone

from cumem.commands._gate import add_history_option
from cumem.commands._outputs import add_output, deliver
from cumem.commands._shared import add_json_option, positive_number
from cumem.errors import ExitCode


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_option(parser)
    parser.add_argument(
        "--stale-after",
        type=positive_number,
        default=3,
        metavar="DAYS",
        help="how old a machine's last night may be (default: %(default)s)",
    )
    add_json_option(parser)
    add_output(parser, "--prometheus", metavar="FILE", help="write gauges for node_exporter")


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.history.store import History
    from cumem.gate.output.fleet import render_fleet, render_fleet_json, render_prometheus
    from cumem.gate.status import fleet_exit_code, fleet_status

    now = datetime.now(timezone.utc)
    nodes = fleet_status(History(args.history), timedelta(days=args.stale_after), now)
    summary = render_fleet_json(nodes) if args.json else render_fleet(nodes)
    files = [(args.prometheus, lambda: render_prometheus(nodes))]
    return deliver(summary, files, fleet_exit_code(nodes))
