"""Runs, sorted into the machines that they are from."""

from collections.abc import Sequence
from dataclasses import dataclass

from cumem.analysis.points import grouped
from cumem.analysis.pooling import PooledRun, group_runs
from cumem.errors import ExitCode, InputError
from cumem.health import Health, Verdict, health_of
from cumem.health.survey import SURVEY, Survey
from cumem.model import Run
from cumem.text.units import counted


@dataclass(frozen=True)
class Machine:
    title: str
    health: Health
    runs: Sequence[Run]
    survey: Survey | None = None


def machines_of(runs: Sequence[Run]) -> list[Machine]:
    if foreign := [run for run in runs if not run.context.is_cumem_bench]:
        raise InputError(f"{foreign[0].source}: cumem_bench did not write it")
    by_survey = grouped(runs, lambda run: run.context.get(SURVEY))
    # The checks read pinned copies, which the tuning flags do not affect.
    pools = group_runs(by_survey.pop(None, []), ignoring="cumem_tuning")
    plain = [pooled for pooled in pools if pooled.run.cases]
    machines = [Machine(_title(pooled), health_of(pooled), pooled.runs) for pooled in plain]
    surveys = [Survey(tuple(own)) for own in by_survey.values()]
    machines += [surveyed(survey) for survey in surveys if survey.gpus]
    if not machines:
        raise InputError("no file holds a GPU's own transfers; measure with --bench PATH")
    return machines


def surveyed(survey: Survey) -> Machine:
    title = _title(survey.gpus[0].home.pooled)
    if others := len(survey.gpus) - 1:
        title += f" · and {counted(others, 'more GPU')}"
    return Machine(title, survey.health, survey.runs, survey)


def exit_code(machines: Sequence[Machine], problems: Sequence[str]) -> ExitCode:
    verdicts = {machine.health.verdict for machine in machines}
    if Verdict.SICK in verdicts:
        return ExitCode.REGRESSION
    return ExitCode.BROKEN if problems or Verdict.UNKNOWN in verdicts else ExitCode.OK


def _title(pooled: PooledRun) -> str:
    return f"{pooled.context.get('host_name') or 'unknown host'}: {pooled.caption}"
