"""The output of `--json`."""

import json

from cumem.gate.output.wording import commands, notes
from cumem.gate.verdicts import CaseVerdict, Judgement


def render_json(judgement: Judgement) -> str:
    document = {
        "judged_cases": judgement.judged,
        "baseline_nights": judgement.baseline_nights,
        "cases": [_case_fields(judgement, case) for case in judgement.cases],
        "doubt": judgement.doubt or None,
        "problems": judgement.problems,
        "notes": notes(judgement),
        "health": judgement.health and judgement.health.as_json(),
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _case_fields(judgement: Judgement, case: CaseVerdict) -> dict[str, object]:
    is_regression = case.verdict.is_regression and not judgement.across_machines
    to_type = commands(judgement, [case]) if is_regression else {}
    low, high = case.interval or (None, None)
    return {
        "name": case.name,
        "verdict": case.verdict.value,
        "change": case.change,
        **({"change_low": low, "change_high": high} if judgement.in_turns else {}),
        "detail": case.detail or None,
        **{key: value or None for key, value in vars(case.origin).items()},
        "before_seconds": case.before_seconds,
        "after_seconds": case.after_seconds,
        "reproduce": to_type.get("reproduce"),
        "accept": to_type.get("accept"),
    }
