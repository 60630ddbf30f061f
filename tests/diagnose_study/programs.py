"""Profiles six PyTorch programs, and times each as it is and after its cure, without the profiler.

usage: programs.py FOLDER    writes NAME.json.gz and truth.json
"""

import json
import statistics
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np
import torch

MIB = 1 << 20


def matmuls(count):
    """A stand-in for a model: `count` products of about 0.2 ms each."""
    a = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
    out = torch.empty_like(a)

    def run():
        for _ in range(count):
            torch.mm(a, a, out=out)

    return run


def host_work(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def segmentation(cured):
    """Frames go in and masks come out, both through pageable memory."""
    frames = torch.randint(0, 255, (8, 3, 1080, 1920), dtype=torch.uint8, pin_memory=cured)
    masks = torch.zeros((8, 1080, 1920), dtype=torch.uint8, pin_memory=cured)
    model = matmuls(20)

    def step():
        x = frames.to("cuda", non_blocking=cured)
        model()
        masks.copy_(x.amax(1), non_blocking=cured)
        torch.cuda.synchronize()

    return step


def features(cured):
    """Each of 200 columns of a table goes to the GPU by itself."""
    table = torch.randn(200, 2048, pin_memory=cured)
    columns = list(table)
    model = matmuls(10)

    def step():
        if cured:
            x = table.to("cuda", non_blocking=True)
        else:
            x = torch.stack([column.to("cuda") for column in columns])
        model()
        x.sum().item()

    return step


def registers(cured):
    """An array is registered and unregistered in every step."""
    array = torch.from_numpy(np.ones(96 * MIB, np.uint8))
    device = torch.empty_like(array, device="cuda")
    runtime, model = torch.cuda.cudart(), matmuls(15)
    if cured:
        torch.cuda.check_error(runtime.cudaHostRegister(array.data_ptr(), array.nbytes, 0))

    def step():
        if not cured:
            torch.cuda.check_error(runtime.cudaHostRegister(array.data_ptr(), array.nbytes, 0))
        device.copy_(array, non_blocking=True)
        model()
        torch.cuda.synchronize()
        if not cured:
            torch.cuda.check_error(runtime.cudaHostUnregister(array.data_ptr()))

    return step


def prefetches(cured):
    """The next batch is copied from pageable memory on a side stream, behind the kernels."""
    batch = torch.ones(32 * MIB, dtype=torch.uint8, pin_memory=cured)
    device = torch.empty_like(batch, device="cuda")
    side, model = torch.cuda.Stream(), matmuls(80)

    def step():
        model()
        with torch.cuda.stream(side):
            device.copy_(batch, non_blocking=True)
        torch.cuda.synchronize()

    return step


def trains(cured):
    """A training step whose batch is pinned already. Only the labels are pageable."""
    batch = torch.randn(2048, 2048, pin_memory=True)
    labels = torch.randint(0, 1000, (2048,), pin_memory=cured)
    layers = [torch.nn.Linear(2048, 2048, device="cuda") for _ in range(8)]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)

    def step():
        x, y = batch.to("cuda", non_blocking=True), labels.to("cuda", non_blocking=cured)
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        loss.item()

    return step


def empties_cache(cured):
    """empty_cache() waits for the kernels, which could run beside the CPU's work."""
    model = matmuls(35)

    def step():
        scratch = torch.zeros(64 * MIB, dtype=torch.uint8, device="cuda")
        model()
        del scratch
        if not cured:
            torch.cuda.empty_cache()
        host_work(0.005)
        torch.cuda.synchronize()

    return step


PROGRAMS = [segmentation, features, registers, prefetches, trains, empties_cache]


def time_steps(step, count=12):
    step()
    times = []
    for _ in range(count):
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    return times


def profile(step, path):
    schedule = torch.profiler.schedule(wait=1, warmup=2, active=6, repeat=1)
    with torch.profiler.profile(schedule=schedule) as profiler:
        for _ in range(9):
            step()
            profiler.step()
    profiler.export_chrome_trace(str(path))


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    steps = {program.__name__: (program(False), program(True)) for program in PROGRAMS}
    truth = {}
    # A process stays slower once the profiler has started, so all the timing comes first.
    for name, (plain, cured) in steps.items():
        turns = [(time_steps(plain), time_steps(cured)) for _ in range(4)]
        sides = zip(*turns, strict=True)
        before, after = (statistics.median(chain.from_iterable(side)) for side in sides)
        truth[name] = {"as_it_is_seconds": before, "cured_seconds": after}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))
    for name, (plain, _) in steps.items():
        profile(plain, folder / f"{name}.json.gz")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
