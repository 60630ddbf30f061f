"""The one reader of Google Benchmark JSON. Whatever it cannot read raises `InputError`."""

from collections.abc import Iterable
from pathlib import Path

from cumem.errors import InputError
from cumem.model import Run
from cumem.reader.catalogue import parse_catalogue
from cumem.reader.context import parse_context
from cumem.reader.doctor import parse_doctor
from cumem.reader.document import find_document
from cumem.reader.migrate import migrated
from cumem.reader.rows import parse_cases
from cumem.reader.text import decode, read_bytes

__all__ = ["launch_files", "parse_run", "read_bytes", "read_run", "read_runs"]


def parse_run(data: bytes, source: str) -> Run:
    """The run in `data`, as `read_bytes` gives it. `source` names it in messages."""
    try:
        document, damage = find_document(decode(data))
        document = migrated(document)
        context = parse_context(document.get("context", {}))
        catalogue = parse_catalogue(document.get("cumem_catalogue"))
        run = Run(
            source=source,
            context=context,
            cases=parse_cases(document["benchmarks"], catalogue),
            doctor=parse_doctor(document.get("doctor", [])),
            damage=damage,
            catalogue=catalogue,
        )
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if not (run.cases or run.doctor or run.context.planned_cases):
        cause = f"{damage}, before its first complete row" if damage else "it holds no measurements"
        raise InputError(f"{source}: {cause}")
    return run


def read_run(path: Path) -> Run:
    return parse_run(read_bytes(path), str(path))


def launch_files(paths: Iterable[Path]) -> list[Path]:
    """`paths`, with each folder replaced by its `.json` and `.json.gz` files."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = sorted(
            file
            for file in path.glob("[!.]*")
            if file.name.lower().endswith((".json", ".json.gz")) and not file.is_dir()
        )
        if not found:
            raise InputError(f"{path}: the folder has no .json or .json.gz file")
        files += found
    return files


def read_runs(paths: Iterable[Path]) -> list[Run]:
    """One run for each file; a folder stands for its files."""
    return [read_run(file) for file in launch_files(paths)]
