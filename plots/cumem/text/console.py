"""Text for people. Messages go to standard error, so that standard output can carry JSON."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from cumem.errors import CumemError

_LONGEST_QUOTE = 100


def printable(text: str) -> str:
    """Spell out control characters, so that text from a file cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str) -> str:
    """Cut short if it would fill the screen."""
    return f"'{text}'" if len(text) <= _LONGEST_QUOTE else f"'{text[:_LONGEST_QUOTE]}...'"


def show(text: str) -> None:
    """Write a result. A reader that has left, such as `head`, is no error."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise CumemError(f"standard output: {error.strerror}") from None


def say(message: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, f"cumem: {printable(message)}\n")


def warn(message: str) -> None:
    say(f"warning: {message}")


def note(message: str) -> None:
    say(f"note: {message}")


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:  # it was closed before we started
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Python would try again as it exits, and replace our exit code with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
