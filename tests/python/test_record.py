"""scripts/record, rehearsed without a GPU: a mistake in it would show only on rented hardware."""

import gzip
import json
import os
import subprocess

import pytest

from bench_program import BENCH, FAULTY, PROFILE, ROOT, built
from documents import mock_program

pytestmark = built


@pytest.fixture
def record(tmp_path):
    programs = tmp_path / "programs"
    (programs / "tests").mkdir(parents=True)
    bench = mock_program(programs / "cumem_bench", "listing_bench.py")
    for program in (FAULTY, PROFILE):
        mock_program(programs / "tests" / program.name, "listing_bench.py")
    (tmp_path / "notes").touch()
    setting = {
        "CUMEM_BUILD": str(programs),
        "CUMEM_RELEASED": str(bench),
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
    done = record(
        "run", "repeat", "released", "tenth", "limits", "grid", "workloads", "jobs", "gate"
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "notes").read_text() == ""
    out = tmp_path / "out"
    assert not list(out.rglob("*.json"))
    assert [path.name for path in out.rglob("*.json.gz") if not cases_in(path)] == [
        "doctor.json.gz"
    ]
    assert len(cases_in(out / "tenth" / "after-3.json.gz")) == 24
    assert (out / "repeat" / "first.json.gz").samefile(out / "run.json.gz")
    assert (out / "overview.png").exists()
    assert (out / "gate" / "nights.txt").read_text().count("--- commit") == 13


def test_the_profiles_have_their_routes_and_bounds_beside_them(record, tmp_path):
    done = record("profile", LISTING_BENCH=str(PROFILE))
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "notes").read_text() == ""
    families = {
        path.name: {case["name"].split("/")[0] for case in cases_in(path)}
        for path in (tmp_path / "out" / "profile").glob("*.json.gz")
    }
    assert families == {"cold.json.gz": {"cold_reads", "disk_bound", "file_load"}}


def test_a_failed_measurement_leaves_the_last_recording(record, tmp_path):
    last = tmp_path / "out" / "limits" / "grid-16.json.gz"
    last.parent.mkdir(parents=True)
    last.write_text("the last one")
    done = record("grid", LISTING_FAILS="--cumem_link_blocks=16")
    assert done.returncode == 1
    assert "failed: limits/grid-16" in done.stderr
    assert last.read_text() == "the last one"
    assert cases_in(last.with_name("grid-32.json.gz"))


def test_an_unknown_part_is_refused_before_any_is_measured(record, tmp_path):
    assert record("grid", "gird").returncode == 2
    assert not (tmp_path / "out").exists()
