"""The Chrome trace that torch.profiler writes, with the categories of 2021 or of today."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import SimpleNamespace
from typing import Any
from unicodedata import normalize

from cumem.errors import CumemError, InputError
from cumem.model.profile import Call, Operation, Tag, Work
from cumem.reader.profile.events import Events
from cumem.reader.values import as_text

_HEAD_BYTES = 2**18
_CALLS = {"cuda_runtime", "cuda_driver", "runtime"}
_OPERATIONS = {"kernel", "gpu_memcpy", "memcpy", "gpu_memset", "memset"}
_RANGES = {"cpu_op", "operator", "user_annotation", "python_function"}
_PINNING = {"aten::pin_memory", "aten::_pin_memory"}
_COPIES = {
    r"Hto[DA].*Pageable": Work.PAGEABLE_H2D,
    r"Hto[DA].*Pinned": Work.PINNED_H2D,
    r"[DA]toH.*Pageable": Work.PAGEABLE_D2H,
    r"[DA]toH.*Pinned": Work.PINNED_D2H,
}
_PACKAGES = "|".join(["torch", "torchvision", "numpy", *sys.stdlib_module_names])
_LIBRARY = re.compile(rf"^(<(?!ipython)|nn\.Module|({_PACKAGES})(/|\.py))|-packages/|/lib/python")


def read_trace(file: io.BufferedReader, events: Events, progress: Callable[[float], None]) -> None:
    events.profile.uses_torch = True
    size, origin, number = os.fstat(file.fileno()).st_size or 1, None, 0
    for number, event in enumerate(_parsed(file, events.profile.gpu_names), 1):
        try:
            if event.get("ph") == "X" and (event["ts"] or event.get("dur")):  # else it was lost
                # Microseconds since 1970 leave a float too few digits for seconds.
                origin = float(event["ts"]) if origin is None else origin
                _add(event, origin, events)
        except InputError:
            raise
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise InputError(f"event {number:,} lacks a valid ts, dur or args") from None
        if number % 50_000 == 0:
            progress(file.tell() / size)
    if not number:
        raise InputError("it has no traceEvents, so it is not a PyTorch trace")


def _parsed(file: io.BufferedReader, gpu_names: dict[int, str]) -> Iterator[Any]:
    """The events, one at a time. The GPUs' names stand before them."""
    try:
        import ijson  # noqa: PLC0415
    except ImportError:
        raise CumemError("reading a PyTorch trace needs ijson: pip install ijson") from None

    unpacked: Any = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
    text = io.TextIOWrapper(unpacked, "utf-8-sig", errors="replace", newline="")
    try:
        head = text.read(_HEAD_BYTES).encode().lstrip()
        if not head.startswith((b"{", b"[")):
            raise InputError("it is neither a PyTorch trace in UTF-8 nor an `nsys export` database")
        with suppress(ijson.JSONError, KeyError, TypeError, ValueError):
            for device in ijson.items(head, "deviceProperties.item"):
                gpu_names[int(device["id"])] = normalize("NFKC", as_text(device["name"]))
        text.seek(0)
        prefix = "traceEvents.item" if head.startswith(b"{") else "item"
        source = SimpleNamespace(read=lambda count: text.read(count).encode())
        yield from ijson.items(source, prefix)  # use_float would refuse unsigned 64-bit numbers
    except (ijson.JSONError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"it is cut off or damaged ({cause}). Export it again. If that does not help, profile"
            " without with_stack=True, for which some versions of PyTorch write invalid JSON"
        ) from None


def _add(event: dict[str, Any], origin: float, events: Events) -> None:
    category, name = str(event.get("cat")).lower(), str(event.get("name", ""))
    if not (category in _RANGES or category in _CALLS or category in _OPERATIONS):
        return
    start = (float(event["ts"]) - origin) * 1e-6
    end = start + max(float(event.get("dur") or 0), 0) * 1e-6
    process, thread = str(event.get("pid")), str(event.get("tid"))
    args = event.get("args") or {}
    correlation = int(args["correlation"]) if args.get("correlation") is not None else None
    if category in _OPERATIONS:
        work = Work.KERNEL if category == "kernel" else _copy_kind(name)
        device, stream = _number(args.get("device", process)), _number(args.get("stream", thread))
        size = max(0, int(float(args.get("bytes") or 0)))
        operation = Operation(work, name, start, end, device, stream, correlation, size)
        events.add_operation(None, operation)
    elif category in _CALLS or name in _PINNING:
        events.add_call(process, Call(name, start, end, thread, correlation))
    else:
        events.add_range((process, thread), (start, end), _tag(category, name), name)
        if "Call stack" in args and (frame := _users_frame(str(args["Call stack"]))):
            events.add_range((process, thread), (start, end), Tag.SOURCE, frame)


def _number(value: object) -> int:
    """Old traces write `stream 7`."""
    return value if isinstance(value, int) else int("0" + re.sub(r"\D", "", str(value)))


@lru_cache(4096)
def _copy_kind(name: str) -> Work:
    return next((w for words, w in _COPIES.items() if re.search(words, name)), Work.OTHER_COPY)


@lru_cache(4096)
def _tag(category: str, name: str) -> Tag:
    if category == "python_function":
        return Tag.LIBRARY if _LIBRARY.search(name) else Tag.SOURCE
    if name.startswith("ProfilerStep"):
        return Tag.STEP
    if "_MultiProcessingDataLoaderIter" in name:
        return Tag.LOADER
    return Tag.ANNOTATION if category == "user_annotation" else Tag.OPERATOR


@lru_cache(4096)
def _users_frame(stack: str) -> str:
    return next((frame for frame in stack.split(";") if not _LIBRARY.search(frame)), "")
