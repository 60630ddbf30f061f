"""A cumem_bench that stays alive, and measures one turn whenever it is asked."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from cumem.launcher import Bench, LiveProcess
from cumem.model import Context
from cumem.text.units import shorten

_ANSWER_KEYS = {"context", "seconds", "skipped", "failed"}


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
        """The limit is for each answer."""
        flags = {"--cumem_timeout": f"{timeout_seconds:g}"}
        # A process would measure PCIe to choose these, and others may be starting beside it.
        if self.context and (blocks := self.context.get("cumem_link_blocks")):
            flags["--cumem_link_blocks"] = blocks
        given = {word.partition("=")[0] for word in self.command}
        added = [f"{flag}={value}" for flag, value in flags.items() if flag not in given]
        bench = Bench(self.command, timeout_seconds)
        with bench.start(self.label, "--cumem_turns", *added) as live:
            yield Process(self, live, timeout_seconds)


class Process:
    def __init__(self, program: Program, live: LiveProcess, timeout_seconds: float) -> None:
        self._program, self._live, self._timeout_seconds = program, live, timeout_seconds
        self._is_ready = False

    def wait_until_ready(self) -> None:
        if not self._is_ready:
            context = self._answer("started", self._timeout_seconds)["context"]
            self._program.context = self._program.context or Context(context, None)
            self._is_ready = True

    def take_turn(self, case: str, earlier_turns: int, cpu: int) -> Turn | NoTime:
        """A case's first turn checks its result. It starts on `cpu` if it may run there."""
        self._live.send(json.dumps({"case": case, "round": earlier_turns, "cpu": cpu}))
        # The program times a hung case out itself, and needs time to end its worker.
        answer = self._answer(f"measured {case}", 2 * self._timeout_seconds)
        if answer.get("seconds", 0) > 0:
            return Turn(answer["seconds"], answer["cpu"])
        return NoTime("failed" in answer, answer.get("failed", answer.get("skipped", "no time")))

    def ask_to_end(self) -> None:
        self._live.ask_to_end()

    def wait_until_ended(self) -> None:
        """Freeing its memory must not disturb the next process's turns."""
        self._live.wait_until_ended()

    def _answer(self, doing: str, seconds: float) -> dict[str, Any]:
        """The next one. A wrapper around the program may print lines of its own."""
        deadline = monotonic() + seconds
        while True:
            with suppress(ValueError):
                answer = json.loads(self._live.receive(doing, deadline))
                if isinstance(answer, dict) and _ANSWER_KEYS & answer.keys():
                    return answer
