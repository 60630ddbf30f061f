"""The verdicts, for a terminal and as JSON."""

import json
from collections.abc import Iterator, Sequence

from cumem.analysis.link import D2H, DUPLEX, H2D
from cumem.health import Check, Verdict
from cumem.health.evidence import Evidence
from cumem.health.machines import Machine
from cumem.health.matrix import Entry, matrix_of
from cumem.health.survey import ANY_NODE, Gpu, Survey
from cumem.text.plain import labelled, page, paragraph, table
from cumem.text.units import GIGA, number

_RATE_KEYS = {"to_device": H2D, "to_host": D2H, "duplex": DUPLEX}


def render_text(machines: Sequence[Machine], problems: Sequence[str]) -> str:
    sections = []
    for machine in machines:
        sections.append([*paragraph(machine.health.headline), *paragraph(machine.title)])
        if machine.survey and len(machine.survey.gpus) * len(machine.survey.nodes) > 1:
            sections.append(_matrix_lines(machine.survey))
        sections.append(list(_check_lines(machine.health.checks)))
    return page([*sections, [line for p in problems for line in paragraph(f"Broken: {p}")]])


def render_json(machines: Sequence[Machine], problems: Sequence[str]) -> str:
    verdicts = {machine.health.verdict for machine in machines}
    worst = next(v for v in (Verdict.SICK, Verdict.UNKNOWN, Verdict.HEALTHY) if v in verdicts)
    listed = [
        {
            "title": machine.title,
            "sources": [run.source for run in machine.runs],
            **machine.health.as_json(),
            "gpus": [_gpu_fields(gpu) for gpu in machine.survey.gpus] if machine.survey else [],
        }
        for machine in machines
    ]
    document = {"verdict": worst.value, "machines": listed, "problems": problems}
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _check_lines(checks: Sequence[Check]) -> Iterator[str]:
    """Neighbours with one cause have it said once, after the last of them."""
    for check, following in zip(checks, [*checks[1:], None], strict=True):
        label = f"  {check.state.value:<7}  "
        yield from labelled(label, check.text)
        if not following or (following.cause, following.remedy) != (check.cause, check.remedy):
            for sentence in check.explanation:
                yield from labelled(" " * len(label), sentence)


def _matrix_lines(survey: Survey) -> list[str]:
    matrix = matrix_of(survey)
    rows = [
        ["GB/s", *(direction for _, direction in matrix.columns)],
        ["", *(place for place, _ in matrix.columns)],
        *([name, *map(_cell, row)] for name, row in zip(matrix.rows, matrix.entries, strict=True)),
    ]
    has_mark = any(entry.is_own_node for row in matrix.entries for entry in row)
    return table(rows, "<" + ">" * len(matrix.columns)) + ["  * the GPU's own node"] * has_mark


def _cell(entry: Entry) -> str:
    figure = number(entry.bytes_per_second / GIGA) if entry.bytes_per_second else "-"
    return figure + ("*" if entry.is_own_node else " ")


def _gpu_fields(gpu: Gpu) -> dict[str, object]:
    return {
        "device": gpu.device,
        "name": gpu.home.fact("gpu_name"),
        "uuid": gpu.home.fact("gpu_uuid"),
        "numa_node": gpu.own_node,
        "alone": [
            {"numa_node": None if node == ANY_NODE else node, **_rates(evidence)}
            for node, evidence in gpu.by_node.items()
        ],
        "together": _rates(gpu.together) if gpu.together else None,
    }


def _rates(evidence: Evidence) -> dict[str, float | None]:
    return {f"{key}_bytes_per_second": evidence.pinned_rate(f) for key, f in _RATE_KEYS.items()}
