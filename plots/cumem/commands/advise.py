"""Say how to hold and move your data: the choice, its gain, its price and the calls to make.

  cumem advise --bench build/cumem_bench --in 24MiB --out 4KiB --kernel-time 3ms --rate 30
  cumem advise run.json --in 15GB --source file
  cumem advise run.json --size 16MiB --batches 100
  cumem advise run.json --in 32x1080x1920x3 --source pageable --buffers new --framework torch
  cumem advise saved.json

--bench measures the workload on the GPU; arguments after -- then go to the program. Stored runs
answer from a measurement that they hold, and else by an estimate. They must be of one machine in
one state.
"""

import argparse
from dataclasses import replace

from cumem.advice import Advisor, Decision
from cumem.advice.as_json import check_json, decisions_json
from cumem.advice.check import check
from cumem.advice.frameworks import FRAMEWORKS
from cumem.advice.in_framework import measuring_flags
from cumem.advice.terminal import render_check, render_decision
from cumem.analysis.pooling import PooledRun
from cumem.analysis.view import View
from cumem.commands._outputs import add_output, check_writable, deliver
from cumem.commands._shared import (
    add_json_option,
    positive_number,
    program_command,
    read_one_machine,
)
from cumem.commands._workload import OPTIONS, given, refuse, workloads_from
from cumem.errors import CumemError, ExitCode, InputError
from cumem.system.process import stop_signals_as_interrupts
from cumem.text.console import show, warn

_BUDGET_SECONDS = 30
_BENCH_OPTIONS = ("--kernel-file", "--file", "--save", "--time-budget")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a file or a folder")
    add_json_option(parser)
    parser.add_argument(
        "--check", action="store_true", help="test the model against the runs' measured workloads"
    )
    parser.add_argument(
        "--framework",
        choices=list(FRAMEWORKS),
        help="choose only among what this framework can do, and print the Python to write",
    )
    bench = parser.add_argument_group("measuring")
    bench.add_argument("--bench", metavar="PATH", help="measure the workload with this cumem_bench")
    add_output(bench, "--save", is_result=True, metavar="FILE", help="keep the measurement's JSON")
    bench.add_argument(
        "--time-budget",
        type=positive_number,
        metavar="SECONDS",
        help=f"how long to measure (default: {_BUDGET_SECONDS})",
    )
    workload = parser.add_argument_group("your workload")
    for option, details in OPTIONS.items():
        workload.add_argument(option, **details)


def run(args: argparse.Namespace) -> ExitCode:
    if args.check:
        why = "--check takes its workloads from the runs"
        refuse(args, why, "--bench", "--framework", *OPTIONS, *_BENCH_OPTIONS)
        return _check(args)
    if args.bench is not None:
        return _measure(args)
    refuse(args, "only a measurement can do that, with --bench PATH", *_BENCH_OPTIONS)
    workloads = workloads_from(args) if given(args, *OPTIONS) else []
    advisor = Advisor(_stored_runs(args.runs), FRAMEWORKS.get(args.framework))
    if not (decisions := list(map(advisor.decide, workloads)) or advisor.measured_answers()):
        raise InputError("the runs measured no workload: state one with --in, --out or --size")
    return _answer(args, decisions, InputError)


def _stored_runs(paths: list[str]) -> View:
    if not paths:
        raise InputError("give a stored RUN, or --bench PATH to measure a workload")
    return read_one_machine(paths)


def _measure(args: argparse.Namespace) -> ExitCode:
    workload, *others = workloads_from(args)
    if others or (workload.size and workload.cache == "cold"):
        raise InputError("--bench with --size measures one size, and cached files only")
    if not workload.size:
        refuse(args, "a measurement times one batch of many, and the set-up apart", "--batches")
    # The program measures the disk only for one batch at a time.
    if workload.source == "file" and not args.cache and workload.lanes == 1 and not workload.rate:
        workload = replace(workload, cache="both")
    files = {"kernel": args.kernel_file, "file": args.file}
    flags = workload.flags(args.tolerance)
    flags += [f"--cumem_{flag}={path}" for flag, path in files.items() if path]
    if framework := FRAMEWORKS.get(args.framework):
        flags = measuring_flags(framework, workload, flags)
    command = program_command(args.bench, args.runs)
    check_writable(args.save)

    from cumem.advice.bench import measure

    with stop_signals_as_interrupts():
        measured = measure(command, flags, args.time_budget or _BUDGET_SECONDS, framework)
    saved = deliver("", [(args.save, measured.data.decode)], ExitCode.OK)
    for problem in measured.run.problems:
        warn(problem)
    if not (decisions := Advisor(View(PooledRun((measured.run,))), framework).measured_answers()):
        raise CumemError(f"{args.bench} {measured.result}, and timed no workload")
    return _answer(args, decisions, CumemError if measured.run.problems else InputError) or saved


def _answer(
    args: argparse.Namespace, decisions: list[Decision], without_choice: type[CumemError]
) -> ExitCode:
    show(decisions_json(decisions) if args.json else "\n".join(map(render_decision, decisions)))
    if not any(decision.choice for decision in decisions):
        raise without_choice("no strategy can be ranked for this workload")
    return ExitCode.OK


def _check(args: argparse.Namespace) -> ExitCode:
    result = check(Advisor(_stored_runs(args.runs)))
    if not result.points and result.unchecked:
        raise InputError(
            "nothing can be checked: a workload needs two measured strategies, the advised one"
            " among them, and the model needs its own cases (advise with --size names those that"
            " are lacking)"
        )
    if not result.points:
        raise InputError("the runs have no job or workload case to check the model against")
    show(check_json(result) if args.json else render_check(result))
    return ExitCode.OK
