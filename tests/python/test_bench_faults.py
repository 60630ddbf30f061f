import os
import signal
import subprocess
from pathlib import Path

import pytest

from bench_program import (
    FAULTY,
    HOST_ONLY,
    built,
    is_gone,
    measure,
    rows_of,
    run_program,
    strict_json,
    wait_until,
)
from cumem.reader import read_run

pytestmark = built
ONE_OF_EACH = ("--benchmark_filter=^(fault/first|latency/device)", "--benchmark_format=json")


@pytest.mark.parametrize("repetitions", [1, 4])
def test_each_fault_fails_its_own_case_and_no_other(repetitions):
    code, rows = measure(
        FAULTY,
        "--benchmark_filter=^fault/",
        "--cumem_timeout=2",
        f"--benchmark_repetitions={repetitions}",
    )
    failed = {name: row["error_message"] for name, row in rows.items() if "error_occurred" in row}
    cuda_error = "cudaExample: cudaErrorUnknown (unknown error)"
    assert failed.pop("fault/stuck_in_a_call").startswith("timed out after 2 s (--cumem_timeout)")
    assert failed == {
        "fault/hangs": "timed out after 2 s (--cumem_timeout)",
        "fault/hangs_last": "timed out after 2 s (--cumem_timeout)",
        "fault/hangs_second": "timed out after 2 s (--cumem_timeout)",
        "fault/crashes": "the worker was ended by SIGABRT",
        "fault/exits": "the worker exited with status 0",
        "fault/fails_first": cuda_error,
        "fault/fails_third": cuda_error,
    }
    assert code == 1
    assert not any("p50_seconds" in rows[name] for name in failed)
    assert not any(name.startswith("fault/fails_third_") for name in rows)
    assert rows["fault/prints"]["bytes_per_second"] == pytest.approx(1e9)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "flags", [[], ["--benchmark_repetitions=3", "--benchmark_enable_random_interleaving"]]
)
def test_a_signal_keeps_what_was_measured_and_leaves_no_worker(tmp_path, stop, flags):
    out = tmp_path / "run.json"
    selection = "--benchmark_filter=^fault/(first|hangs_last)/"
    arguments = [FAULTY, selection, f"--benchmark_out={out}", *flags]
    with subprocess.Popen(
        arguments,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as run:
        try:
            wait_until(lambda: out.exists() and '"run_name"' in out.read_text())
            children = subprocess.run(
                ["pgrep", "-P", str(run.pid)], capture_output=True, text=True, check=True
            )
            run.send_signal(stop)
            assert run.wait(timeout=30) == -stop
        finally:
            run.kill()
    wait_until(lambda: is_gone(int(children.stdout)))
    assert set(rows_of(out.read_text())) >= {"fault/first"}
    assert rows_of(out.read_text())["fault/first"]["rounds"] == 1
    assert strict_json(out.read_text())["context"]["cumem_planned_cases"] == "2"


def test_a_run_that_is_stopped_with_a_row_for_every_case_is_still_cut_short(tmp_path):
    out = tmp_path / "run.json"
    arguments = [FAULTY, "--benchmark_filter=hangs_second", f"--benchmark_out={out}"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        wait_until(lambda: out.exists() and '"run_name"' in out.read_text())
        run.terminate()
        assert b"stopped before every case had all of its rounds" in run.stderr.read()
    (problem,) = read_run(out).problems
    assert "cut short before every case had all of its rounds" in problem
    run_program(FAULTY, "--benchmark_filter=^fault/first", f"--benchmark_out={out}")
    assert read_run(out).problems == []


def test_an_unwritable_output_is_found_before_measuring():
    done = run_program(
        FAULTY, "--benchmark_filter=^fault/hangs", "--benchmark_out=/no/such/run.json"
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("cannot write /no/such/run.json") == 1


def test_a_full_disk_ends_the_run_and_leaves_whole_rows(tmp_path):
    out = tmp_path / "run.json"
    whole = run_program(FAULTY, HOST_ONLY, "--benchmark_format=json", "--benchmark_dry_run").stdout
    # Enough for the catalogue and some of the rows.
    room = whole.index('"benchmarks"') + 8000
    fault = {"CUMEM_FAULT": "full_disk", "CUMEM_ROOM": str(room)}
    done = run_program(FAULTY, HOST_ONLY, f"--benchmark_out={out}", env=fault)
    assert done.returncode == 1
    assert done.stderr.count("No space left on device") == 1
    assert 0 < len(rows_of(out.read_text())) < 27


def test_a_full_scratch_disk_is_named_with_its_flag():
    code, rows = measure(
        FAULTY,
        "--benchmark_filter=^fault/needs_scratch/",
        "--cumem_scratch=/var/tmp",
        env={"CUMEM_FAULT": "full_disk"},
    )
    assert code == 1
    assert rows["fault/needs_scratch"]["error_message"] == (
        "write a scratch file in /var/tmp (--cumem_scratch): No space left on device"
    )


def test_a_full_standard_output_is_a_failure():
    with Path("/dev/full").open("w") as full:
        done = run_program(
            FAULTY, HOST_ONLY, capture_output=False, stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert "cannot write standard output" in done.stderr


def test_a_closed_standard_output_does_not_spill_into_the_file(tmp_path):
    out = tmp_path / "run.json"
    done = run_program(FAULTY, HOST_ONLY, f"--benchmark_out={out}", preexec_fn=lambda: os.close(1))
    assert (done.returncode, len(rows_of(out.read_text()))) == (0, 27)


def test_a_failing_system_call_is_named():
    code, rows = measure(
        FAULTY, "--benchmark_filter=^footprint/mlock", env={"CUMEM_FAULT": "mmap_fails"}
    )
    assert code == 1
    assert rows["footprint/mlock/size:256MiB"]["error_message"] == "mmap: Permission denied"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("old_driver", "the driver supports CUDA 11.4 and this build needs"),
        ("no_device", "cudaGetDeviceCount: cudaErrorNoDevice"),
        ("full_device", "too little device memory"),
        ("driver_crash", "SIGABRT while it opened the device"),
    ],
)
def test_an_unusable_gpu_gets_one_message_and_host_cases_still_run(fault, message):
    done = run_program(FAULTY, *ONE_OF_EACH, env={"CUMEM_FAULT": fault})
    assert done.returncode == 3
    assert done.stderr.count(message) == 1
    assert rows_of(done.stdout)["fault/first"]["iterations"] >= 5


def test_a_wrong_device_number_is_bad_usage():
    done = run_program(FAULTY, *ONE_OF_EACH, "--cumem_device=2", env={"CUMEM_FAULT": "two_devices"})
    assert (done.returncode, done.stdout) == (2, "")
    assert "there is no device 2; the last is 1" in done.stderr


def test_a_plain_benchmark_is_refused_with_the_code_to_write():
    done = run_program(FAULTY, *ONE_OF_EACH, env={"CUMEM_PLAIN_BENCHMARK": "1"})
    assert (done.returncode, done.stdout) == (2, "")
    assert all(code in done.stderr for code in ("plain_function", "RegisterFamily", "samples()"))


def test_a_loop_over_the_state_fails_with_the_loop_to_write():
    code, rows = measure(FAULTY, "--benchmark_filter=^(state|sample)_loop")
    assert code == 1
    assert "for (Sample& sample : samples())" in rows["state_loop"]["error_message"]
    assert rows["sample_loop"]["real_time"] > 0
