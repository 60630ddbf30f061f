"""The files that commands write: their options, what they must not replace, and the writing."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cumem.errors import CumemError, ExitCode, InputError
from cumem.gate.history import is_part_of_a_history
from cumem.reader import read_run
from cumem.system.files import write_file, write_output
from cumem.text.console import say, show

if TYPE_CHECKING:
    from cumem.charts.render import Sheet

CHART_SUFFIXES = (".png", ".svg", ".pdf")

OutputFile = tuple[Path | None, Callable[[], str]]
"""Where it was asked for, if it was, and what renders it."""


class _Output(NamedTuple):
    dest: str
    beside: Sequence[str]
    is_result: bool


def add_output(
    parser: "argparse._ActionsContainer",
    *flags: str,
    beside: Sequence[str] = (),
    is_result: bool = False,
    **details: Any,  # noqa: ANN401
) -> None:
    """An option that names a file or a folder to write.

    `beside` has the suffixes of further files of that name. A result replaces no file at all.
    """
    output = _Output(parser.add_argument(*flags, type=Path, **details).dest, beside, is_result)
    parser.set_defaults(outputs=[*(parser.get_default("outputs") or []), output])


def protect_inputs(args: argparse.Namespace) -> None:
    """Every command passes through this before it does any work."""
    values = dict(vars(args))
    outputs = [(values.pop(output.dest), output) for output in values.pop("outputs", [])]
    inputs = list(_files_named_in(list(values.values())))
    taken: set[str] = set()
    for typed, output in outputs:
        siblings = [typed.parent / (typed.stem + end) for end in output.beside if typed]
        for path in filter(None, [typed, *siblings]):
            if loss := _loss(path, output, inputs, taken):
                raise InputError(f"{path} {loss}; nothing was written. Name another output")
            taken.add(os.path.realpath(path))


def check_writable(*paths: Path | None) -> None:
    for path in filter(None, paths):
        existing = next(place for place in (path, *path.absolute().parents) if place.exists())
        is_right_kind = existing.is_dir() != (existing == path)
        if not (is_right_kind and os.access(existing, os.W_OK)):
            raise InputError(f"{path}: cannot write a file there")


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
                check_writable(path)
                write_output(path, render())
        except CumemError as error:  # noqa: PERF203
            failures.append(error)
        except OSError as error:
            failures.append(CumemError(f"{path}: {error.strerror}"))
    for failure in failures:
        say(f"error: an output could not be written: {failure}")
    return verdict or min((failure.exit_code for failure in failures), default=ExitCode.OK)


def check_chart_path(path: Path | None) -> None:
    if path and path.suffix.lower() not in CHART_SUFFIXES:
        raise InputError(f"--chart: {path} does not end in one of {', '.join(CHART_SUFFIXES)}")
    check_writable(path)


def save_chart(sheet: "Sheet", path: Path) -> ExitCode:
    from cumem.charts.render import render

    suffix = path.suffix[1:].lower()
    try:
        write_file(path, render(sheet, [suffix])[suffix])
    except OSError as error:
        say(f"error: an output could not be written: {path}: {error.strerror}")
        return ExitCode.BROKEN
    return ExitCode.OK


def _files_named_in(value: object) -> Iterator[str]:
    """Whatever a command is given may be read, also in a flag that it passes on."""
    if isinstance(value, list):
        for item in value:
            yield from _files_named_in(item)
    elif isinstance(value, str | Path):
        yield from filter(os.path.isfile, (str(value), str(value).partition("=")[2]))


def _loss(path: Path, output: _Output, inputs: Sequence[str], taken: set[str]) -> str:
    # os.path, since pathlib raises where a path cannot be examined; writing will say why.
    is_file = os.path.isfile(path)  # noqa: PTH113
    if is_part_of_a_history(Path(os.path.realpath(path))):
        return "belongs to a history"
    if os.path.realpath(path) in taken and (is_file or not os.path.exists(path)):  # noqa: PTH110
        return "is named for two outputs"
    if not is_file:
        return ""
    if any(map(path.samefile, inputs)):
        return "is an input of this command"
    if path.stat().st_size and output.is_result:
        return "exists already"
    return "is a results file" if path.stat().st_size and _holds_results(path) else ""


def _holds_results(path: Path) -> bool:
    """By its name too, so that a damaged one is kept for repair."""
    with suppress(InputError):
        return path.name.lower().endswith((".json", ".json.gz")) or bool(read_run(path))
    return False
