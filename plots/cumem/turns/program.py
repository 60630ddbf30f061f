"""A cumem_bench that stays alive, and measures one turn whenever it is asked."""

import json
import os
import select
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from typing import IO, Any

from cumem.errors import CumemError
from cumem.model import Context
from cumem.system.process import ProcessResult, started, text_in
from cumem.text.units import shorten

_ANSWER_KEYS = {"context", "seconds", "skipped", "failed"}
_SECONDS_TO_END = 5


@dataclass(frozen=True)
class Turn:
    seconds: float
    cpu: int
    """Where it ended."""


@dataclass(frozen=True)
class NoTime:
    """Why a turn gave no time."""

    failed: bool
    """Otherwise the case was skipped."""
    reason: str


class Program:
    """A command that runs cumem_bench. Cases of one Program share its process in each repeat."""

    def __init__(self, command: Sequence[str], label: str = "") -> None:
        self.command = tuple(command)
        self.label = label or shorten(shlex.join(command), 100)
        self.context: Context | None = None
        """The machine as its first process saw it."""

    @contextmanager
    def start(self, timeout_seconds: float) -> Iterator["Process"]:
        """Returns at once, so that several can start together. The limit is for each answer."""
        flags = {"--cumem_timeout": f"{timeout_seconds:g}"}
        # A process would measure the link to choose these, and others may be starting beside it.
        if self.context and (blocks := self.context.get("cumem_link_blocks")):
            flags["--cumem_link_blocks"] = blocks
        given = {word.partition("=")[0] for word in self.command}
        added = [f"{flag}={value}" for flag, value in flags.items() if flag not in given]
        command = [*self.command, "--cumem_turns", *added]
        with (
            tempfile.TemporaryFile() as errors,
            started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as child,
        ):
            process = Process(self, child, errors, timeout_seconds)
            try:
                yield process
            finally:
                process.close()


class Process:
    def __init__(
        self,
        program: Program,
        child: subprocess.Popen[bytes],
        errors: IO[bytes],
        timeout_seconds: float,
    ) -> None:
        assert child.stdin
        assert child.stdout
        self._program, self._child, self._errors = program, child, errors
        self._requests, self._answers = child.stdin, child.stdout
        self._timeout_seconds = timeout_seconds
        self._unread = b""
        self._is_ready = False

    def wait_until_ready(self) -> None:
        if not self._is_ready:
            context = self._answer("started", self._timeout_seconds)["context"]
            self._program.context = self._program.context or Context(context, None)
            self._is_ready = True

    def take_turn(self, case: str, earlier_turns: int, cpu: int) -> Turn | NoTime:
        """A case's first turn checks its result. It starts on `cpu` if it may run there."""
        request = json.dumps({"case": case, "round": earlier_turns, "cpu": cpu})
        with suppress(BrokenPipeError):  # the missing answer says why
            os.write(self._requests.fileno(), f"{request}\n".encode())
        # The program times a hung case out itself, and needs time to end its worker.
        answer = self._answer(f"measured {case}", 2 * self._timeout_seconds)
        if answer.get("seconds", 0) > 0:
            return Turn(answer["seconds"], answer["cpu"])
        return NoTime("failed" in answer, answer.get("failed", answer.get("skipped", "no time")))

    def ask_to_end(self) -> None:
        self._requests.close()

    def wait_until_ended(self) -> int | None:
        """Its exit status. Freeing its memory must not disturb the next process's turns."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_END)
        return self._child.returncode

    def close(self) -> None:
        self._requests.close()
        self._answers.close()

    def _answer(self, doing: str, seconds: float) -> dict[str, Any]:
        """The next one. A wrapper around the program may print lines of its own."""
        deadline = monotonic() + seconds
        while True:
            with suppress(ValueError):
                answer = json.loads(self._line(doing, deadline))
                if isinstance(answer, dict) and _ANSWER_KEYS & answer.keys():
                    return answer

    def _line(self, doing: str, deadline: float) -> bytes:
        label = self._program.label
        while b"\n" not in self._unread:
            left = deadline - monotonic()
            if left <= 0 or not select.select([self._answers], [], [], left)[0]:
                raise CumemError(f"{label} hung while it {doing}")
            if not (received := os.read(self._answers.fileno(), 65536)):
                status = self.wait_until_ended()
                result = ProcessResult(status, "", text_in(self._errors).strip().splitlines())
                raise CumemError(f"{label} {result} while it {doing}")
            self._unread += received
        line, _, self._unread = self._unread.partition(b"\n")
        return line
