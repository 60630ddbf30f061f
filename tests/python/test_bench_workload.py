"""--cumem_workload and --cumem_kernel, as far as they need no GPU."""

import json
import re
import subprocess

import pytest

from bench_program import BENCH, NO_GPU, ROOT, built, measure, run_program
from cumem.model.names import parse_name

pytestmark = built
EXAMPLES = ROOT / "examples" / "kernels"
SIGNATURE = "void cumem_kernel(const float* in, size_t in_count, float* out, size_t out_count)"


def listing(*flags):
    return run_program(BENCH, "--benchmark_list_tests", *flags)


def names(*flags):
    done = listing(*flags)
    assert done.returncode == 0, done.stderr
    return [parse_name(line) for line in done.stdout.splitlines()]


def strategies(workload):
    return {name.strategy for name in names(f"--cumem_workload={workload}")}


def refusal(*flags):
    done = listing(*flags)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


@pytest.fixture
def _nvrtc():
    if "it needs NVRTC" in listing(f"--cumem_kernel={EXAMPLES / 'gather.cu'}").stderr:
        pytest.skip("needs NVRTC")


needs_nvrtc = pytest.mark.usefixtures("_nvrtc")


def test_a_workload_selects_its_family_unless_there_is_a_filter():
    flag = "--cumem_workload=in=24MiB,out=4KiB,kernel=3ms,threads=4,rate=30"
    found = names(flag)
    assert found[0].identity == (
        "workload/pageable/copy/in:24MiB/out:4KiB/kernel:3ms/threads:4/rate:30"
    )
    assert {name.family for name in found} == {"workload"}
    assert {"workload", "stall"} < {n.family for n in names(flag, "--benchmark_filter=host_alloc")}
    assert "--cumem_workload has no effect" in listing(flag, "--benchmark_filter=^stall").stderr


def test_only_strategies_that_suit_are_measured():
    assert "host_alloc/pipelined" not in strategies("in=1M,out=1M")
    assert "host_alloc/pipelined" in strategies("in=1M,out=1M,split=yes")
    assert "host_alloc/zero_copy" not in strategies("in=1M")
    assert "host_alloc/zero_copy" in strategies("in=1M,kernel=1ms")
    assert all(name.startswith("file/") for name in strategies("in=1M,source=file"))
    assert "register_file/zero_copy" in strategies("in=1M,source=file,kernel=1ms")


@pytest.mark.parametrize("source", ["any", "pageable", "file"])
@pytest.mark.parametrize("buffers", ["reused", "new"])
def test_the_catalogue_has_the_calls_of_every_case(source, buffers):
    entries = json.loads(run_program(BENCH, "--cumem_describe").stdout)["workload_strategies"]
    described = [e for e in entries if (e["source"], e["buffers"]) == (source, buffers)]
    flag = f"--cumem_workload=in=1M,out=1M,split=yes,source={source},buffers={buffers}"
    flag += ",cache=cold" * (source == "file")
    assert [entry["name"] for entry in described] == [name.strategy for name in names(flag)]
    assert all(entry["title"] and entry["setup"] and entry["batch"] for entry in described)


def test_a_workload_has_every_strategy_of_the_kernels_that_moves_the_cpus_data():
    kernels = {name.strategy for name in names("--benchmark_filter=^vector_add/")}
    expected = {s for s in kernels if not re.match(r".*/resident|register_file", s)}
    assert "managed_host/fault" in expected
    assert strategies("in=1M,out=1M,split=yes") == expected


@pytest.mark.parametrize("source", ["any", "pageable", "file"])
def test_a_job_has_every_strategy_of_a_workload(source):
    jobs = names("--benchmark_filter=^job/", f"--cumem_job_sources={source}")
    stated = strategies(f"in=1M,out=1M,split=yes,source={source}")
    assert stated <= {name.strategy for name in jobs}


def test_a_kept_pinned_buffer_is_filled_by_one_thread_and_by_many():
    assert {"host_alloc/copy", "host_alloc/copy_threaded"} < strategies("in=1M,source=pageable")


def test_files_are_measured_cached_and_cold():
    def cases(cache):
        return {name.identity for name in names(f"--cumem_workload=in=1M,source=file{cache}")}

    warm, cold = cases(""), cases(",cache=cold")
    assert cases(",cache=warm") == warm
    assert cases(",cache=both") == warm | cold
    assert all("/cache:cold/" in name for name in cold)
    (cold_only,) = {name.replace("/cache:cold", "") for name in cold} - warm
    assert "/direct_staged/" in cold_only


def test_it_says_what_it_took_a_size_for():
    assert "took '15GB' as 15GiB" in listing("--cumem_workload=in=15GB,source=file").stderr


def test_the_users_file_gives_the_size(tmp_path):
    weights = tmp_path / "weights.bin"
    weights.write_bytes(bytes(4099))
    flag = f"--cumem_file={weights}"
    assert {n.parameters["in"] for n in names(flag, "--cumem_workload=source=file")} == {"4KiB"}
    assert listing(flag, "--cumem_workload=source=file").stderr == ""
    assert "leave out in" in refusal(flag, "--cumem_workload=source=file,in=1k")
    assert "--cumem_file has no effect" in listing(flag, "--cumem_workload=in=1k").stderr


def test_a_folder_gives_the_size_of_its_shards(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).write_bytes(bytes(1025))
    found = names(f"--cumem_file={tmp_path}", "--cumem_workload=source=file")
    assert {name.parameters["in"] for name in found} == {"2KiB"}


