"""to_device and to_host. Each checks every array first, and then copies them all in one call."""

import itertools
import math
from typing import Any, cast

from cumem_memory import _core
from cumem_memory._arrays import dense_order, may_overlap_itself, view_of
from cumem_memory._libraries import (
    NUMPY,
    Framework,
    FrameworkName,
    View,
    choose_framework,
    library_of,
)
from cumem_memory._nesting import Result, is_container, walk
from cumem_memory._streams import Placement, Queue, device_for


def to_device(  # noqa: PLR0913
    data: Any,
    *,
    stack: bool = False,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
    framework: FrameworkName | None = None,
) -> Any:
    """Copies the arrays in `data` to the GPU, and returns the same structure.

    The results are ordered on the stream, and the sources may be changed as soon as this returns.

    Args:
        data: A NumPy array, CPU tensor or buffer, or dicts, lists, tuples and dataclasses of them.
        stack: Whether each list or tuple of arrays becomes one array with a new first axis.
        out: Arrays on the GPU to fill, in the structure of the result.
        stream: An object with `__cuda_stream__`. The default is the framework's current stream.
        device: Such as 1 or "cuda:1". The default is that of `out` or `stream`, or the current one.
        framework: Whose arrays to make. The default is the one that is imported, PyTorch first.
    """
    if out is stream is device is None and (source := _plain(data)) and source.device is None:
        chosen = choose_framework(framework)
        return _copy_one(source, chosen, chosen.current_device())
    return _Call(True, stack, Placement(stream, device), framework).run(data, out)


def to_host(data: Any, *, out: Any = None, stream: Any = None) -> Any:
    """Copies the arrays in `data` to the host, and returns the same structure once they are there.

    A PyTorch tensor gives a CPU tensor, and any other array gives a NumPy array.

    Args:
        data: An array on the GPU, or dicts, lists, tuples and dataclasses of them.
        out: NumPy arrays, CPU tensors or buffers to fill, in the structure of `data`.
        stream: An object with `__cuda_stream__`. The default is the framework's current stream.
    """
    if out is stream is None and (source := _plain(data)) and source.device is not None:
        return _copy_one(source, cast("Framework", source.library), source.device)
    return _Call(False, False, Placement(stream, None), None).run(data, out)


def _plain(data: Any) -> View | None:
    library = library_of(data.__class__)
    view = library and library.view(data)
    return view if view and view.is_plain else None


def _copy_one(source: View, framework: Framework, device: int) -> Any:
    """The usual call, for which a _Call's planning would take longer than a small copy."""
    array, source_library, source_device, shape, dtype, _ = source
    to_gpu = source_device is None
    copy, library = (_core.to_device, framework) if to_gpu else (_core.to_host, framework.on_host)
    result = library.empty(shape, dtype, device if to_gpu else None)
    block = library.address(result), source_library.address(array), array.nbytes
    copy([block], device, framework.current_stream(device))
    return result


class _Move:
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


