"""Argument types and output files that all commands share."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from cumem.errors import CumemError, ExitCode, InputError
from cumem.system.files import write_file
from cumem.text.console import say, show

_LARGEST_NUMBER = 100_000

OutputFile = tuple[Path | None, Callable[[], str]]
"""Where it was asked for, if it was, and what renders it."""


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= _LARGEST_NUMBER:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a number above 0 and up to {_LARGEST_NUMBER}"
        )
    return value


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of the summary")


def program_path(typed: str) -> str:
    """A file in the working folder is meant before one of that name on the PATH."""
    return str(Path(typed).absolute()) if Path(typed).is_file() else typed


def program_command(typed: str, arguments: Sequence[str]) -> list[str]:
    if strays := [argument for argument in arguments if not argument.startswith("-")]:
        raise InputError(f"{strays[0]}: give stored runs or --bench, and not both")
    return [program_path(typed), *arguments]


def check_outputs(*paths: Path | None) -> None:
    """Refuse an output that cannot be written before any work is done."""
    for path in filter(None, paths):
        existing = next(place for place in (path, *path.absolute().parents) if place.exists())
        is_right_kind = existing.is_dir() != (existing == path)
        if not (is_right_kind and os.access(existing, os.W_OK)):
            raise InputError(f"{path}: cannot write a file there")


def write_output(path: Path, text: str) -> None:
    data = text.encode(errors="replace")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(data)  # such as /dev/stdout, which must not be replaced
    else:
        write_file(path, data)


def deliver(summary: str, files: Sequence[OutputFile], verdict: ExitCode) -> ExitCode:
    """An output that fails stops no other, and decides the exit code only if all else is well."""
    failures = []
    try:
        show(summary)
    except CumemError as error:
        failures.append(error)
    for path, render in files:
        try:
            if path:
                check_outputs(path)
                write_output(path, render())
        except CumemError as error:  # noqa: PERF203
            failures.append(error)
        except OSError as error:
            failures.append(CumemError(f"{path}: {error.strerror}"))
    for failure in failures:
        say(f"error: an output could not be written: {failure}")
    return verdict or min((failure.exit_code for failure in failures), default=ExitCode.OK)
