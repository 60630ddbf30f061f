"""load_safetensors."""

import operator
from collections.abc import Iterable
from typing import Any

from cumem_memory import _core
from cumem_memory._libraries import FrameworkName, choose_framework
from cumem_memory._safetensors import StrPath, read_checkpoint
from cumem_memory._streams import Placement, Queue, device_for

_identity = operator.attrgetter("st_ino", "st_size", "st_mtime_ns")


def load_safetensors(
    path: StrPath | Iterable[StrPath],
    *,
    stream: Any = None,
    device: Any = None,
    framework: FrameworkName | None = None,
    direct: bool = False,
) -> dict[str, Any]:
    """Loads a checkpoint onto the GPU, and returns its tensors by name, ordered on the stream.

    Every header is checked before anything moves. Each tensor is an allocation of its own.

    Args:
        path: A safetensors file, an index of shards, a folder with either, or several of these.
        stream: An object with `__cuda_stream__`. The default is the framework's current stream.
        device: Such as 1 or "cuda:1". The default is that of `stream`, or the current one.
        framework: Whose arrays to make. The default is the one that is imported, PyTorch first.
        direct: Whether to read past the page cache, with O_DIRECT.
    """
    shards = read_checkpoint(path)
    placement = Placement(stream, device)
    library = choose_framework(framework)
    queue = Queue(library, device_for(library, placement), placement.stream)
    with queue.made_current():
        arrays = {
            tensor.name: library.empty(tensor.shape, tensor.dtype, queue.device)
            for shard in shards
            for tensor in shard.tensors
        }
    for shard in shards:
        targets = [(library.address(arrays[tensor.name]), tensor.size) for tensor in shard.tensors]
        _core.load(targets, shard.file, shard.offset, direct, queue.device, queue.stream)
        if _identity(shard.file.stat()) != _identity(shard.status):
            raise OSError(f"{shard.file} changed while it was being loaded")
    if not queue.is_current:
        for array in arrays.values():
            library.will_be_used_on_current_stream(array)
    return arrays
