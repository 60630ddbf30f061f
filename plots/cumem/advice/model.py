"""The one cost model: a batch is CPU work, transfers and a kernel, each read from a run's cases."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf

from cumem.advice.survey import ANY_MEMORY, Costs
from cumem.advice.workload import Workload
from cumem.model.catalogue import WorkloadStrategy
from cumem.text.sizes import round_up

_PAGEABLE, _PINNED = "pageable", "host_alloc"
_ANY_ZERO_COPY = f"{ANY_MEMORY}/zero_copy"
_RING = "transfer_h2d/pageable/staged"
_RESIDENT = "vector_add/device/resident"
_RELEASING = ("unpin_seconds", "free_seconds", "release_seconds")
_DRIVER_BLOCK = 2 * 2**20
_UNLIKE_OTHER_RAM = 2  # times as slow for the CPU
_ALWAYS_MAPPED_BYTES = 32 * 2**20  # from this size on, glibc maps new pages for every allocation
_ONE_THREAD_BYTES = 2**20  # in larger cases several threads share the page faults
NEW_ARRAY = f"lifecycle/{_PAGEABLE}"
_BACKLOG_SECONDS = 1.0  # for how long batches arrive, where they queue without end


@dataclass
class Stages:
    """What one batch takes with nothing beside it, in seconds, and what a strategy holds."""

    write: float = 0.0
    read: float = 0.0
    other_cpu: float = 0.0
    transfer: float = 0.0
    transfer_overlapped: float = 0.0
    """The transfers' time when one batch can go in while another comes out."""
    gpu: float = 0.0
    setup: float = 0.0
    release: float = 0.0
    transfer_holds_thread: bool = True
    helper_seconds: float = 0.0
    """The CPU time of threads that help with the copies."""
    pinned_bytes: float = 0.0
    ring_bytes: float = 0.0
    may_thrash: bool = False
    """The driver holds back faults on pages that return within moments, which no case times."""

    @property
    def cpu(self) -> float:
        return self.write + self.read + self.other_cpu

    @property
    def alone(self) -> float:
        return self.cpu + self.transfer + self.gpu


def new_output_sizes(workload: Workload) -> list[int]:
    """The sizes at which `new_output_seconds` reads NEW_ARRAY."""
    if workload.out_bytes < _ALWAYS_MAPPED_BYTES:
        return []
    is_charged = workload.source == "any" and workload.buffers == "new"
    return [_ONE_THREAD_BYTES, *[workload.out_bytes] * is_charged]


def new_output_seconds(costs: Costs, workload: Workload) -> float:
    """What a batch adds if its download allocates the output, and one thread faults it in.

    That replaces the output's usual allocation, where the batch is charged for one.
    """
    if not (sizes := new_output_sizes(workload)):
        return 0.0
    small, *replaced = (costs.optional(NEW_ARRAY, size) for size in sizes)
    return max(0.0, small * workload.out_bytes / _ONE_THREAD_BYTES - sum(replaced))


