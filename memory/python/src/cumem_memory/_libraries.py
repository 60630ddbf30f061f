"""NumPy, PyTorch and CuPy behind one interface. A framework is imported only when it is needed."""

import functools
import importlib
import importlib.util
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from cumem_memory import _core, _dtypes
from cumem_memory._dtypes import DType

FrameworkName = Literal["torch", "cupy"]
Shape = tuple[int, ...]


class View(NamedTuple):
    """What a copy needs to know of an array, which this keeps alive."""

    array: Any
    library: "Library"
    device: int | None  # None on the host.
    shape: Shape
    dtype: DType
    # Whether its memory holds its values as they are: in C order, and in the native byte order.
    is_plain: bool


class Library(ABC):
    """Makes arrays and looks into them. The defaults suit NumPy and CuPy."""

    @abstractmethod
    def view(self, array: Any) -> View: ...

    @abstractmethod
    def address(self, array: Any) -> int: ...

    @abstractmethod
    def empty(self, shape: Shape, dtype: DType, device: int | None) -> Any:
        """`device` is None for the host, and else the current device."""

    def dtype(self, dtype: DType) -> Any:
        return _numpy_dtype(dtype)

    def strides(self, array: Any) -> Sequence[int]:
        """In bytes."""
        strides: Sequence[int] = array.strides
        return strides

    def permute(self, array: Any, axes: Sequence[int]) -> Any:
        return array.transpose(axes)

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source

    def will_be_written(self, array: Any) -> None:  # noqa: B027
        """Tells the library so, which cannot see the copy."""


class Framework(Library):
    """A library with arrays on the GPU."""

    # Whose arrays they become on the host.
    on_host: Library

    @abstractmethod
    def current_device(self) -> int: ...

    @abstractmethod
    def current_stream(self, device: int) -> int: ...

    @abstractmethod
    def using(self, device: int, stream: int) -> AbstractContextManager[object]:
        """Makes both current."""

    @abstractmethod
    def from_dlpack(self, array: object) -> Any: ...

    def will_be_used_on_current_stream(self, array: Any) -> None:
        """Tells the allocator so, for an array that was made on another."""


@functools.cache
def _numpy_dtype(dtype: DType) -> np.dtype[Any]:
    try:
        if dtype.name not in np.sctypeDict:
            importlib.import_module("ml_dtypes")  # It teaches NumPy the names.
        return np.dtype(dtype.name)
    except (ImportError, TypeError):
        raise TypeError(
            f"NumPy and CuPy lack {dtype.name}: pass framework='torch', or install ml_dtypes, "
            "which adds bfloat16 and float8"
        ) from None


@functools.cache
def dtype_of(dtype: Any) -> DType:
    """Of a dtype object of any of the libraries."""
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    return _dtypes.named(name)


class NumPy(Library):
    def view(self, array: Any) -> View:
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask: pass its filled() or its data")
        dtype = array.dtype
        is_plain = array.flags.c_contiguous and dtype.isnative
        return View(array, self, None, array.shape, dtype_of(dtype), is_plain)

    def address(self, array: Any) -> int:
        return _core.address_of(array)

    def empty(self, shape: Shape, dtype: DType, device: int | None) -> Any:  # noqa: ARG002
        return np.empty(shape, self.dtype(dtype))


class Torch(Framework):
    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self.on_host = self

    def view(self, array: Any) -> View:
        if array.layout is not self._torch.strided or array.is_nested:
            raise TypeError("a sparse or nested tensor is not one array: make it dense first")
        if array.__torch_dispatch__ is not self._torch.Tensor.__torch_dispatch__:
            raise TypeError(f"a {type(array).__name__} is not one array: pass the tensor inside it")
        device = array.get_device() if array.is_cuda else None
        if device is None and not array.is_cpu:
            raise ValueError(f"a tensor is on {array.device}, which is neither the CPU nor a GPU")
        is_plain = array.is_contiguous() and not (array.is_conj() or array.is_neg())
        return View(array, self, device, tuple(array.shape), dtype_of(array.dtype), is_plain)

    def address(self, array: Any) -> int:
        address: int = array.data_ptr()
        return address

    def empty(self, shape: Shape, dtype: DType, device: int | None) -> Any:
        place = "cpu" if device is None else device
        return self._torch.empty(size=shape, dtype=self.dtype(dtype), device=place)

    def dtype(self, dtype: DType) -> Any:
        try:
            return getattr(self._torch, dtype.name)
        except AttributeError:
            raise TypeError(f"this version of PyTorch has no {dtype.name}") from None

    def strides(self, array: Any) -> Sequence[int]:
        return [stride * array.element_size() for stride in array.stride()]

    def permute(self, array: Any, axes: Sequence[int]) -> Any:
        return array.detach().permute(axes)

    def assign(self, target: Any, source: Any) -> None:
        with self._torch.inference_mode():
            target.copy_(source)

    def will_be_written(self, array: Any) -> None:
        # So that autograd refuses a backward pass that needs the old values.
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)

    def current_device(self) -> int:
        device: int = self._torch.cuda.current_device()
        return device

    def current_stream(self, device: int) -> int:
        # What Triton calls. torch.cuda.current_stream() takes as long as a small copy.
        stream: int = self._torch._C._cuda_getCurrentRawStream(device)  # noqa: SLF001
        return stream

    @contextmanager
    def using(self, device: int, stream: int) -> Iterator[None]:
        cuda = self._torch.cuda
        wrapped = cuda.ExternalStream(stream, device) if stream else cuda.default_stream(device)
        with cuda.device(device), cuda.stream(wrapped):
            yield

    def from_dlpack(self, array: object) -> Any:
        return self._torch.from_dlpack(array)

    def will_be_used_on_current_stream(self, array: Any) -> None:
        array.record_stream(self._torch.cuda.current_stream(array.device))


