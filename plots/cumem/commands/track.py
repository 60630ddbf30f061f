"""Record one night's runs and judge them against the history."""

import argparse
from dataclasses import replace
from pathlib import Path

from cumem.commands._gate import add_tracking_options, publish, tracking_options
from cumem.errors import ExitCode


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", type=Path, nargs="+", metavar="RUN.json", help="a run, or a folder of runs"
    )
    parser.add_argument("--dry-run", action="store_true", help="judge the night, and store nothing")
    add_tracking_options(parser)


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.history.raw import RawRun
    from cumem.gate.history.store import History
    from cumem.gate.track import track
    from cumem.reader import launch_files

    options = replace(tracking_options(args), dry_run=args.dry_run)
    runs = [RawRun.read(path) for path in launch_files(args.runs)]
    return publish(track(History(args.history), runs, options), args)