class Model:
    """One workload on one strategy."""

    def __init__(self, costs: Costs, workload: Workload, strategy: WorkloadStrategy) -> None:
        self._costs, self._workload, self._strategy = costs, workload, strategy
        self._catalogue = costs.survey.catalogue
        self._memory = self._catalogue.memory(strategy.memory)
        self._output = strategy.output or strategy.memory
        # The GPU takes the CPU's cache lines from all memory that it reaches itself in the same
        # way, so one figure serves all such strategies, and its scatter cannot reorder them.
        pair = f"{_PAGEABLE}/copy" if strategy.is_loader else strategy.pair
        self._cache_stem = f"vector_add/{pair if self._output == _PAGEABLE else _ANY_ZERO_COPY}"

    def stages(self) -> Stages:
        stages = Stages()
        if self._strategy.is_loader:
            self._load(stages)
        elif self._workload.source == "file":
            self._map(stages)
            self._move(stages)
        else:
            self._hold(stages)
            self._fill(stages)
            self._move(stages)
        stages.read = self._cpu("cpu_read", self._output, self._workload.out_bytes)
        if not (self._strategy.bounces and self._workload.output_is_pageable):
            usual = f"cpu_read/{ANY_MEMORY}"
            stages.read += self._excess("read_back_seconds", usual, self._workload.out_bytes)
        return stages

    def transfer_seconds(self) -> float:
        """To take the input to a kernel and the output back."""
        return self._flushed_seconds + self._fresh_seconds()

    @cached_property
    def _flushed_seconds(self) -> float:
        """The transfers of arrays that are in no CPU's cache."""
        costs, h2d, d2h = self._costs, self._workload.in_bytes, self._workload.out_bytes
        to_gpu, to_host = self._one_way_stems()
        # Vector add shows what both directions save or cost together, at two parts in to one out.
        both = min(h2d / 2, d2h) * (not costs.bounded(to_gpu, h2d, "ring_bytes"))
        seconds = costs(f"vector_add/{self._strategy.pair}", both)
        for stem, size, counted in ((to_gpu, h2d, 2 * both), (to_host, d2h, both)):
            if size > counted:
                seconds += max(0.0, costs(stem, size) - costs(stem, counted))
        return seconds

    def _fresh_seconds(self) -> float:
        """What it adds that the CPU has just written the input."""
        if not (self._workload.cpu_writes_input or self._strategy.bounces):
            return 0.0
        return self._excess("fresh_inputs_seconds", self._cache_stem, self._workload.in_bytes / 2)

    def _one_way_stems(self) -> tuple[str, str]:
        pair = self._strategy.pair
        copies = f"transfer_h2d/{pair}", f"transfer_d2h/{pair}"
        if not self._strategy.is_zero_copy and any(map(self._costs.has, copies)):
            return copies
        return f"stream_read/{pair}", f"stream_write/{pair}"

    def _hold(self, stages: Stages) -> None:
        """Getting the host arrays, or pinning those that the application has."""
        workload, strategy = self._workload, self._strategy
        is_new = workload.buffers == "new" and not strategy.bounces
        arrays = [(strategy.memory, size) for size in workload.inputs]
        arrays += [(self._output, workload.out_bytes)] * bool(workload.out_bytes)
        pinned = ((kind, size) for kind, size in arrays if self._catalogue.memory(kind).pinned)
        stages.pinned_bytes = sum(round_up(size, self._huge_page(kind)) for kind, size in pinned)
        if not strategy.bounces:
            arrays = arrays[len(workload.pageable_arrays) :]
            for size in workload.pageable_arrays if self._memory.pinned else ():
                self._charge(stages, "register_filled/pageable", size, is_new)
        for kind in dict.fromkeys(kind for kind, _ in arrays):
            self._allocate(stages, kind, [size for k, size in arrays if k == kind], is_new)
        # What a zero-copy route sets up is the arrays themselves.
        self._set_up_route(stages, strategy.route, is_new and strategy.is_zero_copy)

    def _fill(self, stages: Stages) -> None:
        """Writing the input, and copying the application's arrays through the strategy's."""
        costs, workload, strategy = self._costs, self._workload, self._strategy
        bounced = workload.pageable_arrays if strategy.bounces else ()
        if strategy.threaded:  # as fast as the same threads fill a staging ring
            seconds = sum(costs(_RING, size) for size in bounced)
            stages.other_cpu += seconds
            stages.helper_seconds += seconds * self._helpers(_RING, workload.largest_array)
        else:
            stages.other_cpu += self._cpu("cpu_copy", strategy.memory, sum(bounced))
        if not workload.cpu_writes_input:
            return
        written = _PAGEABLE if workload.pageable_arrays else strategy.memory
        working_set = (workload.total_bytes + sum(bounced)) * workload.lanes
        stages.write = self._cpu("cpu_write", written, workload.in_bytes, working_set)
        if self._catalogue.route(strategy.route).migrates and workload.buffers == "reused":
            # The last batch left the input's pages on the GPU. The first batch has none before it.
            on_device = costs(f"cpu_write/{strategy.memory}/pages:device", workload.in_bytes)
            migration = max(0.0, on_device - stages.write)
            stages.write += migration
            stages.setup -= migration * bool(workload.batches)
            stages.may_thrash = workload.batches != 1 and workload.largest_array < _DRIVER_BLOCK

    def _allocate(self, stages: Stages, kind: str, sizes: list[int], is_new: bool) -> None:
        memory, stem = self._catalogue.memory(kind), f"lifecycle/{kind}"
        # The driver serves small arrays from one block. Managed ones lose that saving once a kernel
        # has used them, which their own cases do not show.
        if memory.shares_blocks and memory.pinned:
            blocks: list[int] = []
            for size in sizes:
                fits = blocks and blocks[-1] + size <= _DRIVER_BLOCK
                blocks.append(size + (blocks.pop() if fits else 0))
            sizes = blocks
        page = self._huge_page(kind)
        for size in sizes:
            paid = round_up(size, page) if size > page else size
            if is_new and self._costs.has(f"{stem}/pool:warm"):
                self._charge(stages, f"{stem}/pool:warm", paid, is_new)
                self._charge(stages, stem, paid, each_batch=False)
            else:
                self._charge(stages, stem, paid, is_new)

    def _huge_page(self, kind: str) -> int:
        """The bytes to which the kind rounds up; 1 if it has small pages."""
        if not self._catalogue.memory(kind).huge_pages:
            return 1
        return self._costs.survey.context.amount("cumem_huge_page_bytes") or _DRIVER_BLOCK

    def _set_up_route(self, stages: Stages, route: str, each_batch: bool = False) -> None:
        if self._catalogue.route(route).has_setup:  # its cases are for three arrays
            stem = f"route_setup/{ANY_MEMORY}/{route}"
            self._charge(stages, stem, self._workload.total_bytes / 3, each_batch)

    def _charge(self, stages: Stages, stem: str, size: float, each_batch: bool) -> None:
        """For something that is made and released."""
        seconds = self._costs(stem, size)
        if each_batch:
            stages.other_cpu += seconds
            return
        release = min(seconds, sum(self._costs.optional(stem, size, part) for part in _RELEASING))
        stages.setup += seconds - release
        stages.release += release

    def _move(self, stages: Stages) -> None:
        """The transfers and the kernel."""
        costs, workload, strategy = self._costs, self._workload, self._strategy
        transfer, flushed = self.transfer_seconds(), self._flushed_seconds
        one_pass, kernel = self._kernel_seconds()
        stages.gpu = kernel - one_pass
        stages.transfer_holds_thread = self._memory.name == _PAGEABLE
        stems, size = self._one_way_stems(), workload.largest_array
        stages.ring_bytes = costs.bounded(stems[0], size, "ring_bytes")
        stages.helper_seconds += flushed * self._helpers(stems[0], size)
        if strategy.is_zero_copy and self._memory.name == _PAGEABLE and workload.buffers == "new":
            costs.obstacle = costs.obstacle or "no case times the GPU's first access to new pages"
        if strategy.is_zero_copy:  # the kernel waits for PCIe in every pass, and is launched once
            launch = costs.bounded(_RESIDENT, 1, "kernel_seconds")
            stages.gpu += transfer + (workload.passes - 1) * max(0.0, flushed - launch - one_pass)
        elif strategy.splits:  # copies and kernels hide each other, but for one chunk
            chunk = costs.bounded(f"vector_add/{strategy.pair}", size, "chunk_bytes") or size
            hidden = 1 - 1 / ceil(size / chunk)
            stages.transfer_overlapped = transfer
            stages.transfer = transfer - hidden * min(flushed, stages.gpu)
        else:
            stages.transfer = transfer
            stages.transfer_overlapped = stages.transfer - self._saved_by_duplex(stems)

    def _saved_by_duplex(self, stems: tuple[str, str]) -> float:
        both = min(self._workload.in_bytes, self._workload.out_bytes)
        duplex = f"transfer_duplex/{self._strategy.pair}"
        if self._workload.lanes == 1 or not self._costs.has(duplex):
            return 0.0
        one_way = [self._costs(stem, both) for stem in stems]
        return min(*one_way, max(0.0, sum(one_way) - self._costs(duplex, both)))

    def _load(self, stages: Stages) -> None:
        """Files go into device arrays, and the output is copied back."""
        costs, workload, strategy = self._costs, self._workload, self._strategy
        stem = f"file_load/{strategy.route}/cache:{workload.cache}"
        for size in workload.inputs:
            stages.transfer += costs(stem, size) + costs.optional(stem, size, "release_seconds")
        stages.transfer += costs(f"transfer_d2h/{self._output}/copy", workload.out_bytes)
        stages.transfer_overlapped, stages.gpu = stages.transfer, self._kernel_seconds()[1]
        size = workload.inputs[0]
        stages.ring_bytes = costs.bounded(stem, size, "ring_bytes")
        stages.helper_seconds = stages.transfer * self._helpers(stem, size)
        loader = self._catalogue.loader(strategy.route)
        if window := min(size, loader.window_bytes):
            self._allocate(stages, _PINNED, [window], workload.buffers == "new")
        stages.pinned_bytes = size if loader.pins_file else window
        if self._catalogue.memory(self._output).pinned:
            stages.pinned_bytes += workload.out_bytes
        self._allocate(stages, self._output, [workload.out_bytes], is_new=False)
        self._set_up_route(stages, "staged" if stages.ring_bytes else "copy")

    def _map(self, stages: Stages) -> None:
        """Every batch maps and registers its files, for the kernel to read from the page cache."""
        workload, loads = self._workload, "file_load/mmap_register/cache:"
        for size in workload.inputs:
            self._charge(stages, f"lifecycle/{self._memory.name}", size, each_batch=True)
            if workload.cache == "cold":  # what the disk adds to the same mapping
                cold, warm = (self._costs(loads + cache, size) for cache in ("cold", "warm"))
                stages.transfer += max(0.0, cold - warm)
        self._allocate(stages, self._output, [workload.out_bytes], is_new=False)
        stages.pinned_bytes = workload.total_bytes

    def _helpers(self, stem: str, size: int) -> float:
        """The CPUs that are busy besides the caller's."""
        return max(0.0, self._costs.bounded(stem, size, "busy_cpus") - 1)

    def _kernel_seconds(self) -> tuple[float, float]:
        """On device memory: one pass over the arrays, and all of a batch's work."""
        workload = self._workload
        one_pass = self._costs.optional(_RESIDENT, workload.total_bytes / 3, "kernel_seconds")
        return one_pass, max(workload.kernel_seconds, one_pass * workload.passes)

    def _cpu(self, family: str, memory: str, size: float, working_set: float = 0) -> float:
        """At the rate that the CPU gets when its caches must hold the whole working set.

        Most kinds are the same RAM to the CPU, so they share one time. Their cases' scatter,
        multiplied by the batches, would otherwise pick the winner.
        """
        if not size:
            return 0.0
        at, own = max(size, working_set), f"{family}/{memory}"
        seconds = self._costs(f"{family}/{ANY_MEMORY}", at)
        if self._costs.survey.curve(own) and self._costs(own, at) > _UNLIKE_OTHER_RAM * seconds:
            seconds = self._costs(own, at)
        return seconds * size / at

    def _excess(self, counter: str, usual: str, size: float) -> float:
        """What vector add shows it to cost that the CPU and the GPU take turns on the arrays."""
        curve = self._costs.survey.curve
        return self._costs.excess(curve(self._cache_stem, counter), curve(usual), size)


