"""Measures cumem_memory against PyTorch's own copies and other safetensors loaders, in turns.

It needs PyTorch, and uses safetensors, kvikio, InstantTensor and fastsafetensors where they import.
"""

import argparse
import functools
import importlib
import importlib.metadata
import json
import math
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import cumem_memory as cm

torch = importlib.import_module("torch")  # The type checker need not have it.

KIB, MIB = 1 << 10, 1 << 20
OURS = "cumem_memory"
OURS_DIRECT = "cumem_memory, direct=True"
PACKAGES = ("cumem-memory", "torch", "safetensors", "kvikio", "instanttensor", "fastsafetensors")
FORK = multiprocessing.get_context("fork")

Row = dict[str, Any]
# Each strategy's seconds, by round.
Times = dict[str, list[float]]
Loader = Callable[[list[Path]], dict[str, Any]]


def in_turns(turns: dict[str, Callable[[], float]], rounds: int, failures: dict[str, str]) -> Times:
    times: Times = {name: [] for name in turns}
    for _ in range(rounds):
        for name in random.sample(list(times), len(times)):
            try:
                times[name].append(turns[name]())
            except Exception as error:  # noqa: PERF203
                if name.startswith(OURS):
                    raise
                failures[name] = f"{type(error).__name__}: {error}"
                del times[name]
    return times


def rows_against_best(
    case: str, size: int, times: Times, others: list[str], ours: str = OURS
) -> list[Row]:
    """None if no other ran. A ratio is of two times in one round."""
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    if not (ran := [name for name in others if name in times]):
        return []
    best = min(ran, key=medians.__getitem__)
    ratios = [their / our for their, our in zip(times[best], times[ours], strict=True)]
    row = {"case": case, "bytes": size, "against": best, "speedup": statistics.median(ratios)}
    row |= {"speedups": ratios, "seconds": {name: medians[name] for name in (ours, *ran)}}
    print(
        f"{case:36}{size / MIB:9.3f} MiB {medians[ours] * 1e3:10.3f} ms {row['speedup']:6.2f}x "
        f"({min(ratios):.2f} to {max(ratios):.2f}) against {best}, {medians[best] * 1e3:.3f} ms",
        flush=True,
    )
    return [row]


