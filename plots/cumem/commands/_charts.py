"""What `plot` and `report` share: their inputs, and the part of them to show."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cumem.errors import InputError
from cumem.text.console import note, quoted, warn
from cumem.text.sizes import format_size, parse_array_sizes
from cumem.text.units import counted, listed, shorten, size_label

if TYPE_CHECKING:
    from cumem.analysis.pooling import PooledRun
    from cumem.analysis.view import View
    from cumem.model import Run

_ROUNDING_BYTES = 2  # a typed size becomes a multiple of 4, and a file's need not be one


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN.json", help="results files, or folders of them"
    )
    parser.add_argument(
        "--filter", metavar="REGEX", help="a case's name, or an expression to search the names for"
    )
    parser.add_argument(
        "--size", help="show only these sizes, such as 16MiB or 4k,256M, and cases that have none"
    )
    parser.add_argument(
        "--separate",
        action="store_true",
        help="treat each file as a run of its own, even those of one machine",
    )
    parser.add_argument(
        "--strategy",
        action="append",
        default=[],
        metavar="NAME",
        help="a strategy for the overview, such as host_alloc/copy; repeat it for each",
    )
    parser.add_argument(
        "--label", action="append", default=[], metavar="TEXT", help="a run's name; one for each"
    )
    parser.add_argument("--note", default="", metavar="TEXT", help="text to print on every chart")


def read_views(args: argparse.Namespace) -> list["View"]:
    from cumem.analysis.view import View
    from cumem.reader import read_runs

    runs = read_runs(args.runs)
    sizes = {name: case.name.size for run in runs for name, case in run.cases.items()}
    asked = []
    if args.filter is not None:
        sizes = _matching(sizes, args.filter)
        asked.append(shorten(args.filter, 40))
    if args.size is not None:
        sizes = _of_size(sizes, args.size)
        asked.append(listed([size_label(s) for s in sorted(set(filter(None, sizes.values())))], 3))
    views = [
        View(pooled, sizes.keys() if asked else None, " at ".join(asked), label, args.strategy)
        for pooled, label in _labelled(runs, args)
    ]
    _check_strategies(views, args.strategy)
    for problem in dict.fromkeys(problem for view in views for problem in view.chosen.problems):
        warn(problem)
    return views


def _labelled(runs: Sequence["Run"], args: argparse.Namespace) -> list[tuple["PooledRun", str]]:
    from cumem.analysis.pooling import group_runs
    from cumem.reader import read_runs

    groups, labels = group_runs(runs, separate=args.separate), args.label
    if len(groups) < len(labels) == len(args.runs):  # what has a name of its own is not pooled
        groups = [group for path in args.runs for group in group_runs(read_runs([path]))]
    if labels and len(labels) != len(groups):
        raise InputError(
            f"give one --label for each run: {len(labels)} for {counted(len(groups), 'run')}"
        )
    if len(set(labels)) < len(labels):
        raise InputError("two runs have the same --label")
    return list(zip(groups, labels or [""] * len(groups), strict=True))


def _check_strategies(views: Sequence["View"], names: Sequence[str]) -> None:
    from cumem.analysis.overview import drawable_strategies

    known = list(dict.fromkeys(name for view in views for name in drawable_strategies(view)))
    for name in names:
        if name not in known:
            hint = f"choose from {listed(known, 40, 'or')}" if known else "no kernel was"
            raise InputError(f"--strategy {quoted(name)} was not measured; {hint}")


def _matching(sizes: Mapping[str, int | None], pattern: str) -> dict[str, int | None]:
    from cumem.model.patterns import matching, nearest_hint

    if not (kept := matching(sizes, pattern)):
        hint = nearest_hint(sizes, pattern)
        raise InputError(f"--filter {quoted(pattern)} matches no case{hint}")
    return {name: sizes[name] for name in kept}


def _of_size(sizes: Mapping[str, int | None], text: str) -> dict[str, int | None]:
    notes: list[str] = []
    wanted = parse_array_sizes(text, notes)
    for taken in notes:
        note(taken)
    present = set(filter(None, sizes.values()))
    kept = {size for size in present if any(abs(size - w) <= _ROUNDING_BYTES for w in wanted)}
    if not kept:
        known = listed([format_size(size) for size in sorted(present)], 24)
        hint = f"the cases have {known}" if known else "these cases have no size"
        raise InputError(f"--size {quoted(text)} matches no case; {hint}")
    return {name: size for name, size in sizes.items() if size is None or size in kept}
