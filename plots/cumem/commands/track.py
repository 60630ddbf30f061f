"""Record one night's runs and judge them against the history."""

import argparse
from pathlib import Path

from cumem.commands._gate import add_tracking_options, publish, tracking_options
from cumem.errors import ExitCode


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", type=Path, nargs="+", metavar="RUN.json", help="a run, or a folder of runs"
    )
    add_tracking_options(parser)


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.history.raw import RawRun
    from cumem.gate.history.store import History
    from cumem.gate.track import track
    from cumem.reader import launch_files

    options = tracking_options(args)
    runs = [RawRun.read(path) for path in launch_files(args.runs)]
    return publish(track(History(args.history), runs, options), args)
