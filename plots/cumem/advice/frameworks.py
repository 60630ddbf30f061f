"""What PyTorch and CuPy can do. An idiom is a framework's way to make a strategy's CUDA calls."""

from dataclasses import dataclass, replace

from cumem.advice.workload import Workload

_LIBRARY = "import cumem_memory as cm"
_ARRAYS = ("any", "pageable")


@dataclass(frozen=True)
class Idiom:
    strategy: str
    """The strategy of the catalogue whose time stands for it."""
    title: str
    sources: tuple[str, ...]
    allocate: str
    """An expression for a host array of `{shape}` and `{dtype}`."""
    upload: str
    """Lines that put `{host}` on the GPU as `x`, on the current stream."""
    download: str
    """Lines that bring `y` into `host_out`."""
    buffers: tuple[str, ...] = ("reused", "new")
    baseline: bool = False
    download_waits: bool = False
    zero_copy_output: bool = False
    """The user's function writes into a given `y`, which is a view of `host_out`."""
    new_output: bool = False
    """The download allocates `host_out`."""
    rounds_up: bool = False
    """Its pinned arrays come from a pool that rounds each size up to a power of two."""
    frees: bool = False
    """The user's code releases its pinned memory. Pools and the library's rings never do."""
    output: str = ""
    """With files, the output's memory kind."""
    imports: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()
    clean_up: str = ""

    @property
    def needs_library(self) -> bool:
        return _LIBRARY in self.imports


@dataclass(frozen=True)
class Framework:
    name: str
    title: str
    imports: tuple[str, ...]
    host_array: str
    """What its users call one."""
    allocate: str
    current_stream: str
    new_stream: str
    on_side_stream: str
    wait: str
    """Makes stream `{0}` wait for stream `{1}`."""
    on_main_stream: str
    """A block that makes `main` current again, where leaving the side stream's block may not."""
    own_stream: str
    """Gives the calling thread a stream of its own."""
    record_stream: str
    """Tells the allocator that `{0}` is used on the stream `main`; empty if it cannot be told."""
    idioms: tuple[Idiom, ...]
    """The simplest first."""

    def idioms_for(self, workload: Workload) -> list[Idiom]:
        return [
            idiom
            for idiom in self.idioms
            if workload.source in idiom.sources and workload.buffers in idiom.buffers
        ]


def _library_idioms(pinned: Idiom, pageable: str, argument: str) -> tuple[Idiom, ...]:
    """`argument` names the framework, for one that is not the library's default."""
    load = replace(
        pinned,
        strategy="file/pread_staged",
        title="cumem_memory's load_safetensors()",
        sources=("file",),
        buffers=("reused", "new"),
        upload=f"x = cm.load_safetensors({{host}}{argument})",
        rounds_up=False,
        output="host_alloc",
        imports=(*pinned.imports, _LIBRARY),
    )
    return (
        Idiom(
            "pageable/staged",
            "cumem_memory's to_device() and to_host()",
            _ARRAYS,
            pageable,
            f"x = cm.to_device({{host}}{argument})",
            "cm.to_host(y, out=host_out)",
            download_waits=True,
            imports=(_LIBRARY,),
        ),
        replace(
            pinned,
            strategy="register_anon/copy",  # shared with forked workers, and so on small pages
            title="cumem_memory's pinned_empty()",
            allocate="cm.pinned_empty({shape}, {dtype})",
            rounds_up=False,
            frees=True,
            imports=(_LIBRARY,),
        ),
        load,
        replace(
            load,
            strategy="file/direct_staged",
            title="cumem_memory's load_safetensors(direct=True)",
            upload=f"x = cm.load_safetensors({{host}}, direct=True{argument})",
        ),
    )


def _registering(pinned: Idiom, pageable: str, address: str, pin: str, unpin: str) -> Idiom:
    helper = f'''\
pinned = {{}}

def registered(array):
    """Pins an array in place, the first time that it comes."""
    address = array.{address}
    if address not in pinned:
        {pin}
        pinned[address] = array
    return array'''
    return replace(
        pinned,
        strategy="register_anon/copy",
        title="cudaHostRegister on your arrays",
        sources=("pageable",),
        allocate=f"registered({pageable})",
        upload=pinned.upload.replace("{host}", "registered({host})"),
        rounds_up=False,
        frees=True,
        imports=(),
        helpers=(helper,),
        clean_up=f"for address in pinned:\n    {unpin}",
    )


