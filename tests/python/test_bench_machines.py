"""What the program does on a machine that lacks something, and what it says of the one it is on."""

import os
import re

import pytest

from bench_program import BENCH, FAULTY, ROOT, built, has_gpu, measure, run_program, strict_json

pytestmark = built
ONE_CASE = (
    "--benchmark_filter=^cpu_read/pageable/",
    "--cumem_sizes=4k",
    "--cumem_rounds=1",
    "--benchmark_format=json",
)


def outcome(lack, fault=""):
    code, rows = measure(
        FAULTY,
        f"--benchmark_filter=^shortage/lack:{lack}/",
        "--cumem_scratch=/var/tmp",
        "--cumem_rounds=1",
        env={"CUMEM_FAULT": fault},
    )
    (row,) = rows.values()
    if "tmpfs" in row.get("skip_message", ""):
        pytest.skip("/var/tmp is not on a disk")
    return code, row.get("skip_message", "")


@pytest.mark.parametrize(
    ("lack", "fault", "reason"),
    [
        ("device_memory", "", "out of memory: cudaExample: cudaErrorMemoryAllocation"),
        ("heap", "", "out of memory: "),
        ("support", "", "not supported here: cudaExample: cudaErrorNotSupported"),
        ("pinning", "file_refused", "the file system does not let the file be pinned: cudaHostReg"),
        ("cold_file", "own_cache", "the file system bypasses the page cache"),
        ("warm_file", "own_cache", "the file system bypasses the page cache"),
    ],
)
def test_what_the_machine_lacks_skips_the_case_with_the_reason(lack, fault, reason):
    code, message = outcome(lack, fault)
    assert code == 0
    assert message.startswith(reason)


def test_any_other_error_still_fails():
    assert outcome("nothing") == (1, "")


@pytest.mark.parametrize("lack", ["cold_file", "warm_file"])
def test_an_ordinary_file_system_is_not_taken_for_zfs(lack):
    assert outcome(lack) == (0, "")


def test_the_context_has_the_pages_and_where_they_are():
    context = strict_json(run_program(BENCH, *ONE_CASE).stdout)["context"]
    assert context["cumem_page_bytes"] == str(os.sysconf("SC_PAGE_SIZE"))
    assert re.fullmatch(r"\d+(,\d+)*", context["cumem_numa_node"])
    node = context["cumem_cpu_numa_node"].split(",")[0]
    placed = strict_json(run_program(BENCH, *ONE_CASE, f"--cumem_numa_node={node}").stdout)[
        "context"
    ]
    assert (placed["cumem_numa_node"], placed["cumem_numa_placed_by"]) == (node, "flag")


@pytest.mark.parametrize(
    ("flags", "tuning"),
    [
        ([], "none"),
        (
            ["--cumem_populate_threads=2", "--cumem_staging_chunk=1024k"],
            "staging_chunk=1MiB,populate_threads=2",
        ),
    ],
)
def test_the_context_has_the_tuning_flags(flags, tuning):
    assert (
        strict_json(run_program(BENCH, *ONE_CASE, *flags).stdout)["context"]["cumem_tuning"]
        == tuning
    )


def test_the_reference_has_every_key_of_the_context():
    context = strict_json(run_program(BENCH, *ONE_CASE).stdout)["context"]
    reference = (ROOT / "docs" / "formats.md").read_text()
    keys = [key.removeprefix("cumem_") for key in context if key.startswith("cumem_")]
    assert [key for key in keys if f"`{key}`" not in reference] == []


def test_host_pools_are_found_without_their_attribute():
    if not has_gpu():
        pytest.skip("needs a GPU")
    flags = ("--benchmark_filter=^transfer_h2d/host_pool/", "--cumem_sizes=1M", "--cumem_rounds=1")
    (usual,), (old,) = (
        measure(FAULTY, *flags, env={"CUMEM_FAULT": fault})[1].values()
        for fault in ("", "no_pool_attribute")
    )
    assert "error_occurred" not in old
    assert ("bytes_per_second" in old) == ("bytes_per_second" in usual)
