import json

import pytest

from advice_machine import MS, Machine, job_row
from documents import skipped_row


@pytest.fixture
def run(tmp_path):
    return Machine().saved(tmp_path / "run.json")


def test_the_text_has_the_choice_its_evidence_and_its_calls(cumem, run):
    done = cumem("advise", run, "--size", "8m", "--batches", 100)
    assert (done.code, done.err) == (0, "")
    words = " ".join(done.out.split())
    assert "Use host_alloc/zero_copy: 1.44 s. Next is host_alloc/copy, which takes 28%" in words
    assert "host_alloc/zero_copy 1.44 s -2% +2% best 240 ms 12.0 ms 33% 24 MiB stalls" in words
    assert "1 to 6 pageable/copy 7 or more host_alloc/zero_copy" in words
    assert "cudaHostAlloc(&p, size, cudaHostAllocMapped)" in words
    assert "which might be faster" in words
    assert "--benchmark_filter=" in words
    assert "~" not in words


def test_the_text_names_a_tie_and_an_extrapolation(cumem, tmp_path):
    run = Machine().costing("vector_add/host_alloc/copy", 1.01).saved(tmp_path / "run.json")
    words = " ".join(cumem("advise", run, "--size", "1g", "--batches", 100).out.split())
    assert "A tie at about 184 s (extrapolated): host_alloc/zero_copy and host_alloc/copy." in words
    assert "~184 s" in words
    assert "--cumem_sizes=1GiB" in words


def test_small_arrays_get_a_caution_and_the_command_that_times_them(cumem, run):
    small = " ".join(cumem("advise", run, "--size", "1022", "--passes", 3).out.split())
    assert "predictions are rough" in small
    assert "'^job/' --cumem_sizes=1KiB --cumem_job_batches=1 --cumem_job_passes=3" in small
    assert "rough" not in cumem("advise", run, "--size", "2m").out
    files = ("advise", run, "--size", "1m", "--source", "file")
    assert "--cumem_job_sources=file" in cumem(*files).out
    assert "^job/" not in cumem(*files, "--cache", "cold").out


@pytest.mark.parametrize(("read_cost", "is_ranked"), [(50, True), (0.1, False)])
def test_write_combined_memory_is_set_aside_where_the_host_caches_it(
    cumem, tmp_path, read_cost, is_ranked
):
    machine = Machine().costing("cpu_read/host_alloc_wc", read_cost)
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m", "--json")
    printed, combined = json.loads(done.out), "host_alloc_wc/zero_copy"
    reasons = {left["strategy"]: left["reason"] for left in printed["not_ranked"]}
    assert (combined in [each["strategy"] for each in printed["ranking"]]) == is_ranked
    assert reasons.get(combined, "").startswith("set aside: this host caches") != is_ranked


def test_json_is_best_first(cumem, run):
    printed = json.loads(cumem("advise", run, "--size", "8m", "--batches", 100, "--json").out)
    times = [entry["seconds"] for entry in printed["ranking"]]
    assert times == sorted(times)
    assert times[0] == pytest.approx(1.44)
    best = printed["ranking"][0]
    assert (best["strategy"], best["title"]) == ("host_alloc/zero_copy", "cudaHostAlloc, zero-copy")
    assert best["low_seconds"] < best["seconds"] < best["high_seconds"]
    assert printed["winners"][1] == {
        "from_batches": 7,
        "strategy": "host_alloc/zero_copy",
        "tied": False,
    }


def test_a_second_run_supplies_what_the_first_lacks(cumem, run, tmp_path):
    first = Machine().without("lifecycle").saved(tmp_path / "first.json")
    alone = cumem("advise", first, "--size", "8m", "--json")
    assert alone.code == 2
    assert "no strategy can be ranked" in alone.err
    assert "lifecycle" in json.loads(alone.out)["lacking_filter"]
    second = Machine().without("vector_add").saved(tmp_path / "second.json")
    assert cumem("advise", first, second, "--size", "8m") == cumem("advise", run, "--size", "8m")


def test_a_broken_run_is_used_with_a_warning(cumem, tmp_path):
    machine = Machine()
    machine.context["cumem_planned_cases"] = "9999"
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m")
    assert done.code == 0
    assert "cut short" in done.err
    assert "Use pageable/copy" in done.out


@pytest.mark.parametrize(
    ("change", "code", "said"),
    [
        ({"cumem_gpu_name": "Other GPU"}, 2, "GPU Test GPU -> Other GPU"),
        ({"cumem_numa_node": "1"}, 2, "NUMA node 0 -> 1"),
        ({"cumem_driver_version": "590"}, 2, "driver 580 -> 590"),
        ({"cumem_method": "2"}, 2, "method 1 -> 2"),
        ({"cumem_numa_node": "unknown"}, 0, "NUMA node 0 -> unknown"),
    ],
)
def test_two_machines_are_never_pooled_in_silence(cumem, tmp_path, change, code, said):
    machine = Machine()
    machine.context |= {"cumem_numa_node": "0", "cumem_driver_version": "580"}
    first = machine.saved(tmp_path / "first.json")
    machine.context |= change
    done = cumem("advise", first, machine.saved(tmp_path / "second.json"), "--size", "8m")
    assert (done.code, bool(done.out)) == (code, code == 0)
    assert said in done.err


