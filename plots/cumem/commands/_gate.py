"""The options and the output that the gate's commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cumem.commands._outputs import add_output, deliver
from cumem.commands._shared import add_json_option
from cumem.errors import ExitCode
from cumem.text.console import printable, warn

if TYPE_CHECKING:
    from cumem.gate.track import TrackOptions
    from cumem.gate.verdicts import Judgement

NIGHTS_SHOWN = 120


def add_history_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--history", type=Path, required=True, metavar="DIR", help="the folder of tracked nights"
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)
    add_output(parser, "--markdown", metavar="FILE", help="write a CI summary")
    add_output(parser, "--junit", metavar="FILE", help="write JUnit XML")
    parser.set_defaults(html=None)


def add_tracking_options(parser: argparse.ArgumentParser) -> None:
    add_history_option(parser)
    parser.add_argument(
        "--machine", metavar="NAME", help="default: the one that has this GPU, or else the host"
    )
    parser.add_argument(
        "--commit",
        default="",
        metavar="TEXT",
        help="what was measured (default: context key commit)",
    )
    parser.add_argument(
        "--require-baseline",
        action="store_true",
        help="exit 4 when it cannot rule out a regression",
    )
    add_output_options(parser)
    add_output(parser, "--html", metavar="FILE", help="write the trend page")


def tracking_options(args: argparse.Namespace) -> "TrackOptions":
    from cumem.gate.history.store import machine_folder
    from cumem.gate.track import TrackOptions

    if args.machine is not None:
        machine_folder(args.machine)  # refuse a bad name before measuring, not after
    return TrackOptions(args.machine, printable(args.commit.strip()), args.require_baseline)


def trend_page(history: Path, nights_shown: int = NIGHTS_SHOWN, machine: str | None = None) -> str:
    from cumem.gate.history.store import History
    from cumem.gate.trend.page import render_trend

    return render_trend(History(history), nights_shown, machine)


def publish(judgement: "Judgement", args: argparse.Namespace, text: str = "") -> ExitCode:
    """`text` replaces the summary for a terminal."""
    from cumem.gate.output.as_json import render_json
    from cumem.gate.output.junit import render_junit
    from cumem.gate.output.markdown import render_markdown
    from cumem.gate.output.terminal import render_terminal

    if args.json:
        for problem in judgement.problems:
            warn(problem)
    summary = render_json(judgement) if args.json else text or render_terminal(judgement)
    files = [
        (args.markdown, lambda: render_markdown(judgement)),
        (args.junit, lambda: render_junit(judgement)),
        (args.html, lambda: trend_page(args.history)),
    ]
    return deliver(summary, files, judgement.exit_code)