@pytest.mark.parametrize(
    ("workload", "cause"),
    [
        ("kernel=3ms", "give in or out"),
        ("size=1M", "'size' is no key; the keys are in, out,"),
        ("in=1,048,576", "'048' is not KEY=VALUE"),
        ("in=1M,in=2M", "in is given twice"),
        ("in=1M,split=", "split has no value"),
        ("in=-1", "in: size '-1' is negative"),
        ("in=65T", "up to 64TiB"),
        ("in=1M,kernel=3", "kernel: '3' is not a time with its unit"),
        ("in=1M,kernel=ms", "not a time with its unit"),
        ("in=1M,kernel=-1ms", "not a time with its unit"),
        ("in=1M,kernel=11s", "up to 10s"),
        ("in=1M,deadline=0", "deadline: it is zero"),
        ("in=1M,rate=nan", "rate: 'nan' is not"),
        ("in=1M,rate=0", "from 0.001 to 1000000"),
        ("in=1M,threads=65", "from 1 to 64"),
        ("in=1M,threads=64,in_flight=5", "the limit is 256"),
        ("in=1M,source=disk", "not any, pageable or file"),
        ("out=1M,source=file", "source=file needs in"),
        ("in=1M,cache=cold", "needs source=file"),
        ("in=1M,source=file,cache=hot", "warm, cold or both"),
        ("in=1M,source=file,cache=both,threads=2", "leave out threads"),
        ("in=1M,arrivals=spread", "needs a rate"),
        ("in=1M,tolerance=1e-5", "needs --cumem_kernel"),
    ],
)
def test_a_bad_workload_is_refused_with_its_cause(workload, cause):
    message = refusal(f"--cumem_workload={workload}")
    assert message.startswith("cumem_bench: --cumem_workload: ")
    assert cause in message


def test_without_a_gpu_every_case_is_skipped():
    code, rows = measure(BENCH, "--cumem_workload=in=1M,source=file", env=NO_GPU)
    assert code == 3
    assert {row["skipped"] for row in rows.values()} == {True}


@needs_nvrtc
@pytest.mark.parametrize("example", ["stencil", "gather"])
def test_the_examples_compile_and_name_their_cases(example):
    found = names(f"--cumem_kernel={EXAMPLES / example}.cu")
    assert {name.parameters["code"] for name in found} == {example}
    assert not any(name.route == "pipelined" for name in found)


@needs_nvrtc
def test_a_kernel_compiles_where_the_loader_does_not_know_the_toolkit():
    loader = re.search(rb"/lib[\w/-]*?/ld-linux[\w.-]+", BENCH.read_bytes())[0].decode()
    command = [loader, "--inhibit-cache", BENCH, "--benchmark_list_tests"]
    if subprocess.run(command, env={}, capture_output=True, check=False).returncode != 0:
        pytest.skip("the program itself needs the loader's cache or path")
    command.append(f"--cumem_kernel={EXAMPLES / 'gather.cu'}")
    done = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
    if "it needs NVRTC" in done.stderr:
        pytest.skip("the toolkit that built the program has no NVRTC")
    assert done.returncode == 0, done.stderr


@needs_nvrtc
def test_a_kernel_compiles_as_an_editor_saves_it(tmp_path):
    (tmp_path / "scale.h").write_text("constexpr float kScale = 2;\n")
    text = (
        '#include <cuda_fp16.h>\r\n#include "scale.h"\r\n'
        f'extern "C" __global__ {SIGNATURE} {{ out[0] = kScale; }}  // größer'
    )
    kernel = tmp_path / "my kernel (2).cu"
    kernel.write_bytes(text.encode("utf-8-sig"))
    assert names(f"--cumem_kernel={kernel}")[0].parameters["code"] == "my_kernel__2_"


@needs_nvrtc
@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"\n__global__ {SIGNATURE} {{ out[0] = oops; }}", 'k.cu(2): error: identifier "oops"'),
        ("__global__ void cumem_kernel(float* data, int count) {}", "other parameters"),
        ("__global__ void my_kernel() {}", '"cumem_kernel" is undefined'),
    ],
)
def test_a_compile_error_shows_the_compilers_message_and_keeps_the_output(
    tmp_path, source, message
):
    (tmp_path / "k.cu").write_text(source)
    earlier = tmp_path / "run.json"
    earlier.write_text("earlier")
    done = run_program(BENCH, f"--cumem_kernel={tmp_path / 'k.cu'}", f"--benchmark_out={earlier}")
    assert done.returncode == 2
    assert message in done.stderr
    assert SIGNATURE in done.stderr
    assert earlier.read_text() == "earlier"


def test_a_file_that_is_no_source_is_refused(tmp_path):
    kernel = tmp_path / "k.cu"
    flag = f"--cumem_kernel={kernel}"
    assert "No such file" in refusal(flag)
    assert "not a regular file" in refusal(f"--cumem_kernel={tmp_path}")
    kernel.write_text(f"__global__ {SIGNATURE} {{}}", encoding="utf-16")
    assert "is not text in UTF-8" in refusal(flag)
    assert "would overwrite it" in refusal(flag, f"--benchmark_out={kernel}")
    kernel.write_bytes(b" " * (4 * 2**20 + 1))
    assert "larger than 4MiB" in refusal(flag)


@pytest.mark.parametrize(
    ("workload", "cause"),
    [
        ("in=1M,out=1M,kernel=1ms", "leave out kernel"),
        ("in=1M", "needs out"),
        ("in=1M,out=2M,split=yes", "in and out of one size"),
    ],
)
def test_a_workload_must_suit_the_users_kernel(workload, cause):
    kernel = f"--cumem_kernel={EXAMPLES / 'gather.cu'}"
    assert cause in refusal(kernel, f"--cumem_workload={workload}")
