"""What `plot` and `report` share: their inputs."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cumem.console import warn

if TYPE_CHECKING:
    from cumem.analysis.pooling import PooledRun


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN.json", help="results files, or folders of them"
    )
    parser.add_argument(
        "--separate",
        action="store_true",
        help="treat each file as a run of its own, even launches of one machine",
    )
    parser.add_argument("--note", default="", metavar="TEXT", help="text to print on every chart")


def read_pooled_runs(args: argparse.Namespace) -> list["PooledRun"]:
    from cumem.analysis.pooling import group_launches
    from cumem.reader import read_runs

    runs = read_runs(args.runs)
    for run in runs:
        for problem in run.problems:
            warn(problem)
    return group_launches(runs, separate=args.separate)