@dataclass(frozen=True)
class Pace:
    period: float
    """The time between batches when they come as fast as they can."""
    mean_latency: float
    per_second: float
    late_share: float
    """In the long run, at the workload's rate."""
    fixed: float
    """The seconds that are paid once."""
    seconds: float
    """The time to rank by."""


def pace_of(workload: Workload, strategy: WorkloadStrategy, stages: Stages) -> Pace:
    # All threads share one PCIe link and one GPU, and a stall keeps batches from overlapping.
    turn = max(stages.transfer if strategy.stalls else stages.transfer_overlapped, stages.gpu)
    thread = stages.cpu + stages.transfer * stages.transfer_holds_thread
    lane = stages.alone / (1 if strategy.stalls else workload.in_flight)
    period = max(turn, max(thread, lane) / workload.threads)
    seconds, mean = period, period * workload.lanes
    latencies = [mean]
    if workload.rate:
        queued = workload.threads if workload.arrivals == "together" else 1
        latencies = [stages.alone + ahead * turn for ahead in range(queued)]
        if strategy.stalls:  # each waits for the last one's kernel
            latencies = latencies[-1:] * queued
        overload = max(0.0, period * workload.rate * workload.threads - 1)
        seconds = mean = sum(latencies) / queued + overload * _BACKLOG_SECONDS / 2
        latencies = [inf] if overload else latencies
    # A workload that runs on never releases its arrays.
    fixed = max(0, stages.setup + stages.release * bool(workload.batches)) * workload.lanes
    if workload.batches:
        fixed += stages.alone - period  # nothing overlaps the first batch
        seconds = fixed + workload.batches * period
    per_second = min(1 / period, (workload.rate or inf) * workload.threads)
    late = sum(latency > (workload.deadline_seconds or inf) for latency in latencies)
    return Pace(period, mean, per_second, late / len(latencies), fixed, seconds)
