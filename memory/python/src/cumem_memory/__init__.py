"""Fast copies between host memory, safetensors files and the GPU, for PyTorch and CuPy."""

from cumem_memory._copies import to_device, to_host
from cumem_memory._loading import load_safetensors
from cumem_memory._pinning import pinned_empty

__all__ = ["load_safetensors", "pinned_empty", "to_device", "to_host"]
