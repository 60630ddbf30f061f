"""Read a profile of your application, and say what each fix to its copies would gain.

  cumem diagnose trace.json.gz run.json
  cumem diagnose report.sqlite --bench build/cumem_bench

PROFILE is a torch.profiler trace, or what `nsys export --type sqlite` writes. Prices come from
stored runs of one machine, or from --bench; arguments after -- then go to the program. With
neither, the findings have no price.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from cumem.commands._outputs import CHART_SUFFIXES, add_output, check_chart_path, save_chart
from cumem.commands._shared import add_json_option, program_command, read_one_machine
from cumem.errors import ExitCode, InputError
from cumem.text.console import say, show, warn

_QUIET_SECONDS = 2


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("profile", type=Path, metavar="PROFILE")
    parser.add_argument(
        "runs", nargs="*", metavar="RUN", help="a results file, or a folder of them"
    )
    parser.add_argument(
        "--bench", metavar="PATH", help="measure the profile's sizes with this cumem_bench"
    )
    add_json_option(parser)
    formats = ", ".join(CHART_SUFFIXES)
    add_output(parser, "-o", "--output", metavar="FILE", help=f"draw one slide, as {formats}")


def run(args: argparse.Namespace) -> ExitCode:
    from cumem.advice.survey import Survey
    from cumem.analysis.pooling import PooledRun
    from cumem.analysis.view import View
    from cumem.diagnose import output, words
    from cumem.diagnose.diagnosis import Analysis
    from cumem.diagnose.prices import Prices, measure
    from cumem.reader.profile import read_profile
    from cumem.system.process import stop_signals_as_interrupts

    command = program_command(args.bench, args.runs) if args.bench is not None else None
    view = read_one_machine(args.runs) if args.runs and not command else None
    check_chart_path(args.output)
    if args.output and not (view or command):
        raise InputError("the slide needs prices: give a stored RUN, or --bench PATH")
    profile = read_profile(args.profile, _progress())
    analyses = [Analysis(name, process) for name, process in profile.processes.items()]
    if command:
        say("measuring the profile's sizes")
        with stop_signals_as_interrupts():
            measured = measure(command, [cure for each in analyses for cure in each.cures])
        for problem in measured.run.problems:
            warn(problem)
        view = View(PooledRun((measured.run,)))
    prices = Prices(Survey(view.believed.run) if view else None)
    diagnoses = [analysis.diagnose(prices) for analysis in analyses]
    diagnoses.sort(key=lambda diagnosis: -round(diagnosis.most_speedup, 2))
    run_gpu = (view.whole.context.gpu_name or "an unknown GPU") if view else None
    cautions = list(words.cautions(profile, diagnoses, run_gpu))
    show((output.as_json if args.json else output.render)(profile, diagnoses, cautions))
    if not (args.output and view):
        return ExitCode.OK

    from cumem.charts.fixes import fixes_chart
    from cumem.charts.render import Sheet

    subject = args.profile.name + f", process {diagnoses[0].process}" * (len(diagnoses) > 1)
    chart = fixes_chart(diagnoses[0], subject)
    return save_chart(Sheet("diagnose", chart, f"Prices: {view.caption}", cautions), args.output)


def _progress() -> Callable[[float], None]:
    said, began = 0, monotonic()

    def tell(share: float) -> None:
        nonlocal said
        if (tenths := int(10 * share)) > said and monotonic() > began + _QUIET_SECONDS:
            said = tenths
            say(f"read {share:.0%} of the profile")

    return tell
