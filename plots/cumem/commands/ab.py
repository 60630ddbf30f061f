"""Measure two commands in turns, and say for each case whether B is slower than A.

Each command runs cumem_bench: two builds, or one under other flags, variables or placement. It is
split as a shell would split it, and run with no shell. Exit codes are those of compare.

  cumem ab build/cumem_bench 'numactl -N1 build/cumem_bench' --filter '^transfer_h2d/.*16MiB'
"""

import argparse
import re
import shlex
import signal

from cumem.commands._gate import add_output_options, publish
from cumem.commands._outputs import (
    CHART_SUFFIXES,
    add_output,
    check_chart_path,
    check_writable,
    save_chart,
)
from cumem.commands._shared import positive_number


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", type=_words, metavar="'COMMAND A'", help="the reference")
    parser.add_argument("b", type=_words, metavar="'COMMAND B'", help="the one to judge")
    parser.add_argument("--filter", metavar="REGEX", help="the cases, as --benchmark_filter")
    parser.add_argument(
        "--threshold",
        type=lambda text: positive_number(text.removesuffix("%")) / 100,
        default=0.03,
        metavar="PERCENT",
        help="the smallest change in time that counts (default: 3)",
    )
    parser.add_argument(
        "--time-budget",
        type=lambda text: positive_number(text.removesuffix("s")),
        default=60,
        metavar="SECONDS",
        help="when to stop, if some cases are still undecided (default: 60)",
    )
    add_output_options(parser)
    add_output(
        parser, "--chart", metavar="FILE", help=f"draw the changes, as {', '.join(CHART_SUFFIXES)}"
    )


def run(args: argparse.Namespace) -> int:
    from cumem.ab.measure import plan
    from cumem.ab.terminal import Progress, render_table
    from cumem.ab.verdicts import judgement_of
    from cumem.system.process import stop_signals_as_interrupts

    check_chart_path(args.chart)
    check_writable(args.markdown, args.junit)
    progress, interrupted = Progress(), False
    with stop_signals_as_interrupts():
        experiment = plan((args.a, args.b), args.filter, args.threshold, args.time_budget)
        try:
            experiment.measure(progress.update)
        except KeyboardInterrupt:
            experiment.problem, interrupted = "it was interrupted", True
        finally:
            progress.clear()
    judgement = judgement_of(experiment)
    code = publish(judgement, args, render_table(judgement, args.threshold))
    if args.chart:
        from cumem.charts.changes import changes_chart
        from cumem.charts.render import Sheet

        sheet = Sheet("ab", changes_chart(judgement, args.threshold), experiment.machine)
        drawn = save_chart(sheet, args.chart)
        code = code or drawn
    return 128 + signal.SIGINT if interrupted else code


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{command}: {str(error).lower()}") from None
    if not words:
        raise argparse.ArgumentTypeError("it is empty")
    if re.match(r"\w+=", words[0]):
        raise argparse.ArgumentTypeError(f"no shell runs it, so write 'env {command}'")
    return words
