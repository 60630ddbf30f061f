"""Say how to hold and move your data: the choice, its gain, its price and the calls to make.

  cumem advise --bench build/cumem_bench --in 24MiB --out 4KiB --kernel-time 3ms --rate 30
  cumem advise run.json --in 15GB --source file
  cumem advise race.json

--bench races the job on the GPU; arguments after -- then go to the program. Stored runs answer
from a race that they hold, and else by an estimate. They must be of one machine in one state.
"""

import argparse
from pathlib import Path

from cumem.advice import Advisor, Cache, Source, Workload
from cumem.advice.check import check
from cumem.advice.job_estimate import estimate
from cumem.advice.output.advice_text import render_advice
from cumem.advice.output.as_json import advice_json, check_json
from cumem.advice.output.check_text import render_check
from cumem.advice.output.decision_json import decisions_json
from cumem.advice.output.decision_text import render_decision
from cumem.analysis.link import impossible_cases
from cumem.analysis.pooling import PooledRun, check_one_machine
from cumem.analysis.race import Decision, decisions_of
from cumem.analysis.view import View
from cumem.commands import _job
from cumem.commands._outputs import add_output, check_writable, deliver
from cumem.commands._shared import positive_integer, positive_number, program_command
from cumem.errors import CumemError, ExitCode, InputError
from cumem.launcher import Bench
from cumem.reader import read_runs
from cumem.system.process import stop_signals_as_interrupts
from cumem.text.console import note, say, show, warn
from cumem.text.sizes import parse_array_sizes

_RACE_SECONDS = 20
_SPARE_SECONDS = 900  # every strategy gets one round, however long that takes
_RACE_OPTIONS = ("--kernel-file", "--file", "--save", "--time-budget")
_SHARED_OPTIONS = ("--passes", "--source", "--cache")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a file or a folder")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    race = parser.add_argument_group("racing")
    race.add_argument("--bench", metavar="PATH", help="race the job with this cumem_bench")
    add_output(race, "--save", is_result=True, metavar="FILE", help="keep the race's JSON")
    race.add_argument(
        "--time-budget", type=positive_number, metavar="SECONDS", help=f"default: {_RACE_SECONDS}"
    )
    job = parser.add_argument_group("your job")
    for option, details in _job.OPTIONS.items():
        job.add_argument(option, **details)
    job.add_argument(
        "--passes", type=positive_integer, metavar="N", help="reads of the input (default: 1)"
    )
    job.add_argument(
        "--source",
        choices=[source.value for source in Source],
        help="where the input starts: in any buffer that you choose (default), in ordinary memory,"
        " or in files",
    )
    job.add_argument(
        "--cache",
        choices=[cache.value for cache in Cache],
        help="with --source file: whether the files are in the page cache (default: warm)",
    )
    arrays = parser.add_argument_group(
        "vector_add on two arrays in and one out, getting and freeing them included"
    )
    task = arrays.add_mutually_exclusive_group()
    task.add_argument("--size", help="of each array, such as 512MiB; or several: 4k,1M..1G")
    task.add_argument(
        "--check", action="store_const", const=True, help="test that model against job cases"
    )
    arrays.add_argument(
        "--batches", type=positive_integer, metavar="N", help="sets of new inputs (default: 1)"
    )


def run(args: argparse.Namespace) -> ExitCode:
    if args.cache and args.source != Source.FILE.value:
        raise InputError("--cache needs --source file")
    if args.check:
        why = "--check takes its workloads from the runs' job cases"
        _refuse(args, why, "--batches", "--bench", *_SHARED_OPTIONS, *_RACE_OPTIONS, *_job.OPTIONS)
        return _check(args)
    if args.size is not None:
        why = "--size is for vector_add on a stored run; state your own job with --in and --out"
        _refuse(args, why, "--bench", *_RACE_OPTIONS, *_job.OPTIONS)
        return _advise_arrays(args)
    _refuse(args, "only --size counts batches; a job runs on and on", "--batches")
    if args.bench is not None:
        return _race(args)
    _refuse(args, "only a race can do that, with --bench PATH", *_RACE_OPTIONS)
    return _answer(args, _from_stored_runs(args), InputError)


