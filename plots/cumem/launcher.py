"""Starts the benchmark program, and reads back what it wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from cumem.errors import CumemError, InputError
from cumem.model import Run
from cumem.model.catalogue import Catalogue
from cumem.reader import parse_run, read_bytes
from cumem.reader.catalogue import parse_description
from cumem.system.process import ProcessResult, run_process
from cumem.text.console import note, say

_MESSAGE = "cumem_bench: "
_NOTE = f"{_MESSAGE}note: "


class BenchExit(IntEnum):
    OK = 0
    FAILED_CASE = 1
    BAD_USAGE = 2
    NO_GPU = 3


@dataclass(frozen=True)
class Measurement:
    data: bytes
    run: Run
    result: ProcessResult


class NoResultError(CumemError):
    """The program ended without a results file that can be read."""

    def __init__(self, message: str, result: ProcessResult) -> None:
        super().__init__(message)
        self.result = result


@dataclass
class Bench:
    command: Sequence[str]
    timeout_seconds: float
    """For each process."""
    _has_shown_notes: bool = field(default=False, init=False)

    def catalogue(self) -> Catalogue:
        result = self._ask("its catalogue", "--cumem_describe")
        if result.status:
            raise InputError(
                f"asked for its catalogue, {self.command[0]} {result}; a program that has none"
                " needs --filter"
            )
        return parse_description(result.output)

    def list_cases(self, case_filter: str | None = None) -> list[str]:
        flags = [] if case_filter is None else [f"--benchmark_filter={case_filter}"]
        result = self._ask("its cases", *flags, "--benchmark_list_tests=true")
        self._show_notes(result)
        names = [line for line in result.output.splitlines() if line.strip()]
        if result.status == BenchExit.BAD_USAGE or not names:
            raise InputError(f"{self.command[0]} lists no case (see --filter); it {result}")
        return names

    def measure(self, label: str, *flags: str, needs_gpu: bool = True) -> Measurement:
        """Failed cases and a run that was cut short are the caller's to judge: `Run.problems`."""
        with TemporaryDirectory(prefix="cumem-") as folder:
            out = Path(folder) / "run.json"
            result = self._run(*flags, f"--benchmark_out={out}", "--benchmark_out_format=json")
            self.check(label, result, needs_gpu=needs_gpu)
            try:
                data = read_bytes(out)
                return Measurement(data, parse_run(data, label), result)
            except InputError:
                message = f"{label}: {self.command[0]} {result}, and left no result"
                raise NoResultError(message, result) from None

    def check(self, label: str, result: ProcessResult, *, needs_gpu: bool = True) -> None:
        """Raises if the program refused its arguments, or found no GPU."""
        self._show_notes(result)
        if result.status == BenchExit.BAD_USAGE:
            if len(said := [line for line in result.error_lines if not line.startswith(_NOTE)]) > 1:
                for line in said:  # such as a compiler's message
                    say(line)
            raise InputError(f"{self.command[0]} refused: {_complaint(result).rstrip(':')}")
        if result.status == BenchExit.NO_GPU and needs_gpu:
            raise CumemError(f"{label}: {_complaint(result).partition('. Cases')[0]}")

    def _show_notes(self, result: ProcessResult) -> None:
        """They say how the program took the user's arguments, so those of one process suffice."""
        for line in () if self._has_shown_notes else result.error_lines:
            if line.startswith(_NOTE):
                note(line.removeprefix(_NOTE))
        self._has_shown_notes = True

    def _ask(self, what: str, *flags: str) -> ProcessResult:
        result = self._run(*flags)
        if result.status not in set(BenchExit):
            raise CumemError(f"asked for {what}, {self.command[0]} {result}")
        return result

    def _run(self, *flags: str) -> ProcessResult:
        return run_process([*self.command, *flags], self.timeout_seconds)


def _complaint(result: ProcessResult) -> str:
    own = (line for line in result.error_lines if line.startswith(_MESSAGE))
    errors = (line.removeprefix(_MESSAGE) for line in own if not line.startswith(_NOTE))
    return next(errors, f"it {result}")
