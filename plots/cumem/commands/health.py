"""Say whether a machine moves data as its hardware should. It needs no history.

Give it runs, or --bench to measure every GPU from every NUMA node and then all at once. Arguments
after -- then go to every run. Exits 1 for a sick machine, and 4 when it cannot tell.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cumem.commands._outputs import (
    CHART_SUFFIXES,
    add_output,
    check_chart_path,
    check_writable,
    deliver,
    save_chart,
)
from cumem.commands._shared import add_json_option, program_command
from cumem.errors import ExitCode, InputError

if TYPE_CHECKING:
    from cumem.health.machines import Machine


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="*", metavar="RUN.json", help="results files, or folders of them"
    )
    parser.add_argument("--bench", metavar="PATH", help="measure first, with this cumem_bench")
    add_output(parser, "--save", metavar="DIR", help="keep the runs of --bench")
    add_output(
        parser,
        "--chart",
        metavar="FILE",
        help=f"draw what --bench measured, as {', '.join(CHART_SUFFIXES)}",
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.health.machines import exit_code
    from cumem.health.output import render_json, render_text

    check_chart_path(args.chart)
    check_writable(args.save and args.save / "run.json")
    machines, problems = _read(args) if args.bench is None else _measure(args)
    problems += [p for machine in machines for run in machine.runs for p in run.problems]
    summary = (render_json if args.json else render_text)(machines, problems)
    verdict = deliver(summary, [], exit_code(machines, problems))
    drawn = _draw(machines[0], args.chart) if args.chart else ExitCode.OK
    return verdict or drawn


def _read(args: argparse.Namespace) -> tuple[list["Machine"], list[str]]:
    from cumem.health.machines import machines_of
    from cumem.reader import read_runs

    if not args.runs:
        raise InputError("give RUN.json, or --bench PATH to measure first")
    if args.save:
        raise InputError("--save keeps what --bench measures, and --bench is not given")
    machines = machines_of(read_runs(map(Path, args.runs)))
    if args.chart and not (len(machines) == 1 and machines[0].survey):
        raise InputError("--chart draws one machine, from --bench or from the folder that it saved")
    return machines, []


def _measure(args: argparse.Namespace) -> tuple[list["Machine"], list[str]]:
    from cumem.health.machines import surveyed
    from cumem.health.measure import TIMEOUT_SECONDS, Surveyor
    from cumem.launcher import Bench
    from cumem.system.process import stop_signals_as_interrupts

    surveyor = Surveyor(Bench(program_command(args.bench, args.runs), TIMEOUT_SECONDS), args.save)
    with stop_signals_as_interrupts():
        return [surveyed(surveyor.survey())], surveyor.problems


def _draw(machine: "Machine", path: Path) -> ExitCode:
    from cumem.charts.health_matrix import matrix_chart
    from cumem.charts.render import Sheet

    assert machine.survey
    return save_chart(Sheet(path.stem, matrix_chart(machine.survey), machine.title), path)