class _Handle(NamedTuple):
    stream: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.stream


class CuPy(Framework):
    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")
        self.on_host = NUMPY

    def view(self, array: Any) -> View:
        dtype = dtype_of(array.dtype)
        return View(array, self, array.data.device_id, array.shape, dtype, array.flags.c_contiguous)

    def address(self, array: Any) -> int:
        address: int = array.data.ptr
        return address

    def empty(self, shape: Shape, dtype: DType, device: int | None) -> Any:  # noqa: ARG002
        # cupy.empty() refuses a dtype that it has no kernels for.
        memory = self._cupy.cuda.alloc(math.prod(shape) * dtype.itemsize)
        return self._cupy.ndarray(shape, self.dtype(dtype), memory)

    def assign(self, target: Any, source: Any) -> None:
        bits = "complex128" if target.itemsize == 16 else f"u{target.itemsize}"
        target.view(bits)[...] = source.view(bits)

    def current_device(self) -> int:
        device: int = self._cupy.cuda.runtime.getDevice()
        return device

    def current_stream(self, device: int) -> int:
        stream: int = self._cupy.cuda.get_current_stream(device).ptr
        return stream

    @contextmanager
    def using(self, device: int, stream: int) -> Iterator[None]:
        cuda = self._cupy.cuda
        if hasattr(cuda.Stream, "from_external"):  # Since CuPy 14.
            wrapped = cuda.Stream.from_external(_Handle(stream))
        else:
            wrapped = cuda.ExternalStream(stream)
        with cuda.Device(device):
            before = cuda.get_current_stream()
            try:
                with wrapped:
                    yield
            finally:
                # Leaving a `with` forgets a stream that was made current by its use().
                if cuda.get_current_stream() is not before:
                    before.use()

    def from_dlpack(self, array: object) -> Any:
        return self._cupy.from_dlpack(array)


NUMPY = NumPy()
# In the order of preference, each with the name of its array type.
_FRAMEWORKS = {"torch": (Torch, "Tensor"), "cupy": (CuPy, "ndarray")}


@functools.cache
def framework_named(name: str) -> Framework:
    if name not in _FRAMEWORKS:
        raise ValueError(f"framework must be 'torch' or 'cupy', not {name!r}")
    return _FRAMEWORKS[name][0]()


@functools.lru_cache
def library_of(kind: type) -> Library | None:
    if issubclass(kind, np.ndarray):
        return NUMPY
    for name, (_, array_type) in _FRAMEWORKS.items():
        if issubclass(kind, getattr(sys.modules.get(name), array_type, ())):
            return framework_named(name)
    return None


@functools.cache
def gpu_count() -> int:
    try:
        return _core.device_count()
    except RuntimeError as error:
        cause = "the NVIDIA driver is missing or too old" if "Insufficient" in str(error) else error
        raise RuntimeError(f"no CUDA GPU can be used: {cause}") from None


def choose_framework(name: FrameworkName | None) -> Framework:
    """The one that is named, or else the first that is imported, or else the first installed."""
    if name is not None:
        framework = framework_named(name)
        gpu_count()
        return framework
    gpu_count()
    for is_there in (sys.modules.get, importlib.util.find_spec):
        for candidate in _FRAMEWORKS:
            if is_there(candidate) and _has_cuda(candidate):
                return framework_named(candidate)
    raise ImportError("arrays on the GPU come from PyTorch with CUDA, or CuPy: install one of them")


@functools.cache
def _has_cuda(name: str) -> bool:
    return name != "torch" or importlib.import_module("torch").version.cuda is not None