def _torch() -> Framework:
    pageable = "torch.empty({shape}, dtype={dtype})"
    plain = Idiom(
        "pageable/copy",
        "Plain .to() and .cpu()",
        _ARRAYS,
        pageable,
        'x = {host}.to("cuda")',
        "host_out = y.cpu()",
        baseline=True,
        download_waits=True,
        new_output=True,
    )
    pinned = Idiom(
        "host_alloc/copy",
        "Pinned tensors that are kept",
        ("any",),
        "torch.empty({shape}, dtype={dtype}, pin_memory=True)",
        'x = {host}.to("cuda", non_blocking=True)',
        "host_out.copy_(y.detach(), non_blocking=True)",  # or it would keep every batch's graph
        buffers=("reused",),
        rounds_up=True,
    )
    idioms = (
        plain,
        replace(
            plain,
            strategy="file/mmap_copy",
            title="Plain safetensors",
            sources=("file",),
            upload='x = load_file({host}, device="cuda")',
            output="pageable",
            imports=("from safetensors.torch import load_file",),
        ),
        pinned,
        # The caching host allocator is a warm pool: it never frees, and so never stalls.
        replace(pinned, strategy="host_pool/copy", title="New pinned tensors", buffers=("new",)),
        replace(
            pinned,
            strategy="host_alloc/copy_threaded",
            title="Copies through pin_memory()",
            sources=("pageable",),
            buffers=("reused", "new"),
            upload='x = {host}.pin_memory().to("cuda", non_blocking=True)',
        ),
        _registering(
            pinned,
            pageable,
            "data_ptr()",
            "torch.cuda.check_error("
            "torch.cuda.cudart().cudaHostRegister(address, array.nbytes, 0))",
            "torch.cuda.cudart().cudaHostUnregister(address)",
        ),
        *_library_idioms(pinned, pageable, ""),
    )
    return Framework(
        name="torch",
        title="PyTorch",
        imports=("import torch",),
        host_array="CPU tensor",
        allocate=pageable,
        current_stream="torch.cuda.current_stream()",
        new_stream="torch.cuda.Stream()",
        on_side_stream="with torch.cuda.stream(side):",
        on_main_stream="",
        wait="{0}.wait_stream({1})",
        own_stream="torch.cuda.synchronize()\ntorch.cuda.set_stream(torch.cuda.Stream())",
        record_stream="{0}.record_stream(main)",
        idioms=idioms,
    )


_ON_GPU = '''\
def on_gpu(array):
    """The same memory as a CuPy array."""
    memory = cp.cuda.UnownedMemory(array.ctypes.data, array.nbytes, array, cp.cuda.Device().id)
    return cp.ndarray(array.shape, array.dtype, cp.cuda.MemoryPointer(memory, 0))'''
_MANAGED = """\
def managed_empty(shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = cp.cuda.malloc_managed(size)
    view = (ctypes.c_byte * size).from_address(memory.ptr)
    view.owner = memory
    return np.frombuffer(view, dtype).reshape(shape)"""


def _cupy() -> Framework:
    pageable = "np.empty({shape}, {dtype})"
    plain = Idiom(
        "pageable/copy",
        "Plain .set() and .get()",
        ("any",),
        pageable,
        "x = cp.empty({host}.shape, {host}.dtype)\nx.set({host})",
        "y.get(out=host_out)",
        baseline=True,
        download_waits=True,
    )
    pinned = Idiom(
        "host_alloc/copy",
        "Pinned arrays that are kept",
        ("any",),
        "cupyx.empty_pinned({shape}, {dtype})",
        "x = cp.asarray({host})",
        "y.get(out=host_out, blocking=False)",
        buffers=("reused",),
        rounds_up=True,
        imports=("import cupyx",),
    )
    zero_copy = replace(
        pinned,
        strategy="host_alloc/zero_copy",
        title="Pinned arrays, zero-copy",
        upload="x = on_gpu({host})",
        download="",
        zero_copy_output=True,
        helpers=(_ON_GPU,),
    )
    idioms = (
        plain,
        # asarray() copies a pageable array into the pinned pool, on the calling thread.
        replace(
            pinned,
            title="Plain cp.asarray()",
            sources=("pageable",),
            buffers=("reused", "new"),
            baseline=True,
        ),
        replace(plain, title=".set() and .get()", sources=("pageable",), baseline=False),
        replace(
            plain,
            strategy="file/mmap_copy",
            title="Plain safetensors",
            sources=("file",),
            upload="x = {{name: cp.asarray(a) for name, a in load_file({host}).items()}}",
            output="pageable",
            imports=("from safetensors.numpy import load_file",),
        ),
        pinned,
        replace(pinned, strategy="host_pool/copy", title="New pinned arrays", buffers=("new",)),
        zero_copy,
        replace(zero_copy, strategy="host_pool/zero_copy", buffers=("new",)),
        replace(
            zero_copy,
            strategy="managed_global/fault",
            title="Managed arrays",
            allocate="managed_empty({shape}, {dtype})",
            rounds_up=False,
            frees=True,
            imports=("import ctypes",),
            helpers=(_MANAGED, _ON_GPU),
        ),
        _registering(
            pinned,
            pageable,
            "ctypes.data",
            "cp.cuda.runtime.hostRegister(address, array.nbytes, 0)",
            "cp.cuda.runtime.hostUnregister(address)",
        ),
        *_library_idioms(pinned, pageable, ', framework="cupy"'),
    )
    return Framework(
        name="cupy",
        title="CuPy",
        imports=("import cupy as cp", "import numpy as np"),
        host_array="NumPy array",
        allocate=pageable,
        current_stream="cp.cuda.get_current_stream()",
        new_stream="cp.cuda.Stream(non_blocking=True)",
        on_side_stream="with side:",
        on_main_stream="with main:",  # CuPy forgets a stream that use() made current
        wait="{0}.wait_event({1}.record())",
        own_stream="cp.cuda.Device().synchronize()\nstream = cp.cuda.Stream(non_blocking=True)"
        "\nstream.use()",
        record_stream="",
        idioms=idioms,
    )


FRAMEWORKS = {framework.name: framework for framework in (_torch(), _cupy())}
