"""What is said of a diagnosis, and the lines that make each cure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cumem.advice.workload import Workload
from cumem.analysis.intervals import Interval
from cumem.analysis.ranking import TIE_MARGIN
from cumem.diagnose.cures import ASSUMED_RATE
from cumem.diagnose.diagnosis import Diagnosis, Finding
from cumem.model.profile import Profile
from cumem.text.sizes import format_size, round_up
from cumem.text.units import amount, counted, duration, listed, rate, shorten, span

NAMES = {
    "kernels": "kernels",
    "pageable_h2d": "pageable copies to the GPU",
    "pinned_h2d": "pinned copies to the GPU",
    "pageable_d2h": "pageable copies to the host",
    "pinned_d2h": "pinned copies to the host",
    "other_copies": "other copies and memsets",
    "managed_faults": "managed memory migrating by faults",
    "idle": "GPU idle time",
    "allocating": "allocating",
    "freeing": "freeing",
    "pinning": "pinning",
}
FINDINGS = NAMES | {
    "small_copies": "many small copies",
    "pinning": "pinning or allocating in the loop",
    "blocking_free": "frees that wait for kernels",
}
FIXES = {
    "pageable_h2d": "Keep the input in pinned memory",
    "pageable_d2h": "Read back into pinned memory",
    "small_copies": "Make one copy of the small ones",
    "pinning": "Allocate once, before the loop",
    "blocking_free": "Free once, after the loop",
    "managed_faults": "Prefetch the managed memory",
}
ASSUMED = {
    "pageable_h2d": "the input can be produced in a pinned buffer that is kept",
    "pageable_d2h": "the result can be used in a pinned buffer that is kept",
    "small_copies": "the blocks can lie side by side in one pinned buffer, and that none depends"
    " on the launches between the copies or decides them",
    "pinning": "the buffers can be kept from step to step, and the data can be produced in them",
    "blocking_free": "the buffers can be kept from step to step",
    "managed_faults": "the program knows which pages it will touch",
}
_PREFETCH = [
    "// In CUDA 12, pass the device or cudaCpuDeviceId in place of the location and the 0.",
    "cudaMemPrefetchAsync(data, bytes, {cudaMemLocationTypeDevice, device}, 0, stream);",
    "kernel<<<grid, block, 0, stream>>>(data);",
    "cudaMemPrefetchAsync(result, bytes, {cudaMemLocationTypeHost, 0}, 0, stream);",
]


def lines_to_write(finding: Finding, uses_torch: bool) -> Sequence[str]:
    """The smallest edit, which waits where the program waits now."""
    calls = finding.calls
    if finding.kind == "managed_faults":
        return _PREFETCH
    if finding.kind not in {"pinning", "blocking_free"}:
        return (_torch_copy if uses_torch else _cuda_copy)(finding)
    if uses_torch and any("pin_memory" in call for call in calls):
        return _torch_copy(replace(finding, is_asynchronous=True))
    if uses_torch and {"cudaMalloc", "cudaFree"} <= set(calls):
        return [
            "# Remove torch.cuda.empty_cache() from the loop, so that PyTorch keeps its memory."
        ]
    return [
        f"{call}(...)  {'#' if uses_torch else '//'} once, "
        + ("after the loop" if "Free" in call or "Unregister" in call else "before the loop")
        for call in sorted(calls, key=lambda call: "Free" in call or "Unregister" in call)
    ]


def _torch_copy(finding: Finding) -> list[str]:
    is_small, later = finding.kind == "small_copies", finding.is_asynchronous
    flag, buffer = ", non_blocking=True" * later, "torch.empty(shape, dtype=dtype, pin_memory=True)"
    lines = [f"host = {buffer}  # once" + ", with a row for each block" * is_small]
    if finding.to_host:
        lines.append(f"host.copy_({'torch.stack(blocks)' if is_small else 'y'}{flag})")
        return lines + ["torch.cuda.current_stream().synchronize()  # before reading host"] * later
    target = "x.copy_(host" if finding.operator == "aten::copy_" else "x = host.to('cuda'"
    copy = ["fill(host)  # host.numpy() is the same memory", f"{target}{flag})"]
    if not later:
        return lines + copy
    return [
        f"slots = [({buffer}, torch.cuda.Event()) for _ in range(2)]  # once",
        "host, copied = slots[step % 2]",
        "copied.synchronize()",
        *copy,
        "copied.record()",
    ]


def _cuda_copy(finding: Finding) -> list[str]:
    blocks = "  // one copy of all the blocks" * (finding.kind == "small_copies")
    ends = "host, device" if finding.to_host else "device, host"
    copy = f"cudaMemcpyAsync({ends}, bytes, cudaMemcpyDefault, stream);{blocks}"
    lines = ["cudaMallocHost(&host, bytes);  // once, in place of malloc or new"]
    if finding.to_host:
        return [*lines, copy, "cudaStreamSynchronize(stream);  // just before reading host"]
    if not finding.is_asynchronous:
        return [*lines, "fill(host);", copy, "cudaStreamSynchronize(stream);"]
    wait = "cudaEventSynchronize(copied);  // use two buffers in turn, each with its event"
    return [*lines, wait, "fill(host);", copy, "cudaEventRecord(copied, stream);"]


def advise_command(workload: Workload, uses_torch: bool) -> str | None:
    if not workload.total_bytes:
        return None
    sizes = {"in": workload.in_bytes, "out": workload.out_bytes}
    options = {
        "bench": "build/cumem_bench",
        **{key: format_size(round_up(size, 1024)) for key, size in sizes.items() if size},
        "kernel-time": f"{workload.kernel_seconds * 1e3:.3f}ms",
        "source": workload.source,
        "framework": "torch" * uses_torch,
    }
    return "cumem advise" + "".join(f" --{key} {text}" for key, text in options.items() if text)


def unit(diagnosis: Diagnosis) -> str:
    return "a step" if diagnosis.steps.is_loop else "the program"


def gain(speedup: Interval) -> str:
    digits = 2 if speedup.value < 1.5 else 1
    ends = " to ".join(f"{end:.{digits}f}" for end in (speedup.low, speedup.high))
    return f"{speedup.value:.{digits}f}\N{MULTIPLICATION SIGN} ({ends})"


def headline(diagnosis: Diagnosis) -> str:
    if not diagnosis.is_worth_changing:
        largest = max(diagnosis.parts, key=lambda part: part.seconds)
        share = largest.seconds / diagnosis.profiled_seconds
        return (
            f"Nothing here is worth changing, as no fix gains {TIE_MARGIN:.0%}. The largest part"
            f" of {unit(diagnosis)} is {NAMES[largest.name]} ({share:.0%})"
        )
    priced = [finding for finding in diagnosis.findings if finding.speedup]
    if not diagnosis.speedup:
        return f"{counted(len(diagnosis.findings), 'finding')}, with no price yet"
    after = diagnosis.seconds / diagnosis.speedup.value
    return (
        f"{counted(len(priced), 'fix', 'fixes')} would take {unit(diagnosis)} from"
        f" {duration(diagnosis.seconds)} to {duration(after)}: {gain(diagnosis.speedup)}"
    )


def basis(diagnosis: Diagnosis) -> str:
    steps = diagnosis.steps
    if not steps.is_loop:
        return "everything from the first GPU operation on"
    how = f"marked by {shorten(steps.marked_by, 40)}" if steps.marked_by else "found by repetition"
    return f"{counted(diagnosis.steady_steps, 'steady step')} of {len(steps.boundaries) - 1}, {how}"


def gpu_names(profile: Profile, diagnoses: Sequence[Diagnosis]) -> list[str]:
    devices = (device for each in diagnoses for device in each.devices)
    return list(dict.fromkeys(filter(None, map(profile.gpu_names.get, devices))))


def extent(finding: Finding, diagnosis: Diagnosis) -> str:
    """How many there are, how large, and where."""
    steps = diagnosis.steady_steps if finding.count % diagnosis.steady_steps else 1
    count = finding.count * steps // diagnosis.steady_steps
    text = f"{steps} steps have " if steps > 1 else f"{unit(diagnosis).capitalize()} has "
    if finding.kind == "managed_faults":
        total = sum(finding.sizes) * count / finding.count
        text += f"{counted(count, 'migration')} of {amount(total)} in all"
    elif finding.kind in {"pinning", "blocking_free"}:
        text += f"{counted(count, 'call')} of {listed(list(finding.calls), 3, 'or')}"
    else:
        sizes = [amount(end(finding.sizes)) for end in (min, max) if finding.sizes]
        text += counted(count, "copy", "copies") + (f" of {span(*sizes)}" if sizes else "")
    places = {"in": finding.operator, "at": finding.source}
    return text + "".join(f", {word} {shorten(at, 120)}" for word, at in places.items() if at)


def cautions(
    profile: Profile, diagnoses: Sequence[Diagnosis], run_gpu: str | None
) -> Iterator[str]:
    """`run_gpu` is None without a run."""
    names = gpu_names(profile, diagnoses)
    if run_gpu is not None and names != [run_gpu]:
        yield (
            f"The profile's GPU is {listed(names, 3) or 'unknown'}, but the prices are from"
            f" {shorten(run_gpu, 80)}."
        )
    if any(not finding.speedup for each in diagnoses for finding in each.findings):
        yield (
            "Give a stored RUN or --bench PATH to price the findings."
            if run_gpu is None
            else "The run lacks the cases for some findings; --bench PATH measures them."
        )
    if not all(each.steps.is_loop for each in diagnoses):
        yield (
            "No loop was found, so warm-up may hide a gain or pass for one. If there are steps,"
            " mark them with the profiler's step(), or with NVTX ranges named 'step'."
        )
    if any(finding.is_in_background for each in diagnoses for finding in each.findings):
        yield (
            "The steps seem to wait for another thread's calls, as they go on just after those end."
            " If that is chance, fixing those calls saves nothing."
        )
    if any(each.is_starved for each in diagnoses):
        yield "The program waits for its DataLoader, whose workers no fix here makes faster."
    if any(each.lacks_sizes for each in diagnoses):
        yield f"Copies with no size in the profile are taken to have run at {rate(ASSUMED_RATE)}."
    if profile.skipped_seconds:
        yield f"The profile is long, so its first {duration(profile.skipped_seconds)} are left out."
    if len(diagnoses) > 1:
        yield "Processes are replayed apart. If they wait for each other, each needs its fixes."
