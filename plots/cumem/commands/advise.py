"""Rank the ways to hold and move a workload's data, from a run's measurements.

The workload gets two input arrays and one output array. For each batch it fills the inputs, runs
vector_add over them a number of passes and reads the output. Then it releases the memory.
Several runs must come from one machine in one state; their cases are pooled.
"""

import argparse
import sys
from pathlib import Path

from cumem.advice import Advisor, Cache, Source, Workload
from cumem.advice.check import check
from cumem.advice.output.advice_text import render_advice
from cumem.advice.output.as_json import advice_json, check_json
from cumem.advice.output.check_text import render_check
from cumem.analysis.pooling import check_one_machine
from cumem.commands._shared import positive_integer
from cumem.console import note, warn
from cumem.errors import ExitCode, InputError
from cumem.model import Run, pool_launches
from cumem.reader import read_runs
from cumem.typed_sizes import parse_array_sizes

_WORKLOAD_OPTIONS = ("batches", "passes", "source", "cache")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a file or a folder")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--size", help="of each array, such as 512MiB; or several: 4k,1M..1G")
    task.add_argument(
        "--check", action="store_true", help="test the model against the runs' job cases instead"
    )
    parser.add_argument(
        "--batches", type=positive_integer, metavar="N", help="sets of new inputs (default: 1)"
    )
    parser.add_argument(
        "--passes", type=positive_integer, metavar="N", help="kernels on each batch (default: 1)"
    )
    parser.add_argument(
        "--source",
        choices=[source.value for source in Source],
        help="where the inputs start: in any buffer that you choose (default), in ordinary memory,"
        " or in files",
    )
    parser.add_argument(
        "--cache",
        choices=[cache.value for cache in Cache],
        help="with --source file: whether the files are in the page cache (default: warm)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def run(args: argparse.Namespace) -> ExitCode:
    return _check(args) if args.check else _advise(args)


def _read_one_machine(paths: list[Path]) -> Run:
    launches = read_runs(paths)
    doubts = check_one_machine(launches)
    for warning in doubts + [problem for launch in launches for problem in launch.problems]:
        warn(warning)
    return pool_launches(launches)


def _advise(args: argparse.Namespace) -> ExitCode:
    source = Source(args.source or Source.ANY)
    if args.cache and source is not Source.FILE:
        raise InputError("--cache needs --source file")
    notes: list[str] = []
    sizes, cache = parse_array_sizes(args.size, notes), Cache(args.cache or Cache.WARM)
    for remark in notes:
        note(f"--size: {remark}")
    workloads = [
        Workload(size, args.batches or 1, args.passes or 1, source, cache) for size in sizes
    ]
    measured = _read_one_machine(args.runs)
    answers = list(map(Advisor(measured).advise, workloads))
    pages = (render_advice(advice, measured.context.gpu_name) for advice in answers)
    sys.stdout.write(advice_json(answers) if args.json else "\n".join(pages))
    if not any(advice.ranking for advice in answers):
        sys.stdout.flush()
        raise InputError("no strategy can be ranked from these runs")
    return ExitCode.OK


def _check(args: argparse.Namespace) -> ExitCode:
    for option in _WORKLOAD_OPTIONS:
        if getattr(args, option):
            raise InputError(f"--check takes its workloads from the job cases: drop --{option}")
    result = check(_read_one_machine(args.runs))
    if not result.points and result.unchecked_jobs:
        raise InputError(
            "no job can be checked: a point needs two measured strategies, the advised one among"
            " them, and the model needs its own cases (advise with --size names those that are"
            " lacking)"
        )
    if not result.points:
        raise InputError("the runs have no job case: measure some with --benchmark_filter='^job/'")
    sys.stdout.write(check_json(result) if args.json else render_check(result))
    return ExitCode.OK
