"""The options that state a job, and the flags that race it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from cumem.analysis.race.job import Job, default_buffers, parse_seconds
from cumem.commands._shared import positive_integer
from cumem.errors import InputError
from cumem.text.console import note
from cumem.text.sizes import parse_array_size

_KERNELS_BYTES = 16 * 2**20
OPTIONS: dict[str, dict[str, Any]] = {
    "--in": {"metavar": "SIZE", "help": "what a batch sends to the GPU, such as 24MiB"},
    "--out": {"metavar": "SIZE", "help": "what it gets back"},
    "--kernel-time": {"metavar": "TIME", "help": "its time on the GPU, such as 3ms"},
    "--buffers": {"choices": ["reused", "new"], "help": "new for each batch, or reused (default)"},
    "--threads": {"type": positive_integer, "metavar": "N", "help": "default: 1"},
    "--in-flight": {
        "type": positive_integer,
        "metavar": "N",
        "help": "batches that each thread may have under way (default: 1)",
    },
    "--rate": {"type": float, "metavar": "N", "help": "batches a second, for each thread"},
    "--arrivals": {
        "choices": ["together", "spread"],
        "help": "of the threads' batches, with --rate (default: together)",
    },
    "--deadline": {"metavar": "TIME", "help": "for a batch, from its arrival"},
    "--split": {"action": "store_const", "const": True, "help": "the kernel can take a piece"},
    "--kernel-file": {"type": Path, "metavar": "FILE.cu", "help": "race your own kernel"},
    "--tolerance": {"type": float, "metavar": "X", "help": "for checking that kernel's output"},
    "--file": {"type": Path, "metavar": "PATH", "help": "race loading this file, in place of --in"},
}


def given(args: argparse.Namespace, *options: str) -> list[str]:
    return [option for option in options if _value(args, option) is not None]


def job_from(args: argparse.Namespace) -> Job:
    source = args.source or ("file" if args.file else "any")
    job = Job(
        in_bytes=_size(args, "--in"),
        out_bytes=_size(args, "--out"),
        source=source,
        buffers=args.buffers or default_buffers(source),
        passes=args.passes or 1,
        kernel_seconds=_seconds(args, "--kernel-time"),
        threads=args.threads or 1,
        in_flight=args.in_flight or 1,
        rate=args.rate,
        arrivals=args.arrivals or "together",
        deadline_seconds=_seconds(args, "--deadline") or None,
        split=bool(args.split),
    )
    if args.kernel_file and not given(args, "--in", "--out", "--file"):
        job = replace(job, in_bytes=_KERNELS_BYTES, out_bytes=_KERNELS_BYTES)
    mistakes = {
        "give --in or --out, or both": not (job.in_bytes or job.out_bytes or args.file),
        "--source file needs --in or --file": source == "file" and not (job.in_bytes or args.file),
        "--file needs --source file": args.file and source != "file",
        "drop --in: it is the size of --file": args.file and job.in_bytes,
        "drop --kernel-time: your own kernel takes what it takes": args.kernel_file
        and job.kernel_seconds,
        "--arrivals needs --rate": args.arrivals and not job.rate,
        "--tolerance needs --kernel-file": args.tolerance is not None and not args.kernel_file,
    }
    if mistake := next((text for text, applies in mistakes.items() if applies), None):
        raise InputError(mistake)
    return job


def race_flags(args: argparse.Namespace, job: Job) -> list[str]:
    values = {
        "in": job.in_bytes and f"{job.in_bytes}B",
        "out": job.out_bytes and f"{job.out_bytes}B",
        "source": job.source,
        "buffers": args.buffers,
        "passes": args.passes,
        "kernel": _nanoseconds(job.kernel_seconds),
        "threads": args.threads,
        "in_flight": args.in_flight,
        "rate": job.rate,
        "arrivals": args.arrivals,
        "deadline": _nanoseconds(job.deadline_seconds),
        "split": args.split and "yes",
        "tolerance": args.tolerance,
    }
    flags = {
        "workload": ",".join(f"{key}={value}" for key, value in values.items() if value),
        "kernel": args.kernel_file,
        "file": args.file,
    }
    return [f"--cumem_{flag}={value}" for flag, value in flags.items() if value]


def _value(args: argparse.Namespace, option: str) -> str | None:
    value: str | None = vars(args)[option.removeprefix("--").replace("-", "_")]
    return value


def _size(args: argparse.Namespace, option: str) -> int:
    notes: list[str] = []
    text = _value(args, option)
    try:
        size = 0 if text is None else parse_array_size(text, notes)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    for remark in notes:
        note(f"{option}: {remark}")
    return size


def _seconds(args: argparse.Namespace, option: str) -> float:
    text = _value(args, option)
    try:
        return 0.0 if text is None else parse_seconds(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _nanoseconds(seconds: float | None) -> str:
    return f"{round(seconds * 1e9)}ns" if seconds else ""
