"""Makes the copies that a call has planned for one stream."""

import math
from typing import Any

from cumem_memory import _core
from cumem_memory._arrays import dense_order
from cumem_memory._libraries import NUMPY, View
from cumem_memory._streams import Queue


class Move:
    """One array of the result. Its sources are one array, or the rows of a stack."""

    def __init__(self, sources: list[View], is_stack: bool) -> None:
        self.sources = sources
        self.is_stack = is_stack
        self.shape = (len(sources), *sources[0].shape) if is_stack else sources[0].shape
        self.dtype = sources[0].dtype
        self.source_bytes = math.prod(sources[0].shape) * self.dtype.itemsize
        self.target: View | None = None
        # Whether the array on the GPU belongs to a library that shares it through DLPack.
        self.is_foreign = False
        self.result: Any = None

    def __call__(self) -> Any:
        return self.result


class Batch:
    """The moves on one stream. Arrays that are not plain go by way of ones that are."""

    def __init__(self, queue: Queue, to_gpu: bool) -> None:
        self.queue = queue
        self.to_gpu = to_gpu
        self.copies: list[tuple[int, int, int]] = []
        self.temporaries: list[Any] = []
        # Assignments to make after the copies: a library, its target and its source.
        self.afterwards: list[tuple[Any, Any, Any]] = []

    def run(self, moves: list[Move]) -> None:
        queue = self.queue
        # Arrays that exist are in the order of their owner's stream, and must be so afterwards.
        crosses = not queue.is_current and (not self.to_gpu or any(m.target for m in moves))
        if crosses:
            _core.synchronize(queue.device, queue.current_stream)
        with queue.made_current():
            for move in moves:
                self._add(move)
            copy = _core.to_device if self.to_gpu else _core.to_host
            copy(self.copies, queue.device, queue.stream)
            for library, target, source in self.afterwards:
                library.assign(target, source)
        if crosses or any(move.is_foreign for move in moves):
            _core.synchronize(queue.device, queue.stream)
        if self.to_gpu and not queue.is_current:
            for move in moves:
                if move.target is None:
                    queue.framework.will_be_used_on_current_stream(move.result)

    def _add(self, move: Move) -> None:
        device = self.queue.device if self.to_gpu else None
        if move.target is None:
            framework = self.queue.framework
            library = framework if self.to_gpu else NUMPY if move.is_foreign else framework.on_host
            landing = move.result = library.empty(move.shape, move.dtype, device)
        else:
            library, landing = move.target.library, move.target.array
            library.will_be_written(landing)
            if not move.target.is_plain:
                landing = library.empty(move.shape, move.dtype, device)
        size = move.source_bytes
        start = library.address(landing)
        for row, source in enumerate(move.sources if size else ()):
            target, array = start + row * size, source.array
            if source.is_plain:
                pass
            elif self.to_gpu and (axes := dense_order(source)):
                # The GPU transposes far faster than the CPU.
                array = source.library.permute(array, axes)
                arrived = library.empty(tuple(array.shape), move.dtype, device)
                target = library.address(arrived)
                restored = library.permute(arrived, sorted(range(len(axes)), key=axes.__getitem__))
                self.afterwards.append(
                    (library, landing[row] if move.is_stack else landing, restored)
                )
            else:
                array = source.library.empty(source.shape, move.dtype, source.device)
                source.library.assign(array, source.array)
                self.temporaries.append(array)
            self.copies.append((target, source.library.address(array), size))
        if move.target is not None and not move.target.is_plain:
            self.afterwards.append((library, move.target.array, landing))
