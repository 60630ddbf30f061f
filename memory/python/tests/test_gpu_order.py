"""Streams, threads, processes and lifetimes."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

import cumem_memory as cm
from gpus import MIB, OnlyCudaStream, random, run_python, same

SIZES = [1000, 3 * MIB + 1, 60 * MIB]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("is_side_stream", [False, True])
def test_copies_keep_their_place_behind_a_long_kernel(gpu, size, is_side_stream):
    data = random(size)
    with gpu.using(gpu.new_stream()) if is_side_stream else nullcontext():
        earlier = gpu.put(data)
        earlier += 1  # The first launch of a kernel may wait for the others.
        gpu.keep_busy()
        earlier += 1
        del earlier  # The result gets this memory, which the kernel has yet to write.
        source = data.copy()
        result = gpu.to_device(source)
        source[:] = 0
        gpu.keep_busy()
        result += 1
        assert same(np.asarray(cm.to_host(result)), data + 1)


@pytest.mark.parametrize("size", SIZES)
def test_a_pinned_source_may_be_changed_at_once(gpu, size):
    data = random(size)
    source = cm.pinned_empty(size, "uint8")
    for batch in ([source], [source, source]):
        source[:] = data
        gpu.keep_busy()
        results = gpu.to_device(batch)
        source[:] = 0
        assert same(gpu.get(results[-1]), data)


@pytest.mark.parametrize("is_foreign", [False, True])
def test_a_named_stream_has_the_copy_and_its_memory(gpu, is_foreign):
    data, side = random(MIB), gpu.new_stream()
    stream = OnlyCudaStream(side.__cuda_stream__()[1]) if is_foreign else side
    earlier = gpu.put(data)
    earlier += 1
    gpu.keep_busy()
    earlier += 1
    del earlier  # On the side stream, this memory would be written too early.
    result = gpu.to_device(data, stream=stream)
    with gpu.using(side):
        gpu.keep_busy()
        gpu.keep_busy()
        result += 1
    assert same(np.asarray(cm.to_host(result, stream=stream)), data + 1)


def test_arrays_that_exist_stay_in_the_order_of_the_current_stream(gpu):
    data, side = random(MIB), gpu.new_stream()
    array = gpu.put(data)
    array += 1
    gpu.keep_busy()
    array += 1
    assert same(np.asarray(cm.to_host(array, stream=side)), data + 2)
    gpu.keep_busy()
    array += 1
    gpu.to_device(data, out=array, stream=side)
    assert same(gpu.get(array), data)
    with gpu.using(side):
        gpu.keep_busy()
    gpu.to_device(data + 5, out=array, stream=side)
    assert same(gpu.get(array), data + 5)


@pytest.mark.parametrize("handle", [0, 1, 2])
def test_the_default_streams_can_be_named(gpu, handle):
    data, stream = random(MIB), OnlyCudaStream(handle)
    with gpu.using(gpu.new_stream()):
        back = cm.to_host(gpu.to_device(data, stream=stream), stream=stream)
    assert same(np.asarray(back), data)


def test_the_current_stream_stays_what_it_was(cupy):
    mine, other = cupy.cuda.Stream(), cupy.cuda.Stream()
    with mine:
        cm.to_device(b"1", stream=other, framework="cupy")
        assert cupy.cuda.get_current_stream() is mine
    before = cupy.cuda.get_current_stream()
    mine.use()
    cm.to_device(b"1", stream=other, framework="cupy")
    after = cupy.cuda.get_current_stream()
    before.use()
    assert after is mine


def test_a_side_streams_result_is_not_reused_while_the_current_one_reads_it(torch):
    data, side = random(3 * MIB), torch.cuda.Stream()
    copy = torch.from_numpy(data).cuda().clone().zero_()
    result = cm.to_device(data, stream=side)
    torch.cuda.current_stream().wait_stream(side)
    torch.cuda._sleep(100_000_000)  # noqa: SLF001
    copy.copy_(result)
    del result
    cm.to_device(data + 1, stream=side)
    assert same(copy.cpu().numpy(), data)


def test_a_capture_is_refused_and_survives(torch):
    data, counter, graph = random(MIB), torch.zeros(1).cuda(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        counter += 1
        for call in (lambda: cm.to_device(data), lambda: cm.to_host(counter)):
            with pytest.raises(RuntimeError, match="graph"):
                call()
    graph.replay()
    assert cm.to_host(counter).item() == 1


def test_threads_copy_at_once(gpu):
    def round_trips(seed):
        data = random(seed * MIB + 77, seed=seed)
        with gpu.using(gpu.new_stream()) if seed % 2 else nullcontext():
            backs = (cm.to_host(gpu.to_device([data, data[::-1]])) for _ in range(8))
            return all(
                same(np.asarray(a), data) and same(np.asarray(b), data[::-1]) for a, b in backs
            )

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(round_trips, range(8)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_beside_forked_workers(torch):
    rows = cm.pinned_empty((16, MIB), torch.uint8)
    rows.copy_(torch.from_numpy(random((16, MIB))))
    cm.to_device(random(MIB))
    loader = torch.utils.data.DataLoader(rows, 4, num_workers=2, multiprocessing_context="fork")
    batches = [cm.to_device(batch) for batch in loader]
    assert same(torch.cat([batch.cpu() for batch in batches]).numpy(), random((16, MIB)))
    rows += 1
    assert same(cm.to_device(rows).cpu().numpy(), random((16, MIB)) + 1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_an_error(gpu):
    gpu.to_device(random(MIB))
    pinned = cm.pinned_empty(MIB, "uint8")
    if (child := os.fork()) == 0:
        try:
            del pinned
            gpu.to_device(random(MIB))
        except RuntimeError:
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.usefixtures("cupy")
def test_cupy_alone_and_an_exit_while_threads_copy():
    run_python("""
        import sys, threading, cupy, numpy, cumem_memory as cm
        kept = cm.pinned_empty(1 << 20, "uint8")
        assert isinstance(cm.to_device(kept), cupy.ndarray) and "torch" not in sys.modules
        started = threading.Barrier(3)
        def copy(size):
            data = numpy.ones(size, "uint8")
            out = cm.to_device(data)
            started.wait()
            while True:
                cm.to_device(data, out=out)
        for size in (1 << 12, 1 << 27):
            threading.Thread(target=copy, args=[size], daemon=True).start()
        started.wait()
    """)


def is_mapped(address):
    with open("/proc/self/maps") as lines:  # noqa: PTH123
        return any(line.startswith(f"{address:x}-") and "/dev/zero" in line for line in lines)


def test_pinned_memory_lasts_as_long_as_its_views(torch):
    array = cm.pinned_empty((3, MIB + 1), "int16")
    assert (type(array), array.shape, array.dtype) == (np.ndarray, (3, MIB + 1), np.int16)
    address, row = array.ctypes.data, torch.from_numpy(array[2])
    del array
    gc.collect()
    assert row.is_pinned()
    row.fill_(7)
    torch.cuda._sleep(100_000_000)  # noqa: SLF001
    result = row.cuda(non_blocking=True)
    assert is_mapped(address)
    del row
    assert not is_mapped(address)
    assert (result.cpu() == 7).all()


def test_pinned_tensors(torch):
    for shape in ((), (0, 3), (5, 3)):
        tensor = cm.pinned_empty(shape, "bfloat16", framework="torch")
        assert (tensor.shape, tensor.dtype) == (shape, torch.bfloat16)
    assert tensor.is_pinned()
    with pytest.raises(MemoryError):
        cm.pinned_empty(1 << 50, torch.uint8)
