"""scripts/record, rehearsed without a GPU: a mistake in it would show only on rented hardware."""

import gzip
import json
import os
import subprocess

import pytest

from bench_program import BENCH, ROOT, built
from documents import mock_program

pytestmark = built


@pytest.fixture
def record(tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    mock_program(programs / "cumem_bench", "listing_bench.py")
    for peer in ("nvbandwidth", "cuda-stream"):
        (programs / peer).write_text('#!/bin/sh\nuname -n\necho 55.0\nexit "${PEER_EXIT:-0}"\n')
        (programs / peer).chmod(0o755)
    (tmp_path / "notes").touch()
    setting = {
        "CUMEM_BUILD": str(programs),
        "LISTING_BENCH": str(BENCH),
        "LISTING_NOTES": str(tmp_path / "notes"),
    }

    def run(*parts, **env):
        return subprocess.run(
            [ROOT / "scripts" / "record", "out", *parts],
            cwd=tmp_path,
            env=os.environ | setting | env,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    return run


def cases_in(path):
    return json.loads(gzip.decompress(path.read_bytes()))["benchmarks"]


def test_every_part_selects_cases_with_flags_that_the_program_takes(record, tmp_path):
    done = record()
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "notes").read_text() == ""
    out = tmp_path / "out"
    assert not list(out.rglob("*.json"))
    assert [path.name for path in out.rglob("*.json.gz") if not cases_in(path)] == [
        "doctor.json.gz"
    ]
    assert len(cases_in(out / "peers" / "cumem_bench.json.gz")) == 7
    assert (out / "peers" / "nvbandwidth.txt").read_text() == "55.0\n"
    assert (out / "overview.png").exists()


def test_a_failed_part_loses_nothing_and_the_others_go_on(record, tmp_path):
    out = tmp_path / "out"
    (out / "peers").mkdir(parents=True)
    earlier = [out / "four-threads.json.gz", out / "peers" / "nvbandwidth.txt"]
    for path in earlier:
        path.write_text("the earlier one")
    failing = {"LISTING_FAILS": "--cumem_staging_threads=4", "PEER_EXIT": "1"}
    done = record("threads", "peers", "repeat", **failing)
    assert (done.returncode, "failed: threads peers" in done.stderr) == (1, True)
    assert {path.read_text() for path in earlier} == {"the earlier one"}
    assert json.loads((out / "four-threads.json").read_text())["benchmarks"]
    assert (out / "peers" / "babelstream.txt.new").read_text() == "55.0\n"
    assert cases_in(out / "repeat.json.gz")


def test_an_unknown_part_is_refused_before_any_is_measured(record, tmp_path):
    assert record("run", "rnu").returncode == 2
    assert not (tmp_path / "out").exists()
