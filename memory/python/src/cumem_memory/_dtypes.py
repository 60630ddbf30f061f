"""The element types that mean the same bytes in every library that has them."""

from typing import NamedTuple


class DType(NamedTuple):
    name: str  # In NumPy, ml_dtypes and PyTorch alike.
    itemsize: int
    safetensors: str | None = None


_ALL = [
    DType("bool", 1, "BOOL"),
    *(DType(f"int{bits}", bits // 8, f"I{bits}") for bits in (8, 16, 32, 64)),
    *(DType(f"uint{bits}", bits // 8, f"U{bits}") for bits in (8, 16, 32, 64)),
    *(DType(f"float{bits}", bits // 8, f"F{bits}") for bits in (16, 32, 64)),
    DType("bfloat16", 2, "BF16"),
    DType("complex32", 4),
    DType("complex64", 8, "C64"),
    DType("complex128", 16),
    DType("float8_e4m3fn", 1, "F8_E4M3"),
    DType("float8_e4m3fnuz", 1, "F8_E4M3FNUZ"),
    DType("float8_e5m2", 1, "F8_E5M2"),
    DType("float8_e5m2fnuz", 1, "F8_E5M2FNUZ"),
    DType("float8_e8m0fnu", 1, "F8_E8M0"),
    DType("float4_e2m1fn_x2", 1, "F4"),
]
_BY_NAME = {dtype.name: dtype for dtype in _ALL}
BY_SAFETENSORS_CODE = {dtype.safetensors: dtype for dtype in _ALL if dtype.safetensors}


def named(name: str) -> DType:
    if name not in _BY_NAME:
        raise TypeError(f"a GPU array cannot hold the dtype {name}")
    return _BY_NAME[name]
