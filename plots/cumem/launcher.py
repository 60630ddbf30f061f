"""Starts the benchmark program, and reads back what it wrote."""

import os
import select
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import monotonic
from typing import IO

from cumem.errors import CumemError, InputError
from cumem.model import Run
from cumem.model.catalogue import Catalogue
from cumem.reader import parse_run, read_bytes
from cumem.reader.catalogue import parse_description
from cumem.system.process import ProcessResult, run_process, started, text_in
from cumem.text.console import note, say

_MESSAGE = "cumem_bench: "
_NOTE = f"{_MESSAGE}note: "
_SECONDS_TO_END = 5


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


class LiveProcess:
    """One that stays alive, and answers lines with lines."""

    def __init__(self, label: str, child: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        assert child.stdin
        assert child.stdout
        self._label, self._child, self._errors = label, child, errors
        self._requests, self._answers = child.stdin, child.stdout
        self._unread = b""

    def send(self, line: str) -> None:
        with suppress(BrokenPipeError):  # the missing answer says why
            os.write(self._requests.fileno(), f"{line}\n".encode())

    def receive(self, doing: str, deadline: float) -> bytes:
        while b"\n" not in self._unread:
            left = deadline - monotonic()
            if left <= 0 or not select.select([self._answers], [], [], left)[0]:
                raise CumemError(f"{self._label} hung while it {doing}")
            if not (received := os.read(self._answers.fileno(), 65536)):
                status = self.wait_until_ended()
                result = ProcessResult(status, "", text_in(self._errors).strip().splitlines())
                raise CumemError(f"{self._label} {result} while it {doing}")
            self._unread += received
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def ask_to_end(self) -> None:
        self._requests.close()

    def wait_until_ended(self) -> int | None:
        """Its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_END)
        return self._child.returncode

    def close(self) -> None:
        self._requests.close()
        self._answers.close()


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

    @contextmanager
    def start(self, label: str, *flags: str) -> Iterator[LiveProcess]:
        """Returns at once, so that several can start together."""
        command, pipe = [*self.command, *flags], subprocess.PIPE
        with (
            TemporaryFile() as errors,
            started(command, stdin=pipe, stdout=pipe, stderr=errors) as child,
            closing(LiveProcess(label, child, errors)) as process,
        ):
            yield process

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
