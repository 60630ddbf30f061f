"""The table that describes the machines."""

from collections.abc import Sequence

from cumem.analysis.pooling import PooledRun
from cumem.text.units import amount

_FIRST = {
    "cumem_gpu_name": "GPU",
    "cumem_gpu_memory_bytes": "GPU memory",
    "cumem_driver_version": "Driver",
    "cumem_runtime_version": "CUDA runtime",
    "cumem_pcie_link": "PCIe link",
    "cumem_pcie_link_under_load": "PCIe link under load",
    "cumem_pcie_link_max": "PCIe link at most",
    "cumem_cpu_name": "CPU",
    "cumem_host_memory_bytes": "Host memory",
    "cumem_usable_cpus": "Usable CPUs",
    "cumem_numa_node": "NUMA node of the memory",
    "cumem_gpu_numa_node": "NUMA node of the GPU",
    "cumem_huge_pages": "Huge pages",
    "cumem_iommu": "IOMMU",
    "cumem_kernel_release": "Linux",
    "host_name": "Host",
    "date": "Started",
    "cumem_version": "cumem_bench",
}
_COMMAND = "cumem_command_line"


def main_facts(pooled_runs: Sequence[PooledRun]) -> dict[str, list[str]]:
    """A value for each machine, under a label. A fact that none of them knows is left out."""
    return {label: values for key, label in _FIRST.items() if (values := _values(pooled_runs, key))}


def other_facts(pooled_runs: Sequence[PooledRun]) -> dict[str, list[str]]:
    keys = {key for pooled in pooled_runs for key in pooled.context.values}
    rest = sorted(keys - _FIRST.keys() - {_COMMAND})
    return {key: values for key in rest if (values := _values(pooled_runs, key))}


def commands_of(pooled: PooledRun) -> list[str]:
    commands = (run.context.get(_COMMAND) for run in pooled.runs)
    return list(dict.fromkeys(filter(None, commands)))


def _values(pooled_runs: Sequence[PooledRun], key: str) -> list[str]:
    values = [pooled.context.get(key) for pooled in pooled_runs]
    return [_shown(key, value or "unknown") for value in values] if any(values) else []


def _shown(key: str, value: str) -> str:
    is_size = key.endswith("_bytes") and value.isdecimal() and len(value) < 20
    return amount(int(value)) if is_size else value
