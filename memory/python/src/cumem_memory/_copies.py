"""to_device and to_host. Each checks every array first, and then copies them all in one call."""

import itertools
from typing import Any, cast

from cumem_memory import _core
from cumem_memory._arrays import is_on_gpu, may_overlap_itself, view_of
from cumem_memory._batch import Batch, Move
from cumem_memory._libraries import (
    NUMPY,
    Framework,
    FrameworkName,
    View,
    choose_framework,
    framework_named,
    library_of,
)
from cumem_memory._nesting import SEQUENCES, Result, is_container, walk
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
    if out is stream is None and is_on_gpu(data) and (source := _plain(data)):
        return _copy_one(source, cast("Framework", source.library), cast("int", source.device))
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


class _Call:
    def __init__(
        self, to_gpu: bool, stack: bool, placement: Placement, framework: FrameworkName | None
    ) -> None:
        self.to_gpu = to_gpu
        self.stack = stack
        self.placement = placement
        self.framework = framework
        self.named_framework = None if framework is None else framework_named(framework)
        self.has_array = False
        self.moves: dict[tuple[Framework, int], list[Move]] = {}
        # The start, the end and the path of each plain array in `out`.
        self.written: list[tuple[int, int, str]] = []

    def run(self, data: Any, out: Any) -> Any:
        result = walk(data, out, "", self._visit)
        if self.to_gpu and not self.has_array and not (is_container(data) and not data):
            raise TypeError(f"data is a {type(data).__name__} that holds no array or buffer")
        for (_, end, path), (start, _, other) in itertools.pairwise(sorted(self.written)):
            if start < end:
                raise ValueError(f"out{path} overlaps out{other}")
        for (framework, device), moves in self.moves.items():
            Batch(Queue(framework, device, self.placement.stream), self.to_gpu).run(moves)
        return result()

    def _visit(self, node: Any, out: Any, path: str) -> Result | None:
        if not self.to_gpu and out is None and not is_on_gpu(node):
            return None
        if source := self._view(node, "data" + path):
            if self.to_gpu and source.device is not None and out is None:
                if source.device != self._destination()[1]:
                    raise ValueError(f"data{path} is on another GPU, number {source.device}")
                if self.named_framework not in (None, source.library):
                    raise ValueError(f"data{path} is on the GPU, but not in {self.framework}")
                return lambda: node
            move = Move([source], is_stack=False)
            move.is_foreign = source.device is not None and source.array is not node
        elif rows := self._rows(node, out, path):
            move = Move(rows, is_stack=True)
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

    def _view(self, node: Any, name: str) -> View | None:
        try:
            view = view_of(node, self.framework)
        except (TypeError, ValueError) as error:
            error.args = (f"{name}: {error}",)
            raise
        self.has_array |= view is not None
        return view

    def _rows(self, node: Any, out: Any, path: str) -> list[View]:
        """The arrays of a node that is to be stacked."""
        is_wanted = self.stack if out is None else self.to_gpu and not is_container(out)
        if not is_wanted or type(node) not in SEQUENCES:
            return []
        found = (self._view(item, f"data{path}[{index}]") for index, item in enumerate(node))
        views = [view for view in found if view]
        if len(views) < len(node):
            # Tuples, and lists with containers in them, are records rather than rows.
            if views and not isinstance(node, tuple) and not any(map(is_container, node)):
                raise TypeError(f"data{path} cannot be stacked, as not all of its items are arrays")
            return []
        for index, row in enumerate(views):
            if (row.shape, row.dtype) != (views[0].shape, views[0].dtype):
                _require_alike(f"data{path}[{index}]", row, f"data{path}[0]", views[0])
        return views

    def _take_target(self, move: Move, out: Any, path: str) -> None:
        target = self._view(out, "out" + path)
        if target is None:
            raise TypeError(f"out{path} is a {type(out).__name__}, not an array")
        if (target.device is not None) != self.to_gpu:
            raise ValueError(f"out{path} must be on the {'GPU' if self.to_gpu else 'host'}")
        _require_alike(f"out{path}", target, f"data{path}", move)
        if target.library is NUMPY:
            if target.array is not out and hasattr(out, "__array__"):  # That may give a copy.
                raise TypeError(f"out{path} is a {type(out).__name__}, which cannot be written to")
            if not target.array.flags.writeable:
                raise ValueError(f"out{path} is read-only")
        if not target.is_plain and may_overlap_itself(target):
            raise ValueError(f"out{path} overlaps itself")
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


def _require_alike(name: str, one: View, other_name: str, other: View | Move) -> None:
    if one.shape != other.shape:
        raise ValueError(f"{name} has the shape {one.shape}, but {other_name} has {other.shape}")
    if one.dtype != other.dtype:
        raise TypeError(f"{name} holds {one.dtype.name}, but {other_name} {other.dtype.name}")
