"""Compare two runs, and fail on a regression.

Each side is a results file, or better a folder with the files of several runs.
"""

import argparse
from pathlib import Path

from cumem.commands._gate import add_output_options, publish
from cumem.commands._shared import positive_number
from cumem.errors import ExitCode


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the reference run")
    parser.add_argument("new", type=Path, metavar="NEW", help="the run to judge")
    parser.add_argument(
        "--filter", metavar="REGEX", help="a case's name, or an expression to search the names for"
    )
    parser.add_argument(
        "--threshold",
        type=lambda text: positive_number(text.removesuffix("%")) / 100,
        metavar="PERCENT",
        help="the smallest change in time that counts",
    )
    parser.add_argument(
        "--across-machines",
        action="store_true",
        help="compare two machines, even of different GPU models; a slower one does not fail",
    )
    add_output_options(parser)


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.compare import CompareOptions, compare

    options = CompareOptions(args.filter, args.threshold, args.across_machines)
    return publish(compare(args.old, args.new, options), args)
