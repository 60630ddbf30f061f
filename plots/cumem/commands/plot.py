"""Draw comparison charts of one or more runs.

The first is the overview. Files from one machine are pooled. Other runs get a folder each, run1,
run2 and so on, beside charts that compare them. Prints the path of each file that it writes.
"""

import argparse

from cumem.commands._charts import add_inputs, read_views
from cumem.commands._outputs import add_output
from cumem.errors import ExitCode, InputError
from cumem.text.console import printable, say, show, warn

_FORMATS = ("png", "svg", "pdf")


def configure(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "-o", "--output", required=True, metavar="DIR")
    parser.add_argument(
        "--format",
        type=_formats,
        default="png",
        metavar=",".join(_FORMATS),
        help="one or more file formats (default: png)",
    )
    parser.add_argument("--title", metavar="TEXT", help="the title of the overview")
    parser.add_argument("--brief", action="store_true", help="draw only the main charts")
    add_inputs(parser)


def _formats(text: str) -> list[str]:
    formats = list(dict.fromkeys(part.strip().lower() for part in text.split(",")))
    for name in formats:
        if name not in _FORMATS:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(_FORMATS)}")
    return formats


def run(args: argparse.Namespace) -> ExitCode:
    if args.output.exists() and not args.output.is_dir():
        raise InputError(f"{args.output} is not a folder")
    views = [view for view in read_views(args) if view.whole.run.cases]

    from cumem.advice.summary import forecast_of
    from cumem.charts.notes import uncharted_notes
    from cumem.charts.parallel import render_all
    from cumem.charts.sheets import all_sheets
    from cumem.system.files import write_file

    for number, view in enumerate(views, start=1):
        for note in uncharted_notes(view.families):
            say(f"run {number}: {note}" if len(views) > 1 else note)
    sheets = all_sheets({view: forecast_of(view) for view in views}, args.note, brief=args.brief)
    if not sheets:
        warn("no case was measured, so there is nothing to draw")
    elif args.title is not None:
        sheets[0] = sheets[0].titled(args.title)
    for sheet, files in zip(sheets, render_all(sheets, args.format), strict=True):
        for suffix, data in files.items():
            path = args.output / f"{sheet.name}.{suffix}"
            write_file(path, data)
            show(f"{printable(str(path))}\n")
    return ExitCode.OK
