import json
import re

import pytest

from bench_program import BENCH, HOST_ONLY, NO_GPU, ROOT, built, measure, run_program, strict_json

pytestmark = built


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--cumem_size=4k", "did you mean --cumem_sizes?"),
        ("--filter=x", "did you mean --benchmark_filter?"),
        ("stray", "unknown argument 'stray'"),
        ("--cumem_sizes", "needs a value"),
        ("--cumem_sizes=0", "is zero"),
        ("--cumem_sizes=4k,-1", "is negative"),
        ("--cumem_staging_chunk=2G", "up to 1GiB"),
        ("--cumem_host_budget=lots", "not a number"),
        ("--cumem_timeout=0", "zero"),
        ("--cumem_rounds=0", "not a whole number from 1 to 1000"),
        ("--cumem_time_budget=soon", "not a time"),
        ("--cumem_job_batches=1,,2", "--cumem_job_batches: '' is not a whole number"),
        ("--cumem_job_sources=any,tape", "'tape' is not any, pageable or file"),
        ("--cumem_device=one", "not a whole number"),
        ("--cumem_numa_node=999", "no node 999"),
        ("--cumem_scratch=/no/such/folder", "No such file"),
        ("--cumem_file=/no/such/file", "No such file"),
        ("--cumem_file=/dev/null", "not a regular file"),
        ("--benchmark_filter=no_such_case", "matches no case"),
        ("--benchmark_filter=(", "not a regular expression"),
        ("--benchmark_format=xml", "console, json or csv"),
        ("--benchmark_repetitions=0", "not a whole number"),
        ("--benchmark_min_time=nan", "not a time"),
        ("--benchmark_context=date=x", "recorded anyway"),
    ],
)
def test_bad_usage_names_its_cause_and_leaves_the_output_alone(tmp_path, argument, cause):
    out = tmp_path / "run.json"
    out.write_text("last night")
    done = run_program(BENCH, f"--benchmark_out={out}", argument)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert out.read_text() == "last night"


def test_a_users_file_is_never_empty_nor_the_output(tmp_path):
    file = tmp_path / "weights"
    file.touch()
    assert "is empty" in run_program(BENCH, f"--cumem_file={file}").stderr
    file.write_text("12345")
    assert run_program(BENCH, f"--cumem_file={file}", f"--benchmark_out={file}").returncode == 2
    assert run_program(BENCH, f"--cumem_file={file}", f"--cumem_round_log={file}").returncode == 2
    assert file.read_text() == "12345"


def test_a_folder_is_its_visible_files_with_data(tmp_path):
    def listing():
        only = "--benchmark_filter=^file_load/pread_staged/cache:warm"
        return run_program(BENCH, f"--cumem_file={tmp_path}", only, "--benchmark_list_tests")

    (tmp_path / "inner").mkdir()
    for name, size in {"inner/blob": 24, "empty": 0, ".hidden": 7}.items():
        (tmp_path / name).write_bytes(bytes(size))
    assert "no file with data" in listing().stderr
    (tmp_path / "shard 1").write_bytes(bytes(1000))
    (tmp_path / "shard 2").symlink_to("inner/blob")
    assert listing().stdout.startswith("file_load/pread_staged/cache:warm/size:1KiB/")
    (tmp_path / "shard 3").symlink_to("inner/gone")
    missing = listing()
    assert (missing.returncode, "shard 3" in missing.stderr) == (2, True)


def test_listing_leaves_the_output_alone_and_takes_the_environments_filter(tmp_path):
    out = tmp_path / "run.json"
    out.write_text("last night")
    done = run_program(
        BENCH,
        "--benchmark_list_tests",
        f"--benchmark_out={out}",
        env={"BENCHMARK_FILTER": "^stall/device/call:free"},
    )
    assert done.stdout == "stall/device/call:free/manual_time\n"
    assert out.read_text() == "last night"


def test_the_examples_in_the_help_select_cases():
    filters = re.findall(r"--benchmark_filter='([^']+)'", run_program(BENCH, "--help").stdout)
    assert len(filters) >= 3
    for example in filters:
        listed = run_program(BENCH, "--benchmark_list_tests", f"--benchmark_filter={example}")
        assert listed.returncode == 0


def test_help_has_each_flag_once():
    flags = re.findall(r"\n  (--cumem_\w+)\S*  +\w", run_program(BENCH, "--help").stdout)
    assert len(flags) == len(set(flags)) > 10


def test_the_reference_has_every_flag():
    reference = (ROOT / "docs" / "reference.md").read_text()
    flags = set(re.findall(r"--(?:cumem|benchmark)_\w+", run_program(BENCH, "--help").stdout))
    assert {flag for flag in flags if flag not in reference} == set()


def test_without_a_gpu_host_cases_run_and_the_exit_code_says_so():
    code, rows = measure(
        BENCH, "--benchmark_filter=^(cpu_read|vector_add)/pageable/", "--cumem_sizes=4k", env=NO_GPU
    )
    assert code == 3
    assert rows["cpu_read/pageable/size:4KiB"]["bytes_per_second"] > 0
    skipped = rows["vector_add/pageable/copy/size:4KiB"]
    assert skipped["skipped"]
    assert skipped["skip_message"].startswith("no usable GPU")
    assert "bytes_per_second" not in skipped


def test_the_doctor_says_what_is_missing_without_a_gpu():
    done = run_program(BENCH, "--cumem_doctor", "--benchmark_format=json", env=NO_GPU)
    assert done.returncode == 3
    assert "no usable GPU" in done.stderr
    assert strict_json(done.stdout)["doctor"] == []


@pytest.mark.parametrize("size", ["2M", "8388607T"])
def test_a_case_past_the_host_budget_is_skipped(size):
    code, rows = measure(BENCH, HOST_ONLY, f"--cumem_sizes={size}", "--cumem_host_budget=1M")
    assert (code, len(rows)) == (0, 3)
    assert all("--cumem_host_budget is 1.00 MiB" in row["skip_message"] for row in rows.values())


def test_help_fits_the_console_and_gives_each_family_a_line():
    lines = run_program(BENCH, "--help").stdout.splitlines()
    assert max(map(len, lines)) <= 100
    families = json.loads(run_program(BENCH, "--cumem_describe").stdout)["families"]
    pairs = [line.split(maxsplit=1) for line in lines]
    assert [f["name"] for f in families if [f["name"], f["title"]] not in pairs] == []
