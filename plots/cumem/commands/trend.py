"""Write one page with the trends of every machine in a history."""

import argparse

from cumem.commands._gate import NIGHTS_SHOWN, add_history_option, trend_page
from cumem.commands._outputs import add_output, check_writable
from cumem.commands._shared import positive_integer
from cumem.errors import ExitCode
from cumem.system.files import write_output


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_option(parser)
    add_output(parser, "-o", "--output", required=True, metavar="FILE.html")
    parser.add_argument("--machine", metavar="NAME", help="default: every machine")
    parser.add_argument(
        "--nights",
        type=positive_integer,
        default=NIGHTS_SHOWN,
        metavar="N",
        help="how many of the latest nights to draw (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> ExitCode:
    check_writable(args.output)
    write_output(args.output, trend_page(args.history, args.nights, args.machine))
    return ExitCode.OK
