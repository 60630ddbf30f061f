"""Tells arrays from other objects, and describes their layout."""

from typing import Any

import numpy as np

from cumem_memory._libraries import NUMPY, FrameworkName, View, choose_framework, library_of

# DLPack's kDLCPU and kDLCUDAHost.
_HOST_DEVICE_TYPES = (1, 3)
_NEVER_ARRAYS = (dict, list, tuple, str, type)


def view_of(leaf: Any, framework: FrameworkName | None = None) -> View | None:
    """None for what is no array. `framework` takes in another library's array on the GPU."""
    if library := library_of(leaf.__class__):
        return library.view(leaf)
    if isinstance(leaf, _NEVER_ARRAYS):
        return None
    if is_on_gpu(leaf):
        if not hasattr(leaf, "__dlpack__"):
            raise TypeError(f"a {type(leaf).__name__} lacks DLPack: pass cupy.asarray() of it")
        chosen = choose_framework(framework)
        return chosen.view(chosen.from_dlpack(leaf))
    array = _on_host(leaf)
    return None if array is None else NUMPY.view(array)


def is_on_gpu(leaf: Any) -> bool:
    if isinstance(leaf, _NEVER_ARRAYS):
        return False
    if library_of(leaf.__class__) and hasattr(leaf, "is_cuda"):  # PyTorch's DLPack is slow.
        return bool(leaf.is_cuda)
    if hasattr(leaf, "__dlpack_device__"):
        return leaf.__dlpack_device__()[0] not in _HOST_DEVICE_TYPES
    return hasattr(leaf, "__cuda_array_interface__")


def _on_host(leaf: Any) -> Any:
    if isinstance(leaf, np.generic):
        return np.array(leaf)
    if hasattr(leaf, "__array_interface__") or hasattr(leaf, "__array__"):
        return np.asarray(leaf)
    if hasattr(leaf, "__dlpack__"):
        return np.from_dlpack(leaf)
    try:
        return np.asarray(memoryview(leaf))
    except TypeError:
        return None


def dense_order(view: View) -> list[int] | None:
    """The order of axes that makes a transposed array plain, if there is one."""
    strides = view.library.strides(view.array)
    axes = sorted(range(len(strides)), key=lambda axis: -strides[axis])
    return axes if view.library.view(view.library.permute(view.array, axes)).is_plain else None


def may_overlap_itself(view: View) -> bool:
    """As a broadcast array does."""
    reach = view.dtype.itemsize
    strides = map(abs, view.library.strides(view.array))
    for stride, length in sorted(zip(strides, view.shape, strict=True)):
        if length > 1 and stride < reach:
            return 0 not in view.shape
        reach += stride * (length - 1)
    return False
