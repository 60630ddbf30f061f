import os
import random

import pytest

from bench_program import BENCH, FAULTY, ROOT, built, has_gpu, measure

pytestmark = built
EXAMPLES = ROOT / "examples" / "kernels"
OWN_KERNEL = """
__global__ void cumem_kernel(const float* in, size_t in_count, float* out, size_t out_count) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= out_count) return;
  %s
}"""


@pytest.fixture(autouse=True)
def _gpu():
    if not has_gpu():
        pytest.skip("needs a GPU")


def measured(workload, *flags, program=BENCH, env=None):
    """The exit code, and the rows by strategy."""
    code, rows = measure(
        program, f"--cumem_workload={workload}", "--benchmark_dry_run", *flags, env=env
    )
    return code, {"/".join(name.split("/")[1:3]): row for name, row in rows.items()}


def errors(rows):
    return {name: row["error_message"] for name, row in rows.items() if "error_message" in row}


@pytest.fixture
def kernel(tmp_path):
    def written(statement):
        (tmp_path / "k.cu").write_text(OWN_KERNEL % statement)
        return f"--cumem_kernel={tmp_path / 'k.cu'}"

    return written


@pytest.mark.parametrize(
    "workload",
    [
        "in=3145740,out=1028,split=yes,passes=2,threads=3,in_flight=2,kernel=100us",
        "in=1028,out=3145740,split=yes,buffers=new,threads=2",
        "in=3145740,out=12,split=yes,source=pageable,buffers=new,threads=2,in_flight=2",
        "out=1048580,source=pageable,split=yes,kernel=50us",
        "in=4,out=4",
        "in=70000004,out=4k,source=file,threads=2,in_flight=2",
        "in=1100M,source=file",
    ],
)
def test_every_strategy_gives_the_right_result(workload):
    code, rows = measured(f"{workload},batches=3")
    assert errors(rows) == {}
    assert code == 0
    assert sum("batches_per_second" in row for row in rows.values()) >= 3


def test_data_that_stays_on_the_host_is_not_priced_as_gpu_memory():
    _, rows = measured("in=2M,out=2M,batches=1", "--benchmark_filter=^workload/managed_global/")
    assert rows["managed_global/advised"]["device_bytes"] == 0
    assert rows["managed_global/prefetch"]["device_bytes"] == 4 << 20


def test_a_row_with_a_rate_accounts_for_every_batch():
    _, rows = measured(
        "in=1M,out=4k,kernel=1ms,threads=2,rate=200,batches=5,deadline=1ns",
        "--benchmark_filter=^workload/host_alloc/copy/",
    )
    row = rows["host_alloc/copy"]
    assert (row["batches"], row["missed_deadline_share"]) == (10, 1)
    assert row["pinned_bytes"] == 2 * (2**20 + 4096)
    assert not {"latency_p99_seconds", "bytes_per_second"} & set(row)


def test_a_bounce_buffer_is_filled_by_one_thread_or_by_all():
    _, rows = measured(
        "in=8M,source=pageable,batches=1", "--benchmark_filter=/host_alloc/copy.*/in:"
    )
    assert rows["host_alloc/copy"]["fill_threads"] == 1
    assert (rows["host_alloc/copy_threaded"]["fill_threads"] > 1) == (os.cpu_count() > 1)


def test_every_loader_gives_the_right_result_from_the_disk():
    code, rows = measured("in=3145740,out=4k,source=file,cache=cold")
    assert (code, errors(rows)) == (0, {})
    assert {"file/direct_staged", "register_file/zero_copy"} <= set(rows)


def test_the_users_shards_are_loaded_and_left_alone(tmp_path):
    contents = random.Random(0).randbytes(1_000_003)
    (tmp_path / "weights").write_bytes(contents)
    (tmp_path / "config").write_bytes(b"{  }")
    (tmp_path / "x").write_bytes(b"x")
    code, rows = measured("source=file,out=4k,batches=1", f"--cumem_file={tmp_path}")
    assert (code, errors(rows)) == (0, {})
    assert sum("batches" in row for row in rows.values()) >= 3
    assert "batches" not in rows["register_file/zero_copy"]  # one mapping cannot hold three files
    code, rows = measure(
        BENCH, f"--cumem_file={tmp_path}", "--benchmark_filter=^file_load/", "--benchmark_dry_run"
    )
    assert (code, errors(rows)) == (0, {})
    assert sum("bytes_per_second" in row for row in rows.values()) >= 4
    assert (tmp_path / "weights").read_bytes() == contents


@pytest.mark.parametrize("workload", ["in=12k", "in=12k,out=12k"])
def test_a_short_copy_is_a_wrong_result(workload):
    code, rows = measured(
        f"{workload},batches=2",
        "--benchmark_filter=^workload/host_alloc/copy/",
        program=FAULTY,
        env={"CUMEM_FAULT": "short_copy"},
    )
    assert code == 1
    assert errors(rows)["host_alloc/copy"].startswith("wrong result")


def test_managed_memory_stays_within_its_budget():
    _, rows = measured("in=300M,threads=4", "--benchmark_filter=^workload/managed")
    assert {"--cumem_managed_budget" in row["skip_message"] for row in rows.values()} == {True}


@pytest.mark.parametrize("example", ["stencil", "gather"])
def test_the_examples_run_on_every_strategy(example):
    code, rows = measured(
        "in=2000004,out=1000004,batches=2", f"--cumem_kernel={EXAMPLES / example}.cu"
    )
    assert (code, errors(rows)) == (0, {})


def test_a_kernel_that_does_not_allow_splitting_fails_the_split_routes_alone():
    code, rows = measured(
        "in=4M,out=4M,split=yes,batches=1", f"--cumem_kernel={EXAMPLES}/stencil.cu"
    )
    assert code == 1
    assert list(errors(rows)) == ["host_alloc/pipelined", "register_anon/pipelined"]
    assert "split=yes?" in errors(rows)["host_alloc/pipelined"]


def test_a_kernel_that_varies_passes_only_with_a_tolerance(kernel):
    flags = (kernel("out[i] = in[i] + clock() % 1009 * 1e-7f;"), "--benchmark_filter=^wo.*_alloc/")
    assert measured("in=1M,out=1M,batches=2,tolerance=1e-3", *flags)[0] == 0
    _, rows = measured("in=1M,out=1M,batches=2", *flags)
    assert "give a tolerance" in errors(rows)["host_alloc/copy"]


def test_a_kernel_must_write_all_of_its_output(kernel):
    _, rows = measured("in=4k,out=4k", kernel("if (i != 7) out[i] = 1;"))
    assert "out[7]" in errors(rows)["host_alloc/copy"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("__trap();", "error"),
        # Some seconds, which is past the time-out and still ends.
        ("for (long long t = clock64(); clock64() - t < 8000000000LL;) {}", "timed out"),
    ],
)
def test_a_crash_or_a_hang_fails_that_case_alone(kernel, fault, message):
    # Only a piece of the arrays is that short.
    flag = kernel(f"out[i] = in[i]; if (out_count == 131072 && i == 0) {{ {fault} }}")
    code, rows = measured(
        "in=1M,out=1M,source=pageable,split=yes,batches=1",
        flag,
        "--cumem_timeout=2",
        "--benchmark_filter=^(workload/register_anon/pipelined|latency/device)/",
    )
    assert code == 1
    assert list(errors(rows)) == ["register_anon/pipelined"]
    assert message in errors(rows)["register_anon/pipelined"].lower()
    assert len(rows) == 2
