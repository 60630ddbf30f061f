"""pinned_empty."""

import math
import operator
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from cumem_memory import _core, _dtypes
from cumem_memory._dtypes import DType
from cumem_memory._libraries import (
    NUMPY,
    FrameworkName,
    dtype_of,
    framework_named,
    gpu_count,
)


def pinned_empty(
    shape: SupportsIndex | Iterable[SupportsIndex],
    dtype: Any,
    *,
    framework: FrameworkName | None = None,
) -> Any:
    """Returns an array in pinned host memory, whose size is not rounded up to a power of two.

    The memory lasts as long as any view of it. Releasing it waits for all work on the GPU.

    Args:
        shape: A length, or several.
        dtype: A name such as "uint8", or a dtype of NumPy or PyTorch.
        framework: "torch" gives a CPU tensor, as does a dtype of PyTorch. The default is NumPy.
    """
    lengths = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    if any(length < 0 for length in lengths):
        raise ValueError(f"the shape {lengths} has a negative length")
    is_torch_dtype = isinstance(dtype, getattr(sys.modules.get("torch"), "dtype", ()))
    element = dtype_of(dtype) if is_torch_dtype else _parse(dtype)
    name = framework or ("torch" if is_torch_dtype else None)
    native = (NUMPY if name is None else framework_named(name)).dtype(element)
    count = math.prod(lengths)
    if count * element.itemsize > sys.maxsize:
        raise MemoryError(f"no host has room for an array of the shape {lengths}")
    gpu_count()
    memory = _core.pinned_bytes(max(count, 1) * element.itemsize)
    flat = sys.modules["torch"].from_numpy(memory) if name == "torch" else memory
    return flat.view(native)[:count].reshape(lengths)


def _parse(dtype: Any) -> DType:
    try:
        parsed = np.dtype(dtype)
    except TypeError:
        return _dtypes.named(str(dtype))  # Such as bfloat16.
    if not parsed.isnative:
        raise TypeError(f"a GPU cannot read the byte order of {parsed.str}")
    return dtype_of(parsed)
