"""Thins old raw runs. Verdicts rest on the summaries, which stay."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cumem.gate.history.night_id import time_of
from cumem.gate.history.series import Series


@dataclass(frozen=True)
class Prunable:
    series: Series
    night_id: str
    files: list[Path]


def prunable_nights(series: Series, before: datetime) -> Iterator[Prunable]:
    """The last night, accepted ones and the first of each month keep their runs."""
    ids = series.night_ids()
    first_of_month = {f"{time_of(night_id):%Y%m}": night_id for night_id in reversed(ids)}
    kept = {*ids[-1:], *first_of_month.values(), *(a.night for a in series.read_acceptances())}
    for night_id in ids:
        if night_id in kept or time_of(night_id) >= before:
            continue
        if (files := series.raw_files(night_id)) and series.has_sound_summary(night_id):
            yield Prunable(series, night_id, files)
