"""`cumem advise` on stored runs: its inputs, its mistakes, and `--check`."""

import json

import pytest

from advice_machine import CPU, MS, Machine, job_row
from documents import row, skipped_row


@pytest.fixture
def run(tmp_path):
    return Machine().saved(tmp_path / "run.json")


def test_the_text_and_the_json_say_the_same(cumem, run):
    options = ("advise", run, "--size", "1g", "--batches", 100)
    done, printed = cumem(*options), json.loads(cumem(*options, "--json").out)
    assert (done.code, done.err) == (0, "")
    words, best = " ".join(done.out.split()), printed["ranking"][0]
    assert (printed["choice"], best["strategy"]) == ("host_alloc/zero_copy",) * 2
    assert best["seconds"] == pytest.approx(1024 * (30 + 100 * (CPU + 1.2)) * MS)
    assert best["seconds"] == pytest.approx(best["fixed_seconds"] + 100 * best["per_batch_seconds"])
    assert best["extrapolated"]
    expected = [
        "~205 s",
        f"from {printed['winners'][-1]['from_batches']} {printed['choice']}",
        printed["lacking_filter"],
        f"{printed['extrapolated_filter']}' --cumem_sizes=1GiB",
        *printed["cautions"],
        *(call for step in best["steps"] for call in step["calls"]),
    ]
    assert [part for part in expected if part not in words] == []


def test_any_workload_can_count_its_batches(cumem, run):
    options = ("advise", run, "--json", "--in=16m", "--source=pageable")
    choices = [json.loads(cumem(*options, f"--batches={n}").out)["choice"] for n in (1, 1000)]
    assert choices == ["register_anon/copy"] * 2
    steady, counted = (json.loads(cumem(*options, *n).out) for n in ([], ["--batches=10"]))
    assert counted["ranking"][0]["seconds"] > 10 * steady["ranking"][0]["seconds"]


@pytest.mark.parametrize(("read_cost", "is_ranked"), [(50, True), (0.1, False)])
def test_write_combined_memory_is_set_aside_where_the_host_caches_it(
    cumem, tmp_path, read_cost, is_ranked
):
    machine = Machine().costing("cpu_read/host_alloc_wc", read_cost)
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m", "--json")
    ranked = [each["strategy"] for each in json.loads(done.out)["ranking"]]
    assert ("host_alloc_wc/zero_copy" in ranked) == is_ranked


def test_a_second_run_supplies_what_the_first_lacks(cumem, run, tmp_path):
    first = Machine().without("lifecycle").saved(tmp_path / "first.json")
    alone = cumem("advise", first, "--size", "8m", "--json")
    assert (alone.code, "lifecycle" in json.loads(alone.out)["lacking_filter"]) == (2, True)
    assert "scripts/run --full" in json.loads(alone.out)["cautions"][-1]
    second = Machine().without("vector_add").saved(tmp_path / "second.json")
    assert cumem("advise", first, second, "--size", "8m") == cumem("advise", run, "--size", "8m")


