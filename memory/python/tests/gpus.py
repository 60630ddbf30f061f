"""What the tests need of each framework, by the framework's own means."""

import functools
import subprocess
import sys
import textwrap

import numpy as np

import cumem_memory as cm
from cumem_memory import _core

MIB = 1 << 20
# Of the GPU's clock: about 50 ms.
LONG_CYCLES = 100_000_000


@functools.cache
def has_gpu():
    try:
        return _core.device_count() > 0
    except RuntimeError:
        return False


def random(shape, dtype="uint8", seed=0):
    """Any bit patterns, NaNs among them."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.random.default_rng(seed).integers(0, 2**64, size // 8 + 1, dtype="uint64")
    raw = raw.view("uint8")[:size]
    return (raw & 1 if dtype == "bool" else raw).view(dtype).reshape(shape)


def same(found, expected):
    native = expected.astype(expected.dtype.newbyteorder("="))
    described = (found.shape, found.dtype) == (native.shape, native.dtype)
    return described and found.tobytes() == native.tobytes()


def run_python(program):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr


class Gpu:
    def __init__(self, module):
        self.module = module
        self.to_device = functools.partial(cm.to_device, framework=self.name)
        self.load = functools.partial(cm.load_safetensors, framework=self.name)


class Torch(Gpu):
    name = "torch"

    def put(self, array):
        return self.module.from_numpy(array.copy()).cuda()

    def get(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def new_stream(self):
        return self.module.cuda.Stream()

    def using(self, stream):
        return self.module.cuda.stream(stream)

    def keep_busy(self):
        self.module.cuda._sleep(LONG_CYCLES)  # noqa: SLF001

    def bytes_in_use(self):
        return self.module.cuda.memory_allocated()


class CuPy(Gpu):
    name = "cupy"

    def put(self, array):
        result = self.module.array(array)
        self.module.cuda.get_current_stream().synchronize()
        return result

    def get(self, array):
        return array.get()

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def keep_busy(self):
        source = f"""extern "C" __global__ void spin() {{
            for (long long start = clock64(); clock64() - start < {LONG_CYCLES};) {{}}
        }}"""
        self.module.RawKernel(source, "spin")((1,), (1,), ())

    def bytes_in_use(self):
        return self.module.get_default_memory_pool().used_bytes()


class OnlyDLPack:
    """An array of some other library."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class OnlyCudaStream:
    """A stream of some other library."""

    def __init__(self, handle, version=0):
        self.answer = (version, handle)

    def __cuda_stream__(self):
        return self.answer
