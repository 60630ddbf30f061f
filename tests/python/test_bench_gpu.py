import random
import re

import pytest

from bench_program import BENCH, FAULTY, ROOT, built, has_gpu, measure, run_program, strict_json

pytestmark = built
# The injected calls go wrong at 12 KiB only.
AROUND_THE_FAULT = (
    "--cumem_sizes=8k,12k,16k",
    "--benchmark_filter=^vector_add/host_alloc/copy/",
    "--cumem_timeout=2",
    "--cumem_rounds=1",
)


@pytest.fixture(autouse=True)
def _gpu():
    if not has_gpu():
        pytest.skip("needs a GPU")


def test_every_family_runs_and_the_reference_has_its_counters(tmp_path):
    code, rows = measure(
        BENCH,
        "--cumem_sizes=1028",
        "--benchmark_dry_run",
        "--cumem_job_sources=any,pageable,file",
        f"--cumem_scratch={tmp_path}",
    )
    assert [row for row in rows.values() if "error_occurred" in row] == []
    assert code == 0
    assert list(tmp_path.iterdir()) == []
    add = rows["vector_add/host_alloc/zero_copy/size:1028B"]
    assert (add["bytes_to_device"], add["bytes_to_host"]) == (2056, 1028)
    reference = (ROOT / "docs" / "formats.md").read_text()
    counters = {
        re.sub(r"^(held|after)_(.*)_bytes$", r"\2", key)
        for row in rows.values()
        for key in row
        if re.search(r"bytes|_seconds|_share|_threads", key)
    }
    assert {name for name in counters if f"`{name}`" not in reference} == set()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sticky_error", "cudaMemcpyAsync: cudaErrorIllegalAddress"),
        ("pinning_fails", "cudaHostAlloc: cudaErrorUnknown"),
        ("pinning_hangs", "timed out .* in cudaHostAlloc$"),
        ("short_copy", "wrong result: element 3071"),
    ],
)
def test_a_fault_in_a_cuda_call_fails_one_case(fault, message):
    code, rows = measure(FAULTY, *AROUND_THE_FAULT, env={"CUMEM_FAULT": fault})
    before, unlucky, after = rows.values()
    assert code == 1
    assert re.match(message, unlucky["error_message"])
    assert min(before["bytes_per_second"], after["bytes_per_second"]) > 0


def test_running_out_of_memory_skips_one_case():
    code, rows = measure(FAULTY, *AROUND_THE_FAULT, env={"CUMEM_FAULT": "pinning_runs_out"})
    before, unlucky, after = rows.values()
    assert code == 0
    assert unlucky["skip_message"].startswith("out of memory: cudaHostAlloc")
    assert min(before["bytes_per_second"], after["bytes_per_second"]) > 0


def test_attached_memory_does_not_slow_the_other_cases():
    resident = "vector_add/device/resident/size:4KiB"
    flags = ("--cumem_sizes=4k", "--benchmark_repetitions=3", "--cumem_rounds=2")
    _, alone = measure(BENCH, *flags, f"--benchmark_filter={resident}")
    _, mixed = measure(
        BENCH,
        *flags,
        f"--benchmark_filter={resident}|^(vector_add|lifecycle|cpu_read)/managed_host/",
        "--benchmark_enable_random_interleaving",
    )
    assert mixed[resident]["p10_seconds"] < 2 * alone[resident]["p10_seconds"]


def test_the_guards_go_by_the_free_memory_that_the_driver_reports():
    code, rows = measure(
        FAULTY,
        "--cumem_sizes=2M",
        "--benchmark_filter=^vector_add/(device/|managed_host/fault)",
        env={"CUMEM_FAULT": "4MiB_free"},
    )
    device, managed = (row["skip_message"] for row in rows.values())
    assert code == 0
    assert device == "needs 6.00 MiB of device memory; the GPU's free memory is 4.00 MiB"
    assert managed.endswith("half of the GPU's free memory is 2.00 MiB")


@pytest.mark.parametrize("length", [1, 3_000_001])
def test_a_users_read_only_file_of_any_length_is_loaded_and_unchanged(tmp_path, length):
    file = tmp_path / "weights"
    contents = random.Random(length).randbytes(length)
    file.write_bytes(contents)
    file.chmod(0o444)
    modified = file.stat().st_mtime_ns
    code, rows = measure(
        BENCH, "--benchmark_filter=^file_load/", f"--cumem_file={file}", "--cumem_rounds=1"
    )
    assert (code, len(rows)) == (0, 12)
    assert rows[f"file_load/pread_staged/cache:warm/size:{length}B"]["bytes_per_second"] > 0
    assert (file.read_bytes(), file.stat().st_mtime_ns) == (contents, modified)


def test_the_doctor_answers_five_questions():
    done = run_program(BENCH, "--cumem_doctor", "--benchmark_format=json")
    questions = strict_json(done.stdout)["doctor"]
    assert (done.returncode, len(questions)) == (0, 5)
    assert not any("could not tell" in question["answer"] for question in questions)