def test_text_from_the_file_cannot_steer_the_terminal(cumem, tmp_path):
    machine = Machine().costing("vector_add/a\x1b[2J'b/copy", 1)
    machine.context["cumem_gpu_name"] = "\x1b]0;title\x07"
    machine.rows.append(skipped_row("vector_add/host_pool/copy/size:1MiB", "[red]\r\x1b[1A"))
    out = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m").out
    assert out.replace("\n", "").isprintable()
    assert r"[red]\r\x1b[1A" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "the runs hold no race"),
        (["--size", "lots"], "not a size"),
        (["--size", "1m", "--batches", "0"], "not a positive"),
        (["--size", "1m", "--source", "tape"], "invalid choice"),
        (["--size", "1m", "--cache", "cold"], "needs --source file"),
        (["--check", "--passes", "2"], "drop --passes"),
        (["--check"], "no job case"),
    ],
)
def test_bad_usage(cumem, run, arguments, message):
    done = cumem("advise", run, *arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_the_check_counts_misses_and_errors(cumem, tmp_path):
    machine = Machine()
    machine.rows += [
        # Predicted: 68.8 and 252 ms.
        job_row("pageable/copy", 8, 1, 68.8 * MS),
        job_row("host_alloc/zero_copy", 8, 1, 210 * MS),
        # Predicted: 1.44 s. The model has no rows for the strategy that beats it.
        job_row("host_alloc/zero_copy", 8, 100, 1.6),
        job_row("host_pool/copy", 8, 100, 1.0),
        job_row("pageable/copy", 4, 1, 1.0),
    ]
    run = machine.saved(tmp_path / "run.json")
    printed = json.loads(cumem("advise", run, "--check", "--json").out)
    assert [point["slower_by"] for point in printed["points"]] == pytest.approx([0, 0.6])
    assert printed["near_fastest_share"] == 0.5
    assert printed["median_error"] == pytest.approx(0.1)
    assert printed["advised_median_error"] == pytest.approx(0.05)
    assert printed["unchecked_jobs"] == 2
    words = " ".join(cumem("advise", run, "--check").out.split())
    assert "within 10% of the fastest 1 of 2 (50%)" in words
    assert "8MiB 100 1 host_alloc/zero_copy host_pool/copy +60.0%" in words


@pytest.mark.parametrize(("rival_cost", "offered"), [(1.01, True), (1.5, False)])
def test_the_check_says_whether_the_fastest_was_in_the_tie(cumem, tmp_path, rival_cost, offered):
    machine = Machine().costing("vector_add/host_alloc/copy", rival_cost)
    machine.rows += [
        job_row("host_alloc/zero_copy", 8, 100, 1.6),
        job_row("host_alloc/copy", 8, 100, 1.0),
    ]
    run = machine.saved(tmp_path / "run.json")
    (point,) = json.loads(cumem("advise", run, "--check", "--json").out)["points"]
    assert (point["fastest"], point["fastest_was_offered"]) == ("host_alloc/copy", offered)
    assert f"in its tie {offered:d} of 1" in " ".join(cumem("advise", run, "--check").out.split())


def test_the_check_holds_each_source_against_its_own_advice(cumem, tmp_path):
    machine = Machine()
    machine.rows += [
        job_row("pageable/copy/source:pageable", 8, 1, 52.8 * MS),
        job_row("host_alloc/zero_copy/source:pageable", 8, 1, 1.0),
        # The advice puts this output in pageable memory, which turns out to be the slower choice.
        job_row("file/mmap_register/source:file/output:pageable", 8, 1, 45.68 * MS),
        job_row("file/mmap_register/source:file/output:host_alloc", 8, 1, 22.84 * MS),
    ]
    run = machine.saved(tmp_path / "run.json")
    printed = json.loads(cumem("advise", run, "--check", "--json").out)
    files, heap = printed["points"]
    assert (files["source"], files["fastest"]) == ("file", "file/mmap_register to host_alloc")
    assert files["slower_by"] == pytest.approx(1)
    assert (heap["source"], heap["slower_by"]) == ("pageable", 0)
    assert printed["advised_median_error"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("measured", [["pageable/copy"], ["host_alloc/copy", "pageable/staged"]])
def test_a_check_with_no_rival_or_without_the_advised_job_is_refused(cumem, tmp_path, measured):
    machine = Machine()
    machine.rows += [job_row(strategy, 8, 1, 1.0) for strategy in measured]
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--check")
    assert done.code == 2
    assert "two measured strategies" in done.err
