"""The built programs. CUMEM_BUILD names the build folder."""

import json
import os
import resource
import subprocess
import time
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUMEM_BUILD", ROOT / "build"))
BENCH = BUILD / "cumem_bench"
FAULTY = BUILD / "tests" / "cumem_bench_faulty"
TOY = BUILD / "tests" / "cumem_bench_toy"
HOST_ONLY = "--benchmark_filter=^(cpu_read|cpu_write|lifecycle)/pageable/"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}

built = pytest.mark.skipif(not FAULTY.exists(), reason="scripts/test builds the programs")


def run_program(program, *arguments, env=None, **options):
    return subprocess.run(
        [program, "--benchmark_min_time=0.005", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        **{"capture_output": True, "text": True, "timeout": 300, **options},
        check=False,
    )


def listed(*arguments):
    """The names, from a run that is killed if it takes gigabytes or spins."""
    sanitized = is_sanitized()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30) if sanitized else (3, 3))
        if not sanitized:  # AddressSanitizer reserves terabytes
            resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))

    command = [BENCH, "--benchmark_list_tests", *arguments]
    return subprocess.run(
        command, preexec_fn=cap, capture_output=True, text=True, timeout=60, check=False
    )


@cache
def is_sanitized():
    return b"__asan_init" in BENCH.read_bytes()


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def rows_of(text):
    rows = strict_json(text)["benchmarks"]
    return {row["name"].replace("/manual_time", ""): row for row in rows}


def measure(program, *arguments, env=None):
    done = run_program(program, "--benchmark_format=json", *arguments, env=env)
    return done.returncode, rows_of(done.stdout)


@cache
def has_gpu():
    return run_program(BENCH, "--benchmark_filter=^latency/device/").returncode != 3


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True
