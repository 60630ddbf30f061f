"""Finds a checkpoint's safetensors files, and reads and checks their headers."""

import errno
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from cumem_memory._dtypes import BY_SAFETENSORS_CODE, DType

StrPath = str | os.PathLike[str]

_LENGTH_BYTES = 8
# The format's own limit.
_LARGEST_HEADER = 100_000_000
_SHARD_NAME = re.compile(r"(.*-)(\d{1,5})(-of-(\d{1,5})\.safetensors)")


class Tensor(NamedTuple):
    start: int
    size: int
    name: str
    shape: tuple[int, ...]
    dtype: DType


class Shard(NamedTuple):
    file: Path
    # Where the tensors start. They lie end to end, in this order, up to the end of the file.
    offset: int
    tensors: list[Tensor]
    status: os.stat_result


def read_checkpoint(path: StrPath | Iterable[StrPath]) -> list[Shard]:
    paths = [path] if isinstance(path, (str, bytes, os.PathLike)) else list(path)
    if not paths:
        raise ValueError("no file is named")
    shards = [shard for one in paths for shard in _read(Path(os.fsdecode(one)))]
    homes: dict[str, Shard] = {}
    for shard in shards:
        for tensor in shard.tensors:
            if (home := homes.setdefault(tensor.name, shard)) is not shard:
                raise ValueError(
                    f"{tensor.name!r} is in both {home.file} and {shard.file}: name one of them"
                )
    return shards


def _read(path: Path) -> list[Shard]:
    if path.is_dir():
        return _read_folder(path)
    return _read_index(path) if path.suffix == ".json" else [_read_shard(path)]


def _read_folder(folder: Path) -> list[Shard]:
    files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    indexes = [file for file in files if file.name.endswith(".safetensors.index.json")]
    if len(indexes) > 1:
        raise ValueError(f"{folder} has several indexes: name one, such as {indexes[0]}")
    if indexes:
        indexed = _read_index(indexes[0])
        whole = indexes[0].with_suffix("").with_suffix("")
        # One of the two is left over from an earlier save.
        if whole in files and all(shard.file != whole for shard in indexed):
            raise ValueError(f"{folder} has both {whole.name} and {indexes[0].name}: name one")
        return indexed
    shards = {file for file in files if file.suffix == ".safetensors"}
    if not shards:
        raise FileNotFoundError(errno.ENOENT, "No safetensors file is in the folder", str(folder))
    # Without an index, only the names show that a shard is missing.
    for match in filter(None, [_SHARD_NAME.fullmatch(file.name) for file in shards]):
        start, number, end, count = match.groups()
        siblings = [folder / f"{start}{n:0{len(number)}}{end}" for n in range(int(count) + 1)]
        shards.update(siblings[:-1] if siblings[0] in shards else siblings[1:])
    return [_read_shard(file) for file in sorted(shards)]


def _read_index(index: Path) -> list[Shard]:
    _regular_file(index)
    homes = _parse_object(index.read_bytes(), index).get("weight_map")
    if not (homes and isinstance(homes, dict) and all(isinstance(h, str) for h in homes.values())):
        raise ValueError(f"{index} has no weight_map from the tensors' names to their files")
    shards = {}
    for home in sorted(set(homes.values())):
        # Links are followed, as Hugging Face's cache consists of them.
        if Path(home).is_absolute() or ".." in Path(home).parts:
            raise ValueError(f"{index} names {home!r}, which is outside its folder")
        shards[home] = _read_shard(index.parent / home)
    found = {(tensor.name, home) for home, shard in shards.items() for tensor in shard.tensors}
    for name, home in homes.items():
        if (name, home) not in found:
            raise ValueError(f"{index} puts {name!r} in {home}, which does not hold it")
    return list(shards.values())


def _read_shard(file: Path) -> Shard:
    status = _regular_file(file)
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(_LENGTH_BYTES), "little")
        offset = _LENGTH_BYTES + length
        if length > _LARGEST_HEADER:
            raise ValueError(f"{file} is no safetensors file: its header would have {length} bytes")
        if offset > status.st_size:
            raise ValueError(f"{file} is truncated: it ends within its header")
        header = _parse_object(stream.read(length), file)
    header.pop("__metadata__", None)
    tensors = sorted(_parse_tensor(name, entry, file) for name, entry in header.items())
    end = 0
    for tensor in tensors:
        if tensor.start != end:
            fault = "overlaps another" if tensor.start < end else "follows a hole"
            raise ValueError(f"{file}: the tensor {tensor.name!r} {fault}")
        end += tensor.size
    if offset + end != status.st_size:
        fault = "is truncated" if offset + end > status.st_size else "is too long"
        raise ValueError(f"{file} {fault}: it has {status.st_size} bytes, not {offset + end}")
    return Shard(file, offset, tensors, status)


def _regular_file(file: Path) -> os.stat_result:
    status = file.stat()
    if not file.is_file():  # Opening a pipe could wait for ever.
        raise ValueError(f"{file} is not a regular file")
    return status


def _parse_object(text: bytes, file: Path) -> dict[str, Any]:
    try:
        parsed = json.loads(text.decode(), object_pairs_hook=_without_duplicates)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} has invalid JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise ValueError(f"{file} has JSON that is not an object")
    return parsed


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"the name {name!r} occurs twice")
    return members


def _parse_tensor(name: str, entry: Any, file: Path) -> Tensor:
    match entry:
        case {"dtype": str(code), "shape": [*shape], "data_offsets": [start, end]} if all(
            type(number) is int and 0 <= number < 2**63 for number in (*shape, start, end)
        ):
            pass
        case _:
            raise ValueError(f"{file}: {name!r} lacks a valid dtype, shape or data_offsets")
    if code not in BY_SAFETENSORS_CODE:
        raise ValueError(f"{file}: {name!r} has the dtype {code!r}, which is not supported")
    dtype = BY_SAFETENSORS_CODE[code]
    if code == "F4":  # An element of the array holds two of the file's.
        if not shape or shape[-1] % 2:
            raise ValueError(f"{file}: the last axis of {name!r} does not fill whole bytes")
        shape[-1] //= 2
    size = math.prod(shape) * dtype.itemsize
    if size != end - start:
        raise ValueError(f"{file}: {name!r} has {end - start} bytes, but its shape needs {size}")
    return Tensor(start, size, name, tuple(shape), dtype)