def copy_turn(copy: Callable[[Any], Any], pool: Any, size: int) -> float:
    """The median of some copies, each from another place, until the data has arrived."""
    time.sleep(0.01)  # PyTorch's threads spin for a while after its turn.
    seconds = []
    for _ in range(min(max(64 * MIB // size, 2), 60)):
        start = random.randrange(len(pool) // size) * size
        source = pool[start : start + size]
        begun = time.perf_counter()
        result = copy(source)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - begun)
        del result
    return statistics.median_low(seconds)


def spin(parent: int) -> None:
    while os.getppid() == parent:
        sum(range(10_000))


@contextmanager
def busy_workers(count: int) -> Iterator[None]:
    workers = [FORK.Process(target=spin, args=[os.getpid()], daemon=True) for _ in range(count)]
    for worker in workers:
        worker.start()
    yield
    for worker in workers:
        worker.kill()
        worker.join()


def measure_copies(rounds: int) -> list[Row]:
    on_gpu = torch.randint(256, (1024 * MIB,), dtype=torch.uint8, device="cuda")
    on_host = on_gpu.cpu()
    plain = {".to()": lambda source: source.to("cuda")}
    pinning = {"pin_memory().to()": lambda source: source.pin_memory().cuda(non_blocking=True)}

    def measure(case: str, sizes: list[int], pool: Any, others: dict[str, Any]) -> Iterator[Row]:
        ours = cm.to_host if pool.is_cuda else cm.to_device
        for size in sizes:
            if not torch.equal(ours(pool[:size]).cuda(), on_gpu[:size]):
                raise AssertionError(f"{case} gave wrong bytes")
            copies = {OURS: ours, **others}
            turns = {
                name: functools.partial(copy_turn, copies[name], pool, size) for name in copies
            }
            yield from rows_against_best(case, size, in_turns(dict(turns), rounds, {}), [*others])

    sizes = [MIB, 8 * MIB, 64 * MIB, 512 * MIB]
    rows = [
        *measure("to_device", [4 * KIB], on_host, plain),
        *measure("to_device", sizes, on_host, plain | pinning),
        *measure("to_host", sizes[2:], on_gpu, {".cpu()": torch.Tensor.cpu}),
    ]
    with busy_workers(8):
        return [*rows, *measure("to_device, 8 busy workers", [4 * KIB, *sizes], on_host, plain)]


class Checkpoint:
    """The tensors of a Llama of 1.7 billion parameters, 3.4 GB, as slices of some random bytes."""

    def __init__(self, folder: Path) -> None:
        width, inner, words = 2048, 8192, 49152
        layer = [(width,)] * 2 + [(width, width)] * 4 + [(inner, width)] * 3
        shapes = [(words, width), *layer * 24, (width,)]
        self.sizes = [2 * math.prod(shape) for shape in shapes]
        self.pool = np.frombuffer(bytearray(np.random.default_rng(0).bytes(200 * MIB)), "uint8")
        self.files = [folder / f"model-{shard}.safetensors" for shard in (1, 2)]
        for file, numbers in zip(self.files, np.array_split(range(len(shapes)), 2), strict=True):
            header, end = {}, 0
            for number in numbers:
                start, end = end, end + self.sizes[number]
                entry = {"dtype": "BF16", "shape": shapes[number], "data_offsets": [start, end]}
                header[str(number)] = entry
            text = json.dumps(header).encode()
            text += b" " * (-len(text) % 8)
            with file.open("wb") as stream:
                stream.write(len(text).to_bytes(8, "little") + text)
                stream.writelines(self.bytes_of(number, self.pool) for number in numbers)
                stream.flush()
                os.fsync(stream.fileno())

    def bytes_of(self, number: int, pool: Any) -> Any:
        return pool[number * 64 : number * 64 + self.sizes[number]]

    def evict(self) -> None:
        for file in self.files:
            with file.open("rb") as stream:
                os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def check(self, tensors: dict[str, Any]) -> None:
        pool = torch.from_numpy(self.pool).cuda()
        for number in range(len(self.sizes)):
            found = tensors[str(number)].view(torch.uint8).flatten()
            if not torch.equal(found, self.bytes_of(number, pool)):
                raise AssertionError(f"the tensor {number} has wrong bytes")


# Each of these imports its package, which is not timed, and returns its loader.


def safetensors_loader() -> Loader:
    load_file = importlib.import_module("safetensors.torch").load_file
    return lambda files: dict(pair for f in files for pair in load_file(f, "cuda").items())


def kvikio_loader() -> Loader:
    """It reads each file into one allocation, of which the tensors are views."""
    os.environ.update(KVIKIO_COMPAT_MODE="ON", KVIKIO_NTHREADS=str(len(os.sched_getaffinity(0))))
    kvikio = importlib.import_module("kvikio")

    def load(files: list[Path]) -> dict[str, Any]:
        tensors = {}
        with ExitStack() as pending:
            for file in files:
                with file.open("rb") as stream:
                    header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
                    offset = stream.tell()
                whole = torch.empty(file.stat().st_size, dtype=torch.uint8, device="cuda")
                pending.callback(pending.enter_context(kvikio.CuFile(file)).pread(whole).get)
                for name, entry in header.items():
                    part = whole[offset:][slice(*entry["data_offsets"])]
                    tensors[name] = part.view(torch.bfloat16).view(entry["shape"])
        return tensors

    return load


def instanttensor_loader(backend: str) -> Loader:
    os.environ["INSTANTTENSOR_BACKEND"] = backend
    safe_open = importlib.import_module("instanttensor").safe_open

    def load(files: list[Path]) -> dict[str, Any]:
        with safe_open([str(file) for file in files], framework="pt", device=0) as opened:
            return dict(opened.tensors())

    return load


def fastsafetensors_loader(direct: bool) -> Loader:
    os.environ["FASTSAFETENSORS_ODIRECT"] = str(int(direct))
    fastsafe_open = importlib.import_module("fastsafetensors").fastsafe_open

    def load(files: list[Path]) -> dict[str, Any]:
        # A thread reads one block, so smaller blocks than the default give all of them work.
        names = [str(file) for file in files]
        with fastsafe_open(names, device="cuda:0", nogds=True, max_copy_block_size=64 * MIB) as f:
            return {name: f.get_tensor(name) for name in f.keys()}  # noqa: SIM118

    return load


def peers(cached: bool) -> dict[str, Callable[[], Loader]]:
    backends = ("MMAP", "URING_BUFFERED") if cached else ("URING,AIO",)
    return {
        "kvikio": kvikio_loader,
        "fastsafetensors": functools.partial(fastsafetensors_loader, direct=not cached),
        **{f"InstantTensor {b}": functools.partial(instanttensor_loader, b) for b in backends},
    }


def our_loader(direct: bool = False) -> Loader:
    return functools.partial(cm.load_safetensors, direct=direct)


def first_load(make: Callable[[], Loader]) -> float:
    """The process has started CUDA, but has loaded nothing yet."""
    load = make()
    torch.empty(1, device="cuda")
    torch.cuda.synchronize()
    begun = time.perf_counter()
    tensors = load(checkpoint.files)
    torch.cuda.synchronize()
    seconds = time.perf_counter() - begun
    checkpoint.check(tensors)
    return seconds


def load_turn(make: Callable[[], Loader], cached: bool) -> float:
    if not cached:
        checkpoint.evict()
    with ProcessPoolExecutor(1, FORK) as process:
        return process.submit(first_load, make).result()


def measure_loads(cached: bool, rounds: int, failures: dict[str, str]) -> list[Row]:
    others = peers(cached)
    # Each row's case, our loader, and those that it is compared with.
    if cached:
        loaders = {**others, "safetensors": safetensors_loader}
        rows = [("cached", OURS, ["safetensors"]), ("cached", OURS, [*others])]
    else:
        loaders = {**others, OURS_DIRECT: functools.partial(our_loader, direct=True)}
        rows = [("disk", OURS, [*others]), ("disk, direct=True", OURS_DIRECT, [*others])]
    loaders[OURS] = our_loader
    turns = {name: functools.partial(load_turn, make, cached) for name, make in loaders.items()}
    times = in_turns(dict(turns), rounds, failures)
    size = sum(checkpoint.sizes)
    return [
        row
        for case, ours, group in rows
        for row in rows_against_best(f"load_safetensors, {case}", size, times, group, ours)
    ]


def versions() -> dict[str, str]:
    installed = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    names = {name.replace("_", "-"): version for name, version in installed.items()}
    return {name: version for name, version in names.items() if name.split("-cu1")[0] in PACKAGES}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--scratch", default="/var/tmp", help="a folder on a disk, for 3.4 GB")
    parser.add_argument("--rounds", type=int, default=5, help="of the copies (default: 5)")
    parser.add_argument("--load-rounds", type=int, default=3, help="of the loads (default: 3)")
    options = parser.parse_args()
    failed: dict[str, str] = {}
    results: list[Row] = []
    # The loads come first, as a process that has started CUDA cannot fork one that uses it.
    if options.load_rounds > 0:
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            checkpoint = Checkpoint(Path(scratch))  # The forked processes find it here.
            for is_cached in (True, False):
                results += measure_loads(is_cached, options.load_rounds, failed)
    if options.rounds > 0:
        results += measure_copies(options.rounds)
    for peer, reason in failed.items():
        print(f"{peer} did not run: {reason}")
    gpu, cpus = torch.cuda.get_device_name(), len(os.sched_getaffinity(0))
    print(f"{gpu}, {cpus} CPUs; " + ", ".join(map(" ".join, sorted(versions().items()))))
    if options.json:
        document = {"gpu": gpu, "cpus": cpus, "versions": versions()}
        document |= {"did_not_run": list(failed), "rows": results}
        options.json.write_text(json.dumps(document, indent=1) + "\n")
