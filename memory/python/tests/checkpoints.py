"""Writes safetensors files, right and wrong."""

import json

CODES = {"bool": "BOOL", "uint8": "U8", "int16": "I16", "float32": "F32", "float64": "F64"}


def entry(start, end, shape=None, dtype="U8"):
    shape = [end - start] if shape is None else shape
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def write_raw(file, header, data):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)
    return file


def write(file, arrays):
    """With no padding, so that the offsets are misaligned."""
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for name, array in arrays.items():
        header[name] = entry(end, end + array.nbytes, array.shape, CODES[array.dtype.name])
        end += array.nbytes
    data = b"".join(array.tobytes() for array in arrays.values())
    return write_raw(file, dict(reversed(header.items())), data)


def write_index(folder, homes, name="model.safetensors.index.json"):
    (folder / name).write_text(json.dumps({"weight_map": homes}))
    return folder / name