class _Call:
    def __init__(
        self, to_gpu: bool, stack: bool, placement: Placement, framework: FrameworkName | None
    ) -> None:
        self.to_gpu = to_gpu
        self.stack = stack
        self.placement = placement
        self.framework = framework
        self.moves: dict[tuple[Framework, int], list[_Move]] = {}
        # The start, the end and the path of each plain array in `out`.
        self.written: list[tuple[int, int, str]] = []

    def run(self, data: Any, out: Any) -> Any:
        result = walk(data, out, "", self._visit)
        if len(self.written) > 1:
            for (_, end, path), (start, _, other) in itertools.pairwise(sorted(self.written)):
                if start < end:
                    raise ValueError(f"out{path} overlaps out{other}")
        for (framework, device), moves in self.moves.items():
            _Batch(Queue(framework, device, self.placement.stream), self.to_gpu).run(moves)
        return result()

    def _visit(self, node: Any, out: Any, path: str) -> Result | None:
        if source := view_of(node, self.framework):
            if (source.device is not None) == self.to_gpu and out is None:
                if self.to_gpu and source.device != self._destination()[1]:
                    raise ValueError(f"data{path} is on another GPU, number {source.device}")
                return lambda: node
            move = _Move([source], is_stack=False)
            move.is_foreign = source.device is not None and source.array is not node
        elif rows := self._rows(node, out, path):
            move = _Move(rows, is_stack=True)
        else:
            return None
        if any((source.device is None) != self.to_gpu for source in move.sources):
            raise ValueError(f"data{path} is on the {'GPU' if self.to_gpu else 'host'} already")
        if out is not None:
            self._take_target(move, out, path)
        on_gpu = move.target if self.to_gpu else move.sources[0]
        place = self._destination() if on_gpu is None else self._place_of(on_gpu)
        self.moves.setdefault(place, []).append(move)
        return move

    def _rows(self, node: Any, out: Any, path: str) -> list[View]:
        """The arrays of a node that is to be stacked."""
        is_wanted = self.stack if out is None else self.to_gpu and not is_container(out)
        if not is_wanted or type(node) not in (list, tuple):
            return []
        views = [view for item in node if (view := view_of(item, self.framework))]
        if len(views) < len(node):
            return []
        for index, row in enumerate(views):
            if (row.shape, row.dtype) != (views[0].shape, views[0].dtype):
                _require_alike(f"data{path}[{index}]", row, f"data{path}[0]", views[0])
        return views

    def _take_target(self, move: _Move, out: Any, path: str) -> None:
        target = view_of(out, self.framework)
        if target is None:
            raise TypeError(f"out{path} is a {type(out).__name__}, not an array")
        if (target.device is not None) != self.to_gpu:
            raise ValueError(f"out{path} must be on the {'GPU' if self.to_gpu else 'host'}")
        _require_alike(f"out{path}", target, f"data{path}", move)
        if target.library is NUMPY and target.array is not out and target.array.flags.owndata:
            raise TypeError(f"out{path} is a {type(out).__name__}, which cannot be written to")
        if not target.is_plain and may_overlap_itself(target):
            raise ValueError(f"out{path} overlaps itself")
        target.library.prepare_to_write(target.array)
        if target.is_plain and move.source_bytes:
            start = target.library.address(target.array)
            self.written.append((start, start + move.source_bytes * len(move.sources), path))
        move.target, move.result = target, out
        move.is_foreign |= self.to_gpu and target.array is not out

    def _destination(self) -> tuple[Framework, int]:
        framework = choose_framework(self.framework)
        return framework, device_for(framework, self.placement)

    def _place_of(self, view: View) -> tuple[Framework, int]:
        if (asked := self.placement.device) not in (None, view.device):
            raise ValueError(f"an array is on GPU {view.device}, but the call names GPU {asked}")
        return cast("Framework", view.library), cast("int", view.device)


def _require_alike(name: str, one: View, other_name: str, other: View | _Move) -> None:
    if one.shape != other.shape:
        raise ValueError(f"{name} has the shape {one.shape}, but {other_name} has {other.shape}")
    if one.dtype != other.dtype:
        raise TypeError(f"{name} holds {one.dtype.name}, but {other_name} {other.dtype.name}")


class _Batch:
    """The moves on one stream. Arrays that are not plain go by way of ones that are."""

    def __init__(self, queue: Queue, to_gpu: bool) -> None:
        self.queue = queue
        self.to_gpu = to_gpu
        self.copies: list[tuple[int, int, int]] = []
        self.temporaries: list[Any] = []
        # Assignments to make after the copies: a library, its target and its source.
        self.afterwards: list[tuple[Any, Any, Any]] = []

    def run(self, moves: list[_Move]) -> None:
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

    def _add(self, move: _Move) -> None:
        device = self.queue.device if self.to_gpu else None
        if move.target is None:
            framework = self.queue.framework
            library = framework if self.to_gpu else NUMPY if move.is_foreign else framework.on_host
            landing = move.result = library.empty(move.shape, move.dtype, device)
        elif move.target.is_plain:
            library, landing = move.target.library, move.target.array
        else:
            library = move.target.library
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