def test_a_broken_run_is_used_with_a_warning(cumem, tmp_path):
    machine = Machine()
    machine.context["cumem_planned_cases"] = "9999"
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m", "--json")
    assert (done.code, "cut short" in done.err) == (0, True)
    assert json.loads(done.out)["choice"] == "pageable/copy"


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
    machine = Machine()
    machine.context["cumem_gpu_name"] = "\x1b]0;title\x07"
    machine.rows.append(skipped_row("vector_add/host_pool/copy/size:1MiB", "[red]\r\x1b[1A"))
    out = cumem("advise", machine.saved(tmp_path / "run.json"), "--size", "8m").out
    assert out.replace("\n", "").isprintable()
    assert r"[red]\r\x1b[1A" in out


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("RUN", "--size"),
        ("RUN --size lots", "lots"),
        ("RUN --size 1m --batches 0", "--batches"),
        ("RUN --size 1m --source tape", "tape"),
        ("RUN --size 1m --cache cold", "--source file"),
        ("RUN --size 1m --in 1m", "--in"),
        ("RUN --in 1m --rate 30 --batches 9", "--batches"),
        ("RUN --in 1m --kernel-file k.cu", "--bench"),
        ("RUN --check --passes 2", "--passes"),
        ("RUN --check", "job"),
        ("--in 1m", "RUN"),
        ("--bench x", "--in or --out"),
        ("--bench x --in 0 --out 0B", "--in or --out"),
        ("--bench x RUN --in 1m", "not both"),
        ("--bench x --size 1m,2m", "one size"),
        ("--bench x --in 1m,2m", "one size"),
        ("--bench x --in 1m --kernel-time 3", "--kernel-time"),
        ("--bench x --in 1m --kernel-time 11s", "10 s"),
        ("--bench x --in 1m --rate nan", "rate"),
        ("--bench x --in 1m --rate 0", "rate"),
        ("--bench x --in 1m --threads 65", "64"),
        ("--bench x --in 1m --arrivals spread", "--rate"),
        ("--bench x --in 1m --batches 9", "--batches"),
        ("--bench x --in 1m --save .", "cannot write"),
        ("--bench x --out 1m --source file", "--in"),
    ],
)
def test_bad_usage_names_what_is_wrong(cumem, run, line, named):
    done = cumem("advise", *line.replace("RUN", str(run)).split())
    assert (done.code, done.out) == (2, "")
    assert named in done.err


def test_the_check_counts_misses_and_errors_of_both_shapes(cumem, tmp_path):
    machine, stated = Machine(), "in:8MiB/out:0B/source:pageable"
    machine.rows += [
        # Predicted: 78.4 and 253.6 ms.
        job_row("pageable/copy", 8, 1, 78.4 * MS),
        job_row("host_alloc/zero_copy", 8, 1, 253.6 / 1.2 * MS),
        # Predicted: 1.6 s. The model has no cases for the strategy that beats it.
        job_row("host_alloc/zero_copy", 8, 100, 2.0),
        job_row("host_pool/copy", 8, 100, 1.0),
        job_row("pageable/copy", 4, 1, 1.0),
        # Predicted: 5.6 and 16 ms.
        row(f"workload/register_anon/copy/{stated}", 5.6 / 1.1 * MS),
        row(f"workload/pageable/copy/{stated}", 16 * MS),
    ]
    run = machine.saved(tmp_path / "run.json")
    printed = json.loads(cumem("advise", run, "--check", "--json").out)
    assert [point["slower_by"] for point in printed["points"]] == pytest.approx([0, 1, 0])
    assert [point["fastest_was_offered"] for point in printed["points"]] == [True, False, True]
    figures = ("near_fastest_share", "median_error", "advised_median_error", "unchecked_jobs")
    assert [printed[key] for key in figures] == pytest.approx([2 / 3, 0.1, 0.1, 2])
    assert "2 of 3" in cumem("advise", run, "--check").out


def test_a_loader_is_checked_with_the_output_that_was_advised(cumem, tmp_path):
    machine = Machine()
    machine.rows += [
        job_row("file/mmap_register/source:file/output:pageable", 8, 1, 40 * MS),
        job_row("file/mmap_register/source:file/output:host_alloc", 8, 1, 20 * MS),
    ]
    done = cumem("advise", machine.saved(tmp_path / "run.json"), "--check", "--json")
    assert json.loads(done.out)["points"][0]["slower_by"] == pytest.approx(1)


@pytest.mark.parametrize("measured", [["pageable/copy"], ["host_alloc/copy", "pageable/staged"]])
def test_a_check_with_one_strategy_or_without_the_advised_one_is_refused(cumem, tmp_path, measured):
    machine = Machine()
    machine.rows += [job_row(strategy, 8, 1, 1.0) for strategy in measured]
    assert cumem("advise", machine.saved(tmp_path / "run.json"), "--check").code == 2
