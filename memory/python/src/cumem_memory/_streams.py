"""Settles which device and stream a copy uses."""

import operator
import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from cumem_memory import _core
from cumem_memory._libraries import Framework, gpu_count

_LEGACY = 1
_PER_THREAD = 2
_UNCHANGED = nullcontext()


class Placement:
    """A call's `stream` and `device`. Either is None where it is left open."""

    def __init__(self, stream: Any, device: Any) -> None:
        self.device = None if device is None else _index_of(device)
        self.stream = None
        if stream is not None:
            self.stream = _handle_of(stream)
            is_default = self.stream in (0, _PER_THREAD)
            own = getattr(stream, "device_index", None) if is_default else _device_of(self.stream)
            if own is not None and self.device not in (None, own):
                raise ValueError(f"the stream belongs to GPU {own}, not to GPU {self.device}")
            self.device = self.device if own is None else own


class Queue:
    """One stream of one device, and the framework whose arrays it serves."""

    def __init__(self, framework: Framework, device: int, stream: int | None) -> None:
        self.framework = framework
        self.device = device
        self.current_stream = framework.current_stream(device)
        self.stream = self.current_stream if stream is None else stream
        self.is_current = self.stream == self.current_stream

    def made_current(self) -> AbstractContextManager[object]:
        """So that the framework's allocations and kernels are ordered with the copies."""
        if self.is_current and self.device == self.framework.current_device():
            return _UNCHANGED
        return self.framework.using(self.device, self.stream)


def device_for(framework: Framework, placement: Placement) -> int:
    current = framework.current_device()  # This also starts the framework's CUDA.
    return current if placement.device is None else placement.device


def _index_of(device: Any) -> int | None:
    number = getattr(device, "id", device)  # CuPy's devices have one.
    if hasattr(number, "__index__"):
        index = operator.index(number)
    elif match := re.fullmatch(r"cuda(?::(\d+))?", str(device)):
        if match[1] is None:
            return None
        index = int(match[1])
    else:
        raise ValueError(f"device must be a GPU, such as 0 or 'cuda:0', not {device!r}")
    if not 0 <= index < gpu_count():
        raise ValueError(f"there is no GPU {index}: they are numbered from 0 to {gpu_count() - 1}")
    return index


def _handle_of(stream: Any) -> int:
    handle: int | None
    if hasattr(stream, "__cuda_stream__"):
        version, handle = stream.__cuda_stream__()
        if version != 0:
            raise TypeError(f"version {version} of __cuda_stream__ is not known")
    else:  # PyTorch and CuPy from before that protocol.
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", None))
    if not isinstance(handle, int):
        raise TypeError(f"stream must be a CUDA stream object, not a {type(stream).__name__}")
    return 0 if handle == _LEGACY else handle


def _device_of(stream: int) -> int:
    gpu_count()
    return _core.device_of(stream)
