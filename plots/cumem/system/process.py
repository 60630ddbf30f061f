"""One child process that cannot outlast its time limit or its parent."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from cumem.errors import InputError

_Stream = int | IO[bytes]
_LONGEST_LINE = 1000
_GRACE_SECONDS = 5
# Its input ends when we do, even by SIGKILL. It then ends the group whose id it is given.
_WATCHDOG = f"""
read -r _
kill -TERM -"$0"
for _ in $(seq {_GRACE_SECONDS * 10}); do kill -0 -"$0" || exit; sleep 0.1; done
kill -KILL -"$0"
"""


@dataclass(frozen=True)
class ProcessResult:
    status: int | None
    """None after a time-out; the negated number after a signal."""
    output: str
    error_lines: list[str]

    @property
    def last_error_line(self) -> str:
        return self.error_lines[-1][:_LONGEST_LINE] if self.error_lines else ""

    def __str__(self) -> str:
        if self.status is None:
            return "timed out"
        how = f"died of signal {-self.status}" if self.status < 0 else f"exited with {self.status}"
        return f"{how} ({self.last_error_line})" if self.last_error_line else how


def run_process(command: Sequence[str], timeout_seconds: float) -> ProcessResult:
    # Files, not pipes: a grandchild that is stuck in the driver would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        status = None
        with (
            started(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors) as child,
            suppress(subprocess.TimeoutExpired),
        ):
            status = child.wait(timeout_seconds)
        return ProcessResult(status, text_in(output), text_in(errors).strip().splitlines())


@contextmanager
def started(
    command: Sequence[str], *, stdin: _Stream, stdout: _Stream, stderr: _Stream
) -> Iterator[subprocess.Popen[bytes]]:
    """A child in a process group of its own, which is ended on leaving."""
    try:
        child = subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    try:
        with _watchdog(child.pid):
            yield child
    finally:
        _end_group(child)


def text_in(file: IO[bytes]) -> str:
    """All that a child has written to it."""
    file.seek(0)
    return file.read().decode(errors="replace")


@contextmanager
def stop_signals_as_interrupts() -> Iterator[None]:
    """A child has its own process group, so a scheduler's signal reaches it only through us."""
    stops = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


@contextmanager
def _watchdog(group: int) -> Iterator[None]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _end_group(child: subprocess.Popen[bytes]) -> None:
    for stop in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, stop)
            child.wait(_GRACE_SECONDS)
