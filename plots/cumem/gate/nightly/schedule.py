"""The course of a night: launches, the doctor, a second look at suspects, tracking."""

from dataclasses import replace

from cumem.errors import CumemError
from cumem.gate.history.raw import RawLaunch
from cumem.gate.history.store import History
from cumem.gate.nightly.bench import Bench
from cumem.gate.nightly.selection import default_filter, exact_filters
from cumem.gate.track import Tonight, TrackOptions
from cumem.gate.verdicts import Judgement
from cumem.names import identity

_RECHECK_LAUNCHES = 2


def measure(
    bench: Bench, case_filter: str | None, launches: int, *, doctor: bool
) -> tuple[list[str], list[RawLaunch]]:
    """The selected names, and the launches that measured them."""
    case_filter = default_filter(bench.catalogue()) if case_filter is None else case_filter
    names = bench.list_cases(case_filter)
    measured = []
    for number in range(1, launches + 1):
        measured += bench.measure(case_filter, f"launch {number} of {launches}")
    if not measured:
        raise CumemError(f"nothing was measured: {'; '.join(bench.problems)}")
    if doctor and any(launch.run.context.get("cumem_schema") for launch in measured):
        measured += bench.ask_doctor()
    return names, measured


def recheck_and_track(
    bench: Bench,
    history: History,
    names: list[str],
    launches: list[RawLaunch],
    options: TrackOptions,
) -> Judgement:
    tonight = Tonight(history, launches, options)
    try:
        judgement = tonight.judge()
        suspects = {case.name for case in judgement.regressions}
        if rechecks := _recheck(bench, suspects, names, launches):
            tonight = Tonight(history, launches + rechecks, options)
    finally:
        tonight.record()  # neither a damaged history nor an interruption may cost the night
    if rechecks:
        judgement = tonight.judge()
        cleared = len(suspects - {case.name for case in judgement.regressions})
        judgement.notes.append(f"Measured {len(suspects)} suspect(s) again; {cleared} cleared.")
    judgement.problems[:0] = bench.problems
    return judgement


def _recheck(
    bench: Bench, suspects: set[str], names: list[str], launches: list[RawLaunch]
) -> list[RawLaunch]:
    rechecks = []
    filters = exact_filters([name for name in names if suspects & {name, identity(name)}])
    for number in range(1, _RECHECK_LAUNCHES + 1):
        for case_filter in filters:
            rechecks += bench.measure(case_filter, f"recheck {number} of {_RECHECK_LAUNCHES}")
    answers = (answer for launch in launches for answer in launch.run.doctor)
    if suspects & {experiment.name for answer in answers for experiment in answer.experiments}:
        rechecks += bench.ask_doctor()
    return [replace(launch, is_recheck=True) for launch in rechecks]