def _refuse(args: argparse.Namespace, why: str, *options: str) -> None:
    if unwanted := _job.given(args, *options):
        raise InputError(f"drop {unwanted[0]}: {why}")


def _read_one_machine(paths: list[str]) -> PooledRun:
    if not paths:
        raise InputError("give a stored RUN, or --bench PATH to race a job")
    launches = read_runs(map(Path, paths))
    doubts = check_one_machine(launches)
    pooled = PooledRun(tuple(launches))
    for warning in doubts + pooled.problems:
        warn(warning)
    if impossible := impossible_cases(pooled):
        name, why = next(iter(impossible.items()))
        warn(f"{len(impossible)} case(s) are left out, first {name}: {why}")
    return pooled


def _race(args: argparse.Namespace) -> ExitCode:
    if args.cache == Cache.COLD.value:
        raise InputError("a race reads cached files; a stored run can estimate --cache cold")
    budget = args.time_budget or _RACE_SECONDS
    flags = [*_job.race_flags(args, _job.job_from(args)), f"--cumem_time_budget={budget:g}"]
    command = program_command(args.bench, args.runs)
    check_writable(args.save)
    say(f"racing, for about {budget:g} s at most")
    with stop_signals_as_interrupts():
        raced = Bench(command, budget + _SPARE_SECONDS).measure("the race", *flags)
    saved = deliver("", [(args.save, raced.data.decode)], ExitCode.OK)
    for problem in raced.run.problems:
        warn(problem)
    decisions = decisions_of(PooledRun((raced.run,)))
    if not decisions:
        raise CumemError(f"{args.bench} {raced.result}, and timed no workload")
    return _answer(args, decisions, CumemError if raced.run.problems else InputError) or saved


def _from_stored_runs(args: argparse.Namespace) -> list[Decision]:
    job = _job.job_from(args) if _job.given(args, *_job.OPTIONS, *_SHARED_OPTIONS) else None
    pooled = _read_one_machine(args.runs)
    races, cache = decisions_of(pooled), Cache(args.cache or Cache.WARM)
    if job:
        same = [race for race in races if race.job == job and race.choice and cache is Cache.WARM]
        return same[:1] or [estimate(pooled.run, job, cache)]
    if not races:
        raise InputError("the runs hold no race: state a job with --in or --out, or give --size")
    return races


def _answer(
    args: argparse.Namespace, decisions: list[Decision], without_choice: type[CumemError]
) -> ExitCode:
    show(decisions_json(decisions) if args.json else "\n".join(map(render_decision, decisions)))
    if not any(decision.choice for decision in decisions):
        raise without_choice("no strategy can be ranked for this job")
    return ExitCode.OK


def _advise_arrays(args: argparse.Namespace) -> ExitCode:
    notes: list[str] = []
    sizes, cache = parse_array_sizes(args.size, notes), Cache(args.cache or Cache.WARM)
    for remark in notes:
        note(f"--size: {remark}")
    source = Source(args.source or Source.ANY)
    workloads = [
        Workload(size, args.batches or 1, args.passes or 1, source, cache) for size in sizes
    ]
    measured = View(_read_one_machine(args.runs)).believed.run
    answers = list(map(Advisor(measured).advise, workloads))
    pages = (render_advice(advice, measured.context.gpu_name) for advice in answers)
    show(advice_json(answers) if args.json else "\n".join(pages))
    if not any(advice.ranking for advice in answers):
        raise InputError("no strategy can be ranked from these runs")
    return ExitCode.OK


def _check(args: argparse.Namespace) -> ExitCode:
    result = check(View(_read_one_machine(args.runs)).believed.run)
    if not result.points and result.unchecked_jobs:
        raise InputError(
            "no job can be checked: a point needs two measured strategies, the advised one among"
            " them, and the model needs its own cases (advise with --size names those that are"
            " lacking)"
        )
    if not result.points:
        raise InputError("the runs have no job case: measure some with --benchmark_filter='^job/'")
    show(check_json(result) if args.json else render_check(result))
    return ExitCode.OK
