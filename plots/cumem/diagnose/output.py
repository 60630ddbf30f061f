"""Diagnoses for the terminal and as JSON, whose keys are public."""

import json
from collections.abc import Sequence
from statistics import mean

from cumem.analysis.intervals import Interval
from cumem.analysis.words import capitalised
from cumem.diagnose import words
from cumem.diagnose.diagnosis import Diagnosis, Finding
from cumem.model.profile import Profile
from cumem.text.plain import labelled, page, paragraph, table
from cumem.text.units import duration, listed, shorten

_ADVICE = "These are the smallest edits. To compare every strategy for this work, run:"
_NOTE = "  The parts can overlap. The predictions leave out the profiler's own cost, about {:.0%}."
_VISIBLE = 0.001  # of a step, or of the time outside them


def render(profile: Profile, diagnoses: Sequence[Diagnosis], cautions: Sequence[str]) -> str:
    sections = []
    for diagnosis in diagnoses:
        about = [listed(words.gpu_names(profile, [diagnosis]), 3), words.basis(diagnosis)]
        heading = [f"Process {shorten(diagnosis.process, 40)}"] * (len(diagnoses) > 1)
        heading += [*paragraph(f"{words.headline(diagnosis)}."), " · ".join(filter(None, about))]
        sections += [heading, _time_table(diagnosis)]
        for place, finding in enumerate(diagnosis.findings, 1):
            lines = labelled(f"{place}. ", _verdict(finding, place > 1))
            if diagnosis.is_worth_changing:
                assumed = f"The fix assumes that {words.ASSUMED[finding.kind]}."
                lines += paragraph(f"{words.extent(finding, diagnosis)}. {assumed}", "   ")
                lines += [
                    f"     {each}" for each in words.lines_to_write(finding, profile.uses_torch)
                ]
            sections.append(lines)
        if dismissed := "; ".join(words.FINDINGS[kind] for kind in diagnosis.dismissed):
            sections.append(paragraph(f"Fixing these would save under 1%: {dismissed}."))
        command = words.advise_command(diagnosis.workload, profile.uses_torch)
        if command and diagnosis.is_worth_changing:
            sections.append([_ADVICE, f"  {command}"])
    return page([*sections, [line for text in cautions for line in paragraph(text)]])


def _verdict(finding: Finding, is_further: bool) -> str:
    name, saved = words.FINDINGS[finding.kind], duration(finding.saved) + " more" * is_further
    if finding.total_speedup:
        saved += f", for {words.gain(finding.total_speedup)}" + " in all" * is_further
    else:
        saved = f"at most {saved}"
    return f"{capitalised(name)}: the fix saves {saved}."


def _time_table(diagnosis: Diagnosis) -> list[str]:
    step, outside = diagnosis.profiled_seconds, diagnosis.outside_seconds

    def row(name: str, seconds: float, other: float) -> list[str]:
        inside, before = (duration(time) if time > 1e-8 else "-" for time in (seconds, other))
        return [name, inside, f"{seconds / step:.0%}", before]

    others = "all other time" if diagnosis.steps.is_loop else "start-up"
    rows = [["", words.unit(diagnosis), "share", others], row("as profiled", step, outside)]
    for name, device, seconds, other in diagnosis.parts:
        if seconds > _VISIBLE * step or other > _VISIBLE * (outside + step):
            which = f" (GPU {device})" * (len(diagnosis.devices) > 1)
            where = " (CPU)" if device is None else which
            rows.append(row(f"  {words.NAMES[name]}{where}", seconds, other))
    return [*table(rows, "<>>>"), _NOTE.format(max(0, 1 - diagnosis.seconds / step))]


def as_json(profile: Profile, diagnoses: Sequence[Diagnosis], cautions: Sequence[str]) -> str:
    """The first process's keys also stand at the top."""
    processes = [_process(profile, diagnosis) for diagnosis in diagnoses]
    document = {**processes[0], "cautions": list(cautions), "processes": processes}
    return json.dumps(document, indent=2) + "\n"


def _process(profile: Profile, diagnosis: Diagnosis) -> dict[str, object]:
    return {
        "process": diagnosis.process,
        "gpus": [{"id": gpu, "name": profile.gpu_names.get(gpu)} for gpu in diagnosis.devices],
        "steps": diagnosis.steady_steps if diagnosis.steps.is_loop else 0,
        "seconds": diagnosis.seconds,
        "profiled_seconds": diagnosis.profiled_seconds,
        "outside_seconds": diagnosis.outside_seconds,
        **_speedup(diagnosis.speedup),
        "worth_changing": diagnosis.is_worth_changing,
        "time": [part._asdict() for part in diagnosis.parts],
        "findings": [
            {
                "kind": finding.kind,
                "saved_seconds": finding.saved if finding.speedup else None,
                **_speedup(finding.speedup),
                "most_saved_seconds": None if finding.speedup else finding.saved,
                "count": finding.count / diagnosis.steady_steps,
                "mean_bytes": round(mean(finding.sizes)) if finding.sizes else None,
                "operator": finding.operator,
                "source": finding.source,
                "assumption": words.ASSUMED[finding.kind],
                "lines": list(words.lines_to_write(finding, profile.uses_torch)),
            }
            for finding in diagnosis.findings
        ],
        "advise_command": words.advise_command(diagnosis.workload, profile.uses_torch),
        "dismissed": list(diagnosis.dismissed),
    }


def _speedup(speedup: Interval | None) -> dict[str, float | None]:
    ends = (speedup.value, speedup.low, speedup.high) if speedup else (None,) * 3
    return dict(zip(("speedup", "speedup_low", "speedup_high"), ends, strict=True))
