"""Long calls, neighbours, and the families that measure one activity beside another."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

from bench_program import (
    BENCH,
    FAULTY,
    NO_GPU,
    built,
    has_gpu,
    is_gone,
    is_sanitized,
    measure,
    rows_of,
    run_program,
    wait_until,
)

pytestmark = built
STUCK = ("--benchmark_filter=^fault/stuck_in_a_call", "--benchmark_format=json")
PROGRESS = r"\[\d+ s, in cudaStuck, ([\d.]+) MiB resident\] fault/stuck_in_a_call"


def test_a_long_round_shows_its_call_in_a_log_and_a_time_out_names_it():
    done = run_program(FAULTY, *STUCK, "--cumem_timeout=6")
    message = rows_of(done.stdout)["fault/stuck_in_a_call"]["error_message"]
    assert re.fullmatch(
        r"timed out after 6 s \(--cumem_timeout\), the last \d\.\d s of it in cudaStuck", message
    )
    assert float(re.search(f"^cumem_bench: {PROGRESS}$", done.stderr, re.MULTILINE)[1]) >= 64


def test_a_long_round_shows_its_call_on_a_terminal():
    screen, terminal = pty.openpty()
    streams = {"capture_output": False, "stdout": subprocess.DEVNULL, "stderr": terminal}
    run_program(FAULTY, *STUCK, "--cumem_timeout=3.5", **streams)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert re.search(rf"\r\033\[K{PROGRESS}", shown)


@pytest.fixture
def gpu():
    if not has_gpu():
        pytest.skip("needs a GPU")


def children_of(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False)
    return [int(child) for child in found.stdout.split()]


def child_and_grandchild_of(pid):
    """An earlier child only checks the filter, and has none of its own."""

    def pairs():
        return [(child, other) for child in children_of(pid) for other in children_of(child)]

    wait_until(pairs)
    return pairs()[0]


@pytest.mark.parametrize("place", ["thread", "process"])
def test_a_neighbour_acts_ends_with_its_owner_and_passes_its_error_on(place):
    if is_sanitized():
        pytest.skip("the sanitizer aborts where malloc fails")
    code, rows = measure(FAULTY, f"--benchmark_filter=^neighbour/{place}", env=NO_GPU)
    assert (code, rows[f"neighbour/{place}"].get("error_message")) == (1, None)
    failed = rows[f"neighbour/{place}_fails"]
    assert failed["error_message"].startswith("in the neighbour: cudaHostRegister: ")
    assert rows[f"neighbour/{place}_lacks"]["skip_message"].startswith("out of memory: ")


@pytest.mark.parametrize(
    ("victim", "message"),
    [
        ("supervisor", None),
        ("worker", "the worker was ended by SIGKILL"),
        ("neighbour", "the neighbour process ended"),
    ],
)
def test_a_neighbour_process_never_outlives_its_worker(victim, message):
    arguments = [
        FAULTY,
        "--benchmark_filter=^neighbour/busy",
        "--benchmark_format=json",
        "--cumem_populate_threads=2",
    ]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | NO_GPU) as run:
        try:
            worker, neighbour = child_and_grandchild_of(run.pid)
            # With a second thread it has opened its machine. Stopped, it cannot end by itself.
            wait_until(lambda: len(list(Path(f"/proc/{neighbour}/task").iterdir())) > 1)
            os.kill(neighbour, signal.SIGSTOP)
            pids = {"supervisor": run.pid, "worker": worker, "neighbour": neighbour}
            os.kill(pids[victim], signal.SIGKILL)
            output, _ = run.communicate(timeout=30)
        finally:
            run.kill()
    wait_until(lambda: is_gone(neighbour))
    if message:
        assert rows_of(output)["neighbour/busy"]["error_message"].startswith(message)


@pytest.mark.usefixtures("gpu")
def test_each_family_shows_that_its_two_activities_overlapped():
    chosen = "bystander/register_huge/act:pin|queueing/.*/large:paced|overlap/host_alloc/.*:h2d"
    code, rows = measure(
        BENCH, f"--benchmark_filter=^({chosen})", "--cumem_sizes=256M", "--cumem_rounds=1"
    )
    assert (code, len(rows)) == (0, 12)
    for name, row in rows.items():
        assert row["idle_seconds"] > 0, name
        assert name.startswith("queueing") or 0.25 <= row["overlap_share"] <= 1


@pytest.mark.usefixtures("gpu")
def test_a_transfer_too_short_to_overlap_gives_no_number():
    code, rows = measure(BENCH, "--benchmark_filter=^overlap/host_alloc/copy/", "--cumem_sizes=4")
    assert code == 0
    assert {row["skip_message"].split(":")[0] for row in rows.values()} == {"no overlap"}


@pytest.mark.usefixtures("gpu")
def test_each_direction_of_a_duplex_copy_has_a_rate():
    _, rows = measure(BENCH, "--benchmark_filter=^transfer_duplex/host_alloc/", "--cumem_sizes=16M")
    for row in rows.values():
        assert min(row["to_device_bytes_per_second"], row["to_host_bytes_per_second"]) > 0


@pytest.mark.usefixtures("gpu")
def test_hugetlbfs_pages_are_used_where_reserved_and_never_reserved():
    pool = Path("/proc/sys/vm/nr_hugepages")
    reserved = pool.read_text()
    code, rows = measure(BENCH, "--benchmark_filter=^transfer_h2d/register_hugetlb/copy/size:1MiB")
    (row,) = rows.values()
    assert (code, pool.read_text()) == (0, reserved)
    assert ("no hugetlbfs pages" in row.get("skip_message", "")) == (int(reserved) == 0)


@pytest.mark.usefixtures("gpu")
def test_a_linux_that_pins_only_two_gibibytes_fails_the_case_and_is_named():
    flags = ("--benchmark_filter=^large_pin/host_alloc/size:2049MiB", "--cumem_rounds=1")
    code, rows = measure(FAULTY, *flags, env={"CUMEM_FAULT": "pins_2GiB"})
    (row,) = rows.values()
    if "skip_message" in row and row["skip_message"].startswith("needs"):
        pytest.skip(row["skip_message"])
    assert code == 1
    assert "some Linux releases; cudaHostAlloc" in row["error_message"]
