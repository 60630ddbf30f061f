"""Delete old raw runs from a history, without changing any verdict.

Every night keeps its summary. The last night, accepted nights and the first night of each month
keep their runs too.
"""

import argparse
from datetime import datetime, timedelta, timezone

from cumem.commands._gate import add_history_option
from cumem.commands._shared import positive_number
from cumem.errors import ExitCode
from cumem.text.console import printable, show


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_option(parser)
    parser.add_argument(
        "--older-than",
        type=positive_number,
        default=90,
        metavar="DAYS",
        help="younger nights stay whole (default: %(default)s)",
    )
    parser.add_argument("--dry-run", action="store_true", help="list the files, and delete none")


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.history.store import History
    from cumem.gate.prune import prunable_nights
    from cumem.text.units import amount, counted

    before = datetime.now(timezone.utc) - timedelta(days=args.older_than)
    everything = History(args.history).all_series()
    nights = [night for series in everything for night in prunable_nights(series, before)]
    files = [path for night in nights for path in night.files]
    size = amount(sum(path.stat().st_size for path in files))
    total = f"{counted(len(files), 'run')} of {counted(len(nights), 'night')}, {size}"
    if args.dry_run:
        show("".join(f"{printable(str(path))}\n" for path in files) + f"Would delete {total}.\n")
        return ExitCode.OK
    for night in nights:
        night.series.drop_runs(night.night_id)
    show(f"Deleted {total}.\n")
    return ExitCode.OK
