"""The arguments that commands share."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

from cumem.analysis.link import impossible_cases
from cumem.analysis.pooling import PooledRun, check_one_machine
from cumem.analysis.view import View
from cumem.errors import InputError
from cumem.reader import read_runs
from cumem.text.console import warn

_LARGEST_NUMBER = 100_000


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
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a positive whole number up to 999,999,999"
        )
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


def read_one_machine(paths: Sequence[str]) -> View:
    runs = read_runs(map(Path, paths))
    doubts = check_one_machine(runs)
    pooled = PooledRun(tuple(runs))
    for warning in doubts + pooled.problems:
        warn(warning)
    if impossible := impossible_cases(pooled):
        name, why = next(iter(impossible.items()))
        warn(f"{len(impossible)} case(s) are left out, first {name}: {why}")
    return View(pooled)
