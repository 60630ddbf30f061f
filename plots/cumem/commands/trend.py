"""Write one page with the trends of every machine in a history."""

import argparse
from pathlib import Path

from cumem.commands._gate import NIGHTS_SHOWN, add_history_option, trend_page
from cumem.commands._shared import check_outputs, positive_integer, write_output
from cumem.errors import ExitCode


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_option(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html")
    parser.add_argument(
        "--nights",
        type=positive_integer,
        default=NIGHTS_SHOWN,
        metavar="N",
        help="how many of the latest nights to draw (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> ExitCode:
    check_outputs(args.output)
    write_output(args.output, trend_page(args.history, args.nights))
    return ExitCode.OK
