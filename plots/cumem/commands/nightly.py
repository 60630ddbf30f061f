"""Run the benchmarks, measure suspects again, and track the night.

Arguments after -- go to every run, such as: -- --cumem_device=1
"""

import argparse

from cumem.commands._gate import add_tracking_options, publish, tracking_options
from cumem.commands._shared import positive_integer, positive_number, program_path
from cumem.errors import ExitCode
from cumem.text.console import note

# Every run sets these itself.
_OWN_FLAGS = {
    "--benchmark_filter": "give --filter before it",
    "--benchmark_out": "the runs go to the history",
    "--benchmark_out_format": "the runs go to the history",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bench", required=True, metavar="PATH", help="the benchmark program")
    parser.add_argument(
        "--filter",
        metavar="REGEX",
        help="as --benchmark_filter (default: every family and strategy, at its nightly point)",
    )
    parser.add_argument(
        "--launches",
        type=positive_integer,
        default=5,
        metavar="N",
        help="runs (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=positive_integer,
        default=900,
        metavar="SECONDS",
        help="the limit for one run (default: %(default)s)",
    )
    parser.add_argument(
        "--time-budget",
        type=positive_number,
        default=300,
        metavar="SECONDS",
        help="for measuring suspects again (default: %(default)s)",
    )
    parser.add_argument("--no-doctor", action="store_true", help="do not run --cumem_doctor")
    add_tracking_options(parser)
    parser.add_argument("bench_arguments", nargs="*", metavar="ARGUMENT", help="for the program")


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.gate.history.store import History
    from cumem.gate.nightly.schedule import Nightly
    from cumem.launcher import Bench
    from cumem.system.process import stop_signals_as_interrupts

    for argument in args.bench_arguments:
        if (flag := argument.partition("=")[0]) in _OWN_FLAGS:
            note(f"{flag} has no effect after --: {_OWN_FLAGS[flag]}")
    options = tracking_options(args)
    history = History(args.history)
    history.prepare_for_writing()
    bench = Bench([program_path(args.bench), *args.bench_arguments], args.timeout)
    nightly = Nightly(bench, history, options, args.time_budget)
    with stop_signals_as_interrupts():
        judgement = nightly.run(args.filter, args.launches, doctor=not args.no_doctor)
    return publish(judgement, args)
