"""The options that state a workload."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from cumem.advice.workload import SOURCES, Workload, parse_seconds
from cumem.commands._shared import positive_integer
from cumem.errors import InputError
from cumem.text.console import note
from cumem.text.sizes import parse_array_size, parse_array_sizes, parse_rate

_Value = TypeVar("_Value")
_OWN_KERNELS_BYTES = 16 * 2**20
_COUNT = {"type": positive_integer, "metavar": "N"}
WITH_SIZE: dict[str, dict[str, Any]] = {
    "--size": {"help": "vector add on three arrays of this size, or of several: 4k,1M..1G"},
    "--batches": {
        **_COUNT,
        "help": "time a whole program of this many batches, with set-up (default with --size: 1)",
    },
    "--passes": {**_COUNT, "help": "how often the kernel reads the input (default: 1)"},
    "--source": {
        "choices": list(SOURCES),
        "help": "where the input starts: in any buffer that you choose (default), in pageable"
        " memory, or in files",
    },
    "--cache": {
        "choices": ["warm", "cold"],
        "help": "whether the files are in the page cache (default: warm)",
    },
}
WITHOUT_SIZE: dict[str, dict[str, Any]] = {
    "--in": {"metavar": "SIZE", "help": "what a batch sends to the GPU: 24MiB, 32x1080x1920x3"},
    "--out": {"metavar": "SIZE", "help": "what a batch gets back from the GPU"},
    "--kernel-time": {"metavar": "TIME", "help": "the time of a batch's kernels, such as 3ms"},
    "--buffers": {
        "choices": ["reused", "new"],
        "help": "whether each batch has new host arrays (default: reused; new for files)",
    },
    "--threads": {**_COUNT, "help": "host threads that each send batches (default: 1)"},
    "--in-flight": {**_COUNT, "help": "batches that each thread may have under way (default: 1)"},
    "--rate": {"metavar": "N", "help": "batches a second for each thread, such as 30 or 30fps"},
    "--arrivals": {
        "choices": ["together", "spread"],
        "help": "with --rate, whether the threads' batches arrive at once or evenly spread"
        " (default: together)",
    },
    "--deadline": {"metavar": "TIME", "help": "the longest that a batch may take from its arrival"},
    "--split": {
        "action": "store_const",
        "const": True,
        "help": "the kernel can run on one piece of the arrays at a time",
    },
    "--kernel-file": {"type": Path, "metavar": "FILE.cu", "help": "measure your own kernel"},
    "--tolerance": {
        "type": float,
        "metavar": "X",
        "help": "the relative error allowed in that kernel's output (default: 0)",
    },
    "--file": {"type": Path, "metavar": "PATH", "help": "load this file, in place of --in"},
}
OPTIONS = WITHOUT_SIZE | WITH_SIZE


def given(args: argparse.Namespace, *options: str) -> list[str]:
    return [option for option in options if _value(args, option) is not None]


def refuse(args: argparse.Namespace, why: str, *options: str) -> None:
    if unwanted := given(args, *options):
        raise InputError(f"drop {unwanted[0]}: {why}")


def workloads_from(args: argparse.Namespace) -> list[Workload]:
    """One for each size."""
    source, cache = args.source or ("file" if args.file else "any"), args.cache or "warm"
    if args.cache and source != "file":
        raise InputError("--cache needs --source file")
    if args.size is not None:
        refuse(args, "--size is vector add; state another job with --in and --out", *WITHOUT_SIZE)
        shape = (args.batches or 1, args.passes or 1, source)
        sizes = _parsed(args, "--size", parse_array_sizes) or []
        return [replace(Workload.vector_add(size, *shape), cache=cache) for size in sizes]
    is_unsized = args.kernel_file and not given(args, "--in", "--out", "--file")
    unless_given = _OWN_KERNELS_BYTES if is_unsized else 0
    workload = Workload(
        in_bytes=_parsed(args, "--in", parse_array_size) or unless_given,
        out_bytes=_parsed(args, "--out", parse_array_size) or unless_given,
        source=source,
        buffers=args.buffers or ("new" if source == "file" else "reused"),
        cache=cache,
        passes=args.passes or 1,
        kernel_seconds=_parsed(args, "--kernel-time", lambda text, _: parse_seconds(text)) or 0.0,
        threads=args.threads or 1,
        in_flight=args.in_flight or 1,
        rate=_parsed(args, "--rate", lambda text, _: parse_rate(text)),
        arrivals=args.arrivals or "together",
        deadline_seconds=_parsed(args, "--deadline", lambda text, _: parse_seconds(text)) or None,
        split=bool(args.split),
        batches=args.batches,
    )
    mistakes = {
        "give --in or --out, or both": not (workload.total_bytes or args.file),
        "--source file needs --in or --file": source == "file"
        and not (workload.in_bytes or args.file),
        "--file needs --source file": args.file and source != "file",
        "drop --in: it is the size of --file": args.file and workload.in_bytes,
        "drop --kernel-time: your own kernel takes what it takes": args.kernel_file
        and workload.kernel_seconds,
        "drop --batches: at a rate, each batch's latency is what counts": args.batches
        and workload.rate,
        "--arrivals needs --rate": args.arrivals and not workload.rate,
        "--tolerance needs --kernel-file": args.tolerance is not None and not args.kernel_file,
    }
    if mistake := next(filter(mistakes.get, mistakes), None):
        raise InputError(mistake)
    return [workload]


def _value(args: argparse.Namespace, option: str) -> str | None:
    value: str | None = vars(args)[option.removeprefix("--").replace("-", "_")]
    return value


def _parsed(
    args: argparse.Namespace, option: str, parse: Callable[[str, list[str]], _Value]
) -> _Value | None:
    text, notes = _value(args, option), list[str]()
    try:
        value = None if text is None else parse(text, notes)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    for remark in notes:
        note(f"{option}: {remark}")
    return value
