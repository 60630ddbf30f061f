"""No output replaces an input, another results file or a history's own files."""

import gzip
import shlex
from pathlib import Path

import pytest


@pytest.fixture
def files(lab, monkeypatch):
    """What the working folder holds, as a function."""
    monkeypatch.chdir(lab.history.parent)
    lab.pass_nights(nights=2)
    lab.accept("a")
    run = (lab.runs(count=1) / "0.json").read_bytes()
    for name in ("a", "b", "run.html", "run.findings.md", "other.json", "other.png"):
        Path(name).write_bytes(run)
    Path("1.json.gz").write_bytes(gzip.compress(run))
    Path("damaged.json").write_bytes(run[:20])
    Path("shards").mkdir()
    for name in ("w.bin", "shards/1.bin"):
        Path(name).write_bytes(bytes(4096))
    Path("symbolic.md").symlink_to("w.bin")
    Path("hard.md").hardlink_to("w.bin")
    Path("bench").write_text("#!/bin/sh\ntouch started\n")
    Path("bench").chmod(0o755)
    return lambda: {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "line",
    [
        "track --history history --junit 1.json.gz other.json",
        "track a --history history --html b",
        "track a --history history --markdown damaged.json",
        "track a --history history --markdown {summary}",
        "track a --history history --junit {acceptance}",
        "track a --history new --junit new/cumem-history.json",
        "compare a b --markdown a",
        "compare node1/night1 b --markdown node1/night1/0.json",
        "compare a b --markdown out --junit ./out",
        "status --history history --prometheus history/cumem-history.json",
        "trend --history history -o {night}/commit.txt",
        "report run.html -o run.html",
        "report run.findings.md -o shards/../run.htm",
        "plot a -o {night}",
        "health --bench bench --chart other.png",
        "health --bench bench --save {night}",
        "advise --bench bench --file w.bin --save w.bin",
        "advise --bench bench --file shards --save shards/1.bin",
        "advise --bench bench --in 1MiB --save other.json",
        "nightly --bench bench --history history --junit bench",
        "nightly --bench bench --history history --markdown symbolic.md -- --cumem_file=w.bin",
        "ab ./bench './bench --cumem_file=w.bin' --markdown hard.md",
    ],
)
def test_it_is_refused_before_any_work(cumem, files, line):
    before = files()
    summary, acceptance = (next(Path().glob(f"history/*/*/{p}")) for p in ("*/*/*.json", "acc*/*"))
    line = line.format(summary=summary, night=summary.parent, acceptance=acceptance)
    finished = cumem(*shlex.split(line))
    assert (finished.code, finished.out) == (2, "")
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "compare node1/night1 b --markdown node1/night1/summary.md --junit junit.xml",
        "compare a b --markdown /dev/null --junit /dev/null",
        "track a --history history --html history/trend.html",
        "report a -o review.html",
    ],
)
@pytest.mark.usefixtures("files")
def test_a_command_replaces_its_own_earlier_output(cumem, line):
    assert [cumem(*line.split()).code for _ in range(2)] == [0, 0]
