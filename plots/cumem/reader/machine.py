"""The one definition of "the same machine", and what differs between two that are not."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mode
from unicodedata import normalize

from cumem.model import Context, Run

GPU_NAME = "cumem_gpu_name"
GPU_UUID = "cumem_gpu_uuid"
HOST_NAME = "host_name"
METHOD = "cumem_method"

# How the cases were measured, which is nothing to the doctor's answers.
SETTINGS = {"cumem_link_blocks": "zero-copy grid", "cumem_tuning": "tuning"}
# Times can be pooled only while all of these agree.
_DEFINING = {
    GPU_NAME: "GPU",
    GPU_UUID: "GPU UUID",
    HOST_NAME: "host",
    "cumem_cpu_name": "CPU",
    **{f"l{level}_cache": f"L{level} cache" for level in (1, 2, 3)},
    METHOD: "method",
    "cumem_driver_version": "driver",
    "cumem_runtime_version": "CUDA runtime",
    "cumem_kernel_release": "kernel",
    "cumem_usable_cpus": "usable CPUs",
    "cumem_numa_node": "NUMA node",
    "cumem_huge_pages": "huge pages",
    "cumem_iommu": "IOMMU",
    "cumem_version": "cumem_bench",
    **SETTINGS,
}
# These can explain a change, but may come and go between two runs on one machine.
_CIRCUMSTANCES = {
    "cumem_pcie_link": "PCIe link",
    "cumem_gpu_other_processes": "other GPU processes",
    "cumem_environment": "environment",
    "num_cpus": "CPUs",
    "cpu_scaling_enabled": "CPU scaling",
    "library_version": "Google Benchmark",
    "library_build_type": "Google Benchmark build",
}
_LABELS = _DEFINING | _CIRCUMSTANCES


@dataclass(frozen=True)
class Difference:
    """A fact on which two machines disagree. None is a side that does not know it."""

    key: str
    before: str | None
    after: str | None

    @property
    def label(self) -> str:
        return _LABELS[self.key]

    @property
    def both_known(self) -> bool:
        return self.before is not None and self.after is not None

    def __str__(self) -> str:
        return f"{self.label} {self.before or 'unknown'} -> {self.after or 'unknown'}"


@dataclass(frozen=True)
class Machine:
    """Hardware in one state. `facts` has the known ones, under their context keys."""

    facts: Mapping[str, str]

    @property
    def gpu_name(self) -> str | None:
        return self.facts.get(GPU_NAME)

    @property
    def gpu_uuid(self) -> str | None:
        return self.facts.get(GPU_UUID)

    @property
    def host_name(self) -> str | None:
        return self.facts.get(HOST_NAME)

    @property
    def method(self) -> str | None:
        """How cumem_bench measured; None for another program."""
        return self.facts.get(METHOD)

    def has_same_gpu(self, other: "Machine") -> bool:
        """The very card, whatever its host is called."""
        return self.gpu_uuid is not None and self.gpu_uuid == other.gpu_uuid

    def differences(self, other: "Machine") -> list[Difference]:
        """Every fact that differs, the weightiest first. `self` is the one before."""
        pairs = ((key, self.facts.get(key), other.facts.get(key)) for key in _LABELS)
        return [Difference(key, old, new) for key, old, new in pairs if _plain(old) != _plain(new)]

    def conflicts(self, other: "Machine") -> list[Difference]:
        """The differences that make `other` another machine.

        A container gets a new host name at each start, so the GPU's UUID overrules that.
        """
        excused = {HOST_NAME} if self.has_same_gpu(other) else set()
        return [d for d in self.differences(other) if d.key in _DEFINING.keys() - excused]


def machine_of(*contexts: Context) -> Machine:
    """For each fact, the value that most of the runs saw."""
    seen = {key: [v for context in contexts if (v := context.get(key))] for key in _LABELS}
    return Machine({key: normalize("NFKC", mode(values)) for key, values in seen.items() if values})


def _plain(fact: str | None) -> str | None:
    return fact and fact.strip().removesuffix(".0")


def clashing_case(one: Run, other: Run) -> str | None:
    """A name that two programs of another project both use, so that it may mean two things."""
    programs = {run.context.get("executable") for run in (one, other)} - {None}
    if len(programs) < 2 or one.context.is_cumem_bench:
        return None
    return min(one.cases.keys() & other.cases.keys(), default=None)
