"""From a file to text: the size limit, gzip and encodings."""

import gzip
import io
import zlib
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from cumem.errors import InputError

MAX_BYTES = 64 * 2**20
_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked when it is gzip, whatever its name."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(_GZIP_MAGIC) and len(data) <= MAX_BYTES:
            data = _gunzip(data)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path}: damaged gzip data ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB")
    return data


def _gunzip(packed: bytes) -> bytes:
    data = bytearray()
    with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
        try:
            while len(data) <= MAX_BYTES and (chunk := file.read1(2**20)):
                data += chunk
        except EOFError:
            pass  # a cut archive gives a cut document, whose complete rows are recovered
    return bytes(data)


def decode(data: bytes) -> str:
    # Judging by more than one byte would let odd names turn valid UTF-8 into another encoding.
    return str(
        from_bytes(
            data,
            steps=1,
            chunk_size=1,
            cp_isolation=_ENCODINGS,
            threshold=inf,
            preemptive_behaviour=False,
        ).best()
    )
