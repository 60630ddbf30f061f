"""What is said of a diagnosis, and the lines that make each cure."""

from collections.abc import Iterator, Sequence

from cumem.analysis.intervals import Interval
from cumem.diagnose.cures import ASSUMED_RATE
from cumem.diagnose.diagnosis import Diagnosis, Finding
from cumem.model.profile import Profile
from cumem.text.units import amount, counted, duration, listed, number, rate, shorten, span

NAMES = {
    "kernels": "kernels",
    "pageable_h2d": "pageable copies to the GPU",
    "pinned_h2d": "pinned copies to the GPU",
    "pageable_d2h": "pageable copies to the host",
    "pinned_d2h": "pinned copies to the host",
    "other_copies": "other copies and memsets",
    "managed_faults": "managed memory migrating by faults",
    "idle": "GPU idle",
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
    "pageable_h2d": "the input can be produced in a pinned buffer that is kept, with no further"
    " copy on the CPU (if not, see `cumem advise --source pageable`)",
    "pageable_d2h": "the result can be used in a pinned buffer that is kept",
    "small_copies": "the small blocks can lie side by side in one pinned buffer, and can all be"
    " copied at one time",
    "pinning": "the buffers can be kept from step to step, and the data can be produced in them",
    "blocking_free": "there is room to keep the memory that is freed",
    "managed_faults": "the program knows which pages it will touch",
}
_TORCH_BUFFER = "host = torch.empty(shape, dtype=dtype, pin_memory=True)  # once"
_CUDA_BUFFER = "cudaMallocHost(&host, bytes);  // once, in place of malloc or new"
_TORCH_UPLOAD = [
    _TORCH_BUFFER,
    "fill(host)  # host.numpy() is the same memory",
    "x = host.to('cuda')  # if you had non_blocking=True, keep it and use two buffers in turn",
]
_TORCH_KEEP = ["# Remove torch.cuda.empty_cache() from the loop, so that PyTorch keeps its memory."]
_CUDA_KEEP = ["cudaMalloc(&device, bytes);  // before the loop", "cudaFree(device);  // after it"]
_CUDA_KEEP_PINNED = [_CUDA_BUFFER, "cudaFreeHost(host);  // after the loop"]
_LINES = {  # for PyTorch, and for CUDA
    "pageable_h2d": (
        _TORCH_UPLOAD,
        [
            _CUDA_BUFFER,
            "fill(host);  // when its last copy has finished; then copy from it as before",
        ],
    ),
    "pageable_d2h": (
        [_TORCH_BUFFER, "host.copy_(y)  # in place of y.cpu()"],
        [_CUDA_BUFFER, "// Copy into it as before, and synchronize before reading it."],
    ),
    "small_h2d": (
        [
            _TORCH_BUFFER,
            "fill(host[i])  # for each block",
            "blocks = host.to('cuda')  # then use blocks[i]",
        ],
        [
            _CUDA_BUFFER,
            "fill(host + offset[i]);  // for each block",
            "cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream);",
        ],
    ),
    "small_d2h": (
        [_TORCH_BUFFER, "host.copy_(results)  # one GPU tensor with every block; read host[i]"],
        [
            _CUDA_BUFFER,
            "cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream);  // every block",
            "cudaStreamSynchronize(stream);",
        ],
    ),
    "host": (_TORCH_UPLOAD, _CUDA_KEEP_PINNED),
    "device": (_TORCH_KEEP, _CUDA_KEEP),
    "managed_faults": 2
    * (
        [
            "// In CUDA 12, pass the device or cudaCpuDeviceId in place of the location and the 0.",
            "cudaMemPrefetchAsync(data, bytes, {cudaMemLocationTypeDevice, device}, 0, stream);",
            "kernel<<<grid, block, 0, stream>>>(data);",
            "cudaMemPrefetchAsync(result, bytes, {cudaMemLocationTypeHost, 0}, 0, stream);",
        ],
    ),
}


def lines_to_write(finding: Finding, uses_torch: bool) -> Sequence[str]:
    keys = [finding.kind]
    if finding.kind == "small_copies":
        keys = ["small_d2h" if finding.to_host else "small_h2d"]
    elif finding.kind not in _LINES:
        keys = ["host" if "Host" in call or "pin" in call else "device" for call in finding.calls]
    return [line for key in dict.fromkeys(keys) for line in _LINES[key][not uses_torch]]


def unit(diagnosis: Diagnosis) -> str:
    return "a step" if diagnosis.steps.is_loop else "the program"


def gain(speedup: Interval) -> str:
    digits = 2 if speedup.value < 1.5 else 1
    ends = span(*(f"{end:.{digits}f}" for end in (speedup.low, speedup.high)))
    return f"{speedup.value:.{digits}f}\N{MULTIPLICATION SIGN} ({ends})"


def headline(diagnosis: Diagnosis) -> str:
    if not diagnosis.is_worth_changing:
        return "Nothing here is worth changing"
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
        return "no loop found, so all from the first GPU operation on"
    how = f"marked by {shorten(steps.marked_by, 40)}" if steps.marked_by else "found by repetition"
    return f"{counted(diagnosis.steady_steps, 'steady step')} of {len(steps.boundaries) - 1}, {how}"


def gpu_names(profile: Profile, diagnoses: Sequence[Diagnosis]) -> list[str]:
    devices = (device for each in diagnoses for device in each.devices)
    return list(dict.fromkeys(filter(None, map(profile.gpu_names.get, devices))))


def extent(finding: Finding) -> str:
    """How many there are, how large, and where."""
    count = f"{finding.count:,.0f}" if finding.count % 1 == 0 else number(finding.count)
    text = f"{count} call{'s' * (count != '1')} of {listed(list(finding.calls), 3, 'or')}"
    if finding.sizes or not finding.calls:
        text = f"{count} {'copy' if count == '1' else 'copies'}"
    if finding.kind == "managed_faults":
        text = f"{count} migrations"
    if finding.sizes:
        text += f" of {span(amount(min(finding.sizes)), amount(max(finding.sizes)))}"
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
            f" {shorten(run_gpu, 80)}. Use --bench on the profile's machine."
        )
    if any(not finding.speedup for each in diagnoses for finding in each.findings):
        yield (
            "Give a stored RUN or --bench PATH to price the findings."
            if run_gpu is None
            else "The run lacks the cases for some findings; --bench PATH measures them."
        )
    if any(each.is_starved for each in diagnoses):
        yield "The program waits for its DataLoader's workers, which no fix here makes faster."
    if any(each.lacks_sizes for each in diagnoses):
        yield f"Copies with no size in the profile are taken to have run at {rate(ASSUMED_RATE)}."
    if profile.skipped_seconds:
        yield f"The profile is long, so its first {duration(profile.skipped_seconds)} are left out."
    if len(diagnoses) > 1:
        yield "Processes are replayed apart. If they wait for each other, each needs its fixes."
