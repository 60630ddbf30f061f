"""What a results file holds, as plain data: runs, cases, their names and the catalogue."""

from cumem.model.run import (
    Case,
    Context,
    DoctorAnswer,
    Experiment,
    Run,
    Status,
    pool_cases,
    pool_runs,
)

__all__ = [
    "Case",
    "Context",
    "DoctorAnswer",
    "Experiment",
    "Run",
    "Status",
    "pool_cases",
    "pool_runs",
]
